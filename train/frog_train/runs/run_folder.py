"""The files of a training run. docs/formats.md describes them."""

import hashlib
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, ClassVar

from pydantic import ConfigDict, Field

from frog_agents.naming.spec import is_zipped_run
from frog_agents.networks import checkpoint
from frog_envs import FrogError
from frog_envs.engine.structs import Array
from frog_envs.files import write_atomically
from frog_envs.validation import Real, Settings, Whole, validated
from frog_train.runs import metrics, old_formats
from frog_train.runs.recipe import Recipe, read_recipe
from frog_train.system.stored import Rate, Reward, Stored, WithReturns

SETTINGS = "settings.toml"
STATE = "state.safetensors"
RESULTS = "results.json"
FORMAT = "frog-run-state"
FORMAT_VERSION = 1


class Counters(Settings):
    steps: Annotated[Whole, Field(ge=0)] = 0
    seconds: Annotated[Real, Field(ge=0)] = 0.0
    snapshots_taken: Annotated[Whole, Field(ge=0)] = 0
    imitation_seconds: Annotated[Real, Field(ge=0)] | None = None  # those of `seconds` before self-play


class PoolRecord(Settings):
    names: dict[str, str] = Field(default_factory=dict)  # as they were typed, by those in the settings
    tallies: dict[str, list[Annotated[Real, Field(ge=0)]]] = Field(default_factory=dict)  # by typed name


@dataclass(frozen=True)
class SavedState:
    """All that a run needs to go on. Arrays are named `network/...`, `optimiser/...` and `snapshotN/...`."""

    counters: Counters
    generator: dict[str, Any]
    arrays: dict[str, Array]
    pool: PoolRecord = field(default_factory=PoolRecord)


class Result(WithReturns):
    """One final evaluation. It keeps the evaluation's other fields too."""

    model_config = ConfigDict(extra="allow")

    games: Whole
    win_rate: Rate
    low: Rate
    high: Rate
    reward: Reward = "win"


class Results(Stored):
    FORMAT: ClassVar[str] = "frog-run-results"

    policy: str  # the SHA-256 of the file that was measured
    steps: Whole
    against: dict[str, Result]


def read_settings(folder: Path) -> Recipe:
    if is_zipped_run(folder):
        raise FrogError(f"{folder} is a zipped run: unzip it, and give the folder")
    if not (folder / SETTINGS).is_file():
        raise FrogError(
            f"{folder} is not a run folder: "
            + (f"it has no {SETTINGS}" if folder.is_dir() else "there is no such folder")
        )
    return read_recipe(folder / SETTINGS, old_formats.MISSING_SETTINGS)


def write_settings(folder: Path, recipe: Recipe) -> None:
    write_atomically(folder / SETTINGS, recipe.to_toml().encode())


def read_state(folder: Path) -> SavedState | None:
    """None for a run that stopped before its first checkpoint."""
    path = folder / STATE
    if not path.exists() and not (folder / checkpoint.FILE_NAME).exists():
        return None
    facts, arrays = checkpoint.unpack(path, FORMAT, FORMAT_VERSION)
    try:
        pool = validated(PoolRecord, facts.get("pool", {}), "pool's field")
        return SavedState(validated(Counters, facts["counters"], "counter"), facts["generator"], arrays, pool)
    except (KeyError, FrogError) as error:
        raise FrogError(f"{path} is damaged: {error}") from None


def write_checkpoint(folder: Path, state: SavedState, policy: bytes) -> None:
    """The state goes first: it holds the weights too, so the policy can always be made again from it."""
    facts = {"counters": state.counters.model_dump(exclude_none=True), "generator": state.generator}
    facts |= {"pool": state.pool.model_dump()} if state.pool != PoolRecord() else {}
    write_atomically(folder / STATE, checkpoint.pack(FORMAT, FORMAT_VERSION, facts, state.arrays))
    write_atomically(folder / checkpoint.FILE_NAME, policy)


def write_results(folder: Path, steps: int, against: Mapping[str, Any]) -> None:
    fields = {"policy": policy_digest(folder), "steps": steps, "against": against}
    validated(Results, fields, "field").write(folder / RESULTS)


def read_results(folder: Path) -> dict[str, Result]:
    """The final evaluations by opponent. There are none if the policy has been trained further since."""
    if not (folder / RESULTS).exists():
        return {}
    try:
        results = Results.read(folder / RESULTS)
        return results.against if results.policy == policy_digest(folder) else {}
    except (FrogError, OSError) as error:
        warnings.warn(f"the run's final evaluations are left out: {error}", stacklevel=2)
        return {}


def policy_digest(folder: Path) -> str:
    return hashlib.sha256((folder / checkpoint.FILE_NAME).read_bytes()).hexdigest()


def clear_if_untrained(folder: Path) -> None:
    """Empty the folder of a run that failed in its first update, so that the next attempt can have it."""
    saved = read_state(folder)
    if not (metrics.read_metrics(folder) or (saved and saved.counters.steps)):
        for name in (metrics.FILE_NAME, checkpoint.FILE_NAME, STATE, SETTINGS):
            (folder / name).unlink(missing_ok=True)
