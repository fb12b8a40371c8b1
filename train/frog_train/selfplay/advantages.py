"""Advantages that follow each seat's own decisions, and which of them to learn from."""

import numpy as np

from frog_envs.engine.record import Array

LEAST_INTEREST = 0.15  # added to the size of each advantage, so that any step may be studied


def seat_advantages(
    seats: Array, values: Array, rewards: Array, dones: Array, gae_lambda: float
) -> tuple[Array, Array]:
    """Generalised advantages, undiscounted, and whether each decision has one.

    A decision's successor is that seat's next decision or else the game's end, whoever moves in between.

    Args:
        seats, values: (steps + 1, games): who decided, or -1 if not the learner, and the value that it
            expected. The last row is the position at which the rollout stopped.
        rewards: (steps, games, players): paid to every seat on the step that ends a game.
        dones: (steps, games).
    """
    steps, games, players = rewards.shape
    # For each game and seat: the lambda-return from its next decision on. NaN until a successor is seen.
    ahead = np.full((games, players), np.nan, np.float32)
    advantages = np.full((steps + 1, games), np.nan, np.float32)
    for step in range(steps, -1, -1):
        if step < steps:
            ahead[dones[step]] = rewards[step, dones[step]]
        rows = np.flatnonzero(seats[step] >= 0)
        seat, value = seats[step, rows], values[step, rows]
        advantages[step, rows] = advantage = ahead[rows, seat] - value
        ahead[rows, seat] = value + gae_lambda * np.nan_to_num(advantage)
    return np.nan_to_num(advantages[:-1]), ~np.isnan(advantages[:-1])


def study_plan(advantages: Array, known: Array, share: float) -> tuple[Array, Array]:
    """Each step's chance of being learnt from, and the weight that keeps the gradient unbiased.

    A step's gradient grows with its advantage, and most are small. So about `share` of the steps, drawn in
    proportion to it, give nearly the gradient of them all.
    """
    interest = (np.abs(advantages) + LEAST_INTEREST) * known
    chances = np.minimum(interest * share / interest[known].mean(), 1) if share < 1 else known * 1.0
    return chances, (known * chances[known].mean() / np.maximum(chances, 1e-6)).astype(np.float32)
