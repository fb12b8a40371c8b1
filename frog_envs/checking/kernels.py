"""Asks a game's rules about every move and outcome at once. It is loaded once for each game."""

from frog_envs.engine.compiler import compiled
from frog_envs.engine.interface import Rules
from frog_envs.engine.structs import Array

rules: Rules = globals()["rules"]


@compiled
def survey_actions(setups: Array, positions: Array, moves: Array, legal: Array, back: Array) -> None:
    """For each action: its move, whether that is legal, and that move's action."""
    setup, position = setups[0], positions[0]
    for action in range(setup.actions):
        moves[action] = rules.move_of(setup, position, action)
        legal[action] = 1 if rules.is_legal(setup, position, moves[action]) else 0
        back[action] = rules.action_of(setup, position, moves[action])


@compiled
def survey_outcomes(setups: Array, positions: Array, weights: Array) -> float:
    """Write each outcome's weight, and return the total that the rules claim."""
    first, stop = rules.outcomes(setups[0], positions[0])
    for outcome in range(first, stop):
        weights[outcome] = rules.weight(setups[0], positions[0], outcome)
    return rules.total_weight(setups[0], positions[0])
