"""Measures what minutes of training give, and rewrites the docs' tables and chart. It takes about an hour.

Every row's first seed comes first. With --keep it can be stopped, and goes on where it was. A table is
rewritten once all its rows have all their seeds.
"""

import argparse
import json
import sys
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from statistics import fmean

import numpy as np
from learning_rows import LONG_ROWS, ROWS, Job, Row
from pages import DOCS, markdown_table, rewrite, save_chart
from results import Result

from frog_train.measure.intervals import margin_across_runs

PAGES = {
    "learning": "training.md",
    "dice": "exploitability.md",
    "exploits": "exploitability.md",
    "networks": "networks.md",
    "afterstates": "networks.md",
    "own-learner": "learners.md",
    "imitation": "self_play.md",
    "processes": "processes.md",
    "users-defaults": "training.md",
}

Kept = dict[tuple[str, int], Result]  # by row and seed


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, metavar="FILE", help="add results here, and skip those it has")
    parser.add_argument(
        "--only", default="", metavar="TEXT", help="just the rows with this text in TABLE: ROW"
    )
    parser.add_argument("--jobs", type=int, default=2, help="one-core runs at a time; 0 only writes")
    parser.add_argument(
        "--long", action="store_true", help="add the ten-minute runs and the attacks: 25 minutes more"
    )
    parser.add_argument(
        "--scale", type=float, default=1, help="a share of each budget; the docs are left alone"
    )
    return parser.parse_args()


def measure(args: argparse.Namespace, kept: Kept) -> bool:
    """Add what is missing to `kept`. Returns whether every run succeeded."""
    rows = ROWS + LONG_ROWS * args.long
    rows.sort(key=lambda row: -row.minutes)  # so that the cores finish together
    wanted = [
        (row, seed)
        for seed in (1, 2, 3)
        for row in rows
        if seed <= row.seeds and args.only in f"{row.table}: {row.name}"
    ]
    beside, alone = ([each for each in wanted if each[0].cores == cores] for cores in (1, 2))
    return run_all(beside, args.jobs, args, kept) & run_all(alone, 1, args, kept)


def run_all(wanted: list[tuple[Row, int]], jobs: int, args: argparse.Namespace, kept: Kept) -> bool:
    succeeded, pool = True, ThreadPoolExecutor(jobs)
    running = {
        pool.submit(row.measure, Job(seed, args.scale)): (row.name, seed)
        for row, seed in wanted
        if (row.name, seed) not in kept
    }
    try:
        for done in as_completed(running):
            if done.exception():
                print(done.exception(), file=sys.stderr)
                succeeded = False
                continue
            kept[running[done]] = result = done.result()
            print(*running[done], {key: value for key, value in result.items() if key != "curve"}, flush=True)
            if args.keep:
                with args.keep.open("a") as file:
                    print(json.dumps([*running[done], args.scale, result]), file=file)
    finally:
        pool.shutdown(cancel_futures=True)
    return succeeded


def results_of(row: Row, kept: Kept) -> list[Result]:
    return [kept[row.name, seed] for seed in (1, 2, 3) if (row.name, seed) in kept]


def with_interval(results: list[Result], key: str) -> str:
    """Student's 95% interval over the seeds, or for a single seed that of its games."""
    values, first = [result[key] for result in results], results[0]
    if len(values) == 1:
        return f"{first[key]:.3f}" + (
            f" ({first['low']:.3f} to {first['high']:.3f})" if "low" in first else ""
        )
    margin = fmean(result.get("high", 0) - result.get("low", 0) for result in results) / 2
    deal_seeds = [result.get("seed", 0) for result in results]  # a script's runs all meet the same deals
    mean, half = fmean(values), margin_across_runs(values, margin, deal_seeds)
    high = min(mean + half, 1) if key == "win_rate" else mean + half
    return f"{mean:.3f} ({max(mean - half, 0):.3f} to {high:.3f})"


def figures(results: list[Result], key: str) -> dict[str, str]:
    by_seed = ", ".join(f"{result[key]:.3f}" for result in results) * (len(results) > 1)
    return {key.replace("_", " "): with_interval(results, key), "by seed": by_seed}


def attacks_table(kept: Kept) -> str | None:
    lines = [
        (
            f"`frog {row.work} --minutes {row.minutes:g}`" * (place == 0),
            f"`{attack['name']}`" + " (chosen)" * (attack["name"] == result["best"]),
            f"{attack['games']:,}",
            with_interval([attack], "win_rate"),
        )
        for row in LONG_ROWS
        for result in results_of(row, kept)
        for place, attack in enumerate(result.get("attacks", ()))
    ]
    return markdown_table(("command", "attack", "games", "win rate"), lines) if lines else None


def processes_table(kept: Kept) -> str | None:
    rows = [(row, found) for row in ROWS if row.table == "processes" and (found := results_of(row, kept))]
    speeds = [[each["steps"] / each["seconds"] for each in results] for _, results in rows]
    lines = [
        (
            f"`frog {row.work} --steps {row.steps:_}`",
            f"{fmean(speed):,.0f} ({min(speed):,.0f} to {max(speed):,.0f})",
            f"{fmean(speed) / fmean(speeds[0]):.2f}",
            *figures(results, "win_rate").values(),
        )
        for (row, results), speed in zip(rows, speeds, strict=True)
    ]
    headings = ("command", "steps a second (range)", "ratio", "win rate against `greedy`", "by seed")
    return markdown_table(headings, lines) if lines else None


def table(name: str, kept: Kept) -> str | None:
    if name == "exploits":
        return attacks_table(kept)
    if name == "processes":
        return processes_table(kept)
    key, lines = "exploitability" if name == "dice" else "win_rate", []
    for row in ROWS + LONG_ROWS:
        if row.table == name and (results := results_of(row, kept)):
            command = f"python {row.work}" if ".py" in row.work else f"frog {row.work}"
            steps = [result["steps"] for result in results if "steps" in result]
            lines.append(
                {
                    "command": f"`{command}`",
                    "minutes": f"{row.minutes:g}" * (not row.steps),
                    "cores": str(row.cores) * (name == "learning"),
                    "steps": f"{fmean(steps) / 1e6:.1f}M" if steps else "",
                    "peak MiB": f"{max(result['peak_mib'] for result in results):.0f}",
                    "against": f"`{row.against}`" * (key == "win_rate"),
                }
                | figures(results, key)
            )
            if row.also:
                second = {"against": f"`{row.also}`"} | figures([each["also"] for each in results], key)
                lines.append(dict.fromkeys(lines[-1], "") | second)
    headings = [heading for heading in (lines[0] if lines else ()) if any(line[heading] for line in lines)]
    return markdown_table(headings, ([line[each] for each in headings] for line in lines)) if lines else None


def chart(kept: Kept, file: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for row in ROWS:
        if row.curve and (results := results_of(row, kept)):
            curves = [np.array(result["curve"]).T for result in results]
            seconds = curves[0][0]
            rates = np.array([np.interp(seconds, *curve) for curve in curves])
            (line,) = axes.plot(
                seconds, rates.mean(0), label=f"{row.curve}: {row.cores} core" + "s" * (row.cores > 1)
            )
            axes.fill_between(seconds, rates.min(0), rates.max(0), color=line.get_color(), alpha=0.2, lw=0)
    axes.axhline(0.5, color="grey", lw=0.8, ls=":")
    axes.set(xlabel="seconds of training", ylabel="win rate against greedy", title="Flip Over Frog")
    axes.set_xlim(left=0)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="lower right")
    save_chart(figure, file)


def main() -> None:
    args = arguments()
    lines = map(json.loads, args.keep.read_text().splitlines()) if args.keep and args.keep.exists() else ()
    kept = {(name, seed): result for name, seed, scale, result in lines if scale == args.scale}
    succeeded = not args.jobs or measure(args, kept)
    unfinished = {row.table for row in ROWS + LONG_ROWS if len(results_of(row, kept)) < row.seeds}
    finished = PAGES.keys() - unfinished if args.scale == 1 else set()
    for name, page in PAGES.items():
        if text := table(name, kept):
            print(f"\n{text}")
            if name in finished:
                rewrite(DOCS / page, name, text)
    if "learning" in finished:
        chart(kept, DOCS / "images" / "learning.svg")
    sys.exit(not succeeded)


if __name__ == "__main__":
    main()
