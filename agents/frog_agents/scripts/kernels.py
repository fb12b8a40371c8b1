"""Runs a game's scripts on observations. `specialise` loads this module once for each game."""

from typing import Any

from frog_agents.core.game_agents import Belief, Scripts
from frog_envs.engine.compiler import compiled
from frog_envs.engine.generator import Generator
from frog_envs.engine.interface import Rules
from frog_envs.engine.structs import Array, clear

rules: Rules = globals()["rules"]
belief: Belief = globals()["belief"]
scripts: Scripts = globals()["scripts"]


@compiled
def recall_row(setup: Any, observation: Array, position: Any, generator: Generator) -> bool:
    """Compiled code checks no bounds, so nothing but a possible observation may go further."""
    inside = 0
    for index in range(observation.size):
        inside += (observation[index] >= 0) & (observation[index] <= 1)
    clear(position)
    return inside == observation.size and belief.recall(setup, observation, position, generator)


@compiled
def recall(setups: Array, observations: Array, positions: Array, generators: Array) -> int:
    """Returns the first row that no game could give, or -1."""
    for row in range(positions.size):
        if not recall_row(setups[0], observations[row], positions[row], generators[0]):
            return row
    return -1


@compiled
def deal_secrets(setups: Array, observations: Array, positions: Array, generators: Array) -> None:
    """Each observation has the same number of positions, side by side."""
    each = positions.size // len(observations)
    for row in range(positions.size):
        belief.deal_secrets(setups[0], observations[row // each], positions[row], generators[row])


@compiled
def within(mask: Array, action: int) -> int:
    """A caller may mask more than the rules do; the first action left then stands in."""
    if not mask[action]:
        for other in range(mask.size):
            if mask[other]:
                return other
    return action


# The scripts' kernels take their arrays one by one, since numba is slow to find the type of a tuple.
# They return False at an observation that no game could give. The last of `spare` holds the position.


@compiled
def greedy(
    setups: Array,
    seen: Array,
    masks: Array,
    generators: Array,
    actions: Array,
    notes: Array,
    spare: Array,
    moves: Array,
) -> bool:
    setup, position = setups[0], spare[-1]
    for row in range(actions.size):
        if not recall_row(setup, seen[row], position, generators[row]):
            return False
        move = scripts.greedy(setup, position, notes, spare[:-1], moves, generators[row])
        actions[row] = within(masks[row], rules.action_of(setup, position, move))
    return True


@compiled
def expert(
    setups: Array,
    seen: Array,
    masks: Array,
    generators: Array,
    actions: Array,
    notes: Array,
    spare: Array,
    moves: Array,
) -> bool:
    setup, position = setups[0], spare[-1]
    for row in range(actions.size):
        if not recall_row(setup, seen[row], position, generators[row]):
            return False
        move = scripts.expert(setup, position, notes, spare[:-1], moves, generators[row])
        actions[row] = within(masks[row], rules.action_of(setup, position, move))
    return True
