"""The setting `augment`: learning from steps as they would look under a random symmetry of the game.

A move keeps the probability with which it was played, so PPO's ratios stay true importance weights.
"""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor

from frog_agents.networks.network import Network
from frog_agents.networks.torch_runner import TorchRunner
from frog_envs import FrogError
from frog_envs.engine.structs import Array
from frog_train.selfplay.playing.actor import Rollout

_BY_ACTION = ("masks", "probabilities")


class Augmenter:
    """Draws a symmetry for each step. A network with memory needs one for each whole game."""

    def __init__(self, network: Network, rng: np.random.Generator) -> None:
        if getattr(network, "world_classes", 0):
            raise FrogError(
                f"augment cannot serve the network {network.architecture.name}, whose inputs are the same "
                "under every symmetry; leave it out, or choose another network"
            )
        self._network, self._rng, game = network, rng, network.game
        self._orders, self._action_orders = (
            torch.from_numpy(np.array(each, np.int64)) for each in zip(*game.symmetries, strict=True)
        )
        self._new_actions = self._action_orders.argsort(1)
        self._of_games: Array | None = None

    def draw(self, count: int) -> Array:
        return self._rng.integers(len(self._orders), size=count)

    def transformed(self, columns: Mapping[str, Tensor], chosen: Array | None = None) -> dict[str, Tensor]:
        """The columns with each row under its `chosen` symmetry, by default a random one."""
        actions = columns["actions"]
        symmetries = torch.from_numpy(self.draw(len(actions)) if chosen is None else chosen)
        orders, action_orders, new_actions = (
            table.index_select(0, symmetries).to(actions.device)
            for table in (self._orders, self._action_orders, self._new_actions)
        )
        return {
            **columns,
            **{name: columns[name].gather(1, action_orders) for name in _BY_ACTION if name in columns},
            "observations": columns["observations"].gather(1, orders),
            "actions": new_actions.gather(1, actions.clamp(min=0)[:, None])[:, 0],  # a forfeit has none
        }

    def transform_games(self, rollout: Rollout) -> None:
        """In place. A game goes on into the next rollout, with the memory that its symmetry gave."""
        if self._of_games is None:
            self._of_games, self._memory = self.draw(len(rollout.first_memory)), rollout.first_memory.copy()
        rollout.first_memory[:], runner = self._memory, TorchRunner(self._network)
        for step in range(rollout.length):
            names = ("observations", "actions", *_BY_ACTION)
            columns = {name: torch.from_numpy(getattr(rollout, name)[step]) for name in names}
            for name, column in self.transformed(columns, self._of_games).items():
                columns[name].copy_(column)
            rows, done = np.flatnonzero(rollout.seats[step] >= 0), rollout.dones[step]
            movers = rows, rollout.seats[step, rows]
            seen = rollout.observations[step, rows], rollout.masks[step, rows]
            self._memory[movers] = runner.opinion(*seen, self._memory[movers]).memory
            self._memory[done], self._of_games[done] = 0, self.draw(done.sum())
        if rollout.dones[rollout.length - 1].all():  # the next rollout may have another number of games
            self._of_games = None
