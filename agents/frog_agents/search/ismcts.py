"""The agent `ismcts:N`."""

from typing import Annotated, Any, NamedTuple, Protocol

import numpy as np

from frog_agents.belief.recalling import recalled
from frog_agents.core.agent import BuiltInAgent
from frog_agents.core.game_agents import kernels_for, require_parts
from frog_agents.inference.compiled import in_threads
from frog_agents.scripts.agents import script_workspace, within_masks
from frog_agents.search.tree import key_factors
from frog_envs import Game
from frog_envs.engine.generator import new_generators
from frog_envs.engine.structs import Array, new_structs

_SIMULATIONS_PER_THREAD = 2000  # fewer take less time than starting a thread does


class Key(Protocol):
    key: Annotated[np.uint64, np.uint64]


class Views(NamedTuple):
    """Finds a tree's nodes by what a seat observes. Only a game with secret moves has any."""

    slots: Array  # a hash table of the nodes, whose size is a power of two
    nodes: Array  # the `Key` of each
    factors: Array
    observation: Array
    mask: Array


class Scratch(NamedTuple):
    """What one thread's searches work in."""

    tree: Array
    worlds: Array  # the simulation's position, and its generator
    generators: Array
    root_moves: Array
    untried: Array  # a mark for each move
    urgency: Array  # the exploration term, by how often a move was available
    views: Any  # `Views`, which `slot_of` reads as it does a guided search's tree


class IsmctsAgent(BuiltInAgent):
    def __init__(self, game: Game, seed: int | None, simulations: int) -> None:
        super().__init__(game, seed)
        require_parts(game, "ismcts")
        self.simulations = simulations

    def _choose(self, observations: Array, masks: Array) -> Array:
        positions, generators = recalled(self.game, observations), new_generators(self._row_seeds(len(masks)))
        actions, threads = (
            np.empty(len(masks), np.int64),
            len(masks) * self.simulations // _SIMULATIONS_PER_THREAD,
        )
        in_threads(self._search, threads, observations, positions, generators, actions)
        return within_masks(actions, masks)

    def _search(self, *rows: Array) -> None:
        engine, kernels = self.game.engine, kernels_for(self.game, "frog_agents.search.ismcts_kernels")
        available = np.maximum(np.arange(self.simulations + 2), 1)
        nodes = 2 * self.simulations + 2 + engine.num_moves
        scratch = Scratch(
            new_structs(kernels.StepNode, nodes),
            new_structs(engine.Position),
            new_generators(np.zeros(1)),
            np.zeros(engine.num_moves, np.int64),
            np.zeros(engine.num_moves, np.bool_),
            (kernels.scripts.EXPLORATION * np.sqrt(np.log(available))).astype(np.float32),
            _views(self.game, nodes if self.game.has_secret_moves else 0),
        )
        kernels.search(engine.setups, self.simulations, script_workspace(self.game), scratch, *rows)


def _views(game: Game, nodes: int) -> Views:
    return Views(
        np.zeros(2 ** nodes.bit_length(), np.int32),
        new_structs(Key, nodes),
        key_factors(game.observation_size),
        np.zeros(game.observation_size, np.float32),
        np.zeros(game.num_actions, np.int8),
    )
