"""A trained network as an agent. A built-in one needs no torch."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from frog_agents.belief.recalling import impossible, recalled
from frog_agents.core.agent import BuiltInAgent
from frog_agents.core.game_agents import agents_of
from frog_agents.core.sampling import sample
from frog_agents.inference.compiled import CompiledNetwork, Opinion, Runner
from frog_agents.networks.checkpoint import Checkpoint
from frog_agents.networks.compiling import compiled_from_file, compiled_from_torch
from frog_envs import FrogError, Game
from frog_envs.engine.structs import Array
from frog_envs.rewards import largest_return
from frog_pickles import portable

if TYPE_CHECKING:
    from frog_agents.networks.network import Network


@portable
class Policy:
    """A network, or the file of one, run by whichever means is fastest."""

    def __init__(self, game: Game, source: "Network | Checkpoint") -> None:
        self._game, self._source = game, source
        self._compiled = compiled_from_file(source, game) if isinstance(source, Checkpoint) else None
        self.memory_size = 0 if self._compiled else self.network.memory_size

    def __getstate__(self) -> dict[str, Any]:
        return {"_game": self._game, "_source": self._source}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Policy.__init__(self, state["_game"], state["_source"])

    @property
    def network(self) -> "Network":
        """Its torch form. Its holder may change the weights, so from then on they are read from it."""
        if isinstance(self._source, Checkpoint):
            from frog_agents.networks.building import network_from

            self._source, self._compiled = network_from(self._source, self._game), None
        return self._source

    def compiled(self) -> CompiledNetwork | None:
        return self._compiled or compiled_from_torch(self.network, self._game)

    def runner(self) -> Runner:
        """What runs it fastest, until its weights next change. It may not check the observations."""
        if compiled := self.compiled():
            return compiled
        from frog_agents.networks.torch_runner import TorchRunner

        return TorchRunner(self.network)

    def opinion(
        self,
        observations: Array,
        masks: Array,
        memory: Array | None = None,
        labels: Array | None = None,
        rng: np.random.Generator | None = None,
    ) -> Opinion:
        """As `Runner.opinion`. A network would answer anything, so this refuses what no game could show."""
        compiled = self.compiled()
        if not (compiled and compiled.rates_moves):  # which checks as it reads
            self._require_observed(observations)
        return (compiled or self.runner()).opinion(observations, masks, memory, labels, rng)

    @cached_property
    def _can_recall(self) -> bool:
        return agents_of(self._game).checks_observations

    def _require_observed(self, observations: Array) -> None:
        if self._can_recall:
            recalled(self._game, observations)
        elif len(observations) and not (observations.min() >= 0 and observations.max() <= 1):
            raise impossible(self._game)


class PolicyAgent(BuiltInAgent):
    """Samples its move from the network's probabilities, or takes the likeliest."""

    def __init__(
        self, game: Game, seed: int | None, network: "Network | Policy", likeliest: bool = False
    ) -> None:
        self.policy = network if isinstance(network, Policy) else Policy(game, network)
        if self.policy.memory_size:
            raise FrogError(
                f"{type(self.network).__qualname__} is a network with memory, which search cannot use: "
                "an imagined rival would need a memory of turns that the searcher never saw"
            )
        super().__init__(game, seed)
        self.likeliest = likeliest

    @property
    def network(self) -> "Network":
        return self.policy.network

    def probabilities(self, observations: ArrayLike, masks: ArrayLike) -> Array:
        """How likely `act_batch` is to give each action, by row."""
        return self._ask(*self._checked(observations, masks))[0]

    def values(self, observations: ArrayLike, masks: ArrayLike) -> Array:
        """The return that the network expects for the seat to move, by row."""
        return _as_returns(self._ask(*self._checked(observations, masks))[1], self.game)

    def move_values(self, observations: ArrayLike, masks: ArrayLike) -> Array | None:
        """The return that it expects from each legal action, or None if the network does not rate moves."""
        ratings = self.policy.opinion(*self._checked(observations, masks), rng=self._rng).ratings
        return ratings * largest_return(self.game) if ratings.shape[1] else None

    def assess(self, observation: Mapping[str, Array]) -> tuple[Array, float]:
        """Its probability for each action, and the return that it expects for the seat to move."""
        rows = self._checked([observation["observation"]], [observation["action_mask"]])
        probabilities, values = self._ask(*rows)
        return probabilities[0], float(_as_returns(values, self.game)[0])

    def _choose(self, observations: Array, masks: Array) -> Array:
        return sample(self._ask(observations, masks)[0], masks, self._rng)

    def _ask(self, observations: Array, masks: Array) -> tuple[Array, Array]:
        probabilities, values, *_ = self.policy.opinion(observations, masks, rng=self._rng)
        return only_likeliest(probabilities, masks) if self.likeliest else probabilities, values


@portable
class MemoryAgent:
    """A network with memory. `act` follows one seat of one game, and `reset` makes it forget."""

    def __init__(self, game: Game, seed: int | None, network: "Network", likeliest: bool = False) -> None:
        self.game, self.network, self.likeliest = game, network, likeliest
        self.memory_size = network.memory_size
        self.reset(seed)

    @property
    def policy(self) -> Policy:
        return Policy(self.game, self.network)

    def reset(self, seed: int | None = None) -> None:
        self._rng = np.random.default_rng(seed)
        self._memory = np.zeros((1, self.memory_size), np.float32)

    def act(self, observation: Mapping[str, Array]) -> int:
        actions, self._memory = self.act_with_memory(*self._one_row(observation), self._memory)
        return int(actions[0])

    def act_with_memory(self, observations: Array, masks: Array, memory: Array) -> tuple[Array, Array]:
        """An action for each row, and the memory to pass in on that seat's next turn."""
        probabilities, memory = self.probabilities_with_memory(observations, masks, memory)
        return sample(probabilities, masks, self._rng), memory

    def probabilities_with_memory(
        self, observations: Array, masks: Array, memory: Array
    ) -> tuple[Array, Array]:
        """How likely `act_with_memory` is to give each action, by row, and the same new memory."""
        probabilities, _, memory = self._ask(observations, masks, memory)
        return probabilities, memory

    def assess(self, observation: Mapping[str, Array]) -> tuple[Array, float]:
        """Its probabilities and value after the turns that `act` has seen. The memory stays as it is."""
        rows = self._one_row(observation)
        probabilities, values, _ = self._ask(*rows, self._memory)
        return probabilities[0], float(_as_returns(values, self.game)[0])

    def _ask(self, observations: Array, masks: Array, memory: Array) -> tuple[Array, ...]:
        probabilities, values, *_, memory = self.policy.opinion(observations, masks, memory, rng=self._rng)
        return only_likeliest(probabilities, masks) if self.likeliest else probabilities, values, memory

    def _one_row(self, observation: Mapping[str, Array]) -> tuple[Array, Array]:
        seen = np.array([observation["observation"]], np.float32)
        legal = (np.array([observation["action_mask"]]) != 0).view(np.int8)
        if (seen.shape[1:], legal.shape[1:]) != ((self.game.observation_size,), (self.game.num_actions,)):
            raise FrogError(f"an observation of shape {seen.shape[1:]} does not fit {self.game!r}")
        if not legal.any():
            raise FrogError("the action mask is empty: that seat is not to move")
        return seen, legal


def policy_agent(
    game: Game, seed: int | None, network: "Network | Checkpoint", likeliest: bool = False
) -> PolicyAgent | MemoryAgent:
    policy = Policy(game, network)
    if policy.memory_size:
        return MemoryAgent(game, seed, policy.network, likeliest)
    return PolicyAgent(game, seed, policy, likeliest)


def only_likeliest(probabilities: Array, masks: Array) -> Array:
    best = np.where(masks, probabilities, -1).argmax(axis=1)
    return (np.arange(masks.shape[1]) == best[:, None]).astype(np.float32)


def _as_returns(values: Array, game: Game) -> Array:
    """A network learns returns as shares of the largest."""
    return values.clip(-1, 1) * largest_return(game)
