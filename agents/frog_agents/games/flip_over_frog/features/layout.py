"""The room that the counts are made in, and their names and usual sizes."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from frog_agents.games.flip_over_frog.features.afterstates import (
    Afterstates,
    Board,
    ColourFacts,
    Room,
    TableFacts,
)
from frog_agents.games.flip_over_frog.features.endgame import can_solve
from frog_agents.games.flip_over_frog.features.replies import REPLY_ROWS
from frog_agents.inference.dense import aligned_zeros
from frog_agents.inference.lanes import LANES
from frog_envs import FrogError, Game
from frog_envs.engine.cache import numba_config
from frog_envs.engine.structs import Array, dtype_of, new_structs
from frog_envs.errors import shown

DEEDS = ("placed", "raised", "lowered")
_LOOKAHEAD_UNITS = {
    "reply_worst": (0, 2),
    "reply_sign": (0, 1),
    "reply_mean": (0, 2),
    "best_change": (1, 1),
    "answer_worst": (0, 2),
    "answer_sign": (0, 1),
    "answer_mean": (0, 2),
    "answer_gain": (0, 1),
    "solved": (0, 0.5),
}
_WIDE = dtype_of(Afterstates)
_NARROW = np.dtype((np.record, [(name, np.int16, _WIDE[name].shape) for name in _WIDE.names or ()]))


def new_board(game: Game, lookahead: bool) -> Array:
    boards, size = new_structs(Board), game.options.size
    borders = [sum(place in (0, size - 1) for place in divmod(cell, size)) for cell in range(size**2)]
    boards["lookahead"], boards["solves"] = lookahead, lookahead and can_solve(game)
    boards["flips"] = np.bitwise_or.reduce(game.engine.setup.reach, axis=0)
    for name, wanted in (("middle", 0), ("corners", 2)):
        boards[name] = sum(1 << cell for cell, count in enumerate(borders) if count == wanted)
    return boards


def new_room(game: Game, boards: Array) -> Room:
    is_narrow = game.options.size**2 <= 16 and not numba_config.DISABLE_JIT  # NumPy would not wrap the sets
    kinds = [
        (_NARROW if is_narrow else _WIDE, 1),
        (dtype_of(TableFacts), 1),
        (dtype_of(ColourFacts), game.options.colours),
    ]
    records = (aligned_zeros(count * kind.itemsize // 4).view(kind) for kind, count in kinds)
    return Room(boards, new_structs(game.engine.Position), *records)


def by_lane(facts: Array) -> Array:
    """The records as plain counts, by count and lane."""
    return facts[..., None].view(np.float32).reshape(*facts.shape, facts.itemsize // 4 // LANES, LANES)


def feature_names(game: Game) -> list[str]:
    table, colour = _named_units(game, True)
    colours, rivals = (
        ["own", *(f"other{at}" for at in range(1, game.options.colours))],
        range(1, game.players),
    )
    return [
        *(f"table.{name}" for name in table),
        *(f"{each}.{name}" for each in colours for name in colour),
        *(f"rival{rival}.{deed}.{each}" for deed in DEEDS for rival in rivals for each in colours),
    ]


def feature_units(game: Game, lookahead: bool) -> Array:
    """As `count_units`, for each of `feature_names`."""
    (table, colour), colours = count_units(game, lookahead), game.options.colours
    deed = _named_units(game, lookahead)[1]["deeds[0]"]
    deeds = [deed] * (len(DEEDS) * (game.players - 1) * colours)
    return np.vstack([table, *[colour] * colours, deeds], dtype=np.float32)


@lru_cache(maxsize=32, typed=True)
def count_units(game: Game, lookahead: bool) -> tuple[Array, Array]:
    """For the table's counts and for a colour's: each one's usual value, and a usual step from it."""
    table, colour = (np.array([*each.values()], np.float32) for each in _named_units(game, lookahead))
    return table, colour


def _named_units(game: Game, lookahead: bool) -> tuple[dict[str, Any], dict[str, Any]]:
    if not isinstance(lookahead, bool):
        raise FrogError(f"lookahead must be true or false, not {shown(lookahead)}")
    options = game.options
    cells, tiles, supply = options.size**2, sum(options.supply), options.supply[0]
    table: dict[str, Any] = dict.fromkeys(("free", "lone", "hidden"), (cells / 4, cells / 5))
    table |= {"stacks": (cells / 2, cells / 3), "tiles_left": (tiles / 2, tiles / 4)}
    table |= {"snakes_unseen": (options.snakes / 3, 1 + options.snakes / 4), "freed": (0, 1.5)}
    colour = {
        "score": (cells / 5, 1 + cells / 16),
        "deeds": (tiles / 18, 2),
        "shapes": [(0, 1), (supply / 3, 1 + supply / 4), (-1, 1.5), (1, 1.5)],
    }
    ahead, shapes = (
        [*_LOOKAHEAD_UNITS.items()][: (4 * REPLY_ROWS + can_solve(game)) * lookahead],
        len(options.tiles),
    )
    return _units(TableFacts, table, shapes), _units(ColourFacts, colour, shapes) | dict(ahead)


def _units(facts: type, special: Mapping[str, Any], shapes: int) -> dict[str, Any]:
    dtype, named = dtype_of(facts), dict[str, Any]()
    names = dtype.names or ()
    for name in names:
        units = np.broadcast_to(special.get(name, (0, 1)), (*dtype[name].shape[:-1], 2))
        if name == names[-1]:  # it is last, so that the shapes that a game lacks can be cut off
            units = units[:shapes]
        named |= {
            name + "".join(f"[{at}]" for at in index): units[index] for index in np.ndindex(units.shape[:-1])
        }
    return named
