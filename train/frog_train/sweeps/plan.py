"""The runs that a sweep asks for."""

import json
from collections.abc import Container, Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any

from pydantic import Field, field_validator

from frog_envs.validation import Settings
from frog_train.measure.evaluation import DEFAULT_GAMES
from frog_train.measure.matches import MAX_GAMES
from frog_train.runs.recipe import Recipe
from frog_train.runs.settings import MAX_SEED, Count
from frog_train.system.user_text import parse_count
from frog_train.workers.parcels import Parcel

MAX_RUNS = 10_000
NOT_LEARNT_FROM = (
    "checkpoint_seconds",
    "keep_steps",
    "evaluations",
    "baseline_games",
    "track_exploitability",
)
# At their defaults these stay out of a run's name, so that an older sweep finds its runs.
LATER_SETTINGS = (
    "pool_sampling",
    "augment",
    "reward",
    "magnet_weight",
    "barrier_weight",
    "balance",
    "averaging",
)


class SweepSettings(Settings):
    """The `[sweep]` table."""

    seeds: Annotated[tuple[Annotated[Count, Field(ge=0, le=MAX_SEED)], ...], Field(min_length=1)] = (0, 1, 2)
    opponent: Annotated[str, Field(min_length=1)] = "greedy"  # or random, in a game that has no greedy
    games: Annotated[Count, Field(ge=1, le=MAX_GAMES)] = DEFAULT_GAMES

    @field_validator("seeds", mode="before")
    @classmethod
    def _from_count(cls, seeds: Any) -> Any:
        if isinstance(seeds, list | tuple):
            return seeds
        count = parse_count(seeds) if isinstance(seeds, str) else seeds
        if type(count) not in (int, float) or not 1 <= count <= MAX_RUNS or count % 1:
            raise ValueError(f"should be a list of seeds, or their number, from 1 to {MAX_RUNS:,}")
        return tuple(range(int(count)))

    @field_validator("seeds")
    @classmethod
    def _none_twice(cls, seeds: tuple[int, ...]) -> tuple[int, ...]:
        if len(set(seeds)) < len(seeds):
            raise ValueError("a seed is listed twice")
        return seeds


@dataclass(frozen=True)
class Point:
    """One combination of the grid's values."""

    values: dict[str, Any]
    recipe: Recipe
    agents: dict[str, Parcel]  # those that the recipe names
    opponent: Parcel
    fingerprint: str  # differs when anything differs that could change a run's weights, its seed aside
    network: type | None = None  # if it is a user's class
    legacy: "Point | None" = None  # what the same values mean in a folder that was begun under older defaults
    editions: tuple["Point", ...] = ()  # and in one that was begun with each earlier `pretrained`


@dataclass(frozen=True)
class SweepRun:
    point: Point
    seed: int

    @property
    def recipe(self) -> Recipe:
        return self.point.recipe.with_settings(seed=self.seed)

    @property
    def name(self) -> str:
        """The name of its folder. Other settings give another, so old results never pass for new ones."""
        return f"{self.point.fingerprint}-seed{self.seed}"

    def __str__(self) -> str:
        return f"{label(self.point.values)}, seed {self.seed}"


@dataclass(frozen=True)
class SweepPlan:
    settings: SweepSettings
    points: list[Point]

    @property
    def runs(self) -> list[SweepRun]:
        """Seed by seed, so that a sweep stopped early already compares every point."""
        return [SweepRun(point, seed) for seed in self.settings.seeds for point in self.points]

    def as_begun(self, fingerprints: Container[str], opponents: Container[str] = ()) -> "SweepPlan":
        """The plan for a folder with runs of these fingerprints, which were measured against these agents."""
        if any(point.legacy and point.legacy.fingerprint in fingerprints for point in self.points):
            return replace(self, points=[point.legacy or point for point in self.points])
        for earlier in zip(*(point.editions for point in self.points), strict=True):
            for now, then in zip(self.points, earlier, strict=True):
                was_trained = then.fingerprint in fingerprints and now.fingerprint not in fingerprints
                if was_trained or (
                    then.opponent.identity in opponents and now.opponent.identity not in opponents
                ):
                    return replace(self, points=list(earlier))
        return self


def learning_tables(recipe: Recipe) -> dict[str, Any]:
    """A recipe's tables, without the settings that cannot change the weights."""
    tables = recipe.to_tables() | {"rules": recipe.game.stored_rules}
    changed = recipe.train.model_dump(exclude_defaults=True)
    left_out = {*NOT_LEARNT_FROM, *(key for key in LATER_SETTINGS if key not in changed)}
    return tables | {"train": {key: each for key, each in tables["train"].items() if key not in left_out}}


def label(values: Mapping[str, Any]) -> str:
    words = (f"{key}={each if isinstance(each, str) else json.dumps(each)}" for key, each in values.items())
    return " ".join(words) or "the recipe"
