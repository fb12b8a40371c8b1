"""The speed table, its chart and the line that says where they were measured."""

import os
import platform
import re
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path
from statistics import median

from pages import DOCS, markdown_table, rewrite, save_chart
from rows import ROUNDS, SLOW_ROUNDS, Job, Row
from workloads import Figures

Results = dict[tuple[str, Job], list[Figures]]
PAGE, README, CHART = DOCS / "speed.md", DOCS.parent / "README.md", "images/speed.svg"
PACKAGES = ("numba", "numpy", "torch", "pettingzoo", "sb3-contrib", "pgx", "jax", "open-spiel")


def figures(results: Results, row: Row, side: str) -> list[float]:
    job = row.peer if side == "peer" else row.ours
    return [each[row.figure] for each in results.get((side, job), [])]


def ratios(results: Results, row: Row, side: str) -> list[float]:
    """Our figure over the other side's, within each round."""
    pairs = zip(figures(results, row, "ours"), figures(results, row, side), strict=False)
    return [ours / theirs for ours, theirs in pairs]


def short(number: float) -> str:
    """Three significant digits."""
    rounded = float(f"{number:.3g}")
    return f"{rounded / 1e6:g}M" if rounded >= 1e6 else f"{rounded:,g}"


def with_range(values: list[float], unit: str = "") -> str:
    if not values:
        return ""
    low, high = short(min(values)), short(max(values))
    return short(median(values)) + unit + (f" ({low} to {high})" if low != high else "")


def tables(rows: list[Row], results: Results, compared: dict[str, str]) -> str:
    """`compared` has the heading of each side that gets a column of ratios."""
    titles, parts = dict.fromkeys(row.game_title for row in rows), []
    for title in titles:
        lines = [_cells(row, results, compared) for row in rows if row.game_title == title]
        columns = zip(["work", "figure", "peer", *compared.values()], *lines, strict=True)
        headings, *cells = zip(*(column for column in columns if any(column[1:])), strict=True)
        parts += [f"### {title}"] * (len(titles) > 1) + [markdown_table(headings, cells)]
    return "\n\n".join(parts)


def _cells(row: Row, results: Results, sides: Iterable[str]) -> list[str]:
    peer = f"{row.peer_title}: {short(median(figures(results, row, 'peer')))}" if row.peer else ""
    ours = with_range(figures(results, row, "ours"), f" {row.unit}")
    return [row.title, ours, peer, *(with_range(ratios(results, row, side), "x") for side in sides)]


def machine() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    versions = ", ".join(f"{name} {metadata.version(name)}" for name in PACKAGES)
    processor = model[1] if model else platform.processor()
    return (
        f"on {cores} cores of {processor} ({platform.system()} {platform.machine()}), "
        f"with Python {platform.python_version()}, {versions}"
    )


def publish_warm(rows: list[Row], results: Results) -> None:
    draw_chart(DOCS / CHART, [row for row in rows if row.peer], results)
    chart = f"![Each speed as a multiple of its peer's]({CHART})"
    rounds = f"{ROUNDS} rounds ({SLOW_ROUNDS} for `frog train` and the starts)"
    parts = (
        chart,
        tables(rows, results, {"peer": "v the peer"}),
        f"Median and range of {rounds}, {machine()}.",
    )
    rewrite(PAGE, "speed", "\n\n".join(parts))


def publish_cold(rows: list[Row], results: Results) -> None:
    rounds = f"{SLOW_ROUNDS} rounds ({ROUNDS} for `env()`, and 1 for `frog compile`)"
    rewrite(PAGE, "cold", f"{tables(rows, results, {})}\n\nMedian and range of {rounds}, {machine()}.")
    taken = {
        row.ours.argument: median(figures(results, row, "ours")) for row in rows if row.unit == "seconds"
    }
    rewrite(
        README,
        "cold",
        f"A first run [compiles](docs/compiling.md). With an empty cache, Flip Over Frog takes "
        f"{taken['env']:.0f} s to the first step of `env()`,\n"
        f"{taken['eval']:.0f} s for a short `frog eval` of `pretrained`, "
        f"and {taken['train']:.0f} s for `frog train --steps 10000`.",
    )


PUBLISHERS = {"warm": publish_warm, "cold": publish_cold}


def draw_chart(file: Path, rows: list[Row], results: Results) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 0.5 * len(rows) + 0.6), layout="constrained")
    axes = figure.subplots()
    for place, row in enumerate(rows):
        found = ratios(results, row, "peer")
        axes.plot([min(found), max(found)], [place, place], color="#7cba8f", linewidth=3)
        axes.plot(median(found), place, "o", color="#2e7d4f")
        axes.annotate(f"{short(median(found))}x", (max(found), place), (8, -3), textcoords="offset points")
    labels = [f"{row.game_title}: {row.title}\nover {row.peer_title}".replace("`", "") for row in rows]
    axes.set_yticks(range(len(rows)), labels, fontsize=8)
    axes.axvline(1, color="#9aa0a6", linewidth=1)
    axes.set(xscale="log", xlabel="our speed over the peer's: median and range", xmargin=0.15)
    axes.xaxis.set_major_formatter("{x:g}x")
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    save_chart(figure, file)
