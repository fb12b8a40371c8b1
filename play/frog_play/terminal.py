"""Playing a game, and stepping through one, as text."""

import re

from frog_agents.core.agent import ForfeitError
from frog_envs import FrogError, IllegalMoveError, State
from frog_envs.errors import close_name, shown
from frog_envs.printing import printable
from frog_play import console
from frog_play.guides import rules_of
from frog_play.hints import value_in_words
from frog_play.story import Story
from frog_play.table import Table

HOW_TO_ANSWER = "Type a move's name or its number, or: hint, rules, moves, quit."
HINTS_SHOWN = 5


def play(table: Table) -> None:
    """Play, for one person, until the game or the input ends."""
    console.prepare()
    story, state, (seat,) = table.story, table.state, table.humans
    print(f"{story.game.title}: {' v '.join(story.names)}\n{HOW_TO_ANSWER}\n")
    told = 0
    while True:
        for index in range(told, len(story.frames)):
            print(story.told(index, seat))
        told = len(story.frames)
        if state.is_over:
            print(f"\n{state.describe()}\n\nGame over. {story.result()}")
            return
        if table.awaits_rematch:
            print(f"\n{story.frames[-1].state.describe(seat)}\n")
        if not table.awaits_human:
            try:
                table.advance()
            except ForfeitError as error:
                print(f"\n{state.describe()}\n\nGame over: {printable(str(error))}")
                return
        elif move := _ask_move(table):
            table.play(move)
        else:
            print("You left before the end of the game.")
            return


def step_through(story: Story, viewer: int | None) -> None:
    """Show each frame. Once the input has ended, the rest follow without a pause."""
    console.prepare()
    index, last, pausing = 0, len(story.frames) - 1, True
    while True:
        print(f"\n[{index}/{last}] {story.told(index, viewer)}\n{story.frames[index].state.describe(viewer)}")
        if index == last:
            print(f"\n{story.result()}")
        answer = console.ask("Enter: next, b: back, a number: go there, q: quit > ") if pausing else None
        pausing, word = answer is not None, (answer or "").lower()
        if word in ("q", "quit", "exit") or (index == last and not word):
            return
        if word in ("b", "back"):
            index = max(index - 1, 0)
        elif (number := _number(word)) is not None:
            index = min(number, last)
        elif not word:
            index += 1


def _ask_move(table: Table) -> str | None:
    """A legal move, or None if the person leaves."""
    state, moves = table.state, table.state.legal_moves()
    _show_turn(table)
    while (answer := console.ask("your move> ")) is not None:
        word, number = _spelling(answer), _number(answer)
        if move := _move_named(state, answer):
            return move
        if number is not None and 1 <= number <= len(moves):
            return moves[number - 1]
        if word in ("q", "quit", "exit"):
            break
        if word == "hint":
            _show_hint(table)
        elif word == "rules":
            for paragraph in rules_of(state.game):
                console.say(paragraph)
                print()
        elif word == "moves":
            _show_turn(table)
        elif word in ("", "help", "?"):
            print(HOW_TO_ANSWER)
        else:
            nearest = close_name(answer, [*moves, "hint", "rules", "quit"])
            guess = f" Did you mean {nearest!r}?" if nearest and number is None else ""
            print(f"{shown(answer)} is not a legal move.{guess} Type a name, or 1 to {len(moves)}.")
    return None


def _show_turn(table: Table) -> None:
    state = table.state
    guide = table.story.guide
    notes = [*guide.reminders(state, state.player), *guide.legend(state)]
    print("", state.describe(state.player), "", *notes, sep="\n")
    console.print_numbered(state.legal_moves())


def _show_hint(table: Table) -> None:
    try:
        hint = table.adviser.hint(table.state)
    except FrogError as error:  # the game can go on without one
        return console.say(printable(f"No hint: {error}"))
    console.say(printable(hint.source))
    for move, probability in list(hint.moves.items())[:HINTS_SHOWN]:
        print(f"{probability:>6.0%}  {move}")
    if hint.value is not None:
        print(value_in_words(hint.value, table.state.game))


def _move_named(state: State, answer: str) -> str | None:
    """What a text agent could say, and beyond that `Red Tee B2 r0` for `red-tee b2`."""
    try:
        return state.parse_move(answer)
    except IllegalMoveError:
        meant = [move for move in state.legal_moves() if _spelling(move) == _spelling(answer)]
        return meant[0] if len(meant) == 1 else None


def _spelling(move: str) -> str:
    return re.sub(r"[\s_-]+", "", move.lower()).removesuffix("r0")


def _number(answer: str) -> int | None:
    found = re.fullmatch(r"([0-9]{1,9})[.)]?", answer)
    return int(found[1]) if found else None
