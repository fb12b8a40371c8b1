"""The argument that keeps a command's result for a spreadsheet."""

import argparse
from pathlib import Path

from frog_envs import FrogError
from frog_train.cli import flags
from frog_train.system.spreadsheets import require_csv_place


def add_csv(parser: argparse.ArgumentParser, rows: str) -> None:
    parser.add_argument("--csv", type=_place, metavar="FILE", help=f"also write {rows}, for a spreadsheet")


def _place(text: str) -> Path:
    path = flags.path(text)
    try:
        require_csv_place(path)
    except (FrogError, OSError) as error:
        raise argparse.ArgumentTypeError(str(error)) from None
    return path
