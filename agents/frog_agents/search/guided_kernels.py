"""The steps of `search:N:AGENT`; docs/search.md has the method. `specialise` loads this once for each game.

`advance` runs each search until it meets an observation that is new to it. The caller then asks the network
about them all, and calls again. So one algorithm serves compiled networks and users' own.
"""

import math
from typing import Annotated, Any, Protocol

import numpy as np

from frog_agents.core.interface import Belief
from frog_agents.inference.compiled import Opinion
from frog_agents.search.tree import (
    EMPTY,
    MAX_STEPS,
    ROOT,
    Questions,
    Roots,
    Tree,
    best_edge,
    key_of,
    sampled_edge,
    slot_of,
    write_node,
)
from frog_envs.engine.compiler import compiled, compiled_apart
from frog_envs.engine.generator import Generator, uniform
from frog_envs.engine.interface import Rules
from frog_envs.engine.limits import require_sound
from frog_envs.engine.structs import OVER, Array

rules: Rules = globals()["rules"]
kernels: Any = globals()["kernels"]
belief: Belief | None = globals()["belief"]
worlds: Any = globals()["worlds"]

MAX_CANDIDATES = 64
SIMULATIONS_PER_CANDIDATE = 16
USUAL_NOISE = 0.13  # in returns; a move with this much has exactly N simulations
LEAST_EFFORT, MOST_EFFORT = 0.25, 4.0
COST_OF_A_WALK = 0.1  # in simulations, for one that asks the network nothing
TRUST_IN_PRIOR, ROUNDS_TO_HALVE_TRUST = 0.7, 100  # a candidate's rating counts beside its estimate
PRIOR_VISITS = 2  # what a rating is worth below the root
EXPLORATION = 0.4
MEETINGS_BEFORE_LEARNING, SHARE_FOR_RIVALS = 4, 0.5
GOLDEN_RATIO = 0.6180339887498949  # its multiples spread evenly, however many are taken
# A search's positions: what its seat knows, the simulation's, and from then on any worlds given for its root.
KNOWN, WORLD, GIVEN = range(3)


class Search(Protocol):
    generator: Generator
    seed: Annotated[np.uint64, np.uint64]
    simulations: int
    rivals_learn: bool
    nodes: int
    spent: float  # in simulations
    # The root's edges that are still in the running, the best first. In a round, each has one simulation.
    candidates: Annotated[Array, np.int32, MAX_CANDIDATES]
    width: int
    left: int
    rounds: int
    turn: int
    surprises: Annotated[Array, np.float64, 2]  # this round's sum and sum of squares
    noise: float  # the variance of the surprises within a round, summed over rounds
    # The simulation in progress.
    learner: int  # the seat whose estimates it will correct
    is_repeat: bool
    steps: int
    depth: int
    path: Annotated[Array, np.int32, MAX_STEPS + 1, 2]  # that seat's nodes and edges
    action: int  # the search's result


@compiled
def never(earlier: Any, position: Any) -> bool:
    return False


@compiled
def leave(setup: Any, seen: Array, beliefs: Array, fraction: float, world: Any, generator: Generator) -> None:
    pass


# A game that cannot deal its secrets is searched only in worlds that are given.
has_begun_again, imagine = (belief.has_begun_again, worlds.imagine) if belief else (never, leave)


@compiled
def spread(search: Search, count: int) -> float:
    """The `count`th of a search's fractions, which cover [0, 1) more evenly than random ones would."""
    return (count * GOLDEN_RATIO + (search.seed >> np.uint64(44)) * 2.0**-20) % 1


@compiled_apart
def play(setup: Any, search: Search, positions: Array, action: int) -> None:
    world, generator = positions[WORLD], search.generator
    rules.play_move(setup, world, rules.move_of(setup, world, action))
    before = generator.state
    if has_begun_again(positions[KNOWN], world):
        generator.state = search.seed  # one deal stands for every new start, so that it is rated once
    kernels.resolve_chance(setup, world, generator)
    if has_begun_again(positions[KNOWN], world):
        generator.state = before


@compiled_apart
def rank(search: Search, edges: Array) -> None:
    trust = TRUST_IN_PRIOR / (1 + search.rounds / ROUNDS_TO_HALVE_TRUST)
    for place in range(1, search.left):
        moved = search.candidates[place]
        while place > 0:
            edge, ahead = edges[moved], edges[search.candidates[place - 1]]
            if edge.estimate - ahead.estimate <= trust * (ahead.prior - edge.prior):
                break
            search.candidates[place], place = search.candidates[place - 1], place - 1
        search.candidates[place] = moved


@compiled
def choose_candidates(search: Search, tree: Tree) -> None:
    most = min(max(search.simulations // SIMULATIONS_PER_CANDIDATE, 2), MAX_CANDIDATES - 1)
    for edge in range(tree.nodes[ROOT].stop):
        search.candidates[search.left], search.left = edge, search.left + 1
        rank(search, tree.edges)
        search.left = min(search.left, most)
    search.width = search.left


@compiled
def end_round(search: Search, edges: Array) -> None:
    """Halve the candidates at even steps of the budget, which grows with the noise in comparing them."""
    total, squares = search.surprises[0], search.surprises[1]
    search.noise += (squares - total * total / search.left) / (search.left - 1)
    search.rounds, search.turn = search.rounds + 1, 0
    search.surprises[0] = search.surprises[1] = 0
    effort = min(max(search.noise / search.rounds / USUAL_NOISE**2, LEAST_EFFORT), MOST_EFFORT)
    halvings = math.ceil(math.log2(search.width))
    done = int(min(search.spent / (search.simulations * effort), 1.0) * halvings)
    rank(search, edges)
    search.left = min(search.left, (search.width + (1 << done) - 1) >> done)


@compiled_apart
def learn(search: Search, tree: Tree, result: float) -> None:
    """Correct each edge on the path towards the best estimate at its seat's next turn, or the result."""
    search.is_repeat = True  # unless it reaches the root, the candidate still needs its simulation
    while search.depth > 0:
        search.depth -= 1
        index, edge = search.path[search.depth, 0], tree.edges[search.path[search.depth, 1]]
        node, surprise = tree.nodes[index], result - edge.estimate
        edge.visits += 1
        node.visits += 1
        # Later simulations weigh more, since they rest on better estimates.
        edge.estimate += surprise * 1.5 / (edge.visits + 0.5 + PRIOR_VISITS * (index != ROOT))
        result = tree.edges[best_edge(tree.edges, node, 0.0)].estimate
        if index == ROOT:
            search.surprises[0] += surprise
            search.surprises[1] += surprise * surprise
            search.is_repeat, search.turn = False, search.turn + 1
    if search.turn == search.left:
        end_round(search, tree.edges)


@compiled
def note(search: Search, node: int, edge: int) -> None:
    search.path[search.depth, 0], search.path[search.depth, 1] = node, edge
    search.depth += 1


@compiled
def only_action(mask: Array) -> int:
    """The one legal action, or -1 where there are more."""
    legal, found = 0, 0
    for action in range(mask.size):
        legal += int(mask[action])
        found += int(mask[action]) * action
    return found if legal == 1 else -1


@compiled_apart
def simulate(
    setup: Any, search: Search, tree: Tree, positions: Array, factors: Array, seen: Array, mask: Array
) -> float:
    """Go on with a simulation. Returns its learner's result, or NaN if it waits for the network."""
    world, length = positions[WORLD], 0
    while world.player != OVER and search.steps < MAX_STEPS:
        length += 1  # unlike `steps`, it counts forced moves
        require_sound(setup, world, length)
        seat = int(world.player)
        kernels.write_view(setup, world, seat, seen, mask)
        action = only_action(mask)
        if action < 0:
            index = int(tree.slots[slot_of(tree, key_of(seen, seat, factors))])
            if index == EMPTY:
                return math.nan
            node, fraction = tree.nodes[index], uniform(search.generator)
            node.met += 1
            search.steps += 1
            is_new_start = has_begun_again(positions[KNOWN], world)
            is_due = node.visits < (node.met - MEETINGS_BEFORE_LEARNING) * SHARE_FOR_RIVALS
            if (
                seat != search.learner
                and search.rivals_learn
                and is_due
                and not (search.is_repeat or is_new_start)
            ):
                # It must learn in worlds of its own imagining, or it would come to know the others' secrets.
                search.learner, search.depth = seat, 0
                fraction = spread(search, int(node.visits))
                imagine(setup, seen, tree.beliefs[index], fraction, world, search.generator)
            if seat == search.learner:
                if node.met == 1 or is_new_start:
                    return tree.edges[best_edge(tree.edges, node, 0.0)].estimate
                edge = best_edge(tree.edges, node, EXPLORATION)
                note(search, index, edge)
            elif node.visits:
                edge = best_edge(tree.edges, node, 0.0)
            else:
                edge = sampled_edge(tree.edges, node, fraction)
            action = int(tree.edges[edge].action)
        if not kernels.allows(setup, world, action):  # the caller's mask was too wide, or two keys are equal
            return -1.0
        play(setup, search, positions, action)
    return kernels.payoff(setup, world, search.learner, False) / setup.largest_return  # as values are


@compiled
def begin_simulation(setup: Any, search: Search, tree: Tree, root_view: Array, positions: Array) -> None:
    # A round's candidates all meet the same world and luck, which makes their results comparable.
    search.generator.state = search.seed ^ np.uint64(search.rounds + 1) << np.uint64(32)
    fraction = spread(search, search.rounds)
    if positions.size > GIVEN:
        positions[WORLD] = positions[GIVEN + int(fraction * (positions.size - GIVEN))]
    else:
        imagine(setup, root_view, tree.beliefs[ROOT], fraction, positions[WORLD], search.generator)
    search.learner, search.steps = positions[KNOWN].player, 0
    search.spent += COST_OF_A_WALK
    note(search, ROOT, search.candidates[search.turn])
    action = int(tree.edges[search.candidates[search.turn]].action)
    if kernels.allows(setup, positions[WORLD], action):
        play(setup, search, positions, action)


@compiled
def remember(search: Search, tree: Tree, key: Any, mask: Array, opinion: Opinion, row: int) -> None:
    if search.nodes == tree.nodes.size or tree.nodes[search.nodes - 1].stop + mask.size > tree.edges.size:
        for slot in range(tree.slots.size):  # it is full, so all but the root is forgotten
            tree.slots[slot] = EMPTY
        search.nodes, search.depth = 1, 0
        return
    write_node(tree, search.nodes, key, mask, opinion, row)
    tree.slots[slot_of(tree, key)] = search.nodes
    search.nodes += 1


@compiled_apart
def advance(
    setups: Array, roots: Roots, trees: Tree, factors: Array, questions: Questions, opinion: Opinion
) -> int:
    """Give the waiting searches the network's opinion. Returns how many then have a new question.

    The first questions are the roots.
    """
    setup, (rows, seen, masks), waiting = setups[0], questions, 0
    for answer in range(opinion.values.size):
        row = rows[answer]
        search, positions = roots.searches[row], roots.positions[row]
        tree = Tree(trees.nodes[row], trees.edges[row], trees.slots[row], trees.beliefs[row])
        if search.nodes:
            key = key_of(seen[answer], positions[WORLD].player, factors)
            remember(search, tree, key, masks[answer], opinion, answer)
            search.spent += 1 / setup.players
        else:
            write_node(tree, ROOT, np.uint64(0), masks[answer], opinion, answer)
            search.nodes = 1
            choose_candidates(search, tree)
        while search.left > 1:
            if not search.depth:
                begin_simulation(setup, search, tree, roots.observations[row], positions)
            result = simulate(setup, search, tree, positions, factors, seen[waiting], masks[waiting])
            if math.isnan(result):
                rows[waiting], waiting = row, waiting + 1
                break
            learn(search, tree, result)
        search.action = tree.edges[search.candidates[0]].action
    return waiting
