"""Information-set Monte Carlo tree search. `specialise` loads this module once for each game.

One tree serves all the deals that fit what the searcher knows. Its edges are moves and public outcomes,
and each move keeps the return of the seat that made it, so any order of turns is handled alike.
Where moves can be secret, a seat must not choose by the path, so its moves hang from a node for its view.
"""

import math
from typing import Annotated, Any, Protocol

import numpy as np

from frog_agents.core.interface import Belief, Scripts
from frog_agents.search.ismcts import Scratch
from frog_agents.search.tree import EMPTY, key_of, slot_of
from frog_envs.engine.compiler import compiled, compiled_apart
from frog_envs.engine.generator import Generator, below, uniform
from frog_envs.engine.interface import Rules
from frog_envs.engine.limits import require_moves, require_sound
from frog_envs.engine.structs import CHANCE, OVER, Array

rules: Rules = globals()["rules"]
kernels: Any = globals()["kernels"]
belief: Belief = globals()["belief"]
scripts: Scripts = globals()["scripts"]
has_secret_moves: bool = globals()["has_secret_moves"]

ROOT = 0
NO_NODE = 0  # the root is nobody's child or sibling
NO_STEP = -1
Index = Annotated[int, np.int32]


class StepNode(Protocol):
    step: Index
    seat: Index  # who took the step
    parent: Index
    first_child: Index
    sibling: Index
    visits: Index
    available: Index  # how often the step could have been taken
    total: Annotated[float, np.float32]  # the sum of that seat's results, each from 0 to 1
    average: Annotated[float, np.float32]
    spread: Annotated[float, np.float32]  # 1 / sqrt(visits), kept so that choosing takes no root


@compiled
def add_child(tree: Array, parent: int, step: int, seat: int) -> int:
    tree[ROOT].step += 1  # the root has no step, so the field counts the nodes
    index = int(tree[ROOT].step)
    node = tree[index]
    node.step, node.seat, node.parent = step, seat, parent
    node.first_child, node.sibling = NO_NODE, tree[parent].first_child
    node.visits, node.available, node.total = 0, 1, 0.0
    tree[parent].first_child = index
    return index


@compiled
def follow_outcome(tree: Array, parent: int, step: int) -> int:
    child = int(tree[parent].first_child)
    while child != NO_NODE and tree[child].step != step:
        child = int(tree[child].sibling)
    return child if child != NO_NODE else add_child(tree, parent, step, CHANCE)


@compiled
def follow_view(setup: Any, scratch: Scratch, parent: int, length: int) -> int:
    """The node for what the seat to move observes after so many steps, whichever path led there."""
    tree, position, views = scratch.tree, scratch.worlds[0], scratch.views
    kernels.write_view(setup, position, position.player, views.observation, views.mask)
    key = key_of(views.observation, length * setup.players + position.player, views.factors)
    slot = slot_of(views, key)
    if views.slots[slot] == EMPTY:
        views.slots[slot] = add_child(tree, parent, NO_STEP, CHANCE)
        views.nodes[views.slots[slot]].key = key
    tree[views.slots[slot]].parent = parent  # the way back for this simulation
    return int(views.slots[slot])


@compiled
def stay(setup: Any, scratch: Scratch, parent: int, length: int) -> int:
    return parent


node_to_choose_at = follow_view if has_secret_moves else stay


@compiled_apart
def select(
    scratch: Scratch, parent: int, seat: int, legal: Array, favoured: int, generator: Generator
) -> int:
    """An untried legal move's new node if there is one, or else the child with the best upper bound."""
    tree, untried, urgency = scratch.tree, scratch.untried, scratch.urgency
    for move in legal:
        untried[move] = True
    best, best_bound, left = NO_NODE, -math.inf, legal.size
    child = int(tree[parent].first_child)
    while child != NO_NODE:
        node = tree[child]
        if node.seat == seat and untried[node.step]:
            untried[node.step], left = False, left - 1
            node.available += 1
            bound = node.average + urgency[node.available] * node.spread
            bound += scripts.TRUST_IN_EXPERT * (node.step == favoured)
            if bound > best_bound:
                best, best_bound = child, bound
        child = int(node.sibling)
    if left > 0:
        skip = below(generator, left)
        for move in legal:
            if untried[move]:
                if skip == 0:
                    best = add_child(tree, parent, move, seat)
                untried[move], skip = False, skip - 1
    return best


@compiled
def descend(setup: Any, root: Any, scratch: Scratch, node: int, workspace: Any) -> int:
    """Play the node's move and go on down the tree. Returns the node where the playout starts."""
    tree, position, generator = scratch.tree, scratch.worlds[0], scratch.generators[0]
    notes, spare, moves = workspace
    length = 0
    while True:
        rules.play_move(setup, position, int(tree[node].step))
        length += 1
        if tree[node].visits < scripts.VISITS_TO_EXPAND:
            return node
        while position.player == CHANCE and length <= setup.longest_game:
            outcome = kernels.outcome_at(setup, position, uniform(generator))
            rules.play_outcome(setup, position, outcome)
            length += 1
            if not has_secret_moves and belief.is_public(setup, outcome) and tree[ROOT].step + 2 < tree.size:
                node = follow_outcome(tree, node, setup.moves + outcome)
        require_sound(setup, position, length)
        if (
            position.player == OVER
            or belief.has_begun_again(root, position)
            or tree[ROOT].step + 2 > tree.size
        ):
            return node
        favoured = (
            scripts.playout(setup, position, notes, spare, moves, generator)
            if scripts.TRUST_IN_EXPERT
            else -1
        )
        legal = moves[: require_moves(rules.legal_moves(setup, position, moves))]
        node = node_to_choose_at(setup, scratch, node, length)
        node = select(scratch, node, position.player, legal, favoured, generator)


@compiled
def play_out(setup: Any, root: Any, position: Any, workspace: Any, generator: Generator) -> None:
    notes, spare, moves = workspace
    length = 0
    while position.player != OVER and not belief.has_begun_again(root, position):
        length += 1
        require_sound(setup, position, length)
        if position.player == CHANCE:
            rules.play_outcome(setup, position, kernels.outcome_at(setup, position, uniform(generator)))
        else:
            rules.play_move(setup, position, scripts.playout(setup, position, notes, spare, moves, generator))


@compiled
def back_up(setup: Any, position: Any, tree: Array, index: int) -> None:
    while index != ROOT:
        node = tree[index]
        node.visits += 1
        if node.seat != CHANCE:
            node.total += (
                kernels.merit(setup, position, node.seat) if position.player == OVER else 1 / setup.players
            )
            node.average, node.spread = node.total / node.visits, 1 / math.sqrt(node.visits)
        index = int(node.parent)


@compiled
def best_move(tree: Array) -> int:
    child, best, most = int(tree[ROOT].first_child), 0, -1.0
    while child != NO_NODE:
        if tree[child].visits + tree[child].average > most:
            best, most = int(tree[child].step), tree[child].visits + tree[child].average
        child = int(tree[child].sibling)
    return best


@compiled
def search(
    setups: Array,
    simulations: int,
    workspace: Any,
    scratch: Scratch,
    observations: Array,
    positions: Array,
    generators: Array,
    actions: Array,
) -> None:
    setup, (notes, spare, moves) = setups[0], workspace
    tree, world, chance = scratch.tree, scratch.worlds[0], scratch.generators[0]
    for row in range(positions.size):
        root, generator = positions[row], generators[row]
        legal = scratch.root_moves[: rules.legal_moves(setup, root, scratch.root_moves)]
        favoured = (
            scripts.expert(setup, root, notes, spare, moves, generator) if scripts.TRUST_IN_EXPERT else -1
        )
        tree[ROOT].step, tree[ROOT].first_child = 0, NO_NODE
        for slot in range(scratch.views.slots.size):
            scratch.views.slots[slot] = EMPTY
        first_state = generator.state
        for _ in range(simulations):
            node = select(scratch, ROOT, root.player, legal, favoured, generator)
            # Every move's nth trial meets the same deal and luck, which makes their returns comparable.
            chance.state = first_state ^ np.uint64(tree[node].visits + 1) << np.uint64(32)
            scratch.worlds[0] = root
            belief.deal_secrets(setup, observations[row], world, chance)
            node = descend(setup, root, scratch, node, workspace)
            play_out(setup, root, world, workspace, chance)
            back_up(setup, world, tree, node)
        actions[row] = rules.action_of(setup, root, best_move(tree))
