"""Counts a game's histories, and refuses at once a game that has too many."""

import math

import numpy as np

from frog_envs import FrogError, Game, State

MAX_HISTORIES = 1_000_000
_PROBES = 100


def count_histories(game: Game, limit: int = MAX_HISTORIES) -> int:
    """The nodes of the game's tree, chance and endings included, if they are at most `limit`."""
    try:
        count = math.inf if _looks_larger(game, 10 * limit) else _count(game.new_state(), {}, limit)
    except RecursionError:
        raise FrogError(f"{game.title} with these rules has games too long to solve exactly") from None
    if count > limit:
        raise FrogError(
            f"{game.title} with these rules is too large to solve exactly: the limit is {limit:,} "
            "histories. For Flip Over Frog, configs/flip_over_frog_tiny.toml has rules that fit"
        )
    return int(count)


def _looks_larger(game: Game, size: int) -> bool:
    """Knuth's estimate: along a random path, the choices so far multiply to the tree's width, on average."""
    rng, total = np.random.default_rng(0), 0
    for _ in range(_PROBES):
        state, width = game.new_state(), 1
        while steps := state.legal_steps():
            width *= len(steps)
            total += width
            if total > size * _PROBES:
                return True
            state.play_step(steps[rng.integers(len(steps))])
    return False


def _count(state: State, counted: dict[bytes, float], limit: int) -> float:
    """The nodes from here down, or any number above the limit."""
    key = state.positions.tobytes()
    if key not in counted:
        counted[key] = math.inf  # a position that can come again makes the tree endless
        total = 1.0
        for step in state.legal_steps():
            child = state.copy()
            child.play_step(step)
            total += _count(child, counted, limit)
            if total > limit:
                break
        counted[key] = total
    return counted[key]
