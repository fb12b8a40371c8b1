"""The arguments that say where a command's work runs."""

import argparse

from frog_train.cli import flags


def add_workers(parser: argparse.ArgumentParser) -> None:
    where = parser.add_mutually_exclusive_group()
    where.add_argument(
        "--workers", type=flags.count, metavar="N", help="local processes (default: all cores)"
    )
    where.add_argument(
        "--cluster", metavar="ADDRESS", help="use the workers of a Dask scheduler at HOST:PORT"
    )
