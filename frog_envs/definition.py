"""Gathers the parts of a game's class, and names any that is missing or malformed."""

import inspect
import re
import sys
import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from numbers import Real
from typing import Any

import numpy as np
from numba.extending import is_jitted
from numpy.typing import ArrayLike

from frog_envs.engine.cache import numba_config
from frog_envs.engine.code import Code
from frog_envs.engine.interface import FOR_CHANCE, OPTIONAL, REQUIRED, Rules
from frog_envs.engine.structs import Array, dtype_of
from frog_envs.errors import FrogError, MissingPartError, shown
from frog_envs.methods import are_numbers
from frog_envs.prompts import tidy_name
from frog_envs.validation import Settings

NAME = re.compile(r"[a-z][a-z0-9]*(_[a-z0-9]+)*")
DEAL_SECRETS = ("setup", "observation", "position", "generator")  # the arguments of that optional function
MOVE_FEATURES = ("setup", "position", "move", "features")  # likewise
MAX_MOVES = 2**15 - 1  # matches keep their actions in 16 bits
MAX_PAYOFF = 1e30  # batches keep rewards in 32 bits


@dataclass(frozen=True)
class Definition:
    name: str
    options: type[Settings] | None
    structs: tuple[type | None, type]  # Setup and Position
    code: Code


@cache
def definition_of(game: Any) -> Definition:
    """What a `Game` subclass's modules define. It compiles nothing."""
    name = getattr(game, "name", None)
    if not isinstance(name, str) or not NAME.fullmatch(name) or re.search(r"_v\d+$", name):
        raise MissingPartError(
            game.__name__, 'a name of small letters and underscores, as in name = "my_game"'
        )
    if not isinstance(getattr(game, "title", None), str):
        raise MissingPartError(name, "a title")
    if type(game.version) is not int or game.version < 0:
        raise FrogError(f"the version of {name} must be a whole number from 0, not {shown(game.version)}")
    members = members_of(game)
    options = members.get("Options")
    if options is not None and not (isinstance(options, type) and issubclass(options, Settings)):
        raise FrogError(f"the Options of {name} must be a subclass of frog_envs.authoring.GameOptions")
    if "Position" not in members:
        raise MissingPartError(name, "a class Position")
    if "player" not in (dtype_of(members["Position"]).names or ()):
        raise MissingPartError(name, "a field `player: Int` in its Position")
    if dtype_of(members["Position"])["player"].kind != "i":
        raise FrogError(f"the field player of {name} must be an int, which can also hold CHANCE and OVER")
    result = "payoff" if _has_payoffs(game, members) else "score"
    if result == "score" and result not in members:
        raise MissingPartError(name, "a compiled function score(setup, position, seat), or else payoff")
    wanted = (*REQUIRED, "score", result, *FOR_CHANCE, *OPTIONAL)
    functions = {each: members[each] for each in wanted if each in members}
    for each in (*REQUIRED, result, *functions):
        require_compiled(name, members, each, _parameters(each))
    setup = members.get("Setup")  # `Any` where it is the one from `authoring`
    code = Code(f"{name}_v{game.version}", functions, is_built_in=game.__module__.startswith("frog_envs."))
    return Definition(name, options, (setup if setup is not Any else None, members["Position"]), code)


def _has_payoffs(game: Any, members: Mapping[str, Any]) -> bool:
    if game.max_payoff is None and "payoff" in members and is_jitted(members["payoff"]):
        if "score" not in members:
            raise MissingPartError(game.name, "a number max_payoff on its class", "its payoff needs")
        # It may be a helper of `score` that merely has this name.
        warnings.warn(f"{game.name} sets no max_payoff, so its payoff() is not its return", stacklevel=2)
    return game.max_payoff is not None


def members_of(game: Any) -> dict[str, Any]:
    """All that a game's modules hold. A subclass in another file takes what it lacks from its parent's."""
    members: dict[str, Any] = {}
    for each in reversed(game.__mro__):
        if each.__module__ not in ("builtins", "frog_envs.game"):
            for module in vars(each).get("modules") or [sys.modules.get(each.__module__)]:
                members |= getattr(module, "__dict__", {})
    return members


def require_compiled(game: str, members: Mapping[str, Any], name: str, parameters: Sequence[str]) -> None:
    call = f"{name}({', '.join(parameters)})"
    if name not in members:
        raise MissingPartError(game, f"a compiled function {call}")
    function = members[name]
    if not (is_jitted(function) or (numba_config.DISABLE_JIT and callable(function))):
        raise FrogError(f"{name} in {game} must be a function with @compiled above it")
    if len(inspect.signature(function).parameters) != len(parameters):
        raise FrogError(f"{name} in {game} must take {len(parameters)} arguments: {call}")


def checked_names(
    definition: Definition, moves: Sequence[str], outcomes: Sequence[str]
) -> tuple[Sequence[str], Sequence[str]]:
    game = definition.name
    if not 0 < len(moves) <= MAX_MOVES:
        raise FrogError(f"{game} must have 1 to {MAX_MOVES:,} moves, not {len(moves):,}")
    for name, uses in Counter([*moves, *outcomes]).items():
        tidy = name.isprintable() and name == tidy_name(name)
        if not (tidy and name) or re.search(r"[?\[\]]", name):
            raise FrogError(
                f"{game} has a move or outcome named {shown(name)}; a name is text in lower case, "
                "with single spaces and no '?' or square brackets"
            )
        if uses > 1:
            raise FrogError(f"{game} has {uses} moves or outcomes named {shown(name)}")
    for each in FOR_CHANCE if outcomes else ():
        require_compiled(game, definition.code.functions, each, _parameters(each))
    if not outcomes and "play_outcome" in definition.code.functions:
        raise MissingPartError(game, "a method outcome_names()", "its play_outcome needs")
    return moves, outcomes


def has_move_features(game: Any) -> bool:
    """The method decides, since a game may have a helper that merely has the function's name."""
    return callable(getattr(game, "move_feature_names", None))


def checked_feature_names(game: Any, members: Mapping[str, Any]) -> list[str]:
    require_compiled(game.name, members, "move_features", MOVE_FEATURES)
    names = game.move_feature_names()
    if not (isinstance(names, list | tuple) and names and all(isinstance(name, str) for name in names)):
        raise FrogError(f"move_feature_names() of {game.name} must give a list of names, not {shown(names)}")
    return list(names)


def checked_bounds(definition: Definition, bounds: Mapping[str, ArrayLike]) -> dict[str, Array]:
    if not isinstance(bounds, Mapping) or not bounds or not all(str(name).isidentifier() for name in bounds):
        raise FrogError(f"observation_bounds() of {definition.name} must give a dict of arrays by field name")
    for name, bound in bounds.items():
        if not are_numbers(bound) or (np.asarray(bound) < 0).any():
            raise FrogError(
                f"observation_bounds() of {definition.name} must give {name} counts, not {shown(bound)}"
            )
    return {name: np.atleast_1d(np.asarray(bound)) for name, bound in bounds.items()}


def checked_limit(definition: Definition, name: str, limit: Any) -> int:
    if not (isinstance(limit, Real) and 0 <= float(limit) < 2**62 and limit % 1 == 0):
        raise FrogError(
            f"{name} of {definition.name} must be a whole number from 0, as an attribute or a property, "
            f"not {shown(limit)}"
        )
    return int(float(limit))


def checked_max_payoff(definition: Definition, limit: Any) -> float:
    if isinstance(limit, bool) or not (isinstance(limit, Real) and 0 < float(limit) <= MAX_PAYOFF):
        raise FrogError(
            f"max_payoff of {definition.name} must be a number above 0 and at most {MAX_PAYOFF:g}, as an "
            f"attribute or a property, not {shown(limit)}"
        )
    return float(limit)


def _parameters(function: str) -> list[str]:
    return list(inspect.signature(getattr(Rules, function)).parameters)[1:]
