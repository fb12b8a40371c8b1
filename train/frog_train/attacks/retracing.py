"""Works out a rival's last move, and the views that it might have had. It is loaded once for each game."""

from typing import Any

from frog_agents.core.interface import Belief
from frog_envs.engine.compiler import compiled, compiled_apart
from frog_envs.engine.generator import Generator, uniform
from frog_envs.engine.interface import Rules
from frog_envs.engine.structs import CHANCE, Array, clear

rules: Rules = globals()["rules"]
kernels: Any = globals()["kernels"]
belief: Belief = globals()["belief"]

TRIES = 2000


@compiled_apart
def replay(setup: Any, before: Array, action: int, outcome: int, world: Any, luck: Generator) -> int:
    """Deal a world for the earlier view, and play the action and chance's answer, which is drawn if it is -1.

    Returns that outcome, or -2 if the world does not allow it.
    """
    clear(world)
    belief.recall(setup, before, world, luck)
    belief.deal_secrets(setup, before, world, luck)
    if not kernels.allows(setup, world, action):
        return -2
    rules.play_move(setup, world, rules.move_of(setup, world, action))
    if world.player == CHANCE:
        if outcome < 0:
            outcome = kernels.outcome_at(setup, world, uniform(luck))
        if rules.weight(setup, world, outcome) <= 0:
            return -2
        rules.play_outcome(setup, world, outcome)
    return outcome if world.player >= 0 else -2


@compiled
def find_steps(
    setup: Any,
    before: Array,
    action: int,
    now: Array,
    worlds: Array,
    moves: Array,
    luck: Generator,
    view: Any,
) -> tuple[int, int]:
    """An outcome and a rival's move that lead from the one view to the next. The move is -1 if none does."""
    world, after, (seen, mask) = worlds[0], worlds[1], view
    for _ in range(TRIES):
        outcome = replay(setup, before, action, -1, world, luck)
        for move in moves[: rules.legal_moves(setup, world, moves) if outcome > -2 else 0]:
            worlds[1] = world
            rules.play_move(setup, after, move)
            kernels.resolve_chance(setup, after, luck)
            kernels.write_view(setup, after, max(after.player, 0), seen, mask)
            differences = 0
            for index in range(seen.size):
                differences += seen[index] != now[index]
            if not differences:
                return outcome, move
    return -1, -1


@compiled
def retrace(
    setups: Array,
    before: Array,
    action: int,
    now: Array,
    worlds: Array,
    moves: Array,
    generators: Array,
    seen: Array,
    masks: Array,
    actions: Array,
    secrets: Array,
) -> int:
    """Fill the last four arrays from worlds in which the rival could make its move. Returns how many."""
    setup, world, luck, found = setups[0], worlds[0], generators[0], 0
    outcome, move = find_steps(setup, before, action, now, worlds, moves, luck, (seen[0], masks[0]))
    clear(worlds[1])
    belief.recall(setup, before, worlds[1], luck)
    for _ in range(TRIES if move >= 0 else 0):
        if replay(setup, before, action, outcome, world, luck) > -2 and rules.is_legal(setup, world, move):
            kernels.write_view(setup, world, world.player, seen[found], masks[found])
            actions[found] = rules.action_of(setup, world, move)
            secrets[found] = belief.class_of(setup, world, worlds[1].player)
            found += 1
            if found == actions.size:
                break
    return found
