"""What every algorithm has: a network, its pool and optimiser, the schedules, and the state to store."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import nn

from frog_agents.inference.compiled import NotFiniteError
from frog_agents.networks import checkpoint
from frog_agents.networks.agent import Policy
from frog_agents.networks.building import load_weights, weights_of
from frog_agents.networks.isolation import isolated
from frog_agents.networks.network import Network
from frog_envs import FrogError
from frog_envs.engine.structs import Array
from frog_train.measure.exact import ExploitabilityTracker
from frog_train.runs.recipe import Recipe
from frog_train.runs.run_folder import Counters, PoolRecord, SavedState
from frog_train.selfplay.fitting.averaging import MovingAverage
from frog_train.selfplay.fitting.fitter import Fitter
from frog_train.selfplay.fitting.optimisers import BuiltInOptimiser, Optimiser
from frog_train.selfplay.fitting.users_optimiser import UsersOptimiser
from frog_train.selfplay.playing.actor import Actor
from frog_train.selfplay.playing.pool import Pool
from frog_train.selfplay.processes.team import ALONE, Team
from frog_train.selfplay.starting.first_network import load_start, untrained_network
from frog_train.selfplay.starting.rehearsal import rehearse

WILD_VALUE = 100  # returns lie within 1, so weights that give this are ruined, finite or not
WILD_WEIGHT = 1e4  # a network whose output is squashed shows its ruin only here


class Learner(ABC):
    """An algorithm subclasses it, and the loop calls its `collect` and `update` in turn.

    Attributes:
        settings: The recipe's, with this process's share of the games and cores.
        policy: The network that is measured and saved: the one that learns, or its average.
        steps: The decisions that have been learnt from, in all processes.
        steps_played: Those, and any that await their update.
        overlaps: Whether a second thread is to learn from each rollout while the next is played.
    """

    overlaps = False

    def __init__(self, recipe: Recipe, saved: SavedState | None = None, team: Team = ALONE) -> None:
        self.recipe, self.game, self.team = recipe, recipe.game, team
        self.settings = team.share_of(recipe.train)
        is_tracked = self.settings.track_exploitability and team.leads
        self.tracker = ExploitabilityTracker(self.game, self.settings.reward) if is_tracked else None
        self.device = team.own_device(choose_device(self.settings.device))
        self.network = untrained_network(recipe)
        self.require_fit(self.network)
        rehearse(self.network, self.game, self.settings.seed, self.device)
        if self.settings.start_from and saved is None:
            load_start(recipe, self.network)
        self.network.to(self.device)
        self.pool = Pool(recipe, self.network)
        self.rng = np.random.default_rng(self.settings.seed)
        self.steps, self.progress = 0, 0.0
        self.imitation_seconds: float | None = None
        self.learning_rate, self.entropy_weight = self.settings.learning_rate, self.settings.entropy
        make = recipe.function("optimizer")
        self.optimiser: Optimiser = UsersOptimiser(make, self.network) if make else self.default_optimiser()
        for layer in self.network.modules():
            if isinstance(layer, nn.Embedding | nn.EmbeddingBag):
                layer.sparse = False  # neither Adam nor gradient clipping takes a sparse gradient
        windows = self.average_windows()
        self.averages = {name: MovingAverage(self.network, window) for name, window in windows.items()}
        self.policy = self.averages["average"].network if self.settings.averaging else self.network
        if saved:
            self._restore(saved)
        self.rng = team.own_generator(self.rng)
        self.fitter = Fitter(recipe, self.network, self.optimiser, team, self.rng)
        self.steps_played = self.steps
        self.deal()

    def require_fit(self, network: Network) -> None:  # noqa: B027
        """Refuse a network that the algorithm cannot train."""

    def default_optimiser(self) -> Optimiser:
        return BuiltInOptimiser(self.network, self.settings.learning_rate)

    def average_windows(self) -> dict[str, float]:
        """The moving averages of the weights to keep, by their names in a checkpoint."""
        return {"average": self.settings.averaging} if self.settings.averaging else {}

    def update_averages(self, before: float, after: float) -> None:
        """After an update that took the progress from `before` to `after`. Imitation is not averaged."""
        for average in self.averages.values():
            average.update(before if self.steps > self.settings.imitation_steps else 0, after)

    def deal(self) -> None:
        self.actor = Actor(self.network, self.settings, self.pool, self.rng)
        self.probe = self.actor.batch  # the games on which the network is tried after an update

    @property
    def is_imitating(self) -> bool:
        return self.steps < self.settings.imitation_steps

    @abstractmethod
    def collect(self, is_cut_short: Callable[[], bool]) -> Any:
        """Play `rollout` moves in every game, or fewer if the run ends first. Add them to `steps_played`."""

    @abstractmethod
    def update(self, rollout: Any) -> dict[str, float]:
        """Learn from a rollout, and give the figures to log."""

    @contextmanager
    def iteration(self, progress: float) -> Iterator[None]:
        """One rollout and its update, with the schedules at `progress`, and seeded for dropout."""
        settings, self.progress = self.settings, progress
        self.learning_rate = self.optimiser.schedule(1 - progress)
        self.entropy_weight = settings.entropy + (settings.final_entropy - settings.entropy) * progress
        seed = np.random.SeedSequence([settings.seed, self.steps]).generate_state(1)
        try:
            with isolated(int(seed[0]) + self.team.rank, self.device):
                self.pool.take_snapshot_if_due(self.network, self.steps)
                yield
        except NotFiniteError as error:
            raise self.diverged(f": {error}") from None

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
        return checkpoint.to_bytes(self.game, self.network.architecture, weights_of(self.policy))

    def state(self, seconds: float) -> SavedState:
        arrays = {
            f"{owner}/{name}": array
            for owner, network in self._networks().items()
            for name, array in weights_of(network).items()
        }
        arrays |= {f"optimiser/{key}": each for key, each in self.optimiser.arrays().items()}
        counters = Counters(
            steps=self.steps,
            seconds=seconds,
            snapshots_taken=self.pool.snapshots_taken,
            imitation_seconds=self.imitation_seconds,
        )
        pool = PoolRecord(names=dict(self.recipe.typed_names or {}), tallies=self.pool.tallies())
        return SavedState(counters, dict(self.rng.bit_generator.state), arrays, pool)

    def _restore(self, saved: SavedState) -> None:
        try:
            for owner, network in self._networks().items():
                load_weights(network, _within(saved.arrays, owner))
            self.optimiser.restore(_within(saved.arrays, "optimiser"))
            self.pool.restore(saved.counters.snapshots_taken, saved.pool.tallies)
            self.rng.bit_generator.state = saved.generator
        except (RuntimeError, ValueError, TypeError, KeyError, OverflowError) as error:
            cause = " ".join(str(error).split())[:300]
            raise FrogError(f"the run's checkpoint does not fit its settings: {cause}") from None
        self.steps, self.imitation_seconds = saved.counters.steps, saved.counters.imitation_seconds

    def _networks(self) -> dict[str, Network]:
        snapshots = {f"snapshot{index}": each for index, each in enumerate(self.pool.snapshots)}
        averages = {name: each.network for name, each in self.averages.items()}
        return {"network": self.network} | snapshots | averages


def choose_device(name: str) -> torch.device:
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    device = torch.device(name)
    found = {"cpu": 1, "cuda": torch.cuda.device_count(), "mps": int(torch.backends.mps.is_available())}
    if (device.index or 0) >= found[device.type]:
        raise FrogError(f"device {name!r} is not available here; use 'auto' or 'cpu'")
    return device


def _within(arrays: dict[str, Array], owner: str) -> dict[str, Array]:
    prefix = f"{owner}/"
    return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}
