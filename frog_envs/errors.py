"""The errors that a user's input can cause, and helpers that word them."""

import difflib
import importlib
import operator
from collections.abc import Iterable
from types import ModuleType
from typing import Any

from frog_envs.printing import command_line


class FrogError(ValueError):
    """Bad input. The message names the cause, and the command line prints it as one line."""


class IllegalMoveError(FrogError):
    """A move or action that the rules do not allow now. The game is unchanged."""


class MissingPartError(FrogError):
    """A game lacks something that is required of it, or an optional part that this use needs."""

    def __init__(self, game: str, part: str, needed_by: str = "every game needs") -> None:
        super().__init__(game, part, needed_by)

    def __str__(self) -> str:
        game, part, needed_by = self.args
        return f"{game} lacks {part}, which {needed_by}; see docs/own_games.md"


def shown(value: object, limit: int = 80) -> str:
    """A user's value as it appears in a message: quoted, on one line and short."""
    try:
        text = " ".join(repr(value).splitlines())
    except ValueError:  # Python refuses to print integers of thousands of digits
        return "a huge number"
    return text if len(text) <= limit else text[: limit - 3] + "..."


def suggestion(name: object, known: Iterable[str]) -> str:
    """'did you mean ...?' for the nearest known name, or the list of them all."""
    names = list(known)
    nearest = difflib.get_close_matches(str(name)[:80].lower(), names, n=1)
    return f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(names)}"


def unknown(kind: str, name: object, known: Iterable[str]) -> FrogError:
    return FrogError(f"unknown {kind} {shown(name)}; {suggestion(name, known)}")


def whole_number(name: str, value: Any, low: int, high: int | None = None) -> int:
    """`value` as an int, if it is a Python or NumPy integer from `low` to `high`."""
    try:
        number = operator.index(value)
    except TypeError:
        number = None
    if number is None or isinstance(value, bool) or number < low or (high is not None and number > high):
        span = f"from {low:,} to {high:,}" if high is not None else f"of at least {low:,}"
        raise FrogError(f"{name} must be a whole number {span}, not {shown(value)}")
    return number


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say which extra installs it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise FrogError(
            f"{error.name} is not installed; it comes with the {extra!r} extra: "
            f"in the frog-envs checkout, run {command_line('pip', 'install', f'.[{extra}]')}"
        ) from error
