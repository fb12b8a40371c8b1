"""Gradient steps on the minibatches of a rollout, for any algorithm's loss."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from types import SimpleNamespace

import numpy as np
import torch
from torch import Tensor, nn

from frog_agents.networks.network import Network
from frog_envs.engine.structs import Array
from frog_train.runs.recipe import Recipe
from frog_train.selfplay.fitting.augmentation import Augmenter
from frog_train.selfplay.fitting.extra_loss import extra_terms
from frog_train.selfplay.fitting.optimisers import Optimiser
from frog_train.selfplay.playing.actor import Rollout
from frog_train.selfplay.processes.team import Team

Figures = dict[str, Tensor]


class Minibatch(SimpleNamespace):
    """Tensors by step: `observations`, `masks`, `actions`, the targets, and their `rows` in the rollout.

    An algorithm's loss adds the network's outputs, for `extra_loss`.
    """


class Fitter:
    """Moves a network's weights, under the settings `augment` and `extra_loss`."""

    def __init__(
        self, recipe: Recipe, network: Network, optimiser: Optimiser, team: Team, rng: np.random.Generator
    ) -> None:
        self.settings, self.network, self.optimiser = recipe.train, network, optimiser
        self.team, self.rng, self.device = team, rng, next(network.parameters()).device
        self.augmenter = Augmenter(network, rng) if self.settings.augment else None
        self._extra_loss = recipe.function("extra_loss")

    def fit(
        self,
        loss_of: Callable[[Minibatch], tuple[Tensor, Figures]],
        rollout: Rollout,
        known: Array,
        targets: Mapping[str, Array],
        batch_size: int | None = None,
    ) -> dict[str, float]:
        """Take a gradient step for each minibatch of the `known` steps, and give the figures' means."""
        if self.augmenter and self.network.memory_size:
            self.augmenter.transform_games(rollout)
        arrays = {"observations": rollout.observations, "masks": rollout.masks, "actions": rollout.actions}
        columns = {
            name: torch.from_numpy(array).flatten(0, 1).to(self.device)
            for name, array in {**arrays, **targets}.items()
        }
        logged = defaultdict(list)
        for part in self._minibatch_rows(known, batch_size or self.settings.batch_size):
            if not len(part):
                self.gradient_step(None, 0)  # another process may have some
                continue
            rows = torch.from_numpy(part).to(self.device)
            picked = {name: column.index_select(0, rows) for name, column in columns.items()}
            if self.augmenter and not self.network.memory_size:
                picked = self.augmenter.transformed(picked)
            with _in_training(self.network, has_several_games=bool(np.ptp(part % known.shape[1]))):
                minibatch = Minibatch(rows=rows, **picked)
                loss, figures = loss_of(minibatch)
                terms = self.extra_terms(minibatch)
                self.gradient_step(sum(terms.values(), loss), len(part))
            for name, figure in (figures | terms).items():
                logged[name].append(figure.detach())
        self.network.eval()
        return means(logged)

    def gradient_step(self, loss: Tensor | None, rows: int) -> None:
        """`loss` is a mean over so many rows. Every process of the team must take the step."""
        weights = list(self.network.parameters())
        for weight in weights:
            weight.grad = None
        if loss is not None:
            loss.backward()
        self.team.average_gradients(weights, rows)
        nn.utils.clip_grad_norm_(weights, self.settings.max_grad_norm)
        self.optimiser.step()

    def _minibatch_rows(self, known: Array, batch_size: int) -> Iterator[Array]:
        """Rows of the flattened rollout, in parts of nearly equal size. Memory needs its games whole."""
        places, games = np.flatnonzero(known), known.shape[1]
        count = max(self.team.total(len(places)) // batch_size, 1)
        for _ in range(self.settings.epochs if known.any() or self.team.size > 1 else 0):
            if self.network.memory_size:
                part_of_game = self.rng.permutation(games) % count
                yield from (places[part_of_game[places % games] == part] for part in range(count))
            else:
                yield from np.array_split(self.rng.permutation(places), count)

    def extra_terms(self, minibatch: Minibatch) -> Figures:
        return extra_terms(self._extra_loss, self.network, minibatch) if self._extra_loss else {}


@contextmanager
def _in_training(network: Network, has_several_games: bool) -> Iterator[None]:
    """Batch norm cannot train on one game, and cuDNN's RNNs give no gradients in evaluation mode."""
    network.train(has_several_games)
    before = torch.backends.cudnn.enabled  # `cudnn.flags` would reset the caller's other flags
    torch.backends.cudnn.enabled = before and has_several_games
    try:
        yield
    finally:
        torch.backends.cudnn.enabled = before


def means(logged: Mapping[str, list[Tensor]]) -> dict[str, float]:
    return {name: torch.stack(each).mean().item() for name, each in logged.items()}
