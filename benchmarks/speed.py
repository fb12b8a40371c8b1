"""Measures the games beside their peers and the last release. Each part rewrites its tables in the docs."""

import argparse
import compileall
import importlib.util
import json
import os
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from rows import RELEASE, ROUNDS, ROWS, Job, Row
from speed_report import PUBLISHERS, Results, tables

HERE = Path(__file__).resolve().parent
SECONDS = 0.4  # for one measurement


def measure(jobs: list[Job], seconds: float, paths: list[Path], scratch: Path) -> list[dict[str, float]]:
    """In a new process, which imports from `paths` first."""
    search = os.pathsep.join([*map(str, paths), *filter(None, [os.environ.get("PYTHONPATH")])])
    command = [sys.executable, HERE / "workloads.py", str(seconds), json.dumps(jobs)]
    done = subprocess.run(
        command, capture_output=True, text=True, cwd=scratch, env=os.environ | {"PYTHONPATH": search}
    )
    if done.returncode:
        raise SystemExit(f"{done.stderr}\nworkloads.py failed")
    return json.loads(done.stdout.splitlines()[-1])


def as_plug_in(checkout: Path, folder: Path) -> list[Path]:
    """A checkout's Liar's Dice with its entry point, as pip would leave it, but outside the environment."""
    dice = checkout / "examples" / "liars_dice"
    points = tomllib.loads((dice / "pyproject.toml").read_text())["project"]["entry-points"]
    info = folder / "frog_liars_dice-1.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Name: frog-liars-dice\nVersion: 1\n")
    lines = [f"[{group}]\n{name} = {target}\n" for group in points for name, target in points[group].items()]
    (info / "entry_points.txt").write_text("".join(lines))
    return [folder, dice]


def last_release(scratch: Path) -> list[Path]:
    """The release's packages, from the checkout's history."""
    archive = subprocess.run(["git", "-C", HERE.parent, "archive", RELEASE], capture_output=True)
    if archive.returncode:
        raise SystemExit(f"the comparison needs the commit {RELEASE}; run git fetch --unshallow")
    folder = scratch / "release"
    folder.mkdir()
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    compileall.compile_dir(folder, quiet=2)  # as pip would, or its first start would pay for that
    return [*(folder / part for part in ("", "agents", "play", "train")), *as_plug_in(folder, folder)]


def measure_all(rows: list[Row], rounds: int, seconds: float) -> Results:
    """In whole rounds, so that a slow spell falls on every side alike."""
    results: Results = {}
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        ours, release = as_plug_in(HERE.parent, scratch / "plug-ins"), last_release(scratch)
        for number in range(1, rounds + 1):
            due = [row for row in rows if number <= row.rounds]
            for side, paths, wanted in (
                ("ours", ours, [row.ours for row in due]),
                ("peer", [], [row.peer for row in due if row.peer]),
                ("release", release, [row.ours for row in due if number <= row.release_rounds]),
            ):
                if not wanted:
                    continue
                print(f"round {number} of {rounds}: {side}", file=sys.stderr)
                # In the order of the rows' work, so that torch is not yet loaded for the light ones.
                order = [job.workload for job in wanted]
                jobs = sorted(dict.fromkeys(wanted), key=lambda job, order=order: order.index(job.workload))
                for job, figures in zip(jobs, measure(jobs, seconds, paths, scratch), strict=True):
                    results.setdefault((side, job), []).append(figures)
    return results


def main() -> None:
    names = list(dict.fromkeys(row.name for row in ROWS))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "part", nargs="?", choices=PUBLISHERS, help="the rows with an empty cache, or a full (default: both)"
    )
    parser.add_argument("--quick", action="store_true", help="one short round; only print the tables")
    parser.add_argument(
        "--only",
        action="append",
        choices=names,
        metavar="ROW",
        help=f"one of {', '.join(names)} (repeatable); only print the tables",
    )
    args = parser.parse_args()
    for module in ("pgx", "pyspiel"):
        if importlib.util.find_spec(module) is None:
            parser.exit(2, f"{module} is not installed; in the checkout, run pip install '.[bench]'\n")
    rounds, seconds = (1, SECONDS / 2) if args.quick else (ROUNDS, SECONDS)
    chosen = [row for row in ROWS if row.name in (args.only or names) and args.part in (None, row.part)]
    if not chosen:
        parser.error(f"none of those rows is {args.part}")
    for part in dict.fromkeys(row.part for row in chosen):
        rows = [row for row in chosen if row.part == part]
        results = measure_all(rows, rounds, seconds)
        print(f"## {part.title()} rows: for seconds and memory, a ratio below 1 is better\n")
        print(tables(rows, results, {"peer": "v the peer", "release": f"v {RELEASE}"}), end="\n\n")
        if not (args.quick or args.only):
            PUBLISHERS[part](rows, results)


if __name__ == "__main__":
    main()
