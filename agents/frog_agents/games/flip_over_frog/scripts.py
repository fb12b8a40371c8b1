"""The scripted players of Flip Over Frog. See `interface.Scripts`."""

import math

import numpy as np

from frog_agents.games.flip_over_frog import belief, outlook, standard_outlook
from frog_envs import Game
from frog_envs.engine import bits
from frog_envs.engine.compiler import compiled, compiled_apart
from frog_envs.engine.generator import Generator, pick, uniform
from frog_envs.engine.structs import CHANCE, OVER, Array, new_structs
from frog_envs.games.flip_over_frog import rules
from frog_envs.games.flip_over_frog.position import Position, Setup

EXPLORATION = 0.5
VISITS_TO_EXPAND = 1
TRUST_IN_EXPERT = 0.0

TIE_BREAK = 1e-9
TRIAL_DEALS = 16


def prepare(game: Game) -> Array:
    notes, setup = new_structs(outlook.Notes), game.engine.setup
    note = notes[0]
    has_named_tiles = isinstance(game.rules["tiles"], str)
    note.is_standard = has_named_tiles and game.changed_rules.keys() <= standard_outlook.FREE_OPTIONS
    note.trust = standard_outlook.TRUST if note.is_standard else 1.0
    note.flips[:] = np.bitwise_or.reduce(setup.reach, axis=0)
    by_piece = np.bitwise_count(setup.reach[:, : setup.cells]).mean(axis=1)
    note.flips_per_turn = np.average(by_piece[setup.first_piece[:-1]], weights=setup.supply)
    # Where one tile turns much of the board, estimates fail, but deals are short enough to play out.
    note.plays_out = setup.cells == 4 or 3 * note.flips_per_turn > setup.cells or setup.supply.sum() <= 8
    return notes


@compiled
def after_move(setup: Setup, position: Position, move: int, spare: Array) -> Position:
    """The table after a move, before the draw and whatever the next hand decides."""
    spare[0] = position
    rules.use_tile(setup, spare[0], move)
    return spare[0]


@compiled_apart
def greedy(
    setup: Setup, position: Position, notes: Array, spare: Array, moves: Array, generator: Generator
) -> int:
    """The move that leaves the most own frogs, against the other colours' mean."""
    own, best, best_lead = position.colour[position.turn], 0, -math.inf
    for move in moves[: rules.legal_moves(setup, position, moves)]:
        after = after_move(setup, position, move, spare)
        lead = setup.colours * bits.count(after.up[own]) - bits.count(rules.any_colour(after.up))
        jittered = lead + TIE_BREAK * uniform(generator)
        if jittered > best_lead:
            best, best_lead = move, jittered
    return best


@compiled_apart
def expert(
    setup: Setup, position: Position, notes: Array, spare: Array, moves: Array, generator: Generator
) -> int:
    """The move with the best estimated chance of winning, in a position that `belief.recall` wrote."""
    note, covered = notes[0], 0 if setup.memory else position.turned
    outlook.guess_colours(setup, position, note)
    best, best_chance = 0, -math.inf
    for move in moves[: rules.legal_moves(setup, position, moves)]:
        after = after_move(setup, position, move, spare)
        if note.is_standard:
            chance = standard_outlook.winning_chance(setup, after, note)
        else:
            chance = outlook.winning_chance(setup, after, covered, note)
        jittered = chance + TIE_BREAK * uniform(generator)
        if jittered > best_chance:
            best, best_chance = move, jittered
    if note.plays_out:
        return tested_against_greedy(setup, position, best, notes, spare, moves, generator)
    return best


@compiled_apart
def tested_against_greedy(
    setup: Setup,
    position: Position,
    move: int,
    notes: Array,
    spare: Array,
    moves: Array,
    generator: Generator,
) -> int:
    """A move if it does better than greedy's when both are played out on the same deals, or else greedy's."""
    plain, gain = greedy(setup, position, notes, spare, moves, generator), 0.0
    for _ in range(TRIAL_DEALS if plain != move else 0):
        same_deal = generator.state
        gain += played_out(setup, position, move, notes, spare, moves, generator)
        generator.state = same_deal
        gain -= played_out(setup, position, plain, notes, spare, moves, generator)
    return move if gain > 0 else plain


@compiled_apart
def played_out(
    setup: Setup,
    position: Position,
    move: int,
    notes: Array,
    spare: Array,
    moves: Array,
    generator: Generator,
) -> float:
    """The mover's share of the win in one imagined deal, if every seat plays greedily after the move."""
    spare[1] = position
    world = spare[1]
    belief.deal_secrets(setup, moves[:0], world, generator)  # it needs no observation
    rules.play_move(setup, world, move)
    while world.player != OVER:
        if belief.has_begun_again(position, world):
            return 1 / setup.players
        if world.player == CHANCE:
            tile = pick(generator, world.pile, setup.snake + 1, world.pile_size)
            rules.play_outcome(setup, world, setup.colours + tile)
        else:
            rules.play_move(setup, world, greedy(setup, world, notes, spare, moves, generator))
    own, leaders = rules.score(setup, world, position.turn), 0
    for seat in range(setup.players):
        if rules.score(setup, world, seat) > own:
            return 0.0
        leaders += rules.score(setup, world, seat) == own
    return 1 / leaders


@compiled
def playout(
    setup: Setup, position: Position, notes: Array, spare: Array, moves: Array, generator: Generator
) -> int:
    """A random playable tile on a random cell, found without listing the moves."""
    tiles, showing = position.held[position.turn], rules.any_colour(position.up)
    if showing == setup.board:
        tiles = 1 << setup.snake
    elif showing == 0:
        tiles &= ~(1 << setup.snake)
    if tiles == 0:
        return setup.discard
    which_tile, fraction = part_of(uniform(generator), bits.count(tiles))
    tile = bits.nth(tiles, which_tile)
    turns, fraction = part_of(fraction, setup.first_piece[tile + 1] - setup.first_piece[tile])
    cells = rules.targets(setup, position, tile)
    return (setup.first_piece[tile] + turns) * setup.cells + bits.nth(
        cells, int(fraction * bits.count(cells))
    )


@compiled
def part_of(fraction: float, parts: int) -> tuple[int, float]:
    """The part in which a fraction falls, and how far into it: one random number makes several choices."""
    part = int(fraction * parts)
    return part, fraction * parts - part
