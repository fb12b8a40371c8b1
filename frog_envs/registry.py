"""Finds games by name and version. A game's code is imported only when the game is named."""

import importlib
import importlib.metadata
import operator
import re
import sys
import traceback
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from frog_envs.definition import NAME
from frog_envs.errors import FrogError, shown, suggestion, whole_number
from frog_envs.game import Game

GAMES = ("flip_over_frog", "mosquito_race")
ENTRY_POINTS = "frog_envs.games"

Target = str | type[Game]

_BUILT_IN: dict[str, Target] = {
    "flip_over_frog_v0": "frog_envs.games.flip_over_frog.game:FlipOverFrog",
    "mosquito_race_v0": "frog_envs.games.mosquito_race.game:MosquitoRace",
}
_registered: dict[str, Target] = {}


def add(name: str, target: Target) -> str:
    """Note where a game is, and return its proper name."""
    proper = _tidy(name)
    if not NAME.fullmatch(proper):
        raise FrogError(f"a game's name is letters, digits and underscores, not {shown(name)}")
    if proper in (*GAMES, *_BUILT_IN):
        raise FrogError(f"{proper} is built in; give yours another name, or another version as in NAME_v1")
    if not (_is_game(target) or (isinstance(target, str) and re.fullmatch(r"[\w.]+:[\w.]+", target))):
        raise FrogError(f"a game is registered as a Game subclass or as 'MODULE:CLASS', not {shown(target)}")
    _registered[proper] = target
    return proper


def load(name: str, /, **rules: Any) -> Game:
    """A game with the given rule options, such as `load("flip_over_frog", players=3)`.

    Args:
        name: A game's name, in any letter case and with hyphens or underscores. With a version, as in
            "flip_over_frog_v0", it means that version, and without one the oldest.
        **rules: Rule options, which each game's page lists.
    """
    return game_class(name)(rules)


def load_stored(name: Any, version: Any, rules: dict[str, Any]) -> Game:
    """The game that a file names. It must be built in, installed or imported already."""
    return load(f"{name}_v{whole_number('env_version', version, 0)}", **rules)


def as_game(game: Game | str, /, **rules: Any) -> Game:
    """A game or its name as a game, with any rule options on top."""
    return game.with_rules(**rules) if isinstance(game, Game) else load(game, **rules)


def game_class(name: str) -> type[Game]:
    """The class that a name stands for."""
    base, version = split_name(_tidy(name))
    for key, target in _candidates(base):
        if version is None or split_name(key)[1] in (version, None):
            found = _imported(key, target)
            if version in (None, found.version):
                return found
    if versions := sorted({_imported(*each).version for each in _candidates(base)}):
        raise FrogError(
            f"there is no version {version} of {base} here, only {' and '.join(map(str, versions))}; "
            "upgrade the package that has the game"
        )
    raise FrogError(
        f"unknown game {shown(name if version is None else base)}; {suggestion(base, game_names())} "
        "(for a game of your own, install it or import its module first: --import MODULE)"
    )


def game_names() -> list[str]:
    """The name of every game that can be loaded, the built-in ones first."""
    keys = (*_BUILT_IN, *_registered, *installed(), *_defined())
    return list(dict.fromkeys(split_name(key)[0] for key in keys))


def split_name(name: str) -> tuple[str, int | None]:
    parts = re.fullmatch(r"(.+)_v([0-9]{1,30})", name)
    return (parts[1], int(parts[2])) if parts else (name, None)


@cache
def installed() -> dict[str, Target]:
    """The games that packages announce, none of which is imported yet."""
    points = importlib.metadata.entry_points(group=ENTRY_POINTS)
    return {_tidy(point.name): point.value for point in points if NAME.fullmatch(_tidy(point.name))}


def _candidates(base: str) -> Iterator[tuple[str, Target]]:
    """Oldest first, so that a bare name keeps its meaning when a version is added."""

    def named(*sources: dict[str, Target]) -> list[tuple[str, Target]]:
        found = [each for source in sources for each in source.items() if split_name(each[0])[0] == base]
        return sorted(found, key=lambda each: split_name(each[0])[1] or 0)

    yield from named(_BUILT_IN)
    yield from named(_registered, installed(), _defined())


def _defined() -> dict[str, Target]:
    """The games whose modules the user has imported."""
    found: dict[str, Target] = {}
    waiting = Game.__subclasses__()
    for each in waiting:
        waiting += each.__subclasses__()
        is_current = getattr(sys.modules.get(each.__module__), each.__qualname__, None) is each
        if is_current and isinstance(getattr(each, "name", None), str):
            found.setdefault(f"{each.name}_v{each.version}", each)
    return found


def _imported(key: str, target: Target) -> type[Game]:
    found: Any = target
    if isinstance(target, str):
        module, _, attribute = target.partition(":")
        try:
            found = operator.attrgetter(attribute.strip())(importlib.import_module(module.strip()))
        except Exception as error:
            raise FrogError(f"the game {key} ({target}) cannot be imported: {failure(error)}") from error
    if not _is_game(found):
        raise FrogError(f"the game {key} ({target}) is not a subclass of frog_envs.Game")
    base, version = split_name(key)
    name = getattr(found, "name", base)  # a class with none is told so when it is loaded
    if name != base or version not in (None, found.version):
        raise FrogError(f"the game {key} is a class with name = {shown(name)} and version = {found.version}")
    return found


def failure(error: Exception) -> str:
    """An error in a user's module, with the line that raised it."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [each for each in frames if each.name == "<module>" and Path(each.filename).is_file()]
    where = f" at {own[-1].filename}, line {own[-1].lineno}" if own else ""
    return f"{type(error).__name__}: {str(error)[:300]}{where}"


def _is_game(target: Any) -> bool:
    return isinstance(target, type) and issubclass(target, Game)


def _tidy(name: Any) -> str:
    return str(name).strip().lower().replace("-", "_")
