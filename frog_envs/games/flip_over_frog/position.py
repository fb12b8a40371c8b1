"""The records that the rules work on.

A *cell* is row * size + column, and a set of cells is one bit each. A *tile* is colour * shapes + shape,
with the snake last. A *piece* is a tile in one rotation, again with the snake last. A *move* is
piece * cells + cell, and the discard follows them all. An *outcome* is a colour, or colours + a tile.
"""

from enum import IntEnum
from typing import Annotated, Protocol

import numpy as np

from frog_envs.engine.structs import MAX_PLAYERS, Array, Int

MAX_COLOURS = 4
MAX_CELLS = 36
MAX_SHAPES = 4
MAX_TILES = MAX_COLOURS * MAX_SHAPES + 1
MAX_PIECES = MAX_COLOURS * MAX_SHAPES * 4 + 1  # in four rotations
MAX_OBSERVATION = 512
NO_COLOUR = -1


class Phase(IntEnum):
    COLOURS = 0
    HANDS = 1
    MOVE = 2
    DRAW = 3


class Layout(Protocol):
    """Where each field of the observation starts."""

    face_up: Int
    face_down: Int
    covered: Int
    hand: Int
    unseen: Int
    placed: Int
    raised: Int
    lowered: Int
    hand_sizes: Int
    pile: Int
    rematches: Int
    colour: Int
    seat: Int
    to_move: Int


class Setup(Protocol):
    players: Int
    actions: Int
    moves: Int
    colours: Int
    shapes: Int
    cells: Int
    board: Int  # the set of all cells
    hand: Int
    rematches: Int
    memory: Int
    head_start: Int
    snake: Int  # the snake's tile
    discard: Int  # the discard's move
    moves_per_colour: Int
    supply: Annotated[Array, np.int16, MAX_TILES]
    first_piece: Annotated[Array, np.int16, MAX_TILES + 1]  # a tile's pieces end where the next one's start
    tile_of: Annotated[Array, np.int16, MAX_PIECES]
    colour_of: Annotated[Array, np.int16, MAX_TILES]
    piece_of: Annotated[Array, np.int16, MAX_PIECES * MAX_CELLS]  # by move; a look-up beats a division
    reach: Annotated[Array, np.int64, MAX_PIECES, MAX_CELLS]  # the cells that a piece on a cell points at
    at: Layout
    scale: Annotated[Array, np.float32, MAX_OBSERVATION]  # one over each entry's bound


class Position(Protocol):
    player: Int
    phase: Int
    turn: Int  # the seat that moves, or is dealt to
    rematches_left: Int
    pile_size: Int
    up: Annotated[Array, np.int64, MAX_COLOURS]  # the cells where each colour lies face up
    down: Annotated[Array, np.int64, MAX_COLOURS]
    turned: Int  # each cell has two slots in `laid`, and its bit here says which is the face-up one
    laid: Annotated[Array, np.int8, MAX_CELLS, 2]  # the piece last put in each slot
    colour: Annotated[Array, np.int16, MAX_PLAYERS]
    hand_size: Annotated[Array, np.int16, MAX_PLAYERS]
    held: Annotated[Array, np.int64, MAX_PLAYERS]  # the set of tiles in each hand
    hands: Annotated[Array, np.int8, MAX_PLAYERS, MAX_TILES]
    pile: Annotated[Array, np.int8, MAX_TILES]
    unplayed: Annotated[Array, np.int8, MAX_TILES]  # in the pile or any hand
    # What each seat has done to each colour in this deal: frogs put down, turned up, and hidden or eaten.
    placed: Annotated[Array, np.int16, MAX_PLAYERS, MAX_COLOURS]
    raised: Annotated[Array, np.int16, MAX_PLAYERS, MAX_COLOURS]
    lowered: Annotated[Array, np.int16, MAX_PLAYERS, MAX_COLOURS]
