"""The game as one seat sees it: its own colour comes first, and so does its own seat."""

import numpy as np

from frog_envs.engine import bits
from frog_envs.engine.compiler import compiled
from frog_envs.engine.counts import put
from frog_envs.engine.structs import Array
from frog_envs.games.flip_over_frog import rules
from frog_envs.games.flip_over_frog.options import Options
from frog_envs.games.flip_over_frog.position import MAX_COLOURS, NO_COLOUR, Position, Setup

MOST_FLIPS = 20  # `raised` and `lowered` count no further, so that usual values are not scaled to nothing


def bounds(options: Options) -> dict[str, Array]:
    """Each field's largest counts, in its shape. An entry is its count divided by this."""
    players, colours, board = options.players, options.colours, (options.size, options.size)
    supply = np.array(options.supply)
    return {
        "face_up": np.ones((colours, *board)),
        "face_down": np.ones((colours, *board)),
        "covered": np.ones(board),
        "hand": np.minimum(supply, options.hand),
        "unseen": supply,
        "placed": np.full((players, colours), sum(shape.count for shape in options.tiles)),
        "raised": np.full((players, colours), MOST_FLIPS),
        "lowered": np.full((players, colours), MOST_FLIPS),
        "hand_sizes": np.full(players, options.hand),
        "pile": np.array([supply.sum()]),
        "rematches": np.array([options.rematches]),
        "colour": np.ones(colours),
        "seat": np.ones(players),
        "to_move": np.ones(players),
    }


@compiled
def wrapped(number: int, limit: int) -> int:
    """`number % limit` for a number within one lap, without the division."""
    return number + (limit if number < 0 else 0) - (limit if number >= limit else 0)


@compiled
def recoloured(setup: Setup, move: int, shift: int) -> int:
    frog_moves = setup.colours * setup.moves_per_colour
    return wrapped(move + shift * setup.moves_per_colour, frog_moves) if move < frog_moves else move


@compiled
def action_of(setup: Setup, position: Position, move: int) -> int:
    return recoloured(setup, move, -int(position.colour[position.turn]))


@compiled
def move_of(setup: Setup, position: Position, action: int) -> int:
    return recoloured(setup, action, int(position.colour[position.turn]))


@compiled
def mark_legal(setup: Setup, position: Position, mask: Array) -> None:
    mask[setup.discard] = rules.must_discard(setup, position)
    tiles = position.held[position.turn]
    while tiles:
        tile, tiles = bits.lowest(tiles), bits.without_lowest(tiles)
        cells = rules.targets(setup, position, tile)
        for piece in range(setup.first_piece[tile], setup.first_piece[tile + 1]):
            bits.mark(cells, mask, action_of(setup, position, piece * setup.cells))


@compiled
def seen_tile(setup: Setup, own_colour: int, tile: int) -> int:
    return wrapped(tile - own_colour * setup.shapes, setup.snake) if tile < setup.snake else tile


@compiled
def observe(setup: Setup, position: Position, seat: int, observation: Array) -> None:
    at = setup.at
    for offset in range(setup.players):
        other = wrapped(seat + offset, setup.players)
        put(setup, observation, at.hand_sizes + offset, position.hand_size[other])
        put(setup, observation, at.to_move + offset, int(position.player == other))
    put(setup, observation, at.pile, position.pile_size)
    put(setup, observation, at.rematches, position.rematches_left)
    observation[at.seat + seat] = 1
    own = int(position.colour[seat])
    if own != NO_COLOUR:
        observation[at.colour + own] = 1
        write_table(setup, position, seat, own, observation)
        if setup.memory:
            write_memories(setup, position, seat, own, observation)


@compiled
def write_table(setup: Setup, position: Position, seat: int, own: int, observation: Array) -> None:
    at = setup.at
    for offset in range(setup.colours):
        frogs = position.up[wrapped(own + offset, setup.colours)]
        bits.mark(frogs, observation, at.face_up + offset * setup.cells)
    bits.mark(rules.any_colour(position.down), observation, at.covered)
    hand, unseen, held, memory = at.hand, at.unseen, position.hands[seat], setup.memory
    for index in range(setup.snake + 1):
        tile = seen_tile(setup, -own, index)  # the opposite shift gives the true tile
        count = held[np.uint64(tile)]
        elsewhere = position.unplayed[np.uint64(tile)] if memory else not_showing(setup, position, tile)
        put(setup, observation, hand + index, count)
        put(setup, observation, unseen + index, elsewhere - count)


@compiled
def not_showing(setup: Setup, position: Position, tile: int) -> int:
    """How many of a tile do not lie face up."""
    count, cells = int(setup.supply[tile]), rules.any_colour(position.up)
    while cells:
        cell, cells = bits.lowest(cells), bits.without_lowest(cells)
        count -= int(setup.tile_of[position.laid[cell, bits.has(position.turned, cell)]] == tile)
    return count


@compiled
def write_memories(setup: Setup, position: Position, seat: int, own: int, observation: Array) -> None:
    # Locals, or each would be read again after every write, which might have changed it.
    at, colours = setup.at, setup.colours
    face_down, placed, raised, lowered = at.face_down, at.placed, at.raised, at.lowered
    for offset in range(colours):
        bits.mark(
            position.down[wrapped(own + offset, colours)], observation, face_down + offset * setup.cells
        )
    for offset in range(setup.players):
        other = np.uint64(wrapped(seat + offset, setup.players))
        for column in range(min(colours, MAX_COLOURS)):  # a known bound lets the loop be unrolled
            index, colour = offset * colours + column, np.uint64(wrapped(own + column, colours))
            put(setup, observation, placed + index, position.placed[other, colour])
            put(setup, observation, raised + index, min(position.raised[other, colour], MOST_FLIPS))
            put(setup, observation, lowered + index, min(position.lowered[other, colour], MOST_FLIPS))
