"""The agent `search:N:AGENT`: a policy's likeliest moves, tried out in plausible worlds."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from frog_agents.belief import recalling
from frog_agents.core.game_agents import kernels_for, require_parts
from frog_agents.inference.compiled import Opinion, in_threads
from frog_agents.networks.agent import Policy, PolicyAgent
from frog_agents.search.tree import (
    EMPTY,
    MAX_STEPS,
    ROOT,
    Edge,
    Node,
    Questions,
    Roots,
    Tree,
    key_factors,
    prior_ratings,
)
from frog_envs import Game
from frog_envs.engine.structs import Array, dtype_of, new_structs
from frog_envs.engine.threads import limited_to

if TYPE_CHECKING:
    from frog_agents.networks.network import Network

MAX_NODES = 2**17  # in all the searches that one thread has in hand
USUAL_ACTIONS = 32
COMPILED_ROWS_AT_ONCE = 16  # enough to hide the cost of Python's calls
SIMULATIONS_PER_THREAD = 100
VOTES = 20
VISITS_TO_HALF_TRUST = 4

Ask = Callable[[Array, Array], Opinion]


class Searched(NamedTuple):
    """By row."""

    actions: Array
    opinion: Opinion
    gains: Array  # by action: its estimate, less the network's rating
    visits: Array

    @property
    def ratings(self) -> Array:
        """The search tends to gain on every rating, so a move seldom tried gets the mean gain."""
        _, opinion, gains, visits = self
        mean = (gains * visits).sum(axis=1, keepdims=True) / visits.sum(axis=1, keepdims=True).clip(1)
        return prior_ratings(opinion) + mean + (gains - mean) * visits / (visits + VISITS_TO_HALF_TRUST)


class SearchAgent(PolicyAgent):
    rivals_learn = True  # in worlds of their own, for which the game must deal secrets

    def __init__(self, game: Game, seed: int | None, network: "Network | Policy", simulations: int) -> None:
        super().__init__(game, seed, network)
        if self.rivals_learn:
            require_parts(game, "search")
        self.simulations = simulations

    probabilities = None  # type: ignore[assignment]  # the network's are not the search's

    def assess(self, observation: Mapping[str, Array]) -> tuple[Array, float]:
        """The share of several searches that pick each action, and the network's value."""
        rows = (np.tile(observation[key], (VOTES, 1)) for key in ("observation", "action_mask"))
        votes = np.bincount(self.act_batch(*rows), minlength=self.game.num_actions)
        return votes / VOTES, super().assess(observation)[1]

    def search_in(self, worlds: Array, observations: Array, masks: Array) -> Searched:
        """Search each row in its own row of equally likely positions, in place of secrets dealt at random."""
        return self._search(worlds.take([0, 0, *range(worlds.shape[1])], axis=1), observations, masks)

    def _choose(self, observations: Array, masks: Array) -> Array:
        known = recalling.recalled(self.game, observations)
        return self._search(np.repeat(known[:, None], 2, axis=1), observations, masks).actions

    @property
    def _kernels(self) -> Any:
        return kernels_for(self.game, "frog_agents.search.guided_kernels", worlds=recalling.KERNELS)

    def _search(self, positions: Array, observations: Array, masks: Array) -> Searched:
        """`positions` has a row for each search, as the kernels' `KNOWN` explains."""
        opinion = self.policy.opinion(observations, masks, rng=self._rng)
        searches = new_structs(self._kernels.Search, len(masks))
        searches["seed"], searches["rivals_learn"] = self._row_seeds(len(masks)), self.rivals_learn
        searches["simulations"] = self.simulations
        gains, visits = np.zeros((2, *masks.shape), np.float32)
        arrays = (searches, positions, observations, masks, gains, visits, *opinion)
        if network := self.policy.compiled():
            threads = len(masks) * self.simulations // SIMULATIONS_PER_THREAD
            in_threads(partial(self._run, network.opinion, COMPILED_ROWS_AT_ONCE), threads, *arrays)
        else:
            self._run(partial(self.policy.opinion, rng=self._rng), len(masks), *arrays)
        return Searched(searches["action"].copy(), opinion, gains, visits)

    def _run(self, ask: Ask, at_once: int, *arrays: Array) -> None:
        game, kernels, world_classes = self.game, self._kernels, Opinion(*arrays[6:]).beliefs.shape[1]
        # The room depends on the simulations alone, so that the other rows never change a move.
        room = min(int(self.simulations * kernels.MOST_EFFORT * game.players), MAX_NODES) + 2 * MAX_STEPS
        edge_room = room * min(game.num_actions, USUAL_ACTIONS) + 2 * MAX_STEPS * game.num_actions
        at_once = max(min(at_once, len(arrays[0]), MAX_NODES // room), 1)
        trees = Tree(
            np.empty((at_once, room), dtype_of(Node)),
            np.empty((at_once, edge_room), dtype_of(Edge)),
            np.empty((at_once, 2 << room.bit_length()), np.int32),
            np.empty((at_once, room, world_classes), np.float32),
        )
        setups, factors = game.engine.setups, key_factors(game.observation_size)
        for first in range(0, len(arrays[0]), at_once):
            part = (each[first : first + at_once] for each in arrays)
            searches, positions, seen, masks, gains, visits, *answers = part
            roots, opinion = Roots(searches, positions, seen), Opinion(*answers)
            asked = Questions(np.arange(len(seen)), seen.copy(), masks.copy())
            trees.slots[:] = EMPTY
            with limited_to(1):
                while waiting := kernels.advance(setups, roots, trees, factors, asked, opinion):
                    opinion = ask(asked.observations[:waiting], asked.masks[:waiting])
                    self._correct(opinion, asked, positions)
            for row in range(len(seen)):
                edges = trees.edges[row, : trees.nodes["stop"][row, ROOT]]
                gains[row, edges["action"]] = edges["estimate"] - edges["prior"]
                visits[row, edges["action"]] = edges["visits"]

    def _correct(self, opinion: Opinion, asked: Questions, positions: Array) -> None:
        """A subclass that knows its rivals better may change what the network expects of them."""
