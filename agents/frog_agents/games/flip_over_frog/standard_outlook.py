"""How `expert` judges a position with the standard board and tiles, for which these weights were tuned.

Published win rates rest on the moves that they give, so they never change. `outlook` serves other rules.
"""

import math

from frog_agents.games.flip_over_frog.outlook import Notes, by_exposure, chance_to_lead, tiles_left
from frog_envs.engine import bits
from frog_envs.engine.compiler import compiled
from frog_envs.games.flip_over_frog import rules
from frog_envs.games.flip_over_frog.position import Position, Setup

FREE_OPTIONS = {"players", "tiles", "rematches", "head_start"}  # the weights hold whatever these are
# Worths in frogs at the end. On the board, they go by how many free cells can flip a frog: 0, 1, 2 or more.
FACE_UP, FACE_DOWN = (1.38, 0.43, 0.27, 0.04), (-0.31, 0.68, 0.72, 0.63)
IN_HAND, UNSEEN, SNAKE = 1.44, 0.56, 1.6
TURNS_PER_FREE_CELL = 3.2
HALF_LIFE = 2.0  # the turns over which half of a position is forgotten
DOUBT, DOUBT_PER_ROOT_TURN = 0.18, 0.36
TRUST = 0.25


@compiled
def winning_chance(setup: Setup, position: Position, notes: Notes) -> float:
    """The chance for the seat that has just moved."""
    turns = turns_left(setup, position)
    change = turns / (turns + HALF_LIFE)
    project(setup, position, notes, change)
    snakes = change * SNAKE * position.hands[position.turn, setup.snake]
    return chance_to_lead(setup, position, notes, snakes, DOUBT + DOUBT_PER_ROOT_TURN * math.sqrt(turns))


@compiled
def turns_left(setup: Setup, position: Position) -> float:
    tiles, free = tiles_left(setup, position), setup.cells - bits.count(rules.any_colour(position.up))
    if free > 0:
        return min(float(tiles), free * TURNS_PER_FREE_CELL)
    # On a full board, only a snake in the next hand keeps the game going.
    unseen = max(tiles - int(position.hand_size[position.turn]), 1)
    next_hand = position.hand_size[rules.next_seat(setup, position.turn)]
    has_snake = 1 - (1 - min(position.pile[setup.snake] / unseen, 1.0)) ** next_hand
    return has_snake * min(float(tiles), TURNS_PER_FREE_CELL)


@compiled
def project(setup: Setup, position: Position, notes: Notes, change: float) -> None:
    exposed = by_exposure(notes, setup.board & ~rules.any_colour(position.up))
    for colour in range(setup.colours):
        later = 0.0
        for exposure in range(4):
            later += FACE_UP[exposure] * bits.count(position.up[colour] & exposed[exposure])
            later += FACE_DOWN[exposure] * bits.count(position.down[colour] & exposed[exposure])
        for tile in range(colour * setup.shapes, (colour + 1) * setup.shapes):
            later += IN_HAND * position.hands[position.turn, tile] + UNSEEN * position.pile[tile]
        notes.frogs[colour] = (1 - change) * bits.count(position.up[colour]) + change * later
