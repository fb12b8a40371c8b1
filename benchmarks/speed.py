"""Measures both games beside their peers. A full run rewrites the table in docs/speed.md and its chart."""

import argparse
import importlib.util
import json
import subprocess
import sys
import time
from pathlib import Path

from rows import ROWS, Job
from speed_report import Results, publish, table
from workloads import Figures

HERE = Path(__file__).resolve().parent
PAGE = HERE.parent / "docs" / "speed.md"
REPEATS = 3
BUDGET = 290  # seconds; a slow machine leaves out the last round to stay within it
QUICK = 0.25  # of each measurement's usual time
PEER_MODULES = {"pgx_batch": "pgx", "openspiel_search": "pyspiel"}


def measure(job: Job, scale: float) -> Figures:
    words = [job.workload, job.game, *map(str, (job.seconds * scale, *job.sizes))]
    done = subprocess.run([sys.executable, HERE / "workloads.py", *words], capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{done.stderr}\nworkloads.py {' '.join(words)} failed")
    return json.loads(done.stdout.splitlines()[-1])


def measure_all(results: Results, repeats: int, scale: float) -> int:
    """In whole rounds, so that a slow spell falls on us and the peers alike. Returns the rounds made."""
    deadline = time.monotonic() + BUDGET
    for repeat in range(1, repeats + 1):
        began = time.monotonic()
        for job, found in results.items():
            print(f"round {repeat}:", job.workload, job.game, *job.sizes, file=sys.stderr)
            found.append(measure(job, scale))
        now = time.monotonic()
        if repeat > 1 and now + (now - began) > deadline:
            break
    return repeat


def main() -> None:
    names = list(dict.fromkeys(row.name for row in ROWS))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="one short run of each; only print the table")
    parser.add_argument(
        "--only",
        action="append",
        choices=names,
        metavar="ROW",
        help=f"one of {', '.join(names)} (repeatable); only print the table",
    )
    args = parser.parse_args()

    rows = [row for row in ROWS if row.name in (args.only or names)]
    results: Results = {job: [] for row in rows for job in row.jobs()}
    for module in filter(None, (PEER_MODULES.get(job.workload) for job in results)):
        if importlib.util.find_spec(module) is None:
            parser.exit(2, f"{module} is not installed; in the checkout, run pip install '.[bench]'\n")
    repeats = measure_all(results, 1, QUICK) if args.quick else measure_all(results, REPEATS, 1)
    print(table(rows, results))
    if not (args.quick or args.only):
        publish(PAGE, rows, results, repeats)
        print(f"wrote {PAGE} and its chart", file=sys.stderr)


if __name__ == "__main__":
    main()
