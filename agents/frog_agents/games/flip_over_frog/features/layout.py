"""The room that the counts are made in, and their usual sizes."""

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

_LOOKAHEAD_UNITS = np.array(
    [(0, 2), (0, 1), (0, 2), (1, 1), (0, 2), (0, 1), (0, 2), (0, 1), (0, 0.5)], np.float32
)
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


def new_room(game: Game, boards: Array, parts: int) -> Room:
    """For so many times LANES moves."""
    is_narrow = game.options.size**2 <= 16 and not numba_config.DISABLE_JIT  # NumPy would not wrap the sets
    kinds = (_NARROW if is_narrow else _WIDE, 1), (dtype_of(TableFacts), parts)
    afterstates, tables = (aligned_zeros(size * kind.itemsize // 4).view(kind) for kind, size in kinds)
    colours = aligned_zeros(parts, game.options.colours * dtype_of(ColourFacts).itemsize // 4)
    spare = new_structs(game.engine.Position)
    return Room(boards, spare, afterstates, tables, colours.view(dtype_of(ColourFacts)))


def by_lane(facts: Array) -> Array:
    """The records as plain counts, by count and lane."""
    return facts[..., None].view(np.float32).reshape(*facts.shape, facts.itemsize // 4 // LANES, LANES)


@lru_cache(maxsize=32, typed=True)
def count_units(game: Game, lookahead: bool) -> tuple[Array, Array]:
    """For the table's counts and for a colour's: each one's usual value, and a usual step from it."""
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
    by_colour = _units(ColourFacts, colour, len(options.tiles))
    return _units(TableFacts, table, len(options.tiles)), np.vstack(
        [by_colour, _LOOKAHEAD_UNITS[: (4 * REPLY_ROWS + can_solve(game)) * lookahead]]
    )


def _units(facts: type, special: Mapping[str, Any], shapes: int) -> Array:
    dtype = dtype_of(facts)
    fields = [
        np.broadcast_to(special.get(name, (0, 1)), (*dtype[name].shape[:-1], 2)) for name in dtype.names or ()
    ]
    fields[-1] = fields[-1][:shapes]  # it is last, so that the shapes that a game lacks can be cut off
    return np.concatenate([field.reshape(-1, 2) for field in fields]).astype(np.float32)
