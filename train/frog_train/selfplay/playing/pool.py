"""The pool: fixed opponents and frozen earlier policies, how often each is met, and with what result."""

import copy
from collections.abc import Mapping, Sequence

import numpy as np

from frog_agents.core.agent import AgentLike
from frog_agents.core.lineup import CALLER
from frog_agents.networks.agent import policy_agent
from frog_agents.networks.network import Network
from frog_envs.engine.structs import Array
from frog_train.runs.recipe import Recipe

RECENT_GAMES = 500  # a game's part in a tally falls by 1/e over so many more against the same member
LEAST_PRIORITY = 0.01  # so that a beaten member is still met, and a relapse is seen
_GAMES, _WINS, _STAKES, _STAKES_WON = range(4)


class Pool:
    """Its members are the `opponents`, and then the snapshots.

    Attributes:
        names: Each member's, for the metrics. An agent that is listed twice has one name and one tally.
        is_uniform: Whether every member is as likely as any other.
    """

    def __init__(self, recipe: Recipe, network: Network) -> None:
        self._recipe, settings = recipe, recipe.train
        self.snapshots = [copy.deepcopy(network) for _ in range(settings.snapshots)]
        self.snapshots_taken, self._fixed = 0, len(settings.opponents)
        own = [f"snapshot{index}" for index in range(settings.snapshots)]
        typed = map(recipe.typed_name, settings.opponents)
        self.names = [f"./{name}" if name in own else name for name in typed] + own
        self._tally_of = np.array([self.names.index(name) for name in self.names], np.int64)
        self._tallies = np.zeros((len(self.names), 4))
        weights = settings.opponents if isinstance(settings.opponents, dict) else {}
        self._weights = [weights.get(name, 1.0) for name in settings.opponents]
        self._snapshot_weight = settings.snapshot_weight or (1.0 if weights else None)
        self._is_hard = settings.pool_sampling == "hard"
        self.is_uniform = not (self._snapshot_weight or self._is_hard)

    def agents(self) -> list[AgentLike]:
        frozen = [policy_agent(self._recipe.game, 0, each) for each in self.snapshots]
        return [*map(self._recipe.agent, self._recipe.train.opponents), *frozen]

    @property
    def in_use(self) -> int:
        """How many members there are so far: the snapshots join as they are taken."""
        return self._fixed + min(self.snapshots_taken, len(self.snapshots))

    def take_snapshot_if_due(self, network: Network, steps: int) -> None:
        if self.snapshots and steps >= (self.snapshots_taken + 1) * self._recipe.train.snapshot_steps:
            oldest = self.snapshots_taken % len(self.snapshots)
            self.snapshots[oldest].load_state_dict(network.state_dict())
            self._tallies[self._fixed + oldest] = 0
            self.snapshots_taken += 1

    def shares(self, size: int) -> Array:
        """How likely each of the first `size` members is to get a seat.

        "hard" is prioritised fictitious self-play (Vinyals and others, 2019).
        """
        taken = size - self._fixed
        each_snapshot = self._snapshot_weight / max(taken, 1) if self._snapshot_weight else 1.0
        weights = np.array([*self._weights, *[each_snapshot] * taken])
        if self._is_hard:
            tallies = self._tallies[self._tally_of[:size]]
            won = (tallies[:, _STAKES_WON] + 1) / (tallies[:, _STAKES] + 2)  # a newcomer starts at a half
            weights *= np.maximum((1 - won) ** 2, LEAST_PRIORITY)
        return weights / weights.sum()

    def record(self, seating: Array, rewards: Array) -> None:
        """Tally finished games, given by game and seat. One counts for each member that sat in it."""
        rows, seats = np.nonzero(seating != CALLER)
        if not len(rows):
            return
        rewards, learners = rewards[rows], (seating[rows] == CALLER).argmax(1)
        own, best = rewards[np.arange(len(rows)), learners], rewards.max(1)
        wins = (own == best) / (rewards == best[:, None]).sum(1)
        stakes, stakes_won = np.ones(len(rows)), wins
        if self._recipe.game.has_payoffs or self._recipe.train.reward == "margin":
            lead = own - rewards[np.arange(len(rows)), seats]  # many small wins may not pay for a large loss
            stakes, stakes_won = abs(lead), lead.clip(min=0)
        members = self._tally_of[seating[rows, seats]]
        columns = (None, wins, stakes, stakes_won)
        new = np.stack([np.bincount(members, each, len(self.names)) for each in columns], 1)
        self._tallies = self._tallies * np.exp(-new[:, [_GAMES]] / RECENT_GAMES) + new

    def figures(self) -> dict[str, float]:
        """For the metrics: the recent win rate against each member that the learner has met."""
        return {f"win_rate/{name}": each[_WINS] / each[_GAMES] for name, each in self.tallies().items()}

    def tallies(self) -> dict[str, list[float]]:
        pairs = zip(self.names, self._tallies.tolist(), strict=True)
        return {name: tally for name, tally in pairs if tally[_GAMES]}

    def restore(self, snapshots_taken: int, tallies: Mapping[str, Sequence[float]]) -> None:
        self.snapshots_taken = snapshots_taken
        for name in tallies.keys() & self.names:
            self._tallies[self.names.index(name)] = tallies[name]
