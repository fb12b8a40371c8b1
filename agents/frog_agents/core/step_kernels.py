"""Single steps in many positions, chance's included. `specialise` loads this module once for each game."""

from typing import Any

from frog_envs.engine.compiler import compiled
from frog_envs.engine.generator import uniform
from frog_envs.engine.interface import Rules
from frog_envs.engine.limits import require_sound
from frog_envs.engine.structs import CHANCE, OVER, Array

rules: Rules = globals()["rules"]
kernels: Any = globals()["kernels"]


@compiled
def play(setups: Array, positions: Array, choices: Array, length: int) -> None:
    for row in range(positions.size):
        setup, position = setups[0], positions[row]
        if position.player == CHANCE:
            rules.play_outcome(setup, position, choices[row])
        else:
            rules.play_move(setup, position, rules.move_of(setup, position, choices[row]))
        require_sound(setup, position, length)


@compiled
def weigh(setups: Array, positions: Array, weights: Array) -> None:
    for row in range(positions.size):
        first, stop = rules.outcomes(setups[0], positions[row])
        for outcome in range(first, stop):
            weights[row, outcome] = rules.weight(setups[0], positions[row], outcome)


@compiled
def draw(setups: Array, positions: Array, generators: Array, rows: Array, outcomes: Array) -> None:
    for index in range(rows.size):
        fraction = uniform(generators[rows[index]])
        outcomes[index] = kernels.outcome_at(setups[0], positions[index], fraction)


@compiled
def tally(setups: Array, positions: Array, scores: Array, merits: Array) -> None:
    for row in range(positions.size):
        for seat in range(setups[0].players):
            scores[row, seat] = kernels.score(setups[0], positions[row], seat)
            is_known = positions[row].player == OVER or not rules.has_payoffs
            merits[row, seat] = kernels.merit(setups[0], positions[row], seat) if is_known else 0.5
