"""Check every game in a record file against the rules, or step through one, or write one as a GIF."""

import argparse
import json
from pathlib import Path
from typing import Any

from frog_envs import FrogError
from frog_envs.errors import whole_number
from frog_envs.records import Record, file_lines, pick_record, read_records
from frog_envs.wording import counted
from frog_play import console, terminal
from frog_play.story import Story, result_of, seat_names
from frog_train.cli import flags


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a record file, as --record writes")
    parser.add_argument(
        "--game", type=flags.count, metavar="N", help="only the Nth game (--step and --gif take the first)"
    )
    parser.add_argument("--seat", type=flags.count, metavar="N", help="show only what this seat knew")
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--step", action="store_true", help="show the table after each move")
    action.add_argument("--gif", type=Path, metavar="OUT", help="write the game as an animated GIF")
    flags.add_json(parser)


def run(args: argparse.Namespace) -> None:
    if args.step and args.json:
        raise FrogError("--step is for people and --json for programs; give one of them")
    if not (args.step or args.gif):
        if args.seat is not None:
            raise FrogError("--seat needs --step or --gif")
        return _check(args)
    record = _picked(args)
    viewer = None if args.seat is None else whole_number("--seat", args.seat, 0, record.game.players - 1)
    if args.step:
        return terminal.step_through(Story.of(record, seat_names(record.players)), viewer)
    from frog_play.animation import write_gif

    write_gif(Story.of(record), viewer, args.gif)
    print(json.dumps({"gif": str(args.gif)}) if args.json else f"Wrote {args.gif}")


def _picked(args: argparse.Namespace) -> Record:
    wanted = 1 if args.game is None else whole_number("--game", args.game, 1)
    return pick_record(args.file, file_lines(args.file), wanted)[0]


def _check(args: argparse.Namespace) -> None:
    records = read_records(args.file) if args.game is None else [_picked(args)]
    if args.json:
        games = [_summary(record) for record in records]
        return print(json.dumps({"games": len(games), "records": games}))
    console.prepare()
    checked = 0
    for checked, record in enumerate(records, 1):
        result = result_of(record.replay(), seat_names(record.players))
        print(f"Game {args.game or checked}: {record.game.name}, {len(record.moves)} moves. {result}")
    print(f"{counted(checked, 'game')} checked: every move is legal.")


def _summary(record: Record) -> dict[str, Any]:
    state = record.replay()
    return {
        "game": record.game.name,
        "rules": record.game.rules,
        "players": record.players,
        "moves": len(record.moves),
        "finished": state.is_over,
        "scores": state.scores(),
        "returns": state.returns(),
    }
