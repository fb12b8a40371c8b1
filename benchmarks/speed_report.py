"""The speed table, its chart and the line that says where they were measured."""

import os
import platform
import re
from importlib import metadata
from pathlib import Path
from statistics import median

from pages import markdown_table, rewrite, save_chart
from rows import GAMES, Job, Row
from workloads import Figures

Results = dict[Job, list[Figures]]
CHART = "images/speed.svg"
PACKAGES = ("numba", "numpy", "torch", "pettingzoo", "sb3-contrib", "pgx", "jax", "open-spiel")


def figures(results: Results, row: Row, job: Job) -> list[float]:
    return [repeat[row.figure] for repeat in results[job]]


def short(number: float) -> str:
    """Three significant digits."""
    rounded = float(f"{number:.3g}")
    return f"{rounded / 1e6:g}M" if rounded >= 1e6 else f"{rounded:,g}"


def with_range(values: list[float]) -> str:
    low, high = short(min(values)), short(max(values))
    return short(median(values)) + (f" ({low} to {high})" if low != high else "")


def table(rows: list[Row], results: Results) -> str:
    headings = ("work", "unit", *GAMES.values(), "peer", "target")
    return markdown_table(headings, (_cells(row, results) for row in rows))


def _cells(row: Row, results: Results) -> list[str]:
    ours = [figures(results, row, row.ours(game)) for game in GAMES]
    cells, peer, target = [with_range(values) for values in ours], "", ""
    if row.peer:
        theirs = [figures(results, row, job) for job in map(row.theirs, GAMES) if job]
        ratios = [median(own) / median(other) for own, other in zip(ours, theirs, strict=True)]
        cells = [f"{cell}, **{short(ratio)}x**" for cell, ratio in zip(cells, ratios, strict=True)]
        peer = f"{row.peer.title}: {' and '.join(map(with_range, theirs[:1] if row.peer.game else theirs))}"
        target = f"{row.peer.target:g}x: {'met' if ratios[0] >= row.peer.target else '**missed**'}"
    elif row.ceiling:
        target = f"under {row.ceiling:g}: {'met' if max(map(median, ours)) < row.ceiling else '**missed**'}"
    return [row.title, row.unit, *cells, peer, target]


def machine(repeats: int) -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    versions = ", ".join(f"{name} {metadata.version(name)}" for name in PACKAGES)
    processor = model[1] if model else platform.processor()
    return (
        f"Median and range of {repeats} runs, on {cores} cores of {processor} "
        f"({platform.system()} {platform.machine()}), with Python {platform.python_version()}, {versions}."
    )


def publish(page: Path, rows: list[Row], results: Results, repeats: int) -> None:
    """Rewrite what lies between the page's markers, and the chart."""
    draw_chart(page.parent / CHART, [row for row in rows if row.peer], results)
    parts = (f"![Each game's speed beside its peer's]({CHART})", table(rows, results), machine(repeats))
    rewrite(page, "speed", "\n\n".join(parts))


def draw_chart(file: Path, rows: list[Row], results: Results) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 1.3 * len(rows)), layout="constrained")
    for row, axes in zip(rows, figure.subplots(len(rows), squeeze=False)[:, 0], strict=True):
        assert row.peer is not None
        bars = [
            (title, row.ours(game), colour)
            for (game, title), colour in zip(GAMES.items(), ("#2e7d4f", "#7cba8f"), strict=True)
        ]
        for game, title in list(GAMES.items())[: 1 if row.peer.game else None]:
            label = row.peer.title if row.peer.game else f"{title} in the `agent_iter` loop"
            bars.append((label.replace("`", ""), row.theirs(game) or row.ours(game), "#9aa0a6"))
        for label, job, colour in bars:
            values = figures(results, row, job)
            middle = median(values)
            drawn = axes.barh(
                label, middle, color=colour, xerr=[[middle - min(values)], [max(values) - middle]]
            )
            axes.bar_label(drawn, [short(middle)], padding=4)
        axes.set_title(f"{row.title.replace('`', '')} ({row.unit})", loc="left", fontsize=10, weight="bold")
        axes.invert_yaxis()
        axes.margins(x=0.12)
        axes.set_xticks([])
        axes.tick_params(length=0)
        axes.spines[["top", "right", "bottom"]].set_visible(False)
    save_chart(figure, file)
