"""Write one self-contained HTML page about runs, sweeps, tournaments and solutions."""

import argparse
import json
from pathlib import Path

from frog_envs import FrogError
from frog_envs.files import write_atomically
from frog_train.cli import flags
from frog_train.cli.display import say
from frog_train.reports.sources import read_sources

_MARK = b'<meta name="generator" content="frog report">'


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folders",
        nargs="+",
        type=flags.path,
        metavar="DIR",
        help="a run, sweep, tournament or solution, or a folder of them",
    )
    parser.add_argument(
        "--out", type=flags.path, default="report.html", metavar="FILE", help="default: %(default)s"
    )
    flags.add_json(parser)


def run(args: argparse.Namespace) -> None:
    if args.out.exists() and not _is_report(args.out):
        raise FrogError(f"{args.out} already exists and is not a report; name another file with --out")
    sources = read_sources(args.folders)
    from frog_train.reports.page import render  # loads matplotlib, which takes a second

    page = render(sources)
    args.out.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(args.out, page.encode())
    if args.json:
        counts = {
            kind: len(getattr(sources, kind)) for kind in ("tournaments", "sweeps", "runs", "solutions")
        }
        print(json.dumps({"out": str(args.out)} | counts))
    else:
        say(f"Wrote {args.out}")


def _is_report(path: Path) -> bool:
    """An earlier report holds nothing that cannot be made again, so it may be replaced."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return _MARK in file.read(1024)
