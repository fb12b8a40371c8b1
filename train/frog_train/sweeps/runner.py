"""Keeps a sweep's folder: sends its unfinished runs to workers, and stores what comes back."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from frog_envs import FrogError
from frog_envs.rewards import reward_kind
from frog_train.measure.figures import Evaluation
from frog_train.runs import run_folder
from frog_train.runs.recipe import Recipe
from frog_train.sweeps.plan import Point, SweepPlan, SweepRun, learning_tables
from frog_train.sweeps.results import (
    FILE_NAME,
    SCORE_FILE,
    PointResult,
    RunResult,
    Score,
    SweepResult,
    read_score,
)
from frog_train.sweeps.task import Note, Task, train_and_evaluate
from frog_train.system.files import is_vacant, sole_use
from frog_train.system.stored import RETURN_FIGURES, WIN_FIGURES, returns_of
from frog_train.workers.parcels import code_for, read_folder, write_folder
from frog_train.workers.pool import Workers, spread


class Sweep:
    """A plan's runs in a folder. Nothing is written until `run`."""

    def __init__(self, plan: SweepPlan, folder: Path) -> None:
        begun = [path.name for path in folder.glob("*-seed*")]
        if (folder / FILE_NAME).exists():
            stored = SweepResult.read(folder / FILE_NAME)  # a newer or foreign file is not ours to replace
            begun += [run.folder for point in stored.ranking for run in point.runs]
        elif not is_vacant(folder):
            raise FrogError(f"{folder} already exists and holds no {FILE_NAME}; choose another --out")
        opponents = {score.opponent for name in set(begun) if (score := read_score(folder / name))}
        self.plan, self.folder = plan.as_begun({name.partition("-")[0] for name in begun}, opponents), folder
        self.scores = {run.name: score for run in self.plan.runs if (score := self._score(run))}
        self.errors: dict[str, str] = {}
        self._progress = dict.fromkeys(self.scores, 1.0)
        self._stored_steps: dict[str, int] = {}
        self._locks: dict[str, ExitStack] = {}  # a run's is held for as long as a worker has the run

    def _score(self, run: SweepRun) -> Score | None:
        score = read_score(self.folder / run.name)
        wanted = run.point.opponent.identity, self.plan.settings.games
        return score if score and (score.opponent, score.games) == wanted else None

    def others(self) -> int:
        """How many runs the folder holds that are not in the plan."""
        found = {path.parent.name for path in self.folder.glob(f"*/{run_folder.SETTINGS}")}
        return len(found - {run.name for run in self.plan.runs})

    def run(
        self,
        workers: Workers,
        stops: Sequence[int] = (),
        on_progress: Callable[[float], None] = lambda done: None,
    ) -> None:
        runs, points, sent = self.plan.runs, self.plan.points, list[SweepRun]()
        code = code_for(
            points[0].recipe.game,
            (each for point in points for each in (point.opponent, *point.agents.values())),
            (point.network for point in points if point.network),
            (name for point in points for name in point.recipe.train.function_names),
        )

        def tasks() -> Iterator[Task]:
            for run in runs:
                if run.name not in self.scores and (task := self._task(run)):
                    all_locks.push(self._locks[run.name])
                    sent.append(run)
                    yield task

        def on_note(note: Note) -> None:
            self._store(note)
            on_progress(sum(self._progress.values()) / len(runs))

        self.folder.mkdir(parents=True, exist_ok=True)
        with sole_use(self.folder), ExitStack() as all_locks:
            self._write_result()
            results = spread(workers, train_and_evaluate, tasks(), code=code, on_note=on_note, stops=stops)
            for place, result in results:
                if result is not None or not stops:
                    self._finish(sent[place], result)
                    self._write_result()
                self._locks.pop(sent[place].name).close()
            self._write_result()

    def _task(self, run: SweepRun) -> Task | None:
        folder = self.folder / run.name
        recipe = run.recipe.with_agents(lambda name: run.point.agents[name].full_name)
        try:
            folder.mkdir(exist_ok=True)
            with ExitStack() as lock:
                lock.enter_context(sole_use(folder))
                if (folder / run_folder.SETTINGS).exists():
                    _require_same(folder, recipe)
                state = run_folder.read_state(folder)
                run_folder.write_settings(folder, recipe)
                files = read_folder(folder)
                self._locks[run.name] = lock.pop_all()
        except (FrogError, OSError) as error:
            self.errors[run.name] = str(error)
            return None
        files.pop(SCORE_FILE, None)
        self._stored_steps[run.name] = state.counters.steps if state else 0
        return Task(run, files, self.plan.settings.games)

    def _store(self, note: Note) -> None:
        self._progress[note.name] = note.progress
        # When Dask loses a worker, it starts the task afresh: early checkpoints must not replace later ones.
        if note.files is not None and (note.steps >= self._stored_steps[note.name] or note.progress == 1):
            write_folder(self.folder / note.name, note.files)
            self._stored_steps[note.name] = note.steps

    def _finish(self, run: SweepRun, result: Evaluation | FrogError | None) -> None:
        self._progress[run.name], folder = 1.0, self.folder / run.name
        if not isinstance(result, Evaluation):
            self.errors[run.name] = str(result or "its worker was told to stop")
            return
        self.scores[run.name] = score = Score(
            policy=run_folder.policy_digest(folder),
            opponent=run.point.opponent.identity,
            games=result.games,
            deal_seed=run.seed,
            win_rate=result.win_rate,
            low=result.low,
            high=result.high,
            **returns_of(result),
        )
        score.write(folder / SCORE_FILE)

    def _write_result(self) -> None:
        self.result().write(self.folder / FILE_NAME)

    def result(self) -> SweepResult:
        settings, points = self.plan.settings, map(self._point_result, self.plan.points)
        rewards = {reward_kind(each.recipe.game, each.recipe.train.reward) for each in self.plan.points}
        reward: Any = rewards.pop() if len(rewards) == 1 else "win"  # which every run has a figure for

        def place(point: PointResult) -> float:
            mean = point.headline(reward)[0]
            return math.inf if mean is None else -mean

        return SweepResult(
            game=self.plan.points[0].recipe.game.id.removesuffix("_v0"),
            opponent=settings.opponent,
            games=settings.games,
            ranking=sorted(points, key=place),
            reward=reward,
        )

    def _point_result(self, point: Point) -> PointResult:
        runs = [SweepRun(point, seed) for seed in self.plan.settings.seeds]
        return PointResult.of(point.values, [self.run_result(run) for run in runs])

    def run_result(self, run: SweepRun) -> RunResult:
        if score := self.scores.get(run.name):
            figures = score.model_dump(include={"deal_seed", *WIN_FIGURES, *RETURN_FIGURES})
            return RunResult(folder=run.name, seed=run.seed, status="finished", **figures)
        error = self.errors.get(run.name)
        return RunResult(
            folder=run.name,
            seed=run.seed,
            status="failed" if error else "unfinished",
            deal_seed=run.seed,
            error=error,
        )


def _require_same(folder: Path, recipe: Recipe) -> None:
    """A run that was edited or trained further by hand is no longer the sweep's. Agents' files may move."""
    found, wanted = (
        learning_tables(each.with_agents(lambda name: ""))
        for each in (run_folder.read_settings(folder), recipe)
    )
    if found != wanted:
        raise FrogError(f"the settings in {folder} were changed outside the sweep; move that folder away")
