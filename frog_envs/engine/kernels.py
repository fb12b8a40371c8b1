"""Compiled steps for one game. `specialise` loads this module once for each game."""

from typing import Any

from frog_envs.engine.compiler import compiled, compiled_apart
from frog_envs.engine.generator import Generator, uniform
from frog_envs.engine.interface import Rules
from frog_envs.engine.limits import (
    NO_GAME,
    bounded_payoff,
    or_nan,
    require_moves,
    require_sound,
    require_weights,
    whole_score,
)
from frog_envs.engine.structs import CHANCE, OVER, Array, clear
from frog_envs.errors import RulesError

rules: Rules = globals()["rules"]

REFUSED = -3


@compiled
def start(setup: Any, position: Any) -> None:
    clear(position)
    rules.start(setup, position)
    require_sound(setup, position, 0)
    if position.player == OVER:
        raise RulesError("returns", NO_GAME)


@compiled
def outcome_at(setup: Any, position: Any, fraction: float) -> int:
    """The outcome that a uniform number in [0, 1) stands for."""
    first, stop = rules.outcomes(setup, position)
    total = or_nan(rules.total_weight(setup, position))
    target, reached, chosen, all_valid = fraction * total, 0.0, first, True
    for outcome in range(first, stop):
        weight = or_nan(rules.weight(setup, position, outcome))
        reached += weight
        all_valid &= weight >= 0
        chosen += reached <= target  # counting, not breaking out, spares a mispredicted branch
    if not rules.is_built_in:
        require_weights(all_valid and chosen < stop, reached, total)
    return chosen


@compiled_apart
def resolve_chance(setup: Any, position: Any, generator: Generator) -> int:
    """Draw outcomes until a seat is to move or the game is over. Returns how many."""
    drawn = 0
    while position.player == CHANCE and drawn <= setup.longest_game:
        rules.play_outcome(setup, position, outcome_at(setup, position, uniform(generator)))
        drawn += 1
    if not rules.is_built_in or drawn > setup.longest_game:
        require_sound(setup, position, drawn)
    return drawn


@compiled
def allows(setup: Any, position: Any, action: int) -> bool:
    if position.player < 0 or not 0 <= action < setup.actions:
        return False
    return rules.is_legal(setup, position, rules.move_of(setup, position, action))


@compiled
def score(setup: Any, position: Any, seat: int) -> int:
    if rules.is_built_in:
        return rules.score(setup, position, seat)
    return whole_score(rules.score(setup, position, seat))


@compiled
def standing(setup: Any, position: Any, seat: int) -> float:
    """What decides who has won a game that is over."""
    if rules.has_payoffs:
        return bounded_payoff(rules.payoff(setup, position, seat), setup.largest_return)
    return score(setup, position, seat)


@compiled
def share(setup: Any, position: Any, seat: int) -> float:
    """A seat's share of the win: 1, 0, or 1/k in a k-way tie."""
    own, tied = standing(setup, position, seat), 0
    for other in range(setup.players):
        theirs = standing(setup, position, other)
        if theirs > own:
            return 0.0
        tied += theirs == own
    return 1.0 / tied


@compiled
def payoff(setup: Any, position: Any, seat: int, margin: bool) -> float:
    """A seat's return: the game's payoff, or else a zero-sum one from its share of the win or its lead."""
    if position.player != OVER:
        return 0.0
    if rules.has_payoffs:
        return standing(setup, position, seat)
    if not margin:
        return (setup.players * share(setup, position, seat) - 1) / (setup.players - 1)
    total = 0
    for other in range(setup.players):
        total += score(setup, position, other)
    return (setup.players * score(setup, position, seat) - total) / (setup.players - 1)


@compiled
def merit(setup: Any, position: Any, seat: int) -> float:
    """A seat's return in a game that is over, on a scale from 0 to 1."""
    if rules.has_payoffs:
        return (1 + standing(setup, position, seat) / setup.largest_return) / 2
    return share(setup, position, seat)


@compiled_apart
def write_view(setup: Any, position: Any, seat: int, observation: Array, mask: Array) -> None:
    for index in range(observation.size):
        observation[index] = 0
    for index in range(mask.size):
        mask[index] = 0
    rules.observe(setup, position, seat, observation)
    if position.player == seat:
        rules.mark_legal(setup, position, mask)


@compiled
def note(trail: Array, step: int) -> None:
    """A trail is its length, then its steps: moves, and outcomes numbered on from the last move."""
    trail[0] += 1
    trail[trail[0]] = step


# Python calls the functions below. They take arrays of one struct: numba needs 10 µs to unbox a bare one.


@compiled
def open_game(setups: Array, positions: Array) -> None:
    start(setups[0], positions[0])


@compiled
def observe(setups: Array, positions: Array, seat: int, observation: Array, mask: Array) -> None:
    write_view(setups[0], positions[0], seat, observation, mask)


@compiled
def list_steps(setups: Array, positions: Array, steps: Array, weights: Array) -> int:
    """Write the legal steps, with chance's weights, and return how many there are."""
    setup, position = setups[0], positions[0]
    if position.player != CHANCE:
        return 0 if position.player == OVER else require_moves(rules.legal_moves(setup, position, steps))
    outcome_at(setup, position, 0.0)  # which refuses bad weights
    found = 0
    first, stop = rules.outcomes(setup, position)
    for outcome in range(first, stop):
        steps[found], weights[found] = setup.moves + outcome, rules.weight(setup, position, outcome)
        found += weights[found] > 0
    return found


@compiled
def chance_step(setups: Array, positions: Array, fraction: float) -> int:
    return setups[0].moves + outcome_at(setups[0], positions[0], fraction)


@compiled_apart
def play_step(setups: Array, positions: Array, step: int, trail: Array) -> int:
    """Play and note a step that is known to be legal. Returns who is next."""
    setup, position = setups[0], positions[0]
    if step < setup.moves:
        rules.play_move(setup, position, step)
    else:
        rules.play_outcome(setup, position, step - setup.moves)
    require_sound(setup, position, trail[0] + 1)
    note(trail, step)
    return position.player


@compiled
def play_action(setups: Array, positions: Array, action: int, trail: Array) -> int:
    """Returns who is next, or REFUSED with nothing changed."""
    if not allows(setups[0], positions[0], action):
        return REFUSED
    return play_step(setups, positions, move_of(setups, positions, action), trail)


@compiled
def play_chance(setups: Array, positions: Array, generators: Array, trail: Array) -> int:
    """`resolve_chance`, with each outcome noted for as long as the trail has room. Returns who is next."""
    while positions[0].player == CHANCE and trail[0] + 1 < trail.size:
        play_step(setups, positions, chance_step(setups, positions, uniform(generators[0])), trail)
    return positions[0].player


@compiled
def move_of(setups: Array, positions: Array, action: int) -> int:
    return rules.move_of(setups[0], positions[0], action)


@compiled
def action_of(setups: Array, positions: Array, move: int) -> int:
    return rules.action_of(setups[0], positions[0], move)


@compiled
def results(setups: Array, positions: Array, margin: bool, scores: Array, payoffs: Array) -> None:
    for seat in range(setups[0].players):
        scores[seat] = score(setups[0], positions[0], seat)
        payoffs[seat] = payoff(setups[0], positions[0], seat, margin)
