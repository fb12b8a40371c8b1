"""What a guided search remembers: a *node* for each observation met, with an *edge* for each legal action."""

import math
from functools import lru_cache
from typing import Annotated, Any, NamedTuple, Protocol

import numpy as np

from frog_agents.inference.compiled import Opinion
from frog_envs.engine.compiler import compiled, compiled_apart
from frog_envs.engine.generator import wraps_around
from frog_envs.engine.structs import Array

ROOT = 0
EMPTY = 0  # in a slot; the root is never looked up
MAX_STEPS = 64  # decisions in one simulation
PRIOR_WEIGHT = 0.03  # in returns for each unit of log-probability, where a network rates no moves
Index = Annotated[int, np.int32]
Number = Annotated[float, np.float32]


class Edge(Protocol):
    action: Index
    visits: Index
    probability: Number
    prior: Number  # the network's rating
    estimate: Number  # that, as the simulations have corrected it


class Node(Protocol):
    key: Annotated[np.uint64, np.uint64]
    first: Index  # its edges
    stop: Index
    met: Index
    visits: Index  # simulations that its own seat has learnt from


class Tree(NamedTuple):
    """One search's memory or, with a further axis in front, that of several."""

    nodes: Any
    edges: Any
    slots: Any  # a hash table of the nodes, whose size is a power of two
    beliefs: Any  # by node, the network's probability for each class of hidden worlds


class Roots(NamedTuple):
    """Where the searches start, by row."""

    searches: Array
    positions: Array
    observations: Array


class Questions(NamedTuple):
    """What the waiting searches ask the network, packed at the front."""

    rows: Array  # which search asks
    observations: Array
    masks: Array


@lru_cache(maxsize=64)
def key_factors(size: int) -> Array:
    return np.random.PCG64(0).random_raw(size) | np.uint64(1)


def prior_ratings(opinion: Opinion) -> Array:
    """By row and action, as `write_node` rates them."""
    if opinion.ratings.shape[1]:
        return opinion.ratings
    likeliest = opinion.probabilities.max(axis=1, keepdims=True)
    return opinion.values[:, None] + PRIOR_WEIGHT * np.log((opinion.probabilities + 1e-6) / likeliest)


@compiled
@wraps_around
def key_of(observation: Array, seat: int, factors: Array) -> Any:
    key, words = np.uint64(seat), observation.view(np.uint32)
    for index in range(words.size):
        word = np.uint64(words[index])
        key += (word ^ word >> np.uint64(23)) * factors[index]  # a float's low bits are often all 0
    return key


@compiled
def slot_of(tree: Tree, key: Any) -> int:
    """The slot that holds the key's node, or the empty one where it belongs."""
    last = tree.slots.size - 1
    slot = int(np.int64(key >> np.uint64(36))) & last
    while tree.slots[slot] != EMPTY and tree.nodes[tree.slots[slot]].key != key:
        slot = (slot + 1) & last
    return slot


@compiled_apart
def write_node(tree: Tree, index: int, key: Any, mask: Array, opinion: Opinion, row: int) -> None:
    probabilities, values, ratings, beliefs, _ = opinion
    node, stop = tree.nodes[index], int(tree.nodes[index - 1].stop) if index != ROOT else 0
    node.key, node.first, node.met, node.visits = key, stop, 0, 0
    for world_class in range(beliefs.shape[1]):
        tree.beliefs[index, world_class] = beliefs[row, world_class]
    likeliest = 1e-6
    for action in range(mask.size):
        likeliest = max(likeliest, probabilities[row, action])
    for action in range(mask.size):
        if mask[action]:
            edge, stop = tree.edges[stop], stop + 1
            edge.action, edge.visits, edge.probability = action, 0, probabilities[row, action]
            if ratings.shape[1]:
                edge.prior = ratings[row, action]
            else:
                edge.prior = values[row] + PRIOR_WEIGHT * math.log((edge.probability + 1e-6) / likeliest)
            edge.estimate = edge.prior
    node.stop = stop


@compiled_apart
def best_edge(edges: Array, node: Node, exploration: float) -> int:
    best, best_bound = int(node.first), -math.inf
    for index in range(node.first, node.stop):
        bound = edges[index].estimate + exploration / math.sqrt(edges[index].visits + 1)
        if bound > best_bound:
            best, best_bound = index, bound
    return best


@compiled
def sampled_edge(edges: Array, node: Node, fraction: float) -> int:
    for index in range(node.first, node.stop - 1):
        fraction -= edges[index].probability
        if fraction < 0:
            return index
    return int(node.stop) - 1
