"""Luck is the win chance after the step that came, less its mean over all the steps that could have."""

import numpy as np

from frog_agents.core.steps import after, joined, outcome_probabilities, take
from frog_agents.luck.store import value_function
from frog_agents.luck.values import ValueFunction, WinChances, span_of
from frog_envs import FrogError, State
from frog_envs.engine.structs import CHANCE, Array


def step_luck(values: WinChances, positions: Array, probabilities: Array, choices: Array) -> Array:
    """Each seat's luck in one step from each position, where `choices` were drawn from `probabilities`."""
    surprises = -probabilities.astype(np.float64)
    surprises[np.arange(len(choices)), choices] += 1
    rows, options = np.nonzero(surprises)  # a certain step has no luck, and needs no look at the values
    chances = values.win_chances(after(values.game, take(positions, rows), options))
    luck = np.zeros((len(positions), values.game.players))
    np.add.at(luck, rows, surprises[rows, options, None] * chances)
    return luck


def chance_luck(values: WinChances, positions: Array, outcomes: Array) -> Array:
    """`step_luck` at chance steps."""
    return step_luck(values, positions, outcome_probabilities(values.game, positions), outcomes)


def positions_of(state: State) -> Array:
    """The position before each step of a state's history, and then the state's own.

    Args:
        state: A game, finished or not.
    """
    replay = state.rewound()
    positions = [replay.positions.copy()]
    for step in state.steps():
        replay.play_step(step)
        positions.append(replay.positions.copy())
    return joined(positions)


def luck_of(state: State, values: ValueFunction | None = None) -> Array:
    """What each step of a state's history gave each seat by luck, in win chance or in payoff.

    Args:
        state: A game, finished or not.
        values: By default, `value_function(state.game)`.

    Returns:
        A row for each step, and a column for each seat. The rows of moves are 0. Without payoffs,
        each row sums to 0.
    """
    game = state.game
    values = values or value_function(game)
    if values.game != game:
        raise FrogError(f"that value function is for {values.game!r}, not {game!r}")
    return luck_along(values, positions_of(state), state.steps())


def luck_along(values: WinChances, positions: Array, steps: list[int]) -> Array:
    """`luck_of` for a history whose positions are at hand."""
    at_chance = np.flatnonzero(positions["player"][: len(steps)] == CHANCE)
    outcomes = np.array(steps, np.int64)[at_chance] - values.game.engine.num_moves
    luck = np.zeros((len(steps), values.game.players))
    luck[at_chance] = chance_luck(values, take(positions, at_chance), outcomes)
    return luck * span_of(values.game)
