"""What a game's seed fixes. All the views draw alike, so that they play the same episodes."""

from typing import Any

import numpy as np

from frog_envs import FrogError
from frog_envs.engine.generator import seed_states
from frog_envs.engine.structs import Array
from frog_envs.errors import shown

_MULTIPLIER, _INCREMENT = 6364136223846793005, 1442695040888963407  # Knuth's, for 64 bits


def generator_states(seed: int) -> Array:
    """One for a game's deals, one for its draws of seats and opponents, and one for those opponents."""
    return seed_states(seed, 3)


def draw(state: Any, limit: int) -> tuple[Any, Any]:
    """The next state of a linear congruential generator, and a number below `limit`.

    It takes one state as an int, or many as an array.
    """
    state = (state * _MULTIPLIER + _INCREMENT) & (2**64 - 1)
    return state, (state >> 32) * limit >> 32


def seed_from(generator: Any) -> int:
    """A game's seed, drawn from a generator that was assigned to `np_random`."""
    if not isinstance(generator, np.random.Generator | np.random.RandomState):
        raise FrogError(f"np_random must be a numpy.random.Generator, not {shown(generator)}")
    return int(generator.random() * 2**53)
