"""Review a recorded game: what each move cost, going only by what its seat knew, and each seat's luck."""

import argparse
import json
from collections.abc import Callable

from frog_envs.errors import whole_number
from frog_envs.printing import printable
from frog_envs.records import file_lines, pick_record
from frog_play import console
from frog_play.review import Review, review
from frog_play.story import Story, result_of, seat_names
from frog_train.cli import display, flags


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a record file, as --record writes")
    parser.add_argument("--game", type=flags.count, default=1, metavar="N", help="the Nth game (default: 1)")
    parser.add_argument(
        "--judge",
        metavar="AGENT",
        help="the agent that values the moves (default: pretrained, else expert, else random)",
    )
    flags.add_json(parser)


def run(args: argparse.Namespace) -> None:
    record, count = pick_record(args.file, file_lines(args.file), whole_number("--game", args.game, 1))
    story = Story.of(record)
    state = story.state
    with display.progress_bar("reviewing") as show:
        reviewed = review(state, args.judge, lambda done: show(done, "fitting a value function"))
    if args.json:
        game = {"game": record.game.name, "rules": record.game.rules, "players": record.players}
        return print(json.dumps(game | {"finished": state.is_over} | reviewed.to_json()))
    names = seat_names(record.players)
    display.say(f"Game {args.game:,} of {count:,}, {record.game.title}. {result_of(state, names)}")
    unit, points = ("payoffs", "{:.3f}".format) if reviewed.max_payoff else ("points of win chance", _points)
    print(f"Figures are {unit}. The worst moves come first.\n")
    _print_moves(reviewed, names, story.frame_of_steps(), points)
    print()
    seats = zip(names, reviewed.luck, reviewed.costs, reviewed.mistakes, strict=True)
    rows = (
        [name, f"{luck:+.3f}" if reviewed.max_payoff else f"{round(100 * luck):+}", points(cost), str(bad)]
        for name, luck, cost, bad in seats
    )
    display.print_table(["seat", "luck", "cost of moves", "mistakes"], rows)
    print()
    console.say(printable(reviewed.method))


def _points(chance: float) -> str:
    return f"{100 * chance:.1f}"


def _print_moves(
    reviewed: Review, names: list[str], frames: list[int], points: Callable[[float], str]
) -> None:
    """Moves are numbered as `frog replay --step` and the page number them."""
    rows, agreed = [], sum(move.cost == 0 for move in reviewed.worst_first)
    for move in (each for each in reviewed.worst_first if each.cost != 0):
        cost = "not judged" if move.cost is None else points(move.cost)
        margin = f" +/- {points(move.margin)}" if move.cost and move.margin else ""
        best = "" if move.cost is None else move.best
        number = str(frames[move.number - 1])
        rows.append([number, names[move.seat], move.move, best, cost + margin, move.grade or ""])
    if rows:
        display.print_table(["move", "seat", "played", "best", "cost", ""], rows)
    print(f"Choices that the judge could not better: {agreed}.")
