"""Describes the table that a move would leave, in the whole counts that the network reads.

Each lane holds one move. `afterstate_tensors` makes the same counts with torch, for GPUs and ONNX; this is
many times as fast on a CPU.
"""

from typing import Annotated, NamedTuple, Protocol

import numpy as np

from frog_agents.games.flip_over_frog.features.endgame import describe_endgame
from frog_agents.games.flip_over_frog.features.replies import (
    ENDGAME,
    FAR,
    REPLY_ROWS,
    Frogs,
    change_by,
    describe_replies,
    frogs_of,
)
from frog_agents.inference.lanes import LANES, Lanes, count, greater, lesser, load, store, where
from frog_envs.engine.compiler import compiled, compiled_apart
from frog_envs.engine.structs import Array, Int
from frog_envs.games.flip_over_frog import rules
from frog_envs.games.flip_over_frog.observation import move_of, seen_tile, wrapped
from frog_envs.games.flip_over_frog.position import (
    MAX_CELLS,
    MAX_COLOURS,
    MAX_SHAPES,
    MAX_TILES,
    Position,
    Setup,
)

EXPOSURES = 4  # a cell can be flipped from 0, 1, 2 or more free cells
FEW = 5  # counts below this get an entry each
Count = Annotated[Array, np.float32, LANES]
Number = Annotated[Array, np.int64, LANES]


class Board(Protocol):
    """Sets of cells that follow from the rules."""

    flips: Annotated[Array, np.int64, MAX_CELLS]  # the cells that some tile on a cell could flip
    corners: Int
    middle: Int
    lookahead: Int
    solves: Int


class Afterstates(Protocol):
    """The tables that the moves leave. Colours count on from the mover's. Small boards get narrower types."""

    up: Annotated[Array, np.int64, MAX_COLOURS, LANES]
    down: Annotated[Array, np.int64, MAX_COLOURS, LANES]
    showing: Number
    covered: Number
    tiles_left: Number
    edge: Number  # the head start: the mover's own, or less than 0 if it is another's
    held: Annotated[Array, np.int64, MAX_TILES, LANES]
    unseen: Annotated[Array, np.int64, MAX_TILES, LANES]
    # Scratch space for `replies`:
    kept: Annotated[Array, np.int64, MAX_SHAPES, LANES]  # the best worth of a held tile of each shape
    answered: Annotated[Array, np.int64, MAX_COLOURS, LANES]  # by the colour of the rival's tile
    least: Annotated[Array, np.int64, REPLY_ROWS, LANES]
    total: Annotated[Array, np.int64, REPLY_ROWS, LANES]
    replies: Number  # the unseen tiles that can be played


class TableFacts(Protocol):
    free: Count  # cells with no face-up frog
    few_free: Annotated[Array, np.float32, FEW, LANES]
    free_corners: Count
    free_middle: Count
    free_for_good: Count  # no other free cell can flip them
    lone: Count  # face-up frogs with nothing under them
    hidden: Count  # face-down frogs with nothing on them
    stacks: Count
    tiles_left: Count
    few_left: Annotated[Array, np.float32, FEW, LANES]
    last_tile_is_own: Count
    snakes_held: Count
    holds_snake: Count
    snakes_unseen: Count
    freed: Annotated[Array, np.float32, MAX_SHAPES, 2, LANES]  # the least and most that a shape's flips free


class ColourFacts(Protocol):
    frogs: Annotated[Array, np.float32, 4, EXPOSURES, LANES]  # lone, on another colour, under one, and hidden
    doubles: Count  # stacks of this colour alone
    corners: Annotated[Array, np.float32, 2, LANES]  # face up and face down, without the doubles
    middle: Annotated[Array, np.float32, 2, LANES]
    settled: Annotated[Array, np.float32, 2, LANES]  # out of reach of the next two tiles
    score: Count  # for the mover's colour, with its `edge`
    own_is_ahead: Count  # of this colour: 1, 0 or -1
    under_own: Count
    over_own: Count
    deeds: Annotated[Array, np.float32, 3, LANES]  # placed, raised and lowered by the mover, for all to see
    # Held, unseen, and the least and most that its flips add to the mover's lead (for its own colour: score).
    # With lookahead, the counts of `replies` follow the game's last shape, and then that of `endgame`.
    shapes: Annotated[Array, np.float32, MAX_SHAPES + REPLY_ROWS + 1, 4, LANES]


class Room(NamedTuple):
    """What `describe` works in, and what it fills."""

    boards: Array  # one Board
    spare: Array  # one Position
    afterstates: Array  # one Afterstates
    table: Array  # one TableFacts
    colours: Array  # ColourFacts, by colour


@compiled_apart
def describe(setups: Array, positions: Array, rows: Array, actions: Array, room: Room) -> None:
    """Count what each `actions[i]` would leave of `positions[rows[i]]`, for at most LANES moves.

    The positions come from `recall`. The action after the last stands for no move: the table as it is.
    """
    boards, spare, afterstates, table, colours = room
    setup, board, after = setups[0], boards[0], afterstates[0]
    store(after.showing, setup.board)  # so that idle lanes ask for no work
    store(after.tiles_left, ENDGAME + 1)
    for lane in range(rows.size):
        before = positions[rows[lane]]
        spare[0] = before
        if actions[lane] < setup.actions:
            rules.use_tile(setup, spare[0], move_of(setup, before, actions[lane]))
        fill_lane(setup, spare[0], before.turned, lane, after, table[0], colours)
    exposures, settled = exposure(setup, board, after)
    describe_table(setup, board, after, exposures[0], table[0])
    for offset in range(setup.colours):
        describe_frogs(board, after, offset, exposures, settled, colours[offset])
        describe_tiles(setup, board, after, offset, colours[offset].shapes)


@compiled
def fill_lane(
    setup: Setup,
    position: Position,
    unknown: int,
    lane: int,
    after: Afterstates,
    table: TableFacts,
    colours: Array,
) -> None:
    """Without memory, `unknown` holds the cells whose frogs lay face down: their colours are not known."""
    seat, flipped, tiles_left = position.turn, unknown ^ position.turned, position.pile_size
    own, at = int(position.colour[seat]), np.uint64(lane)
    for offset in range(setup.colours):
        colour, deeds = wrapped(own + offset, setup.colours), colours[offset].deeds
        after.up[offset, at], after.down[offset, at] = position.up[colour], position.down[colour]
        deeds[0, at], deeds[1, at] = position.placed[seat, colour], position.raised[seat, colour]
        deeds[2, at] = position.lowered[seat, colour]
    for tile in range(setup.snake + 1):
        seen = np.uint64(seen_tile(setup, own, tile))
        after.held[seen, at], after.unseen[seen, at] = position.hands[seat, tile], position.pile[tile]
    for other in range(setup.players):
        tiles_left += int(position.hand_size[other])
    after.showing[at] = rules.any_colour(position.up) | unknown & flipped
    after.covered[at] = rules.any_colour(position.down) | unknown & ~flipped
    after.edge[at] = rules.head_start(setup, position, 0) * (1 if seat == 0 else -1)
    after.tiles_left[at], table.last_tile_is_own[at] = tiles_left, tiles_left % setup.players == 0


@compiled
def exposure(setup: Setup, board: Board, after: Afterstates) -> tuple[tuple[Lanes, ...], Lanes]:
    """The cells by how many free cells can flip them, and those out of reach of the next two tiles."""
    showing = load(after.showing)
    once = twice = thrice = later = showing & 0
    for cell in range(setup.cells):
        flips = where(showing & 1 << cell, 0, board.flips[cell])
        once, twice, thrice = once | flips, twice | once & flips, thrice | twice & flips
    freeable = showing & ~load(after.covered) & once
    for cell in range(setup.cells):
        later = later | where(freeable & 1 << cell, board.flips[cell], 0)
    return (~once, once & ~twice, twice & ~thrice, thrice), ~once & ~later


@compiled
def describe_table(setup: Setup, board: Board, after: Afterstates, safe: Lanes, facts: TableFacts) -> None:
    showing, covered, tiles_left = load(after.showing), load(after.covered), load(after.tiles_left)
    free, snakes = ~showing & setup.board, load(after.held[setup.snake])
    store(facts.free, count(free))
    store(facts.tiles_left, tiles_left)
    for few in range(FEW):
        store(facts.few_free[few], count(free) == few)
        store(facts.few_left[few], tiles_left == few)
    store(facts.free_corners, count(free & board.corners))
    store(facts.free_middle, count(free & board.middle))
    store(facts.free_for_good, count(free & safe))
    store(facts.lone, count(showing & ~covered))
    store(facts.hidden, count(covered & ~showing))
    store(facts.stacks, count(showing & covered))
    store(facts.snakes_held, snakes)
    store(facts.holds_snake, snakes != 0)
    store(facts.snakes_unseen, load(after.unseen[setup.snake]))
    for shape in range(setup.shapes):
        next_tile(setup, shape, (covered, showing, free & 0, free & 0), free, facts.freed[shape])


@compiled
def describe_frogs(
    board: Board,
    after: Afterstates,
    offset: int,
    exposures: tuple[Lanes, ...],
    settled: Lanes,
    facts: ColourFacts,
) -> None:
    showing, covered = load(after.showing), load(after.covered)
    up, down, own_up = load(after.up[offset]), load(after.down[offset]), load(after.up[0])
    only_up, only_down = up & ~down, down & ~up
    for kind, frogs in enumerate((up & ~covered, only_up & covered, only_down & showing, down & ~showing)):
        for exposed, cells in enumerate(exposures):
            store(facts.frogs[kind, exposed], count(frogs & cells))
    for side, frogs in enumerate((only_up, only_down)):
        store(facts.corners[side], count(frogs & board.corners))
        store(facts.middle[side], count(frogs & board.middle))
        store(facts.settled[side], count(frogs & settled))
    store(facts.doubles, count(up & down))
    own_score = count(own_up) + load(after.edge)
    score = count(up) if offset else own_score
    store(facts.score, score)
    store(facts.own_is_ahead, lesser(greater(own_score - score, -1), 1))
    store(facts.under_own, count(only_down & own_up))
    store(facts.over_own, count(only_up & load(after.down[0])))


@compiled
def describe_tiles(setup: Setup, board: Board, after: Afterstates, offset: int, rows: Array) -> None:
    free = ~load(after.showing) & setup.board
    for shape in range(setup.shapes):
        store(rows[shape, 0], load(after.held[offset * setup.shapes + shape]))
        store(rows[shape, 1], load(after.unseen[offset * setup.shapes + shape]))
        next_tile(setup, shape, frogs_of(after, offset), free, rows[shape, 2:])
    if board.lookahead:
        describe_replies(setup, after, offset, rows[setup.shapes :])
    if board.solves:
        describe_endgame(setup, after, offset, rows[setup.shapes + REPLY_ROWS, 0])


@compiled
def next_tile(setup: Setup, shape: int, frogs: Frogs, free: Lanes, rows: Array) -> None:
    """The least and the most that the next tile's flips can change the margin, if it has this shape."""
    least, most = where(free, FAR, 0), where(free, -FAR, 0)
    for piece in range(setup.first_piece[shape], setup.first_piece[shape + 1]):
        for cell in range(setup.cells):
            change, is_free = change_by(frogs, setup.reach[piece, cell]), free & 1 << cell
            least, most = (
                where(is_free, lesser(least, change), least),
                where(is_free, greater(most, change), most),
            )
    store(rows[0], least)
    store(rows[1], most)
