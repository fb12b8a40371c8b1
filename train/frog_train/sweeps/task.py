"""One run of a sweep, as a worker sees it: the run's folder arrives as bytes, and goes back as bytes."""

import signal
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import frog_agents
from frog_agents.networks import checkpoint
from frog_envs.engine.threads import limited_to
from frog_train.measure.evaluation import evaluate
from frog_train.measure.figures import Evaluation
from frog_train.runs import run_folder
from frog_train.sweeps.plan import SweepRun
from frog_train.system.signals import stop_requests
from frog_train.workers.child import tell
from frog_train.workers.parcels import read_folder, unpacked, write_folder

if TYPE_CHECKING:
    from frog_train.selfplay.loop import Status

PROGRESS_STEP = 0.01


@dataclass(frozen=True)
class Task:
    run: SweepRun
    files: dict[str, bytes]
    games: int


@dataclass(frozen=True)
class Note:
    """How far a run has come, with its files if there is a new checkpoint."""

    name: str
    progress: float
    steps: int
    files: dict[str, bytes] | None


def train_and_evaluate(task: Task) -> Evaluation | None:
    """The trained run's evaluation, or None if the worker was told to stop first."""
    run, point = task.run, task.run.point
    with (
        tempfile.TemporaryDirectory() as scratch,
        unpacked([point.opponent, *point.agents.values()]) as (opponent, *names),
    ):
        folder, here = Path(scratch), dict(zip(point.agents, names, strict=True))
        frog_agents.load(opponent, run.recipe.game, 0)  # a mistake here must not wait for the training
        write_folder(folder, task.files)
        recipe = run.recipe.with_agents(here.__getitem__)
        run_folder.write_settings(folder, recipe)
        if not _train(run, folder, recipe.typed_names):
            return None
        with limited_to(run.recipe.train.threads):
            # Seeds get their own deals, so their luck averages out. Settings share them, to compare well.
            return evaluate(
                run.recipe.game,
                scratch,
                opponent,
                games=task.games,
                seed=run.seed,
                reward=run.recipe.train.reward,
            )


def _train(run: SweepRun, folder: Path, typed_names: Mapping[str, str] | None) -> bool:
    from frog_train.selfplay import training  # loads torch, which the client never needs

    told, sent = 0.0, None

    def on_status(status: "Status") -> None:
        nonlocal told, sent
        if stops:  # it came before training listened
            signal.raise_signal(signal.SIGTERM)
        state = (folder / run_folder.STATE).stat()
        saved = (state.st_ino, state.st_mtime_ns)
        if status.progress < 1 and (saved != sent or abs(status.progress - told) >= PROGRESS_STEP):
            tell(Note(run.name, status.progress, status.steps, _files(folder) if saved != sent else None))
            told, sent = status.progress, saved

    with stop_requests() as stops:  # held until the last checkpoint has left
        done = training.resume(folder, on_status=on_status, typed_names=typed_names)
        tell(Note(run.name, told if done.signal else 1.0, done.steps, _files(folder)))
    return not (stops or done.signal)


def _files(folder: Path) -> dict[str, bytes]:
    """Ordered so that the run resumes wherever writing them stops. The client keeps its own settings."""
    files = read_folder(folder)
    del files[run_folder.SETTINGS]
    last = {name: files.pop(name) for name in (run_folder.STATE, checkpoint.FILE_NAME)}
    return files | last
