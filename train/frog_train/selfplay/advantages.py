"""Advantages that follow each seat's own decisions."""

import numpy as np
from numpy.typing import ArrayLike

from frog_envs.engine.structs import Array
from frog_envs.errors import FrogError, shown


def seat_advantages(
    seats: ArrayLike,
    values: ArrayLike,
    rewards: ArrayLike,
    dones: ArrayLike,
    gae_lambda: float,
    expected: ArrayLike | None = None,
) -> tuple[Array, Array]:
    """Generalised advantages, undiscounted, for a rollout in which one learner may play several seats.

    A decision's successor is that seat's next decision or else the game's end, whoever moves in between.

    Args:
        seats: (steps + 1, games): `batch.player` before each step, or -1 where it was not the learner's
            turn. The last row is the position at which the rollout stopped.
        values: (steps + 1, games): the return that the seat to move expected.
        rewards: (steps, games, players): `batch.rewards` after each step.
        dones: (steps, games): `batch.done` after each step.
        gae_lambda: From 0, which trusts the next value, to 1, which waits for the result.
        expected: Like `values`: the return expected of the move that was made, if the network rates moves.
            Advantages are then measured from it, so the luck of sampling a move adds no noise to them.

    Returns:
        The advantages, and whether each decision has one, both (steps, games). A seat's last decision in an
        unfinished game has none, and gets 0.
    """
    seats, values, rewards = np.asarray(seats, np.int64), np.asarray(values), np.asarray(rewards)
    dones, expected = np.asarray(dones, np.bool_), values if expected is None else np.asarray(expected)
    _require_shapes(rewards, dones, seats=seats, values=values, expected=expected)
    if not 0 <= gae_lambda <= 1:
        raise FrogError(f"gae_lambda must be from 0 to 1, not {shown(gae_lambda)}")
    steps, games, players = rewards.shape
    # For each game and seat: the lambda-return from its next decision on. NaN until a successor is seen.
    ahead = np.full((games, players), np.nan, np.float32)
    advantages = np.full((steps + 1, games), np.nan, np.float32)
    for step in range(steps, -1, -1):
        if step < steps:
            ahead[dones[step]] = rewards[step, dones[step]]
        rows = np.flatnonzero(seats[step] >= 0)
        seat, value = seats[step, rows], values[step, rows]
        advantages[step, rows] = advantage = ahead[rows, seat] - expected[step, rows]
        ahead[rows, seat] = value + gae_lambda * np.nan_to_num(advantage)
    return np.nan_to_num(advantages[:-1]), ~np.isnan(advantages[:-1])


def _require_shapes(rewards: Array, dones: Array, **with_last_row: Array) -> None:
    if rewards.ndim != 3 or dones.shape != rewards.shape[:2]:
        raise FrogError(
            f"rewards must be (steps, games, players) and dones (steps, games), not {rewards.shape} "
            f"and {dones.shape}"
        )
    wanted = (len(dones) + 1, dones.shape[1])
    for name, array in with_last_row.items():
        if array.shape != wanted:
            raise FrogError(
                f"{name} must be {wanted}, with a row for where the rollout stopped, not {array.shape}"
            )
