"""Turns observations back into positions."""

import numpy as np

from frog_agents.core.game_agents import kernels_for
from frog_agents.core.steps import take
from frog_envs import FrogError, Game
from frog_envs.engine.generator import new_generators, seed_states
from frog_envs.engine.structs import Array, new_structs

KERNELS = "frog_agents.belief.kernels"


def recalled(game: Game, observations: Array) -> Array:
    """The positions that observations stand for, with everything unseen in the pile."""
    positions, generators = new_structs(game.engine.Position, len(observations)), new_generators(np.zeros(1))
    if kernels_for(game, KERNELS).recall(game.engine.setups, observations, positions, generators) >= 0:
        raise impossible(game)
    return positions


def dealt(game: Game, observations: Array, count: int, rng: np.random.Generator) -> Array:
    """`count` whole positions for each observation, side by side, with the secrets dealt at random."""
    worlds = take(recalled(game, observations), np.arange(len(observations)).repeat(count))
    generators = new_generators(rng.bit_generator.random_raw(len(worlds)))
    kernels_for(game, KERNELS).deal_secrets(game.engine.setups, observations, worlds, generators)
    return worlds


def dealt_repeatably(game: Game, observations: Array, seed: int) -> Array:
    """A whole position for each observation, whose secrets follow from it and the seed alone."""
    worlds, factors = recalled(game, observations), seed_states(seed, game.observation_size + 1)
    generators = new_generators(observations.view(np.uint32) @ factors[1:] + factors[0])
    kernels_for(game, KERNELS).deal_secrets(game.engine.setups, observations, worlds, generators)
    return worlds


def impossible(game: Game) -> FrogError:
    return FrogError(f"that is not what a seat to move observes in {game!r}; was it rescaled or changed?")
