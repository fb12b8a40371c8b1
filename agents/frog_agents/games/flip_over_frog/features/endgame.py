"""Solves the last tiles of a two-player deal: who wins it with best play, if the rival backs a given colour.

The pile is empty by then, so the unseen tiles are the rival's hand. `endgame_tensors` does the same in torch.
"""

from collections.abc import Callable
from typing import Any

from frog_agents.inference.lanes import LANES
from frog_envs import Game
from frog_envs.engine import bits
from frog_envs.engine.compiler import compiled, compiled_apart
from frog_envs.engine.structs import Array
from frog_envs.games.flip_over_frog.position import Setup

SOLVED_TILES = 4  # two for each player; solving five made no stronger agent
MOST_FREE = 8  # cells; it bounds the work, which grows as their fourth power
# One number holds three sets of cells: the mover's frogs, the rival's, and everybody's.
CELLS = 16
OWN, RIVAL, ANY = (1 << CELLS * place for place in range(3))
EACH = OWN | RIVAL | ANY
NO_TILE = -1

Hand = tuple[int, int]
Solver = Callable[[Setup, int, int, int, Hand, Hand, int, int], int]


def can_solve(game: Game) -> bool:
    """Whether the rules show both hands at the end, and leave few enough moves."""
    options, setup = game.options, game.engine.setup
    is_small = setup.cells <= CELLS and setup.first_piece[setup.snake] == setup.snake  # no tile rotates
    return bool(is_small and game.players == 2 and options.memory and options.hand > SOLVED_TILES // 2)


@compiled
def lead(ups: int) -> int:
    return bits.count(ups & RIVAL - OWN) - bits.count(ups & ANY - RIVAL)


@compiled
def no_moves(
    setup: Setup, rival: int, ups: int, downs: int, hand: Hand, waiting: Hand, alpha: int, beta: int
) -> int:
    return -lead(ups)


def one_more_move(later: Solver, sign: int) -> Solver:
    """Negamax with alpha-beta bounds, for the mover if `sign` is 1. Numba cannot safely cache a recursion."""

    @compiled_apart
    def solve(
        setup: Setup, rival: int, ups: int, downs: int, hand: Hand, waiting: Hand, alpha: int, beta: int
    ) -> int:
        best, showing = -CELLS - 1, ups >> 2 * CELLS
        for slot, (tile, kept) in enumerate((hand, (hand[1], hand[0]))):
            if tile == NO_TILE or (slot and tile == kept):
                break
            is_snake, colour = tile == setup.snake, setup.colour_of[tile]
            frog = ANY + OWN * (colour == 0) + RIVAL * (colour == rival)
            cells = showing if is_snake else setup.board & ~showing
            while cells:
                cell, cells = bits.lowest(cells), bits.without_lowest(cells)
                flipped = 0 if is_snake else setup.reach[tile, cell] * EACH
                up, down = ups & ~flipped | downs & flipped, downs & ~flipped | ups & flipped
                up = up & ~(EACH << cell) if is_snake else up | frog << cell
                result = -later(setup, rival, up, down, waiting, (kept, NO_TILE), -beta, -max(alpha, best))
                if result >= beta:
                    return result
                best = max(best, result)
        return sign * lead(ups) if best < -CELLS else best

    return solve


rival_moves = one_more_move(one_more_move(one_more_move(one_more_move(no_moves, 1), -1), 1), -1)


@compiled
def hand_of(setup: Setup, counts: Array, lane: int) -> Hand:
    first = second = NO_TILE
    for tile in range(setup.snake + 1):
        for _ in range(counts[tile, lane]):
            first, second = tile, first
    return first, second


@compiled_apart
def describe_endgame(setup: Setup, after: Any, rival: int, results: Array) -> None:
    """By lane: 1 if the mover wins against that colour, -1 if it loses, and 0 for a tie or if not solved."""
    for lane in range(LANES):
        showing, results[lane] = after.showing[lane] & setup.board, 0
        if (
            rival
            and after.tiles_left[lane] <= SOLVED_TILES
            and setup.cells - bits.count(showing) <= MOST_FREE
        ):
            ups, downs = showing * ANY, (after.covered[lane] & setup.board) * ANY
            for colour, place in ((0, OWN), (rival, RIVAL)):
                ups += (after.up[colour, lane] & setup.board) * place
                downs += (after.down[colour, lane] & setup.board) * place
            hands = hand_of(setup, after.unseen, lane), hand_of(setup, after.held, lane)
            edge = int(after.edge[lane])
            rivals_lead = rival_moves(setup, rival, ups, downs, *hands, edge - 1, edge + 1)
            results[lane] = min(max(edge - rivals_lead, -1), 1)
