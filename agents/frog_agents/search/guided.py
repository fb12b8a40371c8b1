"""The agent `search:N:AGENT`: a policy's likeliest moves, tried out in plausible worlds."""

from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from typing import TYPE_CHECKING

import numpy as np

from frog_agents.belief.recalling import recalled
from frog_agents.core.game_agents import kernels_for, require_parts
from frog_agents.inference.compiled import Opinion, in_threads
from frog_agents.networks.agent import Policy, PolicyAgent
from frog_agents.search.table import MAX_STEPS, Edge, Node
from frog_envs import Game
from frog_envs.engine.structs import Array, dtype_of, new_structs
from frog_envs.engine.threads import limited_to

if TYPE_CHECKING:
    from frog_agents.networks.network import Network

KERNELS = "frog_agents.search.guided_kernels"
MAX_NODES = 2**17  # in all the searches that one thread has in hand
USUAL_ACTIONS = 32
COMPILED_ROWS_AT_ONCE = 16  # enough to hide the cost of Python's calls
SIMULATIONS_PER_THREAD = 100
VOTES = 20

Ask = Callable[[Array, Array], Opinion]


class SearchAgent(PolicyAgent):
    rivals_learn = True

    def __init__(self, game: Game, seed: int | None, network: "Network | Policy", simulations: int) -> None:
        super().__init__(game, seed, network)
        require_parts(game, "search")
        self.simulations = simulations

    probabilities = None  # type: ignore[assignment]  # the network's are not the search's

    def assess(self, observation: Mapping[str, Array]) -> tuple[Array, float]:
        """The share of several searches that pick each action, and the network's value."""
        rows = (np.tile(observation[key], (VOTES, 1)) for key in ("observation", "action_mask"))
        votes = np.bincount(self.act_batch(*rows), minlength=self.game.num_actions)
        return votes / VOTES, super().assess(observation)[1]

    def _choose(self, observations: Array, masks: Array) -> Array:
        return self._search(observations, masks, self.policy.opinion(observations, masks, rng=self._rng))

    def _search(self, observations: Array, masks: Array, opinion: Opinion) -> Array:
        searches = new_structs(kernels_for(self.game, KERNELS).Search, len(masks))
        searches["seed"], searches["rivals_learn"] = self._row_seeds(len(masks)), self.rivals_learn
        searches["simulations"] = self.simulations
        positions = np.repeat(recalled(self.game, observations)[:, None], 2, axis=1)
        arrays = (searches, positions, observations, masks, *opinion)
        if network := self.policy.compiled():
            in_threads(
                partial(self._run, network.opinion, COMPILED_ROWS_AT_ONCE),
                len(masks) * self.simulations // SIMULATIONS_PER_THREAD,
                *arrays,
            )
        else:
            self._run(partial(self.policy.opinion, rng=self._rng), len(masks), *arrays)
        return searches["action"].copy()

    def _run(self, ask: Ask, at_once: int, searches: Array, positions: Array, *roots: Array) -> None:
        game, kernels = self.game, kernels_for(self.game, KERNELS)
        # The room depends on the simulations alone, so that the other rows never change a move.
        room = min(int(self.simulations * kernels.MOST_EFFORT * game.players), MAX_NODES) + 2 * MAX_STEPS
        edge_room = room * min(game.num_actions, USUAL_ACTIONS) + 2 * MAX_STEPS * game.num_actions
        at_once = max(min(at_once, len(searches), MAX_NODES // room), 1)
        nodes, edges = (
            np.empty((at_once, room), dtype_of(Node)),
            np.empty((at_once, edge_room), dtype_of(Edge)),
        )
        for first in range(0, len(searches), at_once):
            part = slice(first, first + at_once)
            views, masks, *answers = (each[part] for each in roots)
            opinion = Opinion(*answers)
            slots = np.zeros((len(views), 2 << room.bit_length()), np.int32)
            rows, seen, masks = np.arange(len(views)), views.copy(), masks.copy()
            state = (game.engine.setups, searches[part], positions[part], nodes, edges, slots)
            advance = partial(
                kernels.advance, *state, _factors(game.observation_size), views, rows, seen, masks
            )
            with limited_to(1):
                while waiting := advance(*opinion[:4]):
                    opinion = ask(seen[:waiting], masks[:waiting])
                    self._correct(opinion, masks[:waiting], positions[part], rows[:waiting])

    def _correct(self, opinion: Opinion, masks: Array, positions: Array, rows: Array) -> None:
        """A subclass that knows its rivals better may change what the network expects of them."""


@lru_cache(maxsize=64)
def _factors(size: int) -> Array:
    return np.random.PCG64(0).random_raw(size) | np.uint64(1)
