"""The `[train]` table: every setting, and the values that it may take."""

import json
import numbers
import re
from typing import Annotated, Any, Literal, Self

import tomli_w
from pydantic import (
    BeforeValidator,
    Field,
    PlainSerializer,
    PlainValidator,
    field_validator,
    model_validator,
)

from frog_envs import FrogError
from frog_envs.errors import shown
from frog_envs.validation import Real, Settings, Whole, lowered
from frog_train.system.user_text import parse_count

MAX_SEED = 2**63 - 1
MAX_OPPONENTS = 64
LEAST_WEIGHT = 1e-9  # in a pool
FUNCTIONS = ("extra_loss", "optimizer")  # the settings that are functions
OBJECT = "object:"  # begins the name that stands in the settings for an agent or function given as an object
USERS_NETWORK = r"python:[\w.]+:[\w.<>]+"

Count = Annotated[
    Whole, BeforeValidator(lambda value: parse_count(value) if isinstance(value, str) else value)
]
Share = Annotated[Real, Field(ge=0, le=1)]
Weight = Annotated[Real, Field(ge=0, le=100)]
Device = Annotated[str, Field(pattern=r"^(auto|cpu|mps|cuda(:[0-9]{1,3})?)$"), BeforeValidator(lowered)]


def plain_word(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    word, colon, rest = value.strip().partition(":")
    return word.lower().replace("-", "_") + colon + rest


def _names_a_function(name: Any) -> str:
    if not (isinstance(name, str) and re.fullmatch(rf"python:[\w.]+:[\w.]+|{OBJECT}.+", name)):
        raise ValueError("should be python:MODULE:NAME, or in Python a function")
    return name


Function = Annotated[str, BeforeValidator(_names_a_function)]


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
    algorithm: Annotated[Literal["sarsa", "ppo", "maskable_ppo"], BeforeValidator(plain_word)] = "ppo"
    reward: Annotated[Literal["win", "margin"], BeforeValidator(plain_word)] = "win"
    network: Annotated[str, BeforeValidator(plain_word)] = "mlp"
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
    magnet_weight: Weight = 0.0
    barrier_weight: Weight = 0.0
    balance: Share = 0.0
    averaging: Share = 0.0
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
    pool_sampling: Annotated[Literal["fixed", "hard"], BeforeValidator(plain_word)] = "fixed"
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
