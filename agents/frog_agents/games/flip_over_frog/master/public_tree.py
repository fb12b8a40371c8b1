"""The sensible ways to end a two-player deal once the pile is empty, when only the colours are still secret.

A set of *results* has two bits for each pair of colours: whether the first seat at least ties, and whether it
wins. A colour never makes a move whose best results are no better than another move's worst.
"""

from typing import Annotated, Protocol

import numpy as np

from frog_envs import Game
from frog_envs.engine import bits
from frog_envs.engine.compiler import compiled, compiled_apart
from frog_envs.engine.structs import OVER, Array, dtype_of
from frog_envs.games.flip_over_frog import rules
from frog_envs.games.flip_over_frog.position import MAX_COLOURS, Position, Setup

MOST_TABLES = 3_000_000  # to look at; the last six tiles of the default rules usually have a third as many
ALL_RESULTS = 2**32 - 1
# By seat: the results in which it has the first colour, and the shift to those with the next.
FIRST_COLOUR, NEXT_COLOUR = (0xFF, 0x03030303), (8, 2)
ByColour = Annotated[Array, np.float32, MAX_COLOURS]
Index = Annotated[int, np.int32]


class Node(Protocol):
    """A table. The root comes first, and a node's children lie side by side."""

    first: Index
    stop: Index
    move: Annotated[int, np.int16]  # that led here
    seat: Annotated[int, np.int16]  # to move, or OVER if the results are settled
    sure: Annotated[int, np.uint32]  # the results that all play from here gives
    possible: Annotated[int, np.uint32]
    # By the colour of the seat that made the move:
    is_sensible: Annotated[Array, np.int8, MAX_COLOURS]
    probability: ByColour
    # For the solver:
    regret: ByColour
    played: ByColour
    reach: ByColour
    value: ByColour


def public_tree(game: Game, positions: Array) -> Array | None:
    """The nodes from one position on, or None if its pile is not empty or there are too many tables."""
    if positions["pile_size"][0]:
        return None
    line = positions.take(np.zeros(positions["hand_size"].sum() + 1, np.int64))
    nodes = np.empty(MOST_TABLES + game.engine.num_moves, dtype_of(Node))  # little of it is ever touched
    path, moves = np.zeros(len(line), np.int64), np.zeros(game.engine.num_moves, np.int64)
    count = grow(game.engine.setups, line, nodes, path, moves)
    return nodes[:count] if count else None


@compiled_apart
def grow(setups: Array, line: Array, nodes: Array, path: Array, moves: Array) -> int:
    """Depth first: `line` and `path` hold a position and a node for each depth. Gives 0 if it gives up."""
    setup, count, depth = setups[0], 1, 0
    head_start = rules.head_start(setup, line[0], 0)
    line[0].rematches_left = 0  # a tie is a leaf too
    for _ in range(MOST_TABLES):
        node, position = nodes[path[depth]], line[depth]
        node.seat = position.player
        if position.player == OVER:
            node.sure = node.possible = results_of(setup, position, head_start)
        else:
            node.first, node.stop = count, count + rules.legal_moves(setup, position, moves)
            if node.stop > nodes.size:
                return 0
            for child in range(node.first, node.stop):
                nodes[child].move = moves[child - node.first]
            count, depth = int(node.stop), depth + 1
            path[depth] = node.first
        while position.player == OVER and path[depth] + 1 == nodes[path[depth - 1]].stop:
            depth -= 1
            node = nodes[path[depth]]
            weed(setup, nodes, node, depth == 0)
            if depth == 0:
                return count
            if node.sure == node.possible:
                node.seat, count = OVER, int(node.first)
        path[depth] += position.player == OVER
        line[depth] = line[depth - 1]
        rules.play_move(setup, line[depth], nodes[path[depth]].move)
    return 0


@compiled
def place_of(first_colour: int, second_colour: int) -> int:
    """Where the bits of a pair of colours lie in a set of results."""
    return first_colour * NEXT_COLOUR[0] + second_colour * NEXT_COLOUR[1]


@compiled
def results_of(setup: Setup, position: Position, head_start: int) -> int:
    results = 0
    for first in range(setup.colours):
        for second in range(setup.colours):
            lead = bits.count(position.up[first]) + head_start - bits.count(position.up[second])
            results |= ((lead >= 0) + 2 * (lead > 0)) * (first != second) << place_of(first, second)
    return results


@compiled
def may_beat(node: Node, other: Node, seat: int) -> int:
    """The results in which one node may be better for a seat than another."""
    return int(other.possible & ~node.sure if seat else node.possible & ~other.sure)


@compiled_apart
def weed(setup: Setup, nodes: Array, node: Node, keeps_all: bool) -> None:
    """Mark each colour's sensible moves, bound the node's results by theirs, and drop the other moves."""
    children, seat = nodes[node.first : node.stop], int(node.seat)
    node.sure, node.possible = ALL_RESULTS, 0
    for colour in range(MAX_COLOURS):
        own, sensible = FIRST_COLOUR[seat] << colour * NEXT_COLOUR[seat], 0
        for index, child in enumerate(children):
            child.is_sensible[colour] = 1
            for rival, other in enumerate(children):
                is_standing = rival > index or (rival < index and other.is_sensible[colour] == 1)
                if is_standing and not may_beat(child, other, seat) & own:
                    child.is_sensible[colour] = 0
                    break
            if child.is_sensible[colour]:
                node.sure &= child.sure | ~own
                node.possible |= child.possible & own
                sensible += 1
        for child in children:
            child.probability[colour] = child.is_sensible[colour] / sensible
            child.regret[colour] = child.played[colour] = 0
    node.stop = node.first
    for child in children:
        is_wanted = keeps_all
        for colour in range(setup.colours):
            is_wanted |= child.is_sensible[colour] == 1
        if is_wanted:
            nodes[node.stop] = child
            node.stop += 1
