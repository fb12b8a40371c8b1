"""Holds the methods of a game from outside to what they must give, whoever calls them."""

import functools
import inspect
from collections.abc import Callable, Collection
from numbers import Integral
from typing import Any

import numpy as np

from frog_envs.errors import FrogError, shown


def _is_text(given: Any, *_: Any) -> bool:
    return isinstance(given, str)


def _is_list_of_text(given: Any, *_: Any) -> bool:
    return isinstance(given, list | tuple) and all(isinstance(each, str) for each in given)


def _is_flag(given: Any, *_: Any) -> bool:
    return given is None or isinstance(given, Integral | np.bool_)


def _is_seats(given: Any, game: Any, *_: Any) -> bool:
    return isinstance(given, Collection) and all(
        isinstance(seat, Integral) and not isinstance(seat, bool) and 0 <= int(seat) < game.players
        for seat in given
    )


def _is_rows(given: Any, _: Any, positions: Any) -> bool:
    return are_numbers(given) and np.ndim(given) == 2 and len(given) == len(positions)


def _is_symmetries(given: Any, game: Any) -> bool:
    orders = [list(range(game.observation_size)), list(range(game.num_actions))]
    return isinstance(given, list | tuple) and all(
        isinstance(pair, list | tuple)
        and all(are_numbers(order, "iu") and np.ndim(order) == 1 for order in pair)
        and [sorted(order) for order in pair] == orders
        for pair in given
    )


def are_numbers(given: Any, kinds: str = "biuf") -> bool:
    """Whether NumPy takes it for an array of finite numbers."""
    try:
        array = np.asarray(given)
    except ValueError:  # rows of different lengths
        return False
    return array.dtype.kind in kinds and bool(np.isfinite(array).all())


_RESULTS: dict[str, tuple[Callable[..., bool], str]] = {
    "move_names": (_is_list_of_text, "a list of text"),
    "outcome_names": (_is_list_of_text, "a list of text"),
    "witnesses": (_is_seats, "a set of seats"),
    "move_witnesses": (_is_seats, "a set of seats"),
    "reveals": (_is_flag, "True or False"),
    "secrets": (_is_rows, "an array with a row of numbers for each position"),
    "other_symmetries": (_is_symmetries, "a list of pairs: an order of the entries, and one of the actions"),
    "rules_text": (_is_text, "text"),
    "describe": (_is_text, "text"),
    "draw": (_is_list_of_text, "a list of SVG elements as text"),
}


def check_results(game_class: type) -> None:
    """Make each method that a game's author wrote raise where it gives the wrong kind of thing."""
    for name in _RESULTS:
        method = inspect.getattr_static(game_class, name)
        # Our own are tested instead, so that they lose no speed.
        if inspect.isfunction(method) and not method.__globals__.get("__name__", "").startswith("frog_envs."):
            setattr(game_class, name, _checked(name, method))


def _checked(name: str, method: Callable[..., Any]) -> Callable[..., Any]:
    fits, wanted = _RESULTS[name]

    @functools.wraps(method)
    def checked(game: Any, *arguments: Any, **keywords: Any) -> Any:
        given = method(game, *arguments, **keywords)
        if not fits(given, game, *arguments, *keywords.values()):
            raise FrogError(f"{name}() of {game.name} must give {wanted}, not {shown(given)}")
        return given

    return checked
