"""Plays each move on a copy of its position, and describes it. `specialise` loads this once for each game."""

from typing import Any

from frog_envs.engine.compiler import compiled, compiled_apart
from frog_envs.engine.interface import Rules
from frog_envs.engine.structs import Array

rules: Rules = globals()["rules"]
kernels: Any = globals()["kernels"]
move_features: Any = globals()["move_features"]


@compiled
def observe_after(setup: Any, position: Any, move: int, observation: Array) -> None:
    mover = int(position.player)
    rules.play_move(setup, position, move)
    rules.observe(setup, position, mover, observation)


def _for_each_move(write: Any) -> Any:
    def describe(setups: Array, worlds: Array, rows: Array, actions: Array, spare: Array, out: Array) -> bool:
        """`out` holds zeros. Returns False at an illegal action."""
        setup = setups[0]
        for index in range(rows.size):
            spare[0] = worlds[rows[index]]
            if not kernels.allows(setup, spare[0], actions[index]):
                return False
            write(setup, spare[0], rules.move_of(setup, spare[0], actions[index]), out[index])
        return True

    return compiled_apart(describe)


describe_by_observation = _for_each_move(observe_after)
describe_by_features = _for_each_move(move_features)
