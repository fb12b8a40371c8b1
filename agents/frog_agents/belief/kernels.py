"""Runs a game's `Belief` on observations. `specialise` loads this module once for each game."""

from typing import Any

from frog_agents.core.interface import Belief
from frog_envs.engine.compiler import compiled, compiled_apart
from frog_envs.engine.generator import Generator
from frog_envs.engine.structs import Array, clear

belief: Belief = globals()["belief"]

TRIES_TO_DEAL = 50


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


@compiled_apart
def imagine(
    setup: Any, observation: Array, beliefs: Array, fraction: float, world: Any, generator: Generator
) -> None:
    """Deal a world of the class that lies at `fraction` of a network's beliefs, or of any if it has none."""
    wanted = 0
    for world_class in range(beliefs.size - 1):
        fraction -= beliefs[world_class]
        wanted += fraction >= 0
    for _ in range(TRIES_TO_DEAL):
        clear(world)
        belief.recall(setup, observation, world, generator)
        belief.deal_secrets(setup, observation, world, generator)
        if beliefs.size < 2 or belief.class_of(setup, world, world.player) == wanted:
            return
