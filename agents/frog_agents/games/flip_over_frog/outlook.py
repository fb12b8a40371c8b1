"""How `expert` judges a position of Flip Over Frog: its chance of winning, under any rules.

Each term is a ratio of the rules' own quantities, such as turns to tiles or flips to cells, so that one set
of weights serves every board. They were found by stochastic search (SPSA) over some 450 random rule sets, in
games against `greedy` and against itself.
"""

import math
from typing import Annotated, Protocol

import numpy as np

from frog_envs.engine import bits
from frog_envs.engine.compiler import compiled, compiled_apart
from frog_envs.engine.structs import MAX_PLAYERS, Array
from frog_envs.games.flip_over_frog import rules
from frog_envs.games.flip_over_frog.position import MAX_CELLS, MAX_COLOURS, Position, Setup

# The log-odds that a seat backs a colour, for each frog of it that the seat placed, raised and lowered.
PLACED, RAISED, LOWERED = -0.1, 0.2, -0.3

# The turns that can be counted on, and how a pile of snakes would stretch them.
TURNS, TURNS_PER_FREE_CELL, TURNS_PER_LONE_FROG, SNAKE_STRETCH = 1.6, 0.46, 0.16, 2.2
# Worths are in frogs at the end. A well-stirred board has hidden some frogs and raised others.
FLIPS_TO_HALF_STIR, STIRRED_UP, STIRRED_DOWN = 0.5, 0.65, 0.43
# What the next few turns add, by how many free cells can flip a frog: 0, 1, 2 or more.
EXPOSED_UP, EXPOSED_DOWN = (0.7, -0.08, -0.29, -0.54), (-0.35, 0.53, 0.53, 0.43)
OWN_IN_HAND, OTHER_IN_HAND, UNSEEN = 1.75, 0.4, 0.7
ROUNDS_TO_PLAY_OWN, ROUNDS_TO_PLAY_OTHER = 0.66, 1.4  # for each tile that waits in the hand
# The spread of a lead, in frogs.
DOUBT, DOUBT_PER_ROOT_TURN = 0.14, 0.5
# A rival who is ahead may fill the board early: its chance with one free cell, and the factor for each more.
CUT_SHORT, CUT_SHORT_PER_CELL, CUT_SHORT_DESPITE_SNAKE = 0.22, 0.75, 0.2
CUT_SHORT_LOSS, CUT_SHORT_DOUBT = 0.8, 1.9


class Notes(Protocol):
    """What the expert works out once for the rules, and its scratch space."""

    is_standard: bool  # whether `standard_outlook` judges instead
    plays_out: bool  # whether a move is checked by playing the deal out
    trust: float  # in what the others' moves suggest of their colours
    flips_per_turn: float
    flips: Annotated[Array, np.int64, MAX_CELLS]  # the cells that some tile on a cell could flip
    backs: Annotated[Array, np.float64, MAX_PLAYERS, MAX_COLOURS]  # each seat's probability of each colour
    frogs: Annotated[Array, np.float64, MAX_COLOURS]  # each colour's expected final count


@compiled
def suspicion(position: Position, seat: int, colour: int) -> float:
    """The odds, in proportion, that a seat backs a colour, going by its moves."""
    placed, raised, lowered = position.placed[seat], position.raised[seat], position.lowered[seat]
    return math.exp(PLACED * placed[colour] + RAISED * raised[colour] + LOWERED * lowered[colour])


@compiled_apart
def guess_colours(setup: Setup, position: Position, notes: Notes) -> None:
    for seat in range(setup.players):
        total = 0.0
        for colour in range(setup.colours):
            is_free = colour != position.colour[position.turn]
            notes.backs[seat, colour] = suspicion(position, seat, colour) ** notes.trust * is_free
            total += notes.backs[seat, colour]
        for colour in range(setup.colours):
            notes.backs[seat, colour] /= total


@compiled_apart
def chance_to_lead(setup: Setup, position: Position, notes: Notes, extra: float, doubt: float) -> float:
    """The chance that the mover's `notes.frogs`, plus `extra`, beat every rival's."""
    own, chance = notes.frogs[position.colour[position.turn]] + extra, 1.0
    for other in range(setup.players):
        if other != position.turn:
            edge = rules.head_start(setup, position, position.turn) - rules.head_start(setup, position, other)
            ahead = 0.0
            for colour in range(setup.colours):
                beats = 1 / (1 + math.exp((notes.frogs[colour] - own - edge) / doubt))
                ahead += notes.backs[other, colour] * beats
            chance *= ahead
    return chance


@compiled_apart
def chance_as_it_lies(setup: Setup, position: Position, notes: Notes, extra: float, doubt: float) -> float:
    for colour in range(setup.colours):
        notes.frogs[colour] = bits.count(position.up[colour])
    return chance_to_lead(setup, position, notes, extra, doubt)


@compiled
def by_exposure(notes: Notes, free: int) -> tuple[int, int, int, int]:
    """The cells that 0, 1, 2 and more of the free cells can flip."""
    once = twice = thrice = 0
    while free:
        flips, free = notes.flips[bits.lowest(free)], bits.without_lowest(free)
        once, twice, thrice = once | flips, twice | once & flips, thrice | twice & flips
    return ~once, once & ~twice, twice & ~thrice, thrice


@compiled
def tiles_left(setup: Setup, position: Position) -> int:
    tiles = position.pile_size
    for seat in range(setup.players):
        tiles += int(position.hand_size[seat])
    return tiles


@compiled_apart
def winning_chance(setup: Setup, position: Position, covered: int, notes: Notes) -> float:
    """The chance for the seat that has just moved. `covered` had tiles that it forgot, before the move."""
    risen = covered & ~position.turned
    showing = rules.any_colour(position.up) | risen
    lone = showing & ~(rules.any_colour(position.down) | covered & ~risen)
    free_cells, tiles, unseen = setup.board & ~showing, tiles_left(setup, position), 0
    for tile in range(setup.snake + 1):
        unseen += int(position.pile[tile])
    free, snake_share = bits.count(free_cells), position.pile[setup.snake] / max(unseen, 1)
    no_snake = (1 - snake_share) ** position.hand_size[rules.next_seat(setup, position.turn)]
    ends = 1.0 if tiles == 0 else no_snake if free == 0 else 0.0
    at_once = chance_as_it_lies(setup, position, notes, 0.0, DOUBT) if ends > 0 else 0.0
    if ends == 1:
        return at_once

    room = TURNS + TURNS_PER_FREE_CELL * free + TURNS_PER_LONE_FROG * bits.count(lone)
    turns = min(float(tiles), room * (1 + SNAKE_STRETCH * snake_share))
    project_board(setup, position, notes, free_cells, turns)
    project_tiles(setup, position, notes, turns, tiles, unseen)
    later = chance_to_lead(setup, position, notes, 0.0, DOUBT + DOUBT_PER_ROOT_TURN * math.sqrt(turns))
    if free == 0:
        return ends * at_once + (1 - ends) * later

    # Without this, the expert would fall behind to save its best tiles for turns that never come.
    stays_full = no_snake if setup.players > 2 else 1.0 * (position.hands[position.turn, setup.snake] == 0)
    risk = CUT_SHORT * CUT_SHORT_PER_CELL ** (free - 1)
    risk *= stays_full + CUT_SHORT_DESPITE_SNAKE * (1 - stays_full)
    early = chance_as_it_lies(setup, position, notes, -CUT_SHORT_LOSS, CUT_SHORT_DOUBT)
    return later - risk * max(later - early, 0.0)


@compiled_apart
def project_board(setup: Setup, position: Position, notes: Notes, free_cells: int, turns: float) -> None:
    """Set `notes.frogs` to what the frogs on the board will be worth."""
    flips_per_cell = turns * notes.flips_per_turn / setup.cells
    stirred = flips_per_cell / (flips_per_cell + FLIPS_TO_HALF_STIR)
    # A free cell is a threat only if there are turns enough to play on it.
    pressure, exposed = turns / (turns + bits.count(free_cells) + TURNS), by_exposure(notes, free_cells)
    for colour in range(setup.colours):
        up, down = position.up[colour], position.down[colour]
        frogs = (1 - stirred) * bits.count(up)
        frogs += stirred * (STIRRED_UP * bits.count(up) + STIRRED_DOWN * bits.count(down))
        for exposure in range(4):
            frogs += pressure * EXPOSED_UP[exposure] * bits.count(up & exposed[exposure])
            frogs += pressure * EXPOSED_DOWN[exposure] * bits.count(down & exposed[exposure])
        notes.frogs[colour] = frogs


@compiled_apart
def project_tiles(
    setup: Setup, position: Position, notes: Notes, turns: float, tiles: int, unseen: int
) -> None:
    """Add the frogs that are not yet played to `notes.frogs`, in so far as there will be turns for them."""
    seat, played, rounds = position.turn, turns / tiles, turns / setup.players
    coming = UNSEEN * played * (tiles - position.hand_size[seat]) / max(unseen, 1)
    for colour in range(setup.colours):
        held = 0
        for tile in range(colour * setup.shapes, (colour + 1) * setup.shapes):
            held += int(position.hands[seat, tile])
            notes.frogs[colour] += coming * position.pile[tile]
        if colour == position.colour[seat]:
            worth, wait = OWN_IN_HAND, ROUNDS_TO_PLAY_OWN * held
        else:
            worth, wait = OTHER_IN_HAND, ROUNDS_TO_PLAY_OTHER * setup.hand
        notes.frogs[colour] += worth * held * rounds / (rounds + wait * (1 - played))
