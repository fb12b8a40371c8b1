"""What every algorithm has: a network, its frozen copies, the schedules, and the gradient step."""

import copy
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from frog_agents.core.agent import AgentLike
from frog_agents.inference.compiled import NotFiniteError
from frog_agents.networks import checkpoint
from frog_agents.networks.agent import Policy, policy_agent
from frog_agents.networks.building import load_weights, weights_of
from frog_agents.networks.isolation import isolated
from frog_agents.networks.network import Network
from frog_envs import FrogError
from frog_envs.engine.structs import Array
from frog_train.runs.recipe import Recipe
from frog_train.runs.run_folder import Counters, SavedState
from frog_train.selfplay.actor import Actor, Rollout
from frog_train.selfplay.augmentation import Augmenter
from frog_train.selfplay.first_network import load_start, untrained_network
from frog_train.selfplay.optimisers import MuonAndAdam, Optimiser, load_moments, moments_of
from frog_train.selfplay.rehearsal import rehearse
from frog_train.selfplay.team import ALONE, Team

WILD_VALUE = 100  # returns lie within 1, so weights that give this are ruined, finite or not
WILD_WEIGHT = 1e4  # a network whose output is squashed shows its ruin only here

Figures = dict[str, Tensor]


class Minibatch(SimpleNamespace):
    """Tensors by step: `observations`, `masks`, `actions`, the targets, and their `rows` in the rollout."""


class Learner(ABC):
    """An algorithm subclasses it, and the loop calls its `collect` and `update` in turn.

    Attributes:
        settings: The recipe's, with this process's share of the games and cores.
        steps: The decisions that have been learnt from, in all processes.
        steps_played: Those, and any that await their update.
        overlaps: Whether a second thread is to learn from each rollout while the next is played.
    """

    overlaps = False

    def __init__(self, recipe: Recipe, saved: SavedState | None = None, team: Team = ALONE) -> None:
        self.recipe, self.game, self.team = recipe, recipe.game, team
        self.settings = team.share_of(recipe.train)
        self.device = team.own_device(choose_device(self.settings.device))
        self.network = untrained_network(recipe)
        self.require_fit(self.network)
        rehearse(self.network, self.game, self.settings.seed, self.device)
        if self.settings.start_from and saved is None:
            load_start(recipe, self.network)
        self.network.to(self.device)
        self.snapshots = [copy.deepcopy(self.network) for _ in range(self.settings.snapshots)]
        self.rng = np.random.default_rng(self.settings.seed)
        self.augmenter = self._augmenter() if self.settings.augment else None
        self.steps = self.snapshots_taken = 0
        self.learning_rate, self.entropy_weight = self.settings.learning_rate, self.settings.entropy
        self.optimiser = self.default_optimiser()
        for layer in self.network.modules():
            if isinstance(layer, nn.Embedding | nn.EmbeddingBag):
                layer.sparse = False  # neither Adam nor gradient clipping takes a sparse gradient
        if saved:
            self._restore(saved)
        self.rng = team.own_generator(self.rng)
        self.steps_played = self.steps
        self.deal()

    def require_fit(self, network: Network) -> None:  # noqa: B027
        """Refuse a network that the algorithm cannot train."""

    def default_optimiser(self) -> Optimiser:
        return MuonAndAdam(self.network)

    def _augmenter(self) -> Augmenter:
        if getattr(self.network, "world_classes", 0):
            raise FrogError(
                f"augment cannot serve the network {self.settings.network}, whose inputs are the same under "
                "every symmetry; leave it out, or choose another network"
            )
        return Augmenter(self.game, self.rng)

    def deal(self) -> None:
        self.actor = Actor(self.network, self.settings, self.pool(), self.pool_in_use, self.rng)
        self.probe = self.actor.batch  # the games on which the network is tried after an update

    @abstractmethod
    def collect(self, is_cut_short: Callable[[], bool]) -> Any:
        """Play `rollout` moves in every game, or fewer if the run ends first. Add them to `steps_played`."""

    @abstractmethod
    def update(self, rollout: Any) -> dict[str, float]:
        """Learn from a rollout, and give the figures to log."""

    def pool(self) -> list[AgentLike]:
        frozen = [policy_agent(self.game, 0, each) for each in self.snapshots]
        return [*map(self.recipe.agent, self.settings.opponents), *frozen]

    @property
    def pool_in_use(self) -> int:
        return len(self.settings.opponents) + min(self.snapshots_taken, len(self.snapshots))

    @contextmanager
    def iteration(self, progress: float) -> Iterator[None]:
        """One rollout and its update, with the schedules at `progress`, and seeded for dropout."""
        settings = self.settings
        self.learning_rate = settings.learning_rate * (1 - progress)
        self.entropy_weight = settings.entropy + (settings.final_entropy - settings.entropy) * progress
        self.optimiser.param_groups[0]["lr"] = self.learning_rate
        seed = np.random.SeedSequence([settings.seed, self.steps]).generate_state(1)
        try:
            with isolated(int(seed[0]) + self.team.rank, self.device):
                if self.snapshots and self.steps >= (self.snapshots_taken + 1) * settings.snapshot_steps:
                    oldest = self.snapshots[self.snapshots_taken % len(self.snapshots)]
                    oldest.load_state_dict(self.network.state_dict())
                    self.snapshots_taken += 1
                yield
        except NotFiniteError as error:
            raise self.diverged(f": {error}") from None

    def fit(
        self,
        loss_of: Callable[[Minibatch], tuple[Tensor, Figures]],
        rollout: Rollout,
        known: Array,
        targets: Mapping[str, Array],
    ) -> dict[str, float]:
        """Take a gradient step for each minibatch of the `known` steps, and give the figures' means."""
        if self.augmenter and self.network.memory_size:
            self.augmenter.transform_games(rollout, self.network)
        arrays = {"observations": rollout.observations, "masks": rollout.masks, "actions": rollout.actions}
        columns = {
            name: torch.from_numpy(array).flatten(0, 1).to(self.device)
            for name, array in {**arrays, **targets}.items()
        }
        logged = defaultdict(list)
        for part in self._minibatch_rows(known):
            if not len(part):
                self.gradient_step(None, 0)  # another process may have some
                continue
            rows = torch.from_numpy(part).to(self.device)
            picked = {name: column.index_select(0, rows) for name, column in columns.items()}
            if self.augmenter and not self.network.memory_size:
                picked = self.augmenter.transformed(picked)
            with _in_training(self.network, has_several_games=bool(np.ptp(part % known.shape[1]))):
                loss, figures = loss_of(Minibatch(rows=rows, **picked))
                self.gradient_step(loss, len(part))
            for name, figure in figures.items():
                logged[name].append(figure.detach())
        self.network.eval()
        return {name: torch.stack(each).mean().item() for name, each in logged.items()}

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

    def _minibatch_rows(self, known: Array) -> Iterator[Array]:
        """Rows of the flattened rollout, in parts of nearly equal size. Memory needs its games whole."""
        places, games = np.flatnonzero(known), known.shape[1]
        count = max(self.team.total(len(places)) // self.settings.batch_size, 1)
        for _ in range(self.settings.epochs if known.any() or self.team.size > 1 else 0):
            if self.network.memory_size:
                part_of_game = self.rng.permutation(games) % count
                yield from (places[part_of_game[places % games] == part] for part in range(count))
            else:
                yield from np.array_split(self.rng.permutation(places), count)

    def require_sanity(self, losses: Mapping[str, float]) -> None:
        observations, masks = self.probe.observations[:16], self.probe.masks[:16]
        memory = np.zeros((len(masks), self.network.memory_size), np.float32)
        opinion = Policy(self.game, self.network).runner().opinion(observations, masks, memory)
        if not (
            all((weight.abs() < WILD_WEIGHT).all() for weight in self.network.parameters())
            and np.isfinite([*losses.values()]).all()
            and (abs(opinion.values) < WILD_VALUE).all()
        ):
            raise self.diverged()

    def diverged(self, sign: str = "") -> FrogError:
        return FrogError(f"training diverged at step {self.steps:,}{sign}; try a lower learning_rate")

    def policy_bytes(self) -> bytes:
        return checkpoint.to_bytes(self.game, self.network.architecture, weights_of(self.network))

    def state(self, seconds: float) -> SavedState:
        arrays = {
            f"{owner}/{name}": array
            for owner, network in self._networks().items()
            for name, array in weights_of(network).items()
        }
        arrays |= {f"optimiser/{key}": each for key, each in moments_of(self.optimiser, self.network).items()}
        counters = Counters(steps=self.steps, seconds=seconds, snapshots_taken=self.snapshots_taken)
        return SavedState(counters, dict(self.rng.bit_generator.state), arrays)

    def _restore(self, saved: SavedState) -> None:
        try:
            for owner, network in self._networks().items():
                load_weights(network, _within(saved.arrays, owner))
            load_moments(self.optimiser, self.network, _within(saved.arrays, "optimiser"))
            self.rng.bit_generator.state = saved.generator
        except (RuntimeError, ValueError, TypeError, KeyError, OverflowError) as error:
            cause = " ".join(str(error).split())[:300]
            raise FrogError(f"the run's checkpoint does not fit its settings: {cause}") from None
        self.steps, self.snapshots_taken = saved.counters.steps, saved.counters.snapshots_taken

    def _networks(self) -> dict[str, Network]:
        snapshots = {f"snapshot{index}": each for index, each in enumerate(self.snapshots)}
        return {"network": self.network} | snapshots


def choose_device(name: str) -> torch.device:
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    device = torch.device(name)
    found = {"cpu": 1, "cuda": torch.cuda.device_count(), "mps": int(torch.backends.mps.is_available())}
    if (device.index or 0) >= found[device.type]:
        raise FrogError(f"device {name!r} is not available here; use 'auto' or 'cpu'")
    return device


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


def _within(arrays: dict[str, Array], owner: str) -> dict[str, Array]:
    prefix = f"{owner}/"
    return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}
