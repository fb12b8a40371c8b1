"""Solves a public tree for all the colours of both seats at once, by predictive CFR+ (Farina and others).

A seat's *range* says how likely it was to have come here with each colour. A *value* is a colour's return,
summed over the other seat's range.
"""

from typing import NamedTuple

import numpy as np

from frog_agents.games.flip_over_frog.master.public_tree import Node, place_of
from frog_envs.engine.compiler import compiled, compiled_apart
from frog_envs.engine.structs import OVER, Array
from frog_envs.games.flip_over_frog.position import MAX_COLOURS

MOST_ITERATIONS, MOST_VISITS = 200, 8_000_000  # it stops at either; visits to nodes stand for time
TREMBLE = 1e-3  # every first move is made this often, so that the play after it is solved too
NEVER = 1e9  # as the rival's `elsewhere`, it keeps to its range

Real = float | np.float32


class Stakes(NamedTuple):
    """For the seat to move, against its rival. The arrays go by colour."""

    own_range: Array
    rivals_range: Array
    elsewhere: Array  # the value that the rival could have had by another move; it may come for any more
    tie: float  # the first seat's return after one


class Solved(NamedTuple):
    """By colour and move, after the first. Each seat gets the most that it can from the other's play."""

    moves: Array
    probabilities: Array
    returns: Array
    rivals_values: Array


def solved(nodes: Array, stakes: Stakes) -> Solved:
    waiting, entries = np.empty(len(nodes), np.int32), np.zeros((3, MAX_COLOURS), np.float32)
    iterate(nodes, waiting, stakes, entries)
    settle(nodes, waiting)
    children = nodes[nodes["first"][0] : nodes["stop"][0]]
    seat, rivals_range = int(nodes["seat"][0]), entries[2]

    def best_values(seat: int, others_range: Array) -> Array:
        nodes["reach"][0] = others_range
        sweep(nodes, waiting, stakes.tie, seat, np.float32(0))
        return children["value"].T.copy()

    returns = best_values(seat, rivals_range) / (rivals_range.sum() - rivals_range)[:, None]
    probabilities = children["probability"].T.copy()
    return Solved(children["move"].copy(), probabilities, returns, best_values(1 - seat, stakes.own_range))


@compiled_apart
def iterate(nodes: Array, waiting: Array, stakes: Stakes, entries: Array) -> None:
    """Each of the rival's colours also learns whether to come here at all (Burch, Johanson and Bowling)."""
    root, coming, staying, mean_range = nodes[0], entries[0], entries[1], entries[2]
    visits, weights = 0, 0.0
    for iteration in range(1, MOST_ITERATIONS + 1):
        weight = np.float32(iteration**2)
        weights += iteration**2
        for colour in range(MAX_COLOURS):
            root.reach[colour] = stakes.own_range[colour]
        visits += sweep(nodes, waiting, stakes.tie, 1 - root.seat, weight)
        for colour in range(MAX_COLOURS):
            gain = root.value[colour] - stakes.elsewhere[colour]
            comes = share(coming[colour], staying[colour])
            coming[colour] = max(coming[colour] + (1 - comes) * gain, 0)
            staying[colour] = max(staying[colour] - comes * gain, 0)
            root.reach[colour] = stakes.rivals_range[colour] + share(coming[colour], staying[colour])
            mean_range[colour] += (root.reach[colour] - mean_range[colour]) * weight / weights
        visits += sweep(nodes, waiting, stakes.tie, int(root.seat), weight)
        if visits > MOST_VISITS:
            return


@compiled
def share(part: float, rest: float) -> float:
    return part / (part + rest) if part > 0 else 0.0


@compiled_apart
def sweep(nodes: Array, waiting: Array, tie: float, seat: int, weight: Real) -> int:
    """One seat learns against the other's range at the root. Gives the number of nodes visited.

    The other's play joins its mean with the `weight`. With none, the values are those of a best response.
    """
    waiting[0], count, visits, place = 0, 1, 0, 0
    while place < count:
        node, tremble = nodes[waiting[place]], np.float32(TREMBLE * (place == 0 and weight > 0))
        for index in range(node.first, node.stop):
            child, total = nodes[index], np.float32(0)
            for colour in range(MAX_COLOURS):
                reach = node.reach[colour]
                if node.seat != seat:
                    child.played[colour] += weight * reach * child.probability[colour]
                    reach *= child.probability[colour] + tremble
                child.reach[colour], child.value[colour], total = reach, 0, total + reach
            if total > 0 and child.seat == OVER:
                score(child, np.float32(tie), seat)
            elif total > 0:  # most moves are never made, and what follows them is skipped
                waiting[count], count = index, count + 1
        place, visits = place + 1, visits + node.stop - node.first
    for place in range(count - 1, -1, -1):
        node = nodes[waiting[place]]
        for colour in range(MAX_COLOURS):
            if node.seat == seat:
                node.value[colour] = choose(nodes[node.first : node.stop], colour, weight)
            else:
                total = np.float32(0)
                for index in range(node.first, node.stop):
                    total += nodes[index].value[colour]
                node.value[colour] = total
    return visits


@compiled
def score(leaf: Node, tie: Real, seat: int) -> None:
    returns = (np.float32(-1), tie, tie, np.float32(1))
    for own in range(MAX_COLOURS):
        total = np.float32(0)
        for other in range(MAX_COLOURS):
            if other != own:
                place = place_of(other, own) if seat else place_of(own, other)
                total += leaf.reach[other] * returns[leaf.sure >> place & 3]
        leaf.value[own] = -total if seat else total


@compiled
def choose(children: Array, colour: int, weight: Real) -> Real:
    """A colour's value where it is to move. It learns to make the moves that it regrets not making."""
    mean, best, total = np.float32(0), np.float32(-NEVER), np.float32(0)
    for child in children:
        mean, best = mean + child.probability[colour] * child.value[colour], max(best, child.value[colour])
    if not weight:
        return best
    for child in children:
        latest = child.value[colour] - mean
        child.regret[colour] = max(child.regret[colour] + latest, np.float32(0))
        # The value is spent, and makes room for the regret that it expects after the next iteration.
        child.value[colour] = max(child.regret[colour] + latest, np.float32(0)) * child.is_sensible[colour]
        total += child.value[colour]
    if total > 0:
        for child in children:
            child.probability[colour] = child.value[colour] / total
    return mean


@compiled_apart
def settle(nodes: Array, waiting: Array) -> None:
    """The solution is the mean of the iterations' play."""
    waiting[0], count = 0, 1
    while count:
        count -= 1
        node = nodes[waiting[count]]
        for colour in range(MAX_COLOURS):
            total = np.float32(0)
            for index in range(node.first, node.stop):
                total += nodes[index].played[colour]
            for index in range(node.first, node.stop if total > 0 else 0):
                nodes[index].probability[colour] = nodes[index].played[colour] / total
        for index in range(node.first, node.stop):
            waiting[count], count = index, count + (nodes[index].seat != OVER)
