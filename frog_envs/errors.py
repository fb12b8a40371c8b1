"""The errors that a user's input can cause, and helpers that word them."""

import difflib
import importlib
import operator
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

from frog_envs.printing import command_line
from frog_pickles import portable


@portable
class FrogError(ValueError):
    """Bad input. The message names the cause, and the command line prints it as one line."""


class IllegalMoveError(FrogError):
    """A move or action that the rules do not allow now. The game is unchanged."""


class RulesError(FrogError):
    """A game's own rules did what none may, such as going on for ever. That game cannot be played on.

    Attributes:
        check: The one of `frog check` that looks for this.
        problem: What went wrong.
    """

    def __init__(self, check: str, problem: str) -> None:
        super().__init__(check, problem)
        self.check, self.problem = check, problem

    def __str__(self) -> str:
        return f"the game's rules are faulty: {self.problem}; `frog check` looks for a game that shows it"

    def __repr__(self) -> str:  # quoted where an agent's search met it
        return f"RulesError({str(self)!r})"


class MissingPartError(FrogError):
    """A game lacks something that is required of it, or an optional part that this use needs."""

    def __init__(self, game: str, part: str, needed_by: str = "every game needs") -> None:
        super().__init__(game, part, needed_by)

    def __str__(self) -> str:
        game, part, needed_by = self.args
        return f"{game} lacks {part}, which {needed_by}; see docs/own_games.md"


@contextmanager
def prefixed(prefix: str) -> Iterator[None]:
    """Put this, such as a file's name, before the message of any `FrogError`."""
    try:
        yield
    except FrogError as error:
        if not prefix:
            raise
        raise FrogError(f"{prefix}{error}") from error.__cause__


@contextmanager
def trying_to(what: str) -> Iterator[None]:
    """Word an `OSError` as "cannot WHAT", with its cause."""
    try:
        yield
    except OSError as error:
        raise FrogError(f"cannot {what}: {error.strerror or error}") from None


def shown(value: object, limit: int = 80) -> str:
    """A user's value as it appears in a message: quoted, on one line and short."""
    try:
        text = " ".join(repr(value).splitlines())
    except ValueError:  # Python refuses to print integers of thousands of digits
        return "a huge number"
    return text if len(text) <= limit else text[: limit - 3] + "..."


def close_name(word: object, known: Iterable[str]) -> str | None:
    """The known name that a word is a slip for, if any. A mere likeness would mislead."""
    typed = str(word)[:200].lower()
    ranked = difflib.get_close_matches(typed, known, n=5, cutoff=0.5)
    return next((name for name in ranked if _is_slip(typed, name)), None)


def _is_slip(typed: str, name: str) -> bool:
    """Up to two wrong letters, or one in a short word; letters out of order; or a word more or less."""
    shared = sum(block.size for block in difflib.SequenceMatcher(None, typed, name).get_matching_blocks())
    shorter, longer = sorted((typed, name), key=len)
    is_mistyped = len(longer) - shared <= min(len(longer) // 4, 2) or sorted(typed) == sorted(name)
    return is_mistyped or longer.startswith(f"{shorter}_") or longer.endswith(f"_{shorter}")


def suggestion(name: object, known: Iterable[str]) -> str:
    """'did you mean ...?' for a close name, or the list of them all."""
    names = list(known)
    nearest = close_name(name, names)
    return f"did you mean {nearest!r}?" if nearest else f"choose from {', '.join(names)}"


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
