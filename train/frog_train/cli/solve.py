"""Find an equilibrium of a small game, and store it as an agent."""

import argparse
import json
import os
import time
from pathlib import Path

from frog_agents.solving.solution import SUFFIX, TABLE_HEADINGS
from frog_train.cli import flags
from frog_train.cli.display import SIGNALLED, print_table, progress_bar, say
from frog_train.measure.solving import DEFAULT_TARGET, Limits, Solving
from frog_train.runs.request import requested_reward

MOST_ROWS_UNASKED = 50


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flags.add_game(parser)
    parser.add_argument(
        "--config", type=flags.path, metavar="FILE", help="a TOML recipe, for its rules and reward"
    )
    parser.add_argument(
        "--target",
        type=float,
        default=DEFAULT_TARGET,
        metavar="X",
        help="stop at this exploitability; 0 for never (default: %(default)s)",
    )
    parser.add_argument("--iterations", type=flags.count, metavar="N", help="stop after this many")
    parser.add_argument("--minutes", type=float, metavar="M", help="stop after this long")
    parser.add_argument("--reward", help="win (the default), or margin to play for the lead in score")
    parser.add_argument("--threads", type=flags.count, metavar="N", help="the cores to use (default: all)")
    parser.add_argument("--out", type=flags.path, metavar="FILE", help="default: a new file under runs/")
    parser.add_argument(
        "--table",
        action="store_true",
        help=f"print the policy, even if it has over {MOST_ROWS_UNASKED} information sets",
    )
    flags.add_json(parser)


def run(args: argparse.Namespace) -> int:
    game = flags.game_from(args, config=args.config)
    reward = requested_reward(args.reward, args.config)
    out = args.out or Path("runs", f"{game.name}-{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}{SUFFIX}")
    solving = Solving(game, Limits(args.target, args.iterations, args.minutes), reward, args.threads, out)
    with progress_bar("solving") as show:
        solution = solving.run(show)
    if args.json:
        rows = {"rows": solution.rows()} if args.table else {}
        print(json.dumps(solution.as_dict() | {"out": str(out)} | rows))
    else:
        if args.table or solution.information_sets <= MOST_ROWS_UNASKED:
            print_table(TABLE_HEADINGS, solution.table())
        say(f"{game.title}: {solution.size_in_words()}")
        print(*solution.verdict(), sep="\n")
        say(f"Saved as the agent solution:{out}")
    return solving.signal and SIGNALLED + solving.signal
