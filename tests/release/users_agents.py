"""A user's agents. The stored samples name this module, so it must not move."""

import numpy as np


class Counting:
    """An agent with a memory: it takes the legal action that its count of turns points to."""

    def reset(self, seed=None):
        self.turns = 0

    def act(self, observation):
        self.turns += 1
        legal = np.flatnonzero(observation["action_mask"])
        return int(legal[self.turns % len(legal)])


class Reader:
    def act_text(self, prompt):
        return "I cannot say."
