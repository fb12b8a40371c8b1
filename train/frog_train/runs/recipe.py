"""A recipe: the game, its rules and the learner's settings."""

import json
import numbers
import operator
import re
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import tomli_w
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainSerializer,
    PlainValidator,
    field_validator,
    model_validator,
)

import frog_envs
from frog_agents.core.game_agents import AFTERSTATE, OWN, agents_of
from frog_envs import FrogError, Game
from frog_envs.errors import prefixed, shown, unknown
from frog_envs.formats import require_version
from frog_envs.importing import import_users
from frog_envs.registry import game_names
from frog_envs.rewards import is_margin
from frog_envs.validation import Real, Settings, Whole, lowered, validated
from frog_pickles import portable
from frog_train.runs.circumstances import suited_defaults
from frog_train.runs.starting import settings_from_start
from frog_train.system.cores import default_threads
from frog_train.system.user_text import parse_count, read_toml

FORMAT_VERSION = 1
DEFAULT_MINUTES = 5.0
DEFAULT_IMITATE_STEPS = 1_000_000
MAX_SEED = 2**63 - 1
MAX_OPPONENTS = 64
LEAST_WEIGHT = 1e-9  # in a pool
FUNCTIONS = ("extra_loss", "optimizer")  # the settings that are functions
OBJECT = "object:"  # begins the name that stands in the settings for an agent or function given as an object
USERS_NETWORK = r"python:[\w.]+:[\w.<>]+"

# Each algorithm's changes to the defaults below, which a game may change again.
ALGORITHMS: dict[str, dict[str, Any]] = {
    "sarsa": {},
    # Tuned on Liar's Dice. Bluffs settle only with much entropy, and small steps on fresh games.
    "ppo": {
        "depth": 3,
        "games": 256,
        "rollout": 8,
        "batch_size": 1024,
        "learning_rate": 0.003,
        "gae_lambda": 1.0,
        "entropy": 0.2,
        "final_entropy": 0.04,
    },
    "maskable_ppo": {
        "width": 128,
        "games": 256,
        "rollout": 32,
        "epochs": 2,
        "learning_rate": 0.002,
        "gae_lambda": 0.7,
        "entropy": 0.03,
        "snapshots": 3,
        "snapshot_steps": 100_000,
    },
}
# Further changes for `sarsa` on an AfterstateNetwork. Rating every move of a step costs far more than
# learning from the one that was made, so each step is learnt from several times.
AFTERSTATE_DEFAULTS: dict[str, Any] = {
    "width": 96,
    "games": 256,
    "batch_size": 1024,
    "epochs": 4,
    "gae_lambda": 0.7,
}

Count = Annotated[
    Whole, BeforeValidator(lambda value: parse_count(value) if isinstance(value, str) else value)
]
Share = Annotated[Real, Field(ge=0, le=1)]
Weight = Annotated[Real, Field(ge=0, le=100)]
Device = Annotated[str, Field(pattern=r"^(auto|cpu|mps|cuda(:[0-9]{1,3})?)$"), BeforeValidator(lowered)]


def _plain_word(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    word, colon, rest = value.strip().partition(":")
    return word.lower().replace("-", "_") + colon + rest


def _names_a_function(name: str) -> str:
    if not re.fullmatch(rf"python:[\w.]+:[\w.]+|{OBJECT}.+", name):
        raise ValueError("should be python:MODULE:NAME, or in Python a function")
    return name


Function = Annotated[str, AfterValidator(_names_a_function)]


def _pool(given: Any) -> tuple[str, ...] | dict[str, float]:
    if not isinstance(given, list | tuple | dict) or not all(isinstance(name, str) for name in given):
        raise ValueError(
            "should be a valid list of agents' names, or a table such as {expert = 3, greedy = 1}"
        )
    if len(given) > MAX_OPPONENTS:
        raise ValueError(f"should have at most {MAX_OPPONENTS} items, not {len(given)}")
    if not isinstance(given, dict):
        return tuple(given)
    for name, weight in given.items():
        if isinstance(weight, dict):
            raise ValueError(
                f'write a name with a dot in quotes, as in "{name}.{next(iter(weight), "")}" = 1'
            )
        is_number = isinstance(weight, numbers.Real) and not isinstance(weight, bool)
        if not (is_number and LEAST_WEIGHT <= weight <= 1 / LEAST_WEIGHT):
            raise ValueError(f"the weight of {shown(name)} should be a number above 0, from 1e-9 to 1e9")
    return {name: float(weight) for name, weight in given.items()}


def _same(value: Any) -> Any:
    return value


class TrainSettings(Settings):
    """The `[train]` table. docs/training.md explains each. A game's agents may change a default."""

    steps: Annotated[Count, Field(ge=0, le=10**13)] | None = None
    minutes: Annotated[Real, Field(gt=0, le=10**6)] | None = None
    seed: Annotated[Count, Field(ge=0, le=MAX_SEED)] = 0
    device: Device = "auto"
    threads: Annotated[Count, Field(ge=1, le=1024)] = 1
    processes: Annotated[Count, Field(ge=1, le=1024)] | None = None
    checkpoint_seconds: Annotated[Real, Field(gt=0, le=10**7)] = 30.0
    keep_steps: Annotated[Count, Field(ge=1, le=10**13)] | None = None
    algorithm: Annotated[Literal["sarsa", "ppo", "maskable_ppo"], BeforeValidator(_plain_word)] = "ppo"
    reward: Annotated[Literal["win", "margin"], BeforeValidator(_plain_word)] = "win"
    network: Annotated[str, BeforeValidator(_plain_word)] = "mlp"
    network_options: dict[str, Any] = Field(default_factory=dict)
    width: Annotated[Count, Field(ge=1, le=1024)] = 64
    depth: Annotated[Count, Field(ge=1, le=16)] = 2
    start_from: Annotated[str, Field(min_length=1)] | None = None
    imitate: Annotated[str, Field(min_length=1)] | None = None
    imitate_steps: Annotated[Count, Field(ge=1, le=10**13)] | None = None
    imitate_player: str | None = None
    games: Annotated[Count, Field(ge=1, le=2**20)] = 512
    rollout: Annotated[Count, Field(ge=8, le=2**16)] = 16
    batch_size: Annotated[Count, Field(ge=1, le=2**20)] = 512
    epochs: Annotated[Count, Field(ge=1, le=100)] = 1
    learning_rate: Annotated[Real, Field(gt=0, le=10**6)] = 0.01
    gae_lambda: Share = 0.3
    hindsight: Annotated[bool, Field(strict=True)] = True
    augment: Annotated[bool, Field(strict=True)] = False
    clip_range: Annotated[Real, Field(gt=0, le=10)] = 0.2
    kl_weight: Weight = 0.0
    entropy: Weight = 0.05
    final_entropy: Weight = 0.005
    value_weight: Weight = 0.5
    max_grad_norm: Annotated[Real, Field(gt=0)] = 0.5
    optimizer: Function | None = None
    extra_loss: Function | None = None
    opponents: Annotated[
        tuple[str, ...] | dict[str, float], PlainValidator(_pool), PlainSerializer(_same)
    ] = ()
    snapshots: Annotated[Count, Field(ge=0, le=64)] = 0
    snapshot_steps: Annotated[Count, Field(ge=1, le=10**13)] = 1_000_000
    snapshot_weight: Annotated[Real, Field(ge=LEAST_WEIGHT, le=1 / LEAST_WEIGHT)] | None = None
    pool_share: Share = 0.25
    pool_sampling: Annotated[Literal["fixed", "hard"], BeforeValidator(_plain_word)] = "fixed"
    baseline: Annotated[str, Field(min_length=1)] = "greedy"
    baseline_games: Annotated[Count, Field(ge=1, le=10**7)] = 480
    evaluations: Annotated[Count, Field(ge=0, le=10**6)] = 20
    track_exploitability: Annotated[bool, Field(strict=True)] = False

    @field_validator("network")
    @classmethod
    def _names_a_network(cls, name: str) -> str:
        if not re.fullmatch(rf"\w+|{USERS_NETWORK}", name):
            raise ValueError("should be a name such as 'mlp', or python:MODULE:CLASS")
        return name

    @field_validator("network_options")
    @classmethod
    def _can_be_stored(cls, options: dict[str, Any]) -> dict[str, Any]:
        """The network must get the very same options when it is loaded, or its run is resumed."""
        try:
            stored = json.loads(json.dumps(options, allow_nan=False))
            tomli_w.dumps(stored)
        except (TypeError, ValueError):
            raise ValueError(
                "should hold only numbers, text, true, false, and lists or tables of them"
            ) from None
        return stored

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if self.steps is not None and self.minutes is not None:
            raise ValueError("give steps or minutes, not both")
        if self.steps == 0 and not self.imitate:
            raise ValueError("steps=0 is for a run that only imitates; give imitate, or at least 1 step")
        if self.algorithm == "maskable_ppo" and not (self.snapshots or self.opponents):
            raise ValueError("maskable_ppo needs somebody to play: give snapshots or opponents")
        return self

    @property
    def imitation_steps(self) -> int:
        """The steps that come before self-play."""
        return (self.imitate_steps or 0) if self.imitate else 0

    @property
    def function_names(self) -> list[str]:
        """The `MODULE:NAME` of each function that is given by name."""
        names = (getattr(self, setting) or "" for setting in FUNCTIONS)
        return [name.removeprefix("python:") for name in names if name.startswith("python:")]

    def require_sharing(self, processes: int) -> None:
        """Refuse a number of processes among which the run cannot be shared."""
        if processes > 1 and self.algorithm == "maskable_ppo":
            raise FrogError("maskable_ppo trains in one process, as Stable-Baselines3 does; use ppo or sarsa")
        if processes > self.games:
            raise FrogError(f"{processes:,} processes cannot share games = {self.games:,}; raise games")

    def __setstate__(self, state: dict[Any, Any]) -> None:
        """An older release's pickle lacks the later settings."""
        super().__setstate__(state | {"__dict__": vars(self.model_construct()) | state["__dict__"]})


@portable
@dataclass(frozen=True)
class Recipe:
    game: Game
    train: TrainSettings
    objects: Mapping[str, Any] = field(default_factory=dict, compare=False)  # by their names in the settings
    typed_names: Mapping[str, str] | None = field(default=None, compare=False)  # of renamed opponents

    def agent(self, name: str) -> Any:
        """The object that a name in the settings stands for, or else the name itself."""
        if name.startswith(OBJECT) and name not in self.objects:
            raise FrogError(
                f"the run's agent {name!r} was a Python object, which its folder cannot hold; "
                "give it again, as in frog_train.resume(folder, opponents=[...], baseline=..., imitate=...)"
            )
        return self.objects.get(name, name)

    def function(self, setting: str) -> Callable[..., Any] | None:
        """One of `FUNCTIONS`. A recipe is the user's own instruction, so its module is imported."""
        name = getattr(self.train, setting)
        if name is None or name in self.objects:
            return self.objects.get(name)
        if name.startswith(OBJECT):
            raise FrogError(
                f"the run's {setting} was a Python function, which its folder cannot hold; "
                f"give it again, as in frog_train.resume(folder, {setting}=...)"
            )
        _, module_name, attribute = name.split(":")
        with prefixed(f"{setting} {name!r}: "):
            module = import_users(module_name)
            with suppress(AttributeError):
                if callable(found := operator.attrgetter(attribute)(module)):
                    return found
            raise FrogError(f"module {module_name} has no function {attribute}")

    def typed_name(self, opponent: str) -> str:
        """What the user called an opponent, before its path was made full or its edition pinned."""
        return (self.typed_names or {}).get(opponent, opponent.removeprefix(OBJECT))

    def with_settings(self, **changes: Any) -> Self:
        """The changes are not checked."""
        return replace(self, train=self.train.model_copy(update=changes))

    def with_agents(self, rename: Callable[[str], str]) -> Self:
        """The recipe with another name for each agent in it."""
        train, baseline = self.train, rename(self.train.baseline)
        pairs = [(rename(old), old) for old in train.opponents]
        opponents: Any = tuple(new for new, _ in pairs)
        if isinstance(weights := train.opponents, dict):  # two spellings may become one name
            opponents = {name: sum(weights[old] for new, old in pairs if new == name) for name in opponents}
        return replace(self, typed_names={new: self.typed_name(old) for new, old in pairs}).with_settings(
            baseline=baseline,
            opponents=opponents,
            start_from=train.start_from and rename(train.start_from),
            imitate=train.imitate and rename(train.imitate),
        )

    def to_tables(self) -> dict[str, Any]:
        """Every setting as plain data, from which `recipe_from` gives this recipe again."""
        train = self.train.model_dump(mode="json", exclude_none=True)
        return {
            "format_version": FORMAT_VERSION,
            "game": self.game.id,
            "rules": self.game.rules,
            "train": train,
        }

    def to_toml(self) -> str:
        return tomli_w.dumps(self.to_tables())


def read_recipe(path: Path, defaults: Mapping[str, Any] | None = None) -> Recipe:
    tables = read_toml(path)
    try:
        check_tables(tables)
        return recipe_from(tables | {"train": {**(defaults or {}), **tables.get("train", {})}})
    except FrogError as error:
        raise FrogError(f"{path}: {error}") from None


def recipe_from(tables: Mapping[str, Any]) -> Recipe:
    check_tables(tables)
    if "game" not in tables:
        raise FrogError(f"no game is named; choose from {', '.join(game_names())}")
    return recipe_for(frog_envs.load(tables["game"], **tables.get("rules", {})), tables.get("train", {}))


def recipe_for(game: Game, settings: Mapping[str, Any]) -> Recipe:
    usual = _defaults(game, settings)
    train = usual | suited_defaults(game, usual, settings) | dict(settings)
    train |= settings_from_start(game, settings, train["network"])
    if "steps" not in train and "minutes" not in train:
        train["minutes"] = DEFAULT_MINUTES
    if train.get("imitate"):
        train.setdefault("imitate_steps", DEFAULT_IMITATE_STEPS)
    checked = validated(TrainSettings, train, "[train] setting")
    is_margin(checked.reward, game)  # which refuses it beside payoffs
    checked.require_sharing(checked.processes or 1)
    if checked.augment and len(game.symmetries) == 1:
        raise FrogError(
            f"augment needs symmetries, and {game.name} has none; "
            "a game of your own lists them in other_symmetries"
        )
    if "threads" not in checked.model_fields_set:
        threads = default_threads(checked.network, checked.algorithm, checked.width)
        checked = checked.model_copy(update={"threads": threads})
    return Recipe(game, checked)


def _defaults(game: Game, settings: Mapping[str, Any]) -> dict[str, Any]:
    """A game's `TRAINING_DEFAULTS` holds settings, and tables of them for an algorithm or a network."""
    agents = agents_of(game)
    given = agents.training_defaults
    tables = {key: value for key, value in given.items() if key not in TrainSettings.model_fields}
    common = {key: value for key, value in given.items() if key not in tables}
    usual = common.get("network") or (OWN if OWN in agents.networks else "mlp")
    network, algorithm = (str(_plain_word(settings.get(key, ""))) for key in ("network", "algorithm"))
    if not algorithm and network == AFTERSTATE:
        algorithm = "sarsa"
    algorithm = algorithm or (common.get("algorithm", "ppo") if network in ("", usual) else "ppo")
    network = network or tables.get(algorithm, {}).get("network", usual)
    reads_afterstates = algorithm == "sarsa" and (network == AFTERSTATE or network.startswith("python:"))
    inputs = {"network_options": {"inputs": "features" if agents.move_features else "observation"}}
    return {
        "baseline": agents.baseline,
        **ALGORITHMS.get(algorithm, {}),
        **common,
        **tables.get(algorithm, {}),
        **(AFTERSTATE_DEFAULTS | tables.get(AFTERSTATE, {}) if reads_afterstates else {}),
        **(inputs if network == AFTERSTATE else {}),
        **tables.get(network, {}),
        "algorithm": algorithm,
        "network": network,
    }


def with_algorithm(settings: Mapping[str, Any]) -> dict[str, Any]:
    """A user's AfterstateNetwork implies `sarsa`. It is imported, so give no stored settings."""
    network = _plain_word(settings.get("network"))
    if "algorithm" not in settings and isinstance(network, str) and re.fullmatch(USERS_NETWORK, network):
        from frog_agents.networks.building import reads_afterstates  # loads torch

        if reads_afterstates(network):
            return {**settings, "algorithm": "sarsa"}
    return dict(settings)


def _ignored_settings(recipe: Recipe) -> dict[str, str]:
    """The settings that have no effect on this recipe, each with what ignores it."""
    settings = recipe.train
    unused = {
        "sarsa": ("clip_range", "kl_weight"),
        "ppo": ("hindsight",),
        "maskable_ppo": ("hindsight", "kl_weight", "pool_share"),
    }
    ignored = dict.fromkeys(unused[settings.algorithm], f"the algorithm {settings.algorithm}")
    if settings.algorithm == "sarsa" and settings.network != OWN:
        ignored["hindsight"] = "a network that makes no guess at the secrets"
    if not settings.evaluations:
        ignored["track_exploitability"] = "a run with no evaluations"
    if settings.network.startswith("python:"):
        ignored |= dict.fromkeys(("width", "depth"), "a network of your own, which takes network_options")
    if not settings.imitate:
        ignored |= dict.fromkeys(("imitate_steps", "imitate_player"), "a run with nothing to imitate")
    if settings.optimizer:
        ignored["learning_rate"] = "an optimizer of your own, which starts at its own lr"
    if not (settings.opponents or settings.snapshots):
        ignored["pool_sampling"] = "a run with no opponents or snapshots"
    if not settings.snapshots:
        ignored["snapshot_weight"] = "a run with no snapshots"
    return ignored


def warn_of_ignored(recipes: Sequence[Recipe], fixed: Iterable[str], varied: Sequence[str] = ()) -> None:
    """A fixed setting is of use if any run reads it. One that a sweep varies must be read by all."""
    ignored = [_ignored_settings(recipe) for recipe in recipes]
    for name in dict.fromkeys([*varied, *fixed]):
        ignorers = [each[name] for each in ignored if name in each]
        if ignorers and (name in varied or len(ignorers) == len(recipes)):
            who = " and ".join(dict.fromkeys(ignorers))
            waste = ", so those runs differ in nothing that counts" if name in varied else ""
            warnings.warn(f"{name} is ignored by {who}{waste}", stacklevel=4)


def check_tables(tables: Mapping[str, Any]) -> None:
    """Refuse a newer format, an unknown key at the top, and a table that is none."""
    require_version("the recipe", tables.get("format_version", FORMAT_VERSION), FORMAT_VERSION)
    known = ("format_version", "game", "rules", "train")
    for key, value in tables.items():
        if key in TrainSettings.model_fields:
            raise FrogError(f"the key {key!r} belongs under [train]")
        if key not in known:
            raise unknown("key", key, known)
        if key in ("rules", "train") and not isinstance(value, dict):
            raise FrogError(f"{key} must be a table, written [{key}], not {shown(value)}")


def with_budget(train: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """`train` with `changes` on top. A budget among them replaces one of either kind."""
    replaced = ("steps", "minutes") if changes.keys() & {"steps", "minutes"} else ()
    return {name: value for name, value in train.items() if name not in replaced} | dict(changes)
