"""Play, watch and replay in the browser. The server answers only to this machine."""

import argparse
import contextlib

from frog_envs import FrogError
from frog_envs.errors import whole_number
from frog_train.cli import flags

DEFAULT_PORT = 8377


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flags.add_game(parser, optional=True)
    parser.add_argument(
        "--agent",
        action="append",
        default=[],
        help="offer this agent beside the built-in ones; may be repeated",
    )
    parser.add_argument(
        "--port", type=flags.count, default=DEFAULT_PORT, help="default: %(default)s; 0 takes a free one"
    )
    parser.add_argument("--open", action="store_true", help="open the page in your browser")


def run(args: argparse.Namespace) -> None:
    from frog_play.web import server
    from frog_play.web.lobby import Lobby
    from frog_play.web.menu import Menu

    if args.game is None and flags.rules_from(args):
        raise FrogError("--players and --rule need a game, as in: frog serve flip_over_frog --players 3")
    first = None if args.game is None else flags.game_from(args, args.agent)
    with server.listen(whole_number("--port", args.port, 0, 65535)) as listener:
        lobby = Lobby(Menu(args.agent, first), args.seed)
        with contextlib.suppress(KeyboardInterrupt):  # the usual way to stop
            server.serve(lobby, listener, args.open)
