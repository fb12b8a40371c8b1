"""What the strength benchmarks share: their seed, their flags, and results kept between calls."""

import argparse
import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

SEED = 20_000  # used for nothing else: not for training, and not for tuning
FIRST = "pretrained@1"

Result = dict[str, Any]


def gather(description: str | None, work: Mapping[str, Callable[[], Result]]) -> dict[str, Result] | None:
    """Do the work that the command line asks for. Returns all the results by name, once none is missing."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--only", default="", metavar="TEXT", help="just the rows whose name holds this text")
    parser.add_argument("--keep", type=Path, metavar="FILE", help="add results here, and skip those it has")
    args = parser.parse_args()
    results: dict[str, Result] = {}
    for name, measure in work.items():
        if args.keep and args.keep.exists():  # read each time, as another process may be adding to it
            results.update(map(json.loads, args.keep.read_text().splitlines()))
        if args.only in name and name not in results:
            results[name] = measure()
            line = json.dumps([name, results[name]])
            print(line, flush=True)
            if args.keep:
                with args.keep.open("a") as file:
                    print(line, file=file)
    return results if work.keys() <= results.keys() else None


def with_interval(result: Result) -> str:
    return f"{result['win_rate']:.3f} ({result['low']:.3f} to {result['high']:.3f})"
