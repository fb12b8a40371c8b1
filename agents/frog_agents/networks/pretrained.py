"""Finds the policy shipped for a game's rules."""

import json
import operator
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from frog_agents.networks import checkpoint
from frog_envs import FrogError, Game
from frog_envs.printing import command_line

FOLDER = Path(__file__).with_name("weights")
NEWEST = 3  # `pretrained@N` always means the same weights, and plain `pretrained` the newest


def file_for(game: Game, edition: int = 0) -> Path:
    """The policy for these rules, or else for others that it fits. 0 is the newest edition."""
    for is_wanted in (operator.eq, checkpoint.fits):
        for file in _files(game, edition):
            if is_wanted(checkpoint.read(file).game, game):
                return file
    raise FrogError(f"no pretrained agent is shipped for these rules; make one with: {train_command(game)}")


def is_shipped_for(game: Game) -> bool:
    """Whether one was trained for these very rules."""
    return any(checkpoint.read(file).game == game for file in _files(game, NEWEST))


def warn_of_other_rules(trained: Game, game: Game) -> None:
    if trained != game:
        warnings.warn(
            f"pretrained was trained with {checkpoint.rule_differences(trained, game)}, and may play these "
            f"rules badly; train for them with: {train_command(game)}",
            stacklevel=4,
        )


def _files(game: Game, edition: int) -> Iterator[Path]:
    """The newest first. An edition's folder holds only the weights that were new in it."""
    for each in range(edition or NEWEST, 0, -1):
        yield from sorted((FOLDER / str(each)).glob(f"{game.name}*.safetensors"))


def edition_for(game: Game, edition: int = 0) -> int:
    """The edition in which this one's weights were new."""
    return int(file_for(game, edition).parent.name)


def train_command(game: Game) -> str:
    words = ["frog", "train", game.id if game.version else game.name]
    for name, value in game.changed_rules.items():
        text = value if isinstance(value, str) else as_toml(value)
        words += ["--players", text] if name == "players" else ["--rule", f"{name}={text}"]
    module = type(game).__module__
    if module.partition(".")[0] not in ("frog_envs", "__main__"):
        words += ["--import", module]
    return command_line(*words)


def as_toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {as_toml(item)}" for key, item in value.items()) + "}"
    return f"[{', '.join(map(as_toml, value))}]" if isinstance(value, list) else json.dumps(value)
