"""Play against an agent in the terminal. Type a move's name or its number in the list."""

import argparse

from frog_envs import FrogError
from frog_envs.errors import whole_number
from frog_play import terminal
from frog_play.opponents import default_opponent
from frog_play.story import seat_names
from frog_play.table import Table
from frog_train.cli import flags
from frog_train.measure.recording import recording


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flags.add_game(parser)
    parser.add_argument(
        "opponents",
        nargs="*",
        default=[],
        metavar="OPPONENT",
        help="one agent for all other seats, or one for each (default: pretrained, else expert, else random)",
    )
    parser.add_argument("--seat", type=flags.count, default=0, metavar="N", help="your seat; 0 moves first")
    parser.add_argument("--record", type=flags.path, metavar="FILE", help="add the game to this record file")


def run(args: argparse.Namespace) -> None:
    if len(args.opponents) > 1 and "players" not in flags.rules_from(args):
        args.players = len(args.opponents) + 1
    game = flags.game_from(args, args.opponents)
    seat = whole_number("--seat", args.seat, 0, game.players - 1)
    opponents = args.opponents or [default_opponent(game)]
    if len(opponents) not in (1, game.players - 1) or (args.opponents and game.players == 1):
        raise FrogError(f"{len(opponents)} opponents do not fit a game of {game.players} players")
    seats: list[str | None] = [opponents[place % len(opponents)] for place in range(game.players - 1)]
    seats.insert(seat, None)
    with recording(args.record, game) as recorder:
        table = Table(game, seats, seat_names([name or "you" for name in seats]), args.seed)
        try:
            terminal.play(table)
        finally:  # an unfinished game is worth keeping too, most of all one in which an agent failed
            recorder.write(table.story.record())
