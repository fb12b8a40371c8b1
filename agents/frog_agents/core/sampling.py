"""Draws actions from masks and logits."""

import numpy as np

from frog_envs.engine.compiler import compiled
from frog_envs.engine.structs import Array


@compiled
def draw_legal(masks: Array, fractions: Array, actions: Array) -> None:
    for row in range(len(masks)):
        mask, legal = masks[row], 0
        for action in range(mask.size):
            legal += int(mask[action])
        left, chosen = int(fractions[row] * legal), 0
        for action in range(mask.size):
            left -= int(mask[action])
            chosen += left >= 0
        actions[row] = chosen


@compiled
def draw_weighted(weights: Array, masks: Array, fractions: Array, actions: Array) -> None:
    """Draw from rows of probabilities. Whatever they hold, NaN included, the action is a legal one."""
    for row in range(len(masks)):
        left = fractions[row]
        for action in range(masks.shape[1]):
            if masks[row, action]:
                actions[row] = action
                left -= weights[row, action]
                if left < 0:
                    break


def sample(probabilities: Array, masks: Array, rng: np.random.Generator) -> Array:
    actions = np.zeros(len(masks), np.int64)
    draw_weighted(probabilities, masks, rng.random(len(masks)), actions)
    return actions
