"""The agent `ismcts:N`."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from frog_agents.belief.recalling import recalled
from frog_agents.core.agent import BuiltInAgent
from frog_agents.core.game_agents import kernels_for, require_parts
from frog_agents.scripts.agents import script_workspace, within_masks
from frog_envs import Game
from frog_envs.engine.generator import new_generators
from frog_envs.engine.structs import Array, new_structs
from frog_envs.engine.threads import thread_count

_SIMULATIONS_PER_THREAD = 2000  # fewer take less time than starting a thread does


class IsmctsAgent(BuiltInAgent):
    def __init__(self, game: Game, seed: int | None, simulations: int) -> None:
        super().__init__(game, seed)
        require_parts(game, "ismcts")
        self.simulations = simulations

    def _choose(self, observations: Array, masks: Array) -> Array:
        rows = len(masks)
        shared = (
            observations,
            recalled(self.game, observations),
            new_generators(self._row_seeds(rows)),
            np.empty(rows, np.int64),
        )
        threads = min(thread_count(None), rows, max(rows * self.simulations // _SIMULATIONS_PER_THREAD, 1))
        if threads == 1:
            self._search(*shared)
        else:
            # A search is long and holds no GIL, so plain threads serve, and they work after a fork too.
            with ThreadPoolExecutor(threads) as pool:
                list(pool.map(self._search, *(np.array_split(array, threads) for array in shared)))
        return within_masks(shared[-1], masks)

    def _search(self, observations: Array, positions: Array, generators: Array, actions: Array) -> None:
        game, kernels = self.game, kernels_for(self.game, "frog_agents.search.ismcts_kernels")
        available = np.maximum(np.arange(self.simulations + 2), 1)
        urgency = (kernels.scripts.EXPLORATION * np.sqrt(np.log(available))).astype(np.float32)
        space = (
            new_structs(kernels.Node, 2 * self.simulations + 2 + game.engine.num_moves),
            new_structs(game.engine.Position),
            new_generators(np.zeros(1)),
            np.zeros(game.engine.num_moves, np.int64),
            (urgency, np.zeros(game.engine.num_moves, np.bool_)),
        )
        kernels.search(
            game.engine.setups,
            observations,
            positions,
            script_workspace(game),
            generators,
            actions,
            self.simulations,
            space,
        )
