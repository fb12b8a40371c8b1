"""Keeps a run's trained opponents the same: from any folder, after a move, and under a later release."""

import os
import warnings
from collections.abc import Callable
from pathlib import Path, PurePosixPath, PureWindowsPath

from frog_agents.naming.spec import AgentSpec
from frog_agents.networks import checkpoint
from frog_envs.records import read_records
from frog_train.runs import old_formats
from frog_train.runs.recipe import Recipe
from frog_train.runs.settings import OBJECT
from frog_train.system.record_files import is_record_file


def with_full_paths(recipe: Recipe) -> Recipe:
    def full(spec: AgentSpec) -> AgentSpec:
        spec.files()  # a misspelt name is best reported as it was typed
        return spec.absolute().pinned(recipe.game)

    if recipe.train.imitate and is_record_file(recipe.train.imitate):
        next(read_records(os.path.expanduser(recipe.train.imitate)))  # noqa: PTH111  (so it is no "unknown agent")
    return _with_specs(recipe, full)


def with_agents_found(recipe: Recipe, folder: Path) -> Recipe:
    """An agent's file that is gone is looked for near the run, as if both had moved together."""
    stored = with_edition(recipe, old_formats.PLAIN_PRETRAINED)
    return _with_specs(stored, lambda spec: spec.with_paths(_found(path, folder) for path in spec.paths))


def with_edition(recipe: Recipe, edition: int = 0) -> Recipe:
    """Each plain `pretrained` as this edition, by default the newest."""
    return _with_specs(recipe, lambda spec: spec.pinned(recipe.game, edition))


def _found(written: str, folder: Path) -> str:
    # The run may have come from another kind of system.
    path = PurePosixPath(written) if written.startswith("/") else PureWindowsPath(written)
    run = folder.resolve()
    if not path.is_absolute() or _exists(Path(written)):
        return written
    # The longest end of the old path that lies in a folder around the run. Every run has a file of the
    # policy's name, so that alone says nothing.
    shortest = 2 if path.name == checkpoint.FILE_NAME else 1
    for first in range(1, len(path.parts) - shortest + 1):
        for home in (run, *run.parents):
            candidate = home.joinpath(*path.parts[first:])
            if _exists(candidate) and candidate not in (run, run / checkpoint.FILE_NAME):
                warnings.warn(f"{written} is gone; the run goes on with {candidate}", stacklevel=2)
                return str(candidate)
    return written


def _exists(path: Path) -> bool:
    return os.path.exists(path) or os.path.exists(f"{path}.zip")  # noqa: PTH110  (they never raise)


def _with_specs(recipe: Recipe, change: Callable[[AgentSpec], AgentSpec]) -> Recipe:
    def changed(name: str) -> str:
        if name.startswith(OBJECT):
            return name
        spec = AgentSpec.parse(name)
        new = change(spec)
        return str(new) if spec.paths or new != spec else name

    return recipe.with_agents(changed)
