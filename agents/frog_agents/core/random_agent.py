"""The agent `random`, which plays any game."""

import numpy as np

from frog_agents.core.agent import BuiltInAgent
from frog_agents.core.sampling import draw_legal
from frog_envs.engine.structs import Array


class RandomAgent(BuiltInAgent):
    def _choose(self, observations: Array, masks: Array) -> Array:
        actions = np.empty(len(masks), np.int64)
        draw_legal(masks, self._rng.random(len(masks)), actions)
        return actions

    def _choose_one(self, observation: Array, mask: Array) -> int:
        legal = mask.nonzero()[0]
        return legal.item(int(self._rng.random() * len(legal)))
