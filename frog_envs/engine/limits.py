"""What the engine requires of any game's rules while they run. A breach raises a `RulesError`."""

import math
from typing import Any

from frog_envs.engine.compiler import compiled
from frog_envs.engine.structs import OVER
from frog_envs.errors import RulesError

MAX_SEATS = 8
MAX_LENGTH = 100_000  # a game's steps, unless it states a limit of its own
MAX_SCORE = 2**31 - 1  # batches keep scores in 32 bits
MAX_DEALS = 100_000  # in a row that end before any move

# Compiled code can raise only constant text.
TOO_LONG = f"a game has not ended within max_length steps, which is {MAX_LENGTH:,} unless its class sets it"
NO_PLAYER = "player is set to a number that is no seat, CHANCE or OVER"
NO_MOVE = "a seat is to move, but no move is legal"
NO_GAME = "start() ends the game"
NO_TURN = f"{MAX_DEALS:,} games in a row have ended before any move"
BAD_WEIGHTS = "chance's weights must be finite numbers, none negative and not all 0, that sum to total_weight"
BAD_SCORE = "score() must give a whole number that fits in 32 bits"
BAD_PAYOFF = "payoff() must give a number that lies no further from 0 than max_payoff"


@compiled
def require_sound(setup: Any, position: Any, length: int) -> None:
    """Every loop that plays a game calls this after each step, with the steps so far."""
    if not OVER <= position.player < setup.players:
        raise RulesError("masks", NO_PLAYER)
    if length > setup.longest_game:
        raise RulesError("returns", TOO_LONG)


@compiled
def require_moves(count: int) -> int:
    if count <= 0:
        raise RulesError("masks", NO_MOVE)
    return count


@compiled
def require_weights(all_valid: bool, added: float, total: float) -> None:
    if not (all_valid and abs(added - total) < 1e-6 * total):
        raise RulesError("chance", BAD_WEIGHTS)


@compiled
def whole_score(score: float | None) -> int:
    number = or_nan(score)
    if not (abs(number) <= MAX_SCORE and number == int(number)):
        raise RulesError("returns", BAD_SCORE)
    return int(number)


@compiled
def bounded_payoff(payoff: float | None, bound: float) -> float:
    number = or_nan(payoff)
    if not abs(number) <= bound * (1 + 1e-9):  # a sum of fractions may round past it
        raise RulesError("returns", BAD_PAYOFF)
    return number


@compiled
def or_nan(number: float | None) -> float:
    """A function gives None on any path that lacks a `return`."""
    if number is None:
        return math.nan
    return number * 1.0
