"""Measures the games beside their peers and the last release. A full run rewrites docs/speed.md's tables."""

import argparse
import importlib.util
import json
import os
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from rows import RELEASE, ROUNDS, ROWS, Job, Row
from speed_report import Results, publish, tables

HERE = Path(__file__).resolve().parent
PAGE = HERE.parent / "docs" / "speed.md"
SECONDS = 0.6  # for one measurement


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
    return [*(folder / part for part in ("", "agents", "play", "train")), *as_plug_in(folder, folder)]


def measure_all(rows: list[Row], rounds: int, seconds: float) -> Results:
    """In whole rounds, so that a slow spell falls on every side alike."""
    results: Results = {}
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        sides = {
            "ours": ([(row, row.ours) for row in rows], as_plug_in(HERE.parent, scratch / "plug-ins")),
            "peer": ([(row, row.peer) for row in rows if row.peer], []),
            "release": ([(row, row.ours) for row in rows if row.is_released], last_release(scratch)),
        }
        for number in range(1, rounds + 1):
            for side, (pairs, paths) in sides.items():
                print(f"round {number}: {side}", file=sys.stderr)
                wanted = [job for row, job in pairs if number <= row.rounds]
                # In the order of the rows' work, so that torch is not yet loaded for the light ones.
                order = [job.workload for job in wanted]
                jobs = sorted(dict.fromkeys(wanted), key=lambda job, order=order: order.index(job.workload))
                for job, figures in zip(jobs, measure(jobs, seconds, paths, scratch), strict=True):
                    results.setdefault((side, job), []).append(figures)
    return results


def main() -> None:
    names = list(dict.fromkeys(row.name for row in ROWS))
    parser = argparse.ArgumentParser(description=__doc__)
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
    rows = [row for row in ROWS if row.name in (args.only or names)]
    results = measure_all(rows, 1, SECONDS / 3) if args.quick else measure_all(rows, ROUNDS, SECONDS)
    print(tables(rows, results, {"peer": "v the peer", "release": f"v {RELEASE}"}))
    if not (args.quick or args.only):
        publish(PAGE, rows, results)
        print(f"wrote {PAGE} and its chart", file=sys.stderr)


if __name__ == "__main__":
    main()
