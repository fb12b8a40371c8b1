"""Compiled steps for one game. `specialise` loads this module once for each game."""

from typing import Any

from frog_envs.engine.compiler import compiled, compiled_apart
from frog_envs.engine.generator import Generator, uniform
from frog_envs.engine.interface import Rules, View
from frog_envs.engine.record import CHANCE, OVER, Array

rules: Rules = globals()["rules"]
view: View = globals()["view"]

REFUSED = -3


@compiled
def outcome_at(setup: Any, position: Any, fraction: float) -> int:
    """The outcome that a uniform number in [0, 1) stands for."""
    first, stop = rules.outcomes(setup, position)
    total = 0.0
    for outcome in range(first, stop):
        total += rules.weight(setup, position, outcome)
    target, reached, chosen = fraction * total, 0.0, first
    for outcome in range(first, stop):
        reached += rules.weight(setup, position, outcome)
        chosen += reached <= target  # counting, not breaking out, spares a mispredicted branch
    return chosen


@compiled_apart
def resolve_chance(setup: Any, position: Any, generator: Generator) -> None:
    while position.player == CHANCE:
        rules.play_outcome(setup, position, outcome_at(setup, position, uniform(generator)))


@compiled
def allows(setup: Any, position: Any, action: int) -> bool:
    if position.player < 0 or not 0 <= action < setup.actions:
        return False
    return rules.is_legal(setup, position, view.move_of(setup, position, action))


@compiled
def share(setup: Any, position: Any, seat: int) -> float:
    """A seat's share of the win: 1, 0, or 1/k in a k-way tie."""
    own, tied = rules.score(setup, position, seat), 0
    for other in range(setup.players):
        theirs = rules.score(setup, position, other)
        if theirs > own:
            return 0.0
        tied += theirs == own
    return 1.0 / tied


@compiled
def payoff(setup: Any, position: Any, seat: int, margin: bool) -> float:
    """A seat's zero-sum return: from its share of the win, or its lead over the others' mean score."""
    if position.player != OVER:
        return 0.0
    if not margin:
        return (setup.players * share(setup, position, seat) - 1) / (setup.players - 1)
    total = 0
    for other in range(setup.players):
        total += rules.score(setup, position, other)
    return (setup.players * rules.score(setup, position, seat) - total) / (setup.players - 1)


@compiled_apart
def write_view(setup: Any, position: Any, seat: int, observation: Array, mask: Array) -> None:
    for index in range(observation.size):
        observation[index] = 0
    for index in range(mask.size):
        mask[index] = 0
    view.write(setup, position, seat, observation)
    if position.player == seat:
        view.mark_legal(setup, position, mask)


# The calls below are the hot ones from Python. They take arrays of one record, which numba unboxes faster.


@compiled
def observe(setups: Array, positions: Array, seat: int, observation: Array, mask: Array) -> None:
    write_view(setups[0], positions[0], seat, observation, mask)


@compiled
def play_action(setups: Array, positions: Array, action: int, trail: Array) -> int:
    """Play an action and note its move. Returns who is next, or REFUSED with nothing changed."""
    setup, position = setups[0], positions[0]
    if not allows(setup, position, action):
        return REFUSED
    move = view.move_of(setup, position, action)
    rules.play_move(setup, position, move)
    note(trail, move)
    return position.player


@compiled
def play_chance(setups: Array, positions: Array, generators: Array, trail: Array) -> int:
    """`resolve_chance`, with each outcome noted. Returns who is next."""
    setup, position = setups[0], positions[0]
    while position.player == CHANCE:
        outcome = outcome_at(setup, position, uniform(generators[0]))
        rules.play_outcome(setup, position, outcome)
        note(trail, setup.moves + outcome)
    return position.player


@compiled
def note(trail: Array, step: int) -> None:
    """A trail is its length, then its steps: moves, and outcomes numbered on from the last move."""
    trail[0] += 1
    trail[trail[0]] = step
