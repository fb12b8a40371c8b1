"""Fill the cache with all that the commands need for some games, so that none of them has to compile."""

import argparse
import contextlib

import frog_envs
from frog_envs import FrogError, Game
from frog_envs.engine.cache import cache_folder, cache_is_writable
from frog_envs.engine.limits import MAX_SEATS
from frog_train.cli import flags
from frog_train.cli.display import progress_bar, say
from frog_train.cli.rehearsals import REHEARSED, Rehearsal, rehearse_in_worker
from frog_train.system.user_text import parse_rule
from frog_train.workers.pool import open_workers, spread
from frog_train.workers.users_code import UsersCode


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("games", nargs="*", metavar="GAME", help=f"default: {', '.join(frog_envs.GAMES)}")
    parser.add_argument(
        "--rule", action="append", default=[], metavar="NAME=VALUE", help="a rule option; may be repeated"
    )
    parser.add_argument("--workers", type=flags.count, metavar="N", help="processes (default: one a core)")
    parser.set_defaults(players=None)


def run(args: argparse.Namespace) -> None:
    names = dict.fromkeys(map(flags.game_name, args.games or frog_envs.GAMES))
    games = [each for name in names for each in _variants(frog_envs.load(name, **flags.rules_from(args)))]
    if not cache_is_writable():
        raise FrogError("there is nowhere to keep the result: set FROG_CACHE_DIR to a writable folder")
    options = [f"--rule={rule}" for rule in args.rule if parse_rule(rule)[0] != "players"]
    rehearsals = [
        Rehearsal(commands, game, [game.id, f"--players={game.players}", *options])
        for commands in REHEARSED
        for game in games
    ]
    code, done = UsersCode(imports=tuple(args.imports)), 0
    with open_workers(args.workers) as workers, progress_bar("compiling") as show:

        def on_note(command: str) -> None:
            show(done / len(rehearsals), f"for frog {command}")

        for _, error in spread(workers, rehearse_in_worker, rehearsals, code=code, on_note=on_note):
            if error:
                raise error
            done += 1
    say(f"Compiled {', '.join(names)} into {cache_folder()}")


def _variants(game: Game) -> list[Game]:
    """The game, and it with each other number of players for which its code differs."""
    by_setup = {game.engine.setups.dtype: game}
    for players in range(1, MAX_SEATS + 1):
        with contextlib.suppress(FrogError):
            other = game.with_rules(players=players)
            by_setup.setdefault(other.engine.setups.dtype, other)
    return list(by_setup.values())
