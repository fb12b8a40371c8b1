"""A trained policy on disk: a safetensors file whose metadata says what it plays. It needs no torch."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors
import safetensors.numpy

from frog_agents.networks.old_formats import upgraded
from frog_envs import FrogError, Game
from frog_envs.engine.structs import Array
from frog_envs.errors import shown, whole_number
from frog_envs.formats import require_version
from frog_envs.registry import load_stored
from frog_pickles import portable

FILE_NAME = "policy.safetensors"
FORMAT = "frog-policy"
FORMAT_VERSION = 2
MAX_BYTES = 2**30
MAX_WIDTH = 1024
MAX_DEPTH = 16


@portable
class Architecture(NamedTuple):
    """A network without its weights."""

    name: str  # "own", "mlp", "cells" or "python:MODULE:CLASS"
    options: dict[str, Any]  # its constructor's keywords


@portable
@dataclass(frozen=True)
class Checkpoint:
    path: Path
    game: Game
    network: Architecture
    weights: dict[str, Array]


def to_bytes(game: Game, network: Architecture, weights: dict[str, Array]) -> bytes:
    facts = {"game": game.name, "env_version": game.version, "rules": game.rules}
    return pack(FORMAT, FORMAT_VERSION, facts | {"network": network._asdict()}, weights)


def read(path: Path, game: Game | None = None) -> Checkpoint:
    """Read a policy, and refuse it if it was trained for anything but `game`."""
    facts, weights = unpack(path, FORMAT, FORMAT_VERSION)
    try:
        trained = load_stored(facts["game"], facts["env_version"], facts["rules"])
        described = upgraded(facts)["network"]
        network = Architecture(str(described["name"]), dict(described["options"]))
    except FrogError as error:
        raise FrogError(f"{path}: {error}") from None
    except (KeyError, TypeError, ValueError) as error:
        raise FrogError(f"{path} is damaged: its description does not hold: {shown(error, 300)}") from None
    if game is not None:
        _require_fit(path, trained, game)
    return Checkpoint(path, trained, network, weights)


def fits(trained: Game, game: Game) -> bool:
    """Rules may differ so long as every observation entry and action keeps its meaning."""
    meanings = [(each.id, each.engine.step_names, each.observation_fields) for each in (trained, game)]
    return meanings[0] == meanings[1]


def _require_fit(path: Path, trained: Game, game: Game) -> None:
    if trained.id != game.id:
        raise FrogError(f"{path} plays {trained.id}, not {game.id}")
    if not fits(trained, game):
        differences = rule_differences(trained, game)
        raise FrogError(f"{path} does not fit these rules: it was trained with {differences}")


def rule_differences(trained: Game, game: Game) -> str:
    return "; ".join(
        f"{name}={shown(was)}, not {shown(game.rules[name])}"
        for name, was in trained.rules.items()
        if was != game.rules[name]
    )


def require_plausible(options: Mapping[str, Any], weights: Mapping[str, Array]) -> None:
    width = whole_number("width", options.get("width"), 1, MAX_WIDTH)
    depth = whole_number("depth", options.get("depth"), 1, MAX_DEPTH)
    # No layer is narrower than half the width, so a false claim is caught before it is built.
    if (depth - 1) * (width // 2) ** 2 > sum(array.size for array in weights.values()):
        raise FrogError(f"it holds too few weights for width={width} and depth={depth}")


def pack(kind: str, version: int, facts: dict[str, Any], arrays: dict[str, Array]) -> bytes:
    # One metadata key, because safetensors writes several in a random order.
    description = json.dumps({"format": kind, "format_version": version, **facts})
    packed = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    return safetensors.numpy.save(packed, {"frog": description})


def unpack(
    path: Path, kind: str, newest: int, is_limited: bool = True
) -> tuple[dict[str, Any], dict[str, Array]]:
    """What `pack` stored. safetensors checks every size against the file's before it allocates."""
    if not path.is_file():
        raise FrogError(f"there is no checkpoint at {path}")
    if is_limited and path.stat().st_size > MAX_BYTES:
        raise FrogError(f"{path} is larger than the limit for a checkpoint, {MAX_BYTES // 2**20} MiB")
    try:
        with safetensors.safe_open(path, "numpy") as file:
            facts = json.loads((file.metadata() or {}).get("frog", "{}"))
            _require_format(path, facts, kind, newest)
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except FrogError:
        raise
    except (safetensors.SafetensorError, OSError, ValueError, TypeError, RecursionError) as error:
        hint = "; load a MaskablePPO file as sb3:PATH" if path.suffix == ".zip" else ""
        raise FrogError(f"{path} is truncated, damaged or not a safetensors file ({error}){hint}") from None
    if any(np.isnan(array).any() for array in arrays.values()):  # a user's attention mask may be infinite
        raise FrogError(f"{path} is damaged: it holds numbers that are not finite")
    return facts, arrays


def _require_format(path: Path, facts: Any, kind: str, newest: int) -> None:
    if not isinstance(facts, dict) or facts.get("format") != kind:
        raise FrogError(f"{path} is a safetensors file, but not a {kind} checkpoint")
    require_version(path, facts.get("format_version"), newest)
