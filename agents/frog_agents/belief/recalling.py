"""Turns observations back into positions."""

import numpy as np

from frog_agents.core.game_agents import kernels_for
from frog_envs import FrogError, Game
from frog_envs.engine.generator import new_generators
from frog_envs.engine.structs import Array, new_structs


def recalled(game: Game, observations: Array) -> Array:
    """The positions that observations stand for, with everything unseen in the pile."""
    positions, generators = new_structs(game.engine.Position, len(observations)), new_generators(np.zeros(1))
    if (
        kernels_for(game, "frog_agents.belief.kernels").recall(
            game.engine.setups, observations, positions, generators
        )
        >= 0
    ):
        raise impossible(game)
    return positions


def impossible(game: Game) -> FrogError:
    return FrogError(f"that is not what a seat to move observes in {game!r}; was it rescaled or changed?")
