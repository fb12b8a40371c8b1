"""What stands in for the functions of `interface.Rules` that a game leaves out. Loaded once for each game."""

from typing import Any

from frog_envs.engine.compiler import compiled
from frog_envs.engine.interface import Rules
from frog_envs.engine.limits import or_nan, require_moves
from frog_envs.engine.structs import Array

rules: Rules = globals()["rules"]


@compiled
def legal_moves(setup: Any, position: Any, moves: Array) -> int:
    found = 0
    for move in range(setup.moves):
        if rules.is_legal(setup, position, move):
            moves[found] = move
            found += 1
    return require_moves(found)


@compiled
def mark_legal(setup: Any, position: Any, mask: Array) -> None:
    found = 0
    for action in range(setup.actions):
        mask[action] = 1 if rules.is_legal(setup, position, rules.move_of(setup, position, action)) else 0
        found += int(mask[action])
    require_moves(found)


@compiled
def action_of(setup: Any, position: Any, move: int) -> int:
    return move


@compiled
def move_of(setup: Any, position: Any, action: int) -> int:
    return action


@compiled
def outcomes(setup: Any, position: Any) -> tuple[int, int]:
    return 0, setup.outcomes


@compiled
def total_weight(setup: Any, position: Any) -> float:
    first, stop = rules.outcomes(setup, position)
    total = 0.0
    for outcome in range(first, stop):
        total += or_nan(rules.weight(setup, position, outcome))
    return total


@compiled
def score(setup: Any, position: Any, seat: int) -> int:
    return 0


@compiled
def payoff(setup: Any, position: Any, seat: int) -> float:
    return 0.0


@compiled
def weight(setup: Any, position: Any, outcome: int) -> float:
    return 0.0


@compiled
def play_outcome(setup: Any, position: Any, outcome: int) -> None:
    """A game without outcomes has nothing to play."""
