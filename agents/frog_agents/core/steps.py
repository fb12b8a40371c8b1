"""Plays arrays of positions one step at a time. A `Batch` cannot, as it never stops at a chance step.

A *choice* is an action where a seat is to move, and an outcome where chance is.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from frog_envs import Game
from frog_envs.engine.generator import new_generators
from frog_envs.engine.structs import CHANCE, OVER, Array


class Ply(NamedTuple):
    """One step in each of the games `rows`."""

    rows: Array
    positions: Array  # before the step
    choices: Array
    results: Array  # the positions after it


def walk(game: Game, generator_states: Array, choose: Callable[[Array, Array], Array]) -> Iterator[Ply]:
    """Play a game for each generator state, with the outcomes that a `Batch` would draw from it.

    `choose(rows, positions)` gives the actions of the seats to move. A negative one ends that game there.
    """
    generators, rows = new_generators(generator_states), np.arange(len(generator_states))
    positions = take(game.engine.opening, np.zeros_like(rows))
    length = 0
    while rows.size:
        length += 1
        at_chance, choices = positions["player"] == CHANCE, np.zeros_like(rows)
        if at_chance.any():
            drawn = choices[at_chance]
            _kernels(game).draw(
                game.engine.setups, take(positions, at_chance), generators, rows[at_chance], drawn
            )
            choices[at_chance] = drawn
        if not at_chance.all():
            choices[~at_chance] = choose(rows[~at_chance], take(positions, ~at_chance))
        if (choices < 0).any():
            rows, positions, choices = (take(each, choices >= 0) for each in (rows, positions, choices))
        results = after(game, positions, choices, length)
        yield Ply(rows, positions, choices, results)
        running = results["player"] != OVER
        rows, positions = rows[running], take(results, running)


def after(game: Game, positions: Array, choices: ArrayLike, length: int = 1) -> Array:
    """Copies of the positions, one step on, which makes `length`. The choices must be legal."""
    results = take(positions, np.arange(len(positions)))
    _kernels(game).play(game.engine.setups, results, np.array(choices, np.int64), length)
    return results


def outcome_probabilities(game: Game, positions: Array) -> Array:
    """Each outcome's probability, with a row for each of these chance steps."""
    weights = np.zeros((len(positions), len(game.engine.step_names) - game.engine.num_moves))
    _kernels(game).weigh(game.engine.setups, positions, weights)
    return weights / weights.sum(axis=1, keepdims=True)


def views(game: Game, positions: Array, seats: ArrayLike) -> tuple[Array, Array]:
    """The observations and masks of one seat, or of one for each position."""
    observations = np.empty((len(positions), game.observation_size), np.float32)
    masks = np.empty((len(positions), game.num_actions), np.int8)
    each = np.full(len(positions), seats, np.int64)
    observe = game.engine.specialise("frog_envs.engine.batch_kernels").observe
    observe(game.engine.setups, positions, np.arange(len(positions)), each, observations, masks)
    return observations, masks


def standings(game: Game, positions: Array) -> tuple[Array, Array]:
    """Each seat's score, and its share of the win if the game ended here.

    In a game with payoffs, a share is the final payoff on a scale from 0, for `-max_payoff`, to 1.
    """
    scores, shares = np.empty((2, len(positions), game.players))
    _kernels(game).tally(game.engine.setups, positions, scores, shares)
    return scores, shares


def take(positions: Array, rows: Array) -> Array:
    """`positions[rows]`, by bytes: NumPy would copy field by field."""
    return positions.view(f"V{positions.itemsize}")[rows].view(positions.dtype)


def joined(parts: Sequence[Array]) -> Array:
    """`np.concatenate`, by bytes."""
    return np.concatenate([part.view(f"V{part.itemsize}") for part in parts]).view(parts[0].dtype)


def _kernels(game: Game) -> Any:
    return game.engine.specialise("frog_agents.core.step_kernels")
