"""What every algorithm trains and keeps: the network, its frozen copies, the schedules and the counters."""

import copy
import inspect
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np

import frog_agents
from frog_agents.core.agent import AgentLike
from frog_agents.inference.compiled import NotFiniteError
from frog_agents.naming.loading import is_name
from frog_agents.naming.spec import AgentSpec
from frog_agents.networks import building, checkpoint
from frog_agents.networks.agent import Policy, policy_agent
from frog_agents.networks.building import load_weights, weights_of
from frog_agents.networks.checkpoint import Architecture
from frog_agents.networks.isolation import isolated
from frog_agents.networks.network import MoveRater, Network
from frog_agents.networks.pretrained import as_toml
from frog_envs import FrogError, Game
from frog_envs.engine.structs import Array
from frog_envs.errors import shown
from frog_train.runs.recipe import Recipe
from frog_train.runs.run_folder import Counters, SavedState
from frog_train.runs.starting import SIZES, settings_of
from frog_train.selfplay.hardware import choose_device
from frog_train.selfplay.optimisers import Optimisers
from frog_train.selfplay.rehearsal import rehearse

if TYPE_CHECKING:
    from frog_train.selfplay.supervisor import Supervisor

WILD_VALUE = 100  # returns lie within 1, so weights that give this are ruined, finite or not
WILD_WEIGHT = 1e4  # a network whose output is squashed shows its ruin only here


class DivergedError(FrogError):
    """The weights have blown up."""


class Trainee(ABC):
    """A subclass makes its `optimisers`, and then calls `restore`."""

    optimisers: Optimisers

    def __init__(self, recipe: Recipe, saved: SavedState | None) -> None:
        self.recipe, self.game, self.settings = recipe, recipe.game, recipe.train
        self.device = choose_device(self.settings.device)
        self.network = _new_network(recipe)
        rehearse(self.network, self.game, self.settings.seed, self.device)
        if self.settings.start_from and saved is None:
            _start_from(recipe, self.network)
        self.network.to(self.device)
        self.snapshots = [copy.deepcopy(self.network) for _ in range(self.settings.snapshots)]
        self.rng = np.random.default_rng(self.settings.seed)
        self.steps = self.snapshots_taken = 0
        self.learning_rate, self.entropy_weight = self.settings.learning_rate, self.settings.entropy

    @abstractmethod
    def learn(self, supervisor: "Supervisor") -> None:
        """Train for as long as the supervisor goes on."""

    def pool(self) -> list[AgentLike]:
        frozen = [policy_agent(self.game, 0, each) for each in self.snapshots]
        return [*map(self.recipe.agent, self.settings.opponents), *frozen]

    @property
    def pool_in_use(self) -> int:
        return len(self.settings.opponents) + min(self.snapshots_taken, len(self.snapshots))

    def new_seed(self) -> int:
        return int(self.rng.integers(2**63))

    @contextmanager
    def iteration(self, progress: float) -> Iterator[None]:
        """One rollout and its update, with the schedules at `progress`, and seeded for dropout."""
        settings = self.settings
        self.learning_rate = settings.learning_rate * (1 - progress)
        self.entropy_weight = settings.entropy + (settings.final_entropy - settings.entropy) * progress
        self.optimisers.set_learning_rate(self.learning_rate)
        seed = np.random.SeedSequence([settings.seed, self.steps]).generate_state(1)
        with isolated(int(seed[0]), self.device), self._finite():
            if self.snapshots and self.steps >= (self.snapshots_taken + 1) * settings.snapshot_steps:
                oldest = self.snapshots[self.snapshots_taken % len(self.snapshots)]
                oldest.load_state_dict(self.network.state_dict())
                self.snapshots_taken += 1
            yield

    def require_sanity(self, losses: Mapping[str, float], observations: Array, masks: Array) -> None:
        rows, size = min(len(masks), 16), self.network.memory_size
        memory = [np.zeros((rows, size), np.float32)] if size else []
        with isolated(0, self.device), self._finite():
            values = (
                Policy(self.game, self.network)
                .runner()
                .opinion(observations[:rows], masks[:rows], *memory)
                .values
            )
            if not (
                all((weight.abs() < WILD_WEIGHT).all() for weight in self.network.parameters())
                and np.isfinite([*losses.values()]).all()
                and (abs(values) < WILD_VALUE).all()
            ):
                raise self.diverged()

    @contextmanager
    def _finite(self) -> Iterator[None]:
        try:
            yield
        except NotFiniteError as error:
            raise self.diverged(f": {error}") from None

    def diverged(self, sign: str = "") -> DivergedError:
        return DivergedError(f"training diverged at step {self.steps:,}{sign}; try a lower learning_rate")

    def policy_bytes(self) -> bytes:
        return checkpoint.to_bytes(self.game, self.network.architecture, weights_of(self.network))

    def state(self, seconds: float) -> SavedState:
        arrays = {
            f"{owner}/{name}": array
            for owner, network in self._networks().items()
            for name, array in weights_of(network).items()
        }
        arrays |= {f"optimiser/{name}": array for name, array in self.optimisers.moments().items()}
        counters = Counters(steps=self.steps, seconds=seconds, snapshots_taken=self.snapshots_taken)
        return SavedState(counters, dict(self.rng.bit_generator.state), arrays)

    def restore(self, saved: SavedState | None) -> None:
        if saved is None:
            return
        try:
            for owner, network in self._networks().items():
                load_weights(network, _within(saved.arrays, owner))
            self.optimisers.load_moments(_within(saved.arrays, "optimiser"))
            self.rng.bit_generator.state = saved.generator
        except (RuntimeError, ValueError, TypeError, KeyError, OverflowError) as error:
            cause = " ".join(str(error).split())[:300]
            raise FrogError(f"the run's checkpoint does not fit its settings: {cause}") from None
        self.steps, self.snapshots_taken = saved.counters.steps, saved.counters.snapshots_taken

    def _networks(self) -> dict[str, Network]:
        return {"network": self.network} | {
            f"snapshot{index}": each for index, each in enumerate(self.snapshots)
        }


def _within(arrays: dict[str, Array], owner: str) -> dict[str, Array]:
    return {
        name.removeprefix(f"{owner}/"): array
        for name, array in arrays.items()
        if name.startswith(f"{owner}/")
    }


def _new_network(recipe: Recipe) -> Network:
    settings, name = recipe.train, recipe.train.network
    network_class = recipe.objects.get(name) or building.class_for_recipe(name, recipe.game)
    if name.startswith("python:"):
        architecture = Architecture(building.class_name(network_class), settings.network_options)
    else:
        taken = inspect.signature(network_class).parameters
        sizes = {key: getattr(settings, key) for key in SIZES if key in taken}
        architecture = Architecture(name, sizes | settings.network_options)
    network = building.new_network(recipe.game, architecture, settings.seed, network_class)
    if settings.algorithm == "sarsa" and not isinstance(network, MoveRater):
        raise FrogError(
            f"sarsa needs a network that rates moves, as Flip Over Frog's own does; train {name} with ppo"
        )
    if settings.algorithm == "maskable_ppo" and (network.memory_size or isinstance(network, MoveRater)):
        kind = "with memory" if network.memory_size else "that rates moves"
        raise FrogError(f"maskable_ppo cannot train {name}, which is a network {kind}; use ppo")
    return network


def trained_network(agent: AgentLike, game: Game) -> Network | None:
    """The network behind an agent, if it has one that a run can go on from."""
    if is_name(agent) and not AgentSpec.parse(agent).uses_policy:
        return None
    network = getattr(frog_agents.load(agent, game, 0), "network", None)
    return network if isinstance(network, Network) else None


def settings_for(network: Network) -> dict[str, Any]:
    """The `[train]` settings that build a network like this one."""
    made_by_hand = Architecture(building.class_name(type(network)), {})
    return settings_of(getattr(network, "architecture", made_by_hand))


def _start_from(recipe: Recipe, network: Network) -> None:
    name = str(recipe.train.start_from)
    start = trained_network(recipe.agent(name), recipe.game)
    if start is None:
        raise FrogError(
            f"start_from must be a run folder, a .safetensors file or 'pretrained', not {shown(name, 300)}"
        )
    if getattr(start, "architecture", network.architecture) != network.architecture:
        ours = settings_for(network)
        wanted = {key: each for key, each in settings_for(start).items() if key in SIZES or each != ours[key]}
        needed = " and ".join(f"{key} = {as_toml(value)}" for key, value in wanted.items())
        raise FrogError(f"start_from={name!r} needs {needed} under [train]")
    try:
        network.load_state_dict(start.state_dict())
    except RuntimeError as error:
        raise FrogError(f"start_from={name!r} does not fit the network: {shown(error, 300)}") from None
