"""The agents `greedy` and `expert`."""

from functools import lru_cache
from typing import Any

import numpy as np

from frog_agents.belief.recalling import impossible
from frog_agents.core.agent import BuiltInAgent
from frog_agents.core.game_agents import agents_of, kernels_for, require_parts
from frog_agents.core.random_agent import RandomAgent  # noqa: F401  (stored pickles look for it here)
from frog_agents.scripts.audition import is_outplayed
from frog_envs import Game
from frog_envs.engine.generator import new_generators
from frog_envs.engine.structs import Array, new_structs


class ScriptedAgent(BuiltInAgent):
    def __init__(self, game: Game, seed: int | None, script: str) -> None:
        super().__init__(game, seed)
        self.script = script
        self._idle: list[ScriptRunner] = []  # kept for single moves; threads take one each

    def _choose(self, observations: Array, masks: Array) -> Array:
        runner = ScriptRunner(self.game, self.script, len(masks))
        runner.seeds[:] = self._row_seeds(len(masks))
        return runner.run(observations, masks)

    def _choose_one(self, observation: Array, mask: Array) -> int:
        try:
            runner = self._idle.pop()
        except IndexError:
            runner = ScriptRunner(self.game, self.script, 1)
        runner.seeds[0] = self._rng.bit_generator.random_raw()
        action = runner.run(observation[None], mask[None]).item()
        self._idle.append(runner)
        return action

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_idle": []}


def scripted_agent(game: Game, seed: int | None, name: str) -> ScriptedAgent:
    """`greedy` or `expert`. Under rules that defeat the expert's reasoning, it plays as `greedy` does."""
    require_parts(game, name, name)
    return ScriptedAgent(game, seed, "greedy" if name == "expert" and _expert_fails(game) else name)


@lru_cache(maxsize=64)
def _expert_fails(game: Game) -> bool:
    return agents_of(game).is_expert_untried(game) and is_outplayed(
        ScriptedAgent(game, 0, "expert"), ScriptedAgent(game, 1, "greedy")
    )


class ScriptRunner:
    """A script's kernel, with all the arrays that it needs for some number of rows."""

    def __init__(self, game: Game, script: str, rows: int) -> None:
        kernels = kernels_for(game, "frog_agents.scripts.kernels", worlds="frog_agents.belief.kernels")
        self._game, self._kernel = game, getattr(kernels, script)
        generators, self._actions = new_generators(np.zeros(rows)), np.empty(rows, np.int64)
        self.seeds = generators["state"]
        self._arrays = (generators, self._actions, *script_workspace(game, positions=3))

    def run(self, observations: Array, masks: Array) -> Array:
        if not self._kernel(self._game.engine.setups, observations, masks, *self._arrays):
            raise impossible(self._game)
        return self._actions


def within_masks(actions: Array, masks: Array) -> Array:
    """A caller may mask more than the rules do; the first action left then stands in."""
    allowed = masks[np.arange(len(masks)), actions] != 0
    return actions if allowed.all() else np.where(allowed, actions, masks.argmax(axis=1))


def script_workspace(game: Game, positions: int = 2) -> tuple[Array, Array, Array]:
    """A script's own copy of its notes, and its scratch space for positions and moves."""
    return (
        _notes(game).copy(),
        new_structs(game.engine.Position, positions),
        np.zeros(game.engine.num_moves, np.int64),
    )


@lru_cache(maxsize=32)
def _notes(game: Game) -> Array:
    scripts = agents_of(game).scripts
    assert scripts is not None
    return scripts.prepare(game)
