"""The games, one folder each, and the door to them."""

import importlib
from typing import TYPE_CHECKING, Any

from frog_envs.errors import unknown

if TYPE_CHECKING:
    from frog_envs.game import Game

GAMES = ("flip_over_frog", "mosquito_race")


def game_name(name: str) -> str:
    """A game's proper name, from one with hyphens or underscores in any letter case."""
    proper = str(name).strip().lower().replace("-", "_")
    if proper not in GAMES:
        raise unknown("game", name, GAMES)
    return proper


def load(name: str, /, **rules: Any) -> "Game":
    """A game with the given rule options, such as `load("flip_over_frog", players=3)`."""
    return importlib.import_module(f"{__name__}.{game_name(name)}.game").GAME(rules)
