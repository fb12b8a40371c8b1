"""`interface.Belief` and `interface.Scripts` for a game that has only `deal_secrets`, and perhaps scripts.

It is loaded once for each such game. `own` is the game's module.
"""

from typing import Any

import numpy as np

from frog_envs import Game
from frog_envs.engine.compiler import compiled
from frog_envs.engine.generator import Generator, below
from frog_envs.engine.interface import Rules
from frog_envs.engine.limits import or_nan, require_moves
from frog_envs.engine.structs import Array, clear
from frog_envs.errors import RulesError

rules: Rules = globals()["rules"]
own: Any = globals()["own"]

EXPLORATION = 0.7
VISITS_TO_EXPAND = 1
TRUST_IN_EXPERT = 0.0


def prepare(game: Game) -> Array:
    return np.zeros(0)


@compiled
def deal_secrets(setup: Any, observation: Array, position: Any, generator: Generator) -> None:
    clear(position)
    own.deal_secrets(setup, observation, position, generator)


@compiled
def recall(setup: Any, observation: Array, position: Any, generator: Generator) -> bool:
    deal_secrets(setup, observation, position, generator)
    if 0 <= position.player < setup.players:
        for move in range(setup.moves):
            if rules.is_legal(setup, position, move):
                return True
    return False


@compiled
def is_never_public(setup: Any, outcome: int) -> bool:
    return False


is_public = getattr(own, "is_public", is_never_public)


@compiled
def has_begun_again(earlier: Any, position: Any) -> bool:
    return False


@compiled
def class_of(setup: Any, position: Any, seat: int) -> int:
    return 0


@compiled
def playout(setup: Any, position: Any, notes: Array, spare: Array, moves: Array, generator: Generator) -> int:
    return moves[below(generator, require_moves(rules.legal_moves(setup, position, moves)))]


def _adapted(name: str) -> Any:
    """The game's `name(setup, position, generator)` as a `Script`. Search needs one even if it is unused."""
    if not hasattr(own, name):
        return playout
    choose, problem = getattr(own, name), f"{name}() must give the number of a legal move"

    def script(
        setup: Any, position: Any, notes: Array, spare: Array, moves: Array, generator: Generator
    ) -> int:
        move = or_nan(choose(setup, position, generator))
        if not (0 <= move < setup.moves and move % 1 == 0 and rules.is_legal(setup, position, int(move))):
            raise RulesError("search", problem)
        return int(move)

    return compiled(script)


greedy, expert = _adapted("greedy"), _adapted("expert")
