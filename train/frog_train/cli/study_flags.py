"""The flags of `frog train` that an exploiter has no use for: the pool, and imitation."""

import argparse
import re
from collections import defaultdict
from typing import Any

from frog_envs import FrogError
from frog_train.cli import flags

NAMES = (
    "opponents",
    "snapshots",
    "pool_share",
    "pool_sampling",
    "imitate",
    "imitate_steps",
    "imitate_player",
)
_WEIGHTED = re.compile(r"(.+)=([-+.,0-9e]*)")  # an sb3: name may hold = and a path


def add_to(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--opponents", nargs="+", action="extend", metavar="AGENT[=WEIGHT]", help="a pool: expert=3 greedy")
    add("--snapshots", type=flags.count, metavar="N", help="how many earlier policies join the pool")
    add("--pool-share", type=float, metavar="X", help="the pool's share of the games (default: 0.25)")
    add("--pool-sampling", metavar="HOW", help="fixed (default), or hard: meet the least beaten most often")
    add("--imitate", metavar="FILE|AGENT", help="first learn these moves; with --steps 0, nothing else")
    add("--imitate-steps", type=flags.count, metavar="N", help="from how many (default: 1,000,000)")
    add("--imitate-player", metavar="NAME", help="only this player's moves in the record file")


def settings(args: argparse.Namespace) -> dict[str, Any]:
    given = flags.settings_from(args, *NAMES)
    if any(map(_WEIGHTED.fullmatch, args.opponents or ())):
        given["opponents"] = _weights(args.opponents)
    return given


def _weights(words: list[str]) -> dict[str, float]:
    weights: dict[str, float] = defaultdict(float)
    for word in words:
        name, weight = found.groups() if (found := _WEIGHTED.fullmatch(word)) else (word, "1")
        try:
            weights[name] += float(weight)
        except ValueError:
            raise FrogError(f"--opponents {word}: the weight must be a number, such as 0.5") from None
    return weights
