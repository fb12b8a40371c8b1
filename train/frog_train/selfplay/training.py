"""Starts and resumes the run that a recipe describes."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from frog_envs import FrogError
from frog_envs.printing import command_line
from frog_train.runs import run_folder
from frog_train.runs.moving import with_agents_found, with_full_paths
from frog_train.runs.recipe import Recipe, recipe_from, with_budget
from frog_train.selfplay.outcome import Run  # released pickles look for it here
from frog_train.selfplay.processes.team import LostProcessError
from frog_train.selfplay.stages import OnStatus, lead, leading, teacher_of
from frog_train.system.files import is_vacant, new_folder, sole_use

RUNS = Path("runs")


def train(recipe: Recipe, out: Path | None = None, on_status: OnStatus = lambda status: None) -> Run:
    """Train in a new folder, by default under runs/."""
    _require_vacant(out)
    recipe = with_full_paths(recipe)
    with leading(recipe, None) as learner:  # first, so that a mistake in the recipe leaves no folder
        teacher = teacher_of(learner)
        folder = out or new_folder(RUNS, recipe.game.name)
        folder.mkdir(parents=True, exist_ok=True)
        with sole_use(folder):
            _require_vacant(folder)
            try:
                return lead(learner, teacher, folder, 0.0, on_status)
            except FrogError as error:
                # Only an update tries the user's functions, so a mistake in them shows this late.
                has_functions = recipe.train.extra_loss or recipe.train.optimizer
                if has_functions and not isinstance(error, LostProcessError):
                    run_folder.clear_if_untrained(folder)
                raise


def resume(
    folder: Path,
    steps: int | None = None,
    minutes: float | None = None,
    on_status: OnStatus = lambda status: None,
    objects: Mapping[str, Any] | None = None,
    hardware: Mapping[str, Any] | None = None,
    typed_names: Mapping[str, str] | None = None,
) -> Run:
    """Go on to the end of a run's budget, or for so many more steps or minutes.

    `hardware` holds a new `device`, `threads` or `processes`, which the run then keeps. `typed_names` are
    for the metrics, where the settings name copies of the opponents.
    """
    run_folder.read_settings(folder)  # so that no lock is put in a folder that is not a run
    with sole_use(folder):
        recipe, saved = run_folder.read_settings(folder), run_folder.read_state(folder)
        done = saved.counters if saved else run_folder.Counters()
        if hardware:
            recipe = _changed(recipe, hardware)
        if steps is not None or minutes is not None:
            recipe = _extended(recipe, done, steps, minutes)
        typed_names = typed_names or (saved.pool.names if saved else None)
        recipe = with_agents_found(replace(recipe, objects=objects or {}, typed_names=typed_names), folder)
        with leading(recipe, saved) as learner:
            return lead(learner, teacher_of(learner), folder, done.seconds, on_status)


def _changed(recipe: Recipe, settings: Mapping[str, Any]) -> Recipe:
    tables = recipe.to_tables()
    return recipe_from(tables | {"train": with_budget(tables["train"], settings)})


def _extended(recipe: Recipe, done: run_folder.Counters, steps: int | None, minutes: float | None) -> Recipe:
    more = {name: value for name, value in (("steps", steps), ("minutes", minutes)) if value is not None}
    checked = _changed(recipe, more).train  # the addition must itself be a valid budget
    spent = {
        "steps": max(done.steps - checked.imitation_steps, 0),
        "minutes": (done.seconds - (done.imitation_seconds or 0)) / 60,
    }
    return _changed(recipe, {name: spent[name] + getattr(checked, name) for name in more})


def _require_vacant(folder: Path | None) -> None:
    if folder is None or is_vacant(folder):
        return
    if not (folder / run_folder.SETTINGS).exists():
        raise FrogError(f"{folder} already exists; choose another --out")
    again = command_line("frog", "train", "--resume", folder)
    raise FrogError(f"{folder} already exists and holds a run; choose another --out, or go on with: {again}")
