"""A small random generator (SplitMix64) for compiled code, which NumPy's seeding does not reach."""

from typing import Annotated, Protocol

import numpy as np

from frog_envs.engine.cache import numba_config
from frog_envs.engine.compiler import F, compiled
from frog_envs.engine.structs import Array, dtype_of
from frog_envs.errors import whole_number


class Generator(Protocol):
    state: Annotated[np.uint64, np.uint64]


def seed_states(seed: int | None, count: int) -> Array:
    """Starting states for `count` generators. The first ones are the same whatever the count."""
    entropy = None if seed is None else whole_number("seed", seed, 0)
    return np.random.SeedSequence(entropy).generate_state(count, np.uint64)


def new_generators(states: Array) -> Array:
    return np.array(states, np.uint64).view(dtype_of(Generator))


def wraps_around(function: F) -> F:
    """For arithmetic that overflows by design, of which NumPy would warn in uncompiled code."""
    return np.errstate(over="ignore")(function) if numba_config.DISABLE_JIT else function


@compiled
@wraps_around
def uniform(generator: Generator) -> float:
    """A number in [0, 1)."""
    generator.state += np.uint64(0x9E3779B97F4A7C15)
    mixed = generator.state
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    mixed ^= mixed >> np.uint64(31)
    return float(np.int64(mixed >> np.uint64(11))) * 2.0**-53


@compiled
def below(generator: Generator, limit: int) -> int:
    """A whole number in [0, limit)."""
    return int(uniform(generator) * limit)


@compiled
def pick(generator: Generator, counts: Array, kinds: int, total: int) -> int:
    """A kind, in proportion to the first `kinds` counts, whose sum is `total`."""
    left = below(generator, total)
    kind = 0
    for each in range(kinds):
        left -= counts[each]
        kind += left >= 0  # counting, not breaking out, spares a mispredicted branch
    return kind
