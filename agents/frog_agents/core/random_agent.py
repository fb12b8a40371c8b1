"""The agent `random`, which plays any game."""

import numpy as np
from numpy.typing import ArrayLike

from frog_agents.core.agent import BuiltInAgent
from frog_agents.core.sampling import draw_legal
from frog_envs.engine.structs import Array


class RandomAgent(BuiltInAgent):
    def probabilities(self, observations: ArrayLike, masks: ArrayLike) -> Array:
        """How likely `act_batch` is to give each action, by row."""
        legal = self._checked(observations, masks)[1]
        return legal / legal.sum(axis=1, keepdims=True)

    def _choose(self, observations: Array, masks: Array) -> Array:
        actions = np.empty(len(masks), np.int64)
        draw_legal(masks, self._rng.random(len(masks)), actions)
        return actions

    def _choose_one(self, observation: Array, mask: Array) -> int:
        legal = mask.nonzero()[0]
        return legal.item(int(self._rng.random() * len(legal)))
