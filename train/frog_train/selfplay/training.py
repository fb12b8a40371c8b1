"""Starts and resumes the run that a recipe describes."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np
import torch

import frog_agents
from frog_agents.core.game_agents import agents_of
from frog_agents.networks import checkpoint
from frog_agents.networks.agent import policy_agent
from frog_agents.networks.building import network_from, weights_of
from frog_agents.networks.isolation import isolated
from frog_envs import FrogError
from frog_envs.engine.threads import limited_to, thread_count
from frog_envs.printing import command_line
from frog_envs.rewards import seems_constant_sum
from frog_pickles import portable
from frog_train.measure.evaluation import evaluate
from frog_train.measure.figures import Evaluation
from frog_train.runs import run_folder
from frog_train.runs.checkpoints import kept_policies
from frog_train.runs.metrics import read_metrics
from frog_train.runs.moving import with_agents_found, with_full_paths
from frog_train.runs.recipe import Recipe, recipe_from, with_budget
from frog_train.runs.settings import TrainSettings
from frog_train.selfplay.briefing import brief, briefed
from frog_train.selfplay.imitation import ImitationLoop
from frog_train.selfplay.joining import team_to_lead
from frog_train.selfplay.learner import Learner
from frog_train.selfplay.loop import Loop, Status
from frog_train.selfplay.teachers import Teacher, teacher_for
from frog_train.selfplay.team import LostProcessError, Team
from frog_train.system.cores import torch_threads
from frog_train.system.files import is_vacant, new_folder, sole_use
from frog_train.system.signals import stop_requests

RUNS = Path("runs")
LEARNERS = {  # loaded when asked for, since SB3 takes a second
    "ppo": "frog_train.selfplay.ppo:PPO",
    "sarsa": "frog_train.selfplay.sarsa:Sarsa",
    "maskable_ppo": "frog_train.selfplay.maskable_ppo:StockMaskablePPO",
}

OnStatus = Callable[[Status], None]


@portable
@dataclass(frozen=True)
class Run:
    """A training run, as `train` and `resume` leave it.

    Attributes:
        out: Its folder, which is also the trained agent's name.
        recipe: Its game and settings.
        steps: The learner's decisions, with those before any resume.
        seconds: The time that they took.
        signal: The signal that stopped it early, if any.
        metrics: The lines of its `metrics.jsonl`.
        results: The final evaluations, by opponent.
    """

    out: Path
    recipe: Recipe = field(repr=False)
    steps: int
    seconds: float
    signal: int | None = None
    metrics: list[dict[str, float]] = field(default_factory=list, repr=False)
    results: dict[str, Evaluation] = field(default_factory=dict, repr=False)
    _full_path: Path = field(default=Path(), repr=False)

    @property
    def checkpoints(self) -> dict[int, Path]:
        """The policies that `keep_steps` kept, by their steps. Each path is an agent's name."""
        return kept_policies(self._full_path)

    def agent(self, seed: int | None = None) -> Any:
        """The trained agent, read from the folder.

        Args:
            seed: Makes its moves repeat.
        """
        game, network_class = self.recipe.game, self.recipe.objects.get(self.recipe.train.network)
        if network_class is None:
            return frog_agents.load(self._full_path, game, seed)
        # The very class that was trained: a notebook may have given its name to another since.
        saved = checkpoint.read(self._full_path / checkpoint.FILE_NAME, game)
        return policy_agent(game, seed, network_from(saved, game, network_class))


def train(recipe: Recipe, out: Path | None = None, on_status: OnStatus = lambda status: None) -> Run:
    """Train in a new folder, by default under runs/."""
    _require_vacant(out)
    recipe = with_full_paths(recipe)
    with _leading(recipe, None) as learner:  # first, so that a mistake in the recipe leaves no folder
        teacher = _teacher(learner)
        folder = out or new_folder(RUNS, recipe.game.name)
        folder.mkdir(parents=True, exist_ok=True)
        with sole_use(folder):
            _require_vacant(folder)
            return _run(learner, teacher, folder, 0.0, on_status)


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
        with _leading(recipe, saved) as learner:
            return _run(learner, _teacher(learner), folder, done.seconds, on_status)


def follow(team: Team) -> Run:
    """Train beside a team's leader, who alone measures and writes. So the run has no metrics or results."""
    with briefed(team) as (recipe, saved), using_threads(team.share_of(recipe.train)):
        learner = _ready(recipe, saved, team)
        with stop_requests() as stops:
            team.total(0)
            folder = Path(os.fsdecode(team.leaders_bytes()))
            for loop in _stages(learner, None, folder, saved.counters.seconds, stops, lambda status: None):
                loop.run()
    return Run(folder, recipe, learner.steps, loop.seconds, stops[0] if stops else None, [], {}, folder)


def with_results(run: Run) -> Run:
    """Measure a finished run against `random`, and `greedy` if the game has one, and store that with it.

    Where seats can gain together, it also plays with copies of itself.
    """
    if run.signal:
        return run
    game, agent, reward = run.recipe.game, run.agent(0), run.recipe.train.reward
    opponents: dict[str, Any] = {"random": "random"}
    if game.players > 1:
        opponents[agents_of(game).baseline] = agents_of(game).baseline
        if not seems_constant_sum(game):
            opponents["itself"] = run.agent(1)
    with using_threads(run.recipe.train):
        results = {name: evaluate(game, agent, each, reward=reward) for name, each in opponents.items()}
    run_folder.write_results(run.out, run.steps, {name: each.as_dict() for name, each in results.items()})
    return replace(run, results=results)


@contextmanager
def using_threads(settings: TrainSettings) -> Iterator[None]:
    before, threads = torch.get_num_threads(), thread_count(settings.threads)
    torch.set_num_threads(torch_threads(threads, settings.network, settings.algorithm, settings.width))
    try:
        with limited_to(settings.threads):
            yield
    finally:
        torch.set_num_threads(before)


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


@contextmanager
def _leading(recipe: Recipe, saved: run_folder.SavedState | None) -> Iterator[Learner]:
    """This process's learner, with any others ready to follow it."""
    with team_to_lead(recipe.train, follow) as team, using_threads(team.share_of(recipe.train)):
        learner = _ready(recipe, saved, team)
        brief(learner, saved.counters.seconds if saved else 0.0)
        yield learner


def _ready(recipe: Recipe, saved: run_folder.SavedState | None, team: Team) -> Learner:
    """A learner with everything that it calls compiled, so that its clock counts training alone."""
    with isolated():
        learner = resolve_name(LEARNERS[recipe.train.algorithm])(recipe, saved, team)
    game, agent = recipe.game, policy_agent(recipe.game, 0, learner.network)
    for opponent in dict.fromkeys([recipe.train.baseline] * team.leads + [*recipe.train.opponents]):
        evaluate(game, agent, recipe.agent(opponent), games=game.players)
    return learner


def _teacher(learner: Learner) -> Teacher | None:
    return teacher_for(learner.recipe, learner.network.memory_size > 0) if learner.is_imitating else None


def _stages(
    learner: Learner,
    teacher: Teacher | None,
    folder: Path,
    seconds: float,
    stops: list[int],
    on_status: OnStatus,
) -> Iterator[Loop]:
    """Imitation if any is left, and then self-play. Run each before taking the next."""
    if learner.is_imitating:
        yield (imitation := ImitationLoop(learner, teacher, folder, seconds, stops, on_status))
        seconds = imitation.seconds
    if not learner.is_imitating:  # or else a signal stopped it
        yield Loop(learner, folder, seconds, stops, on_status)


def _run(learner: Learner, teacher: Teacher | None, folder: Path, seconds: float, on_status: OnStatus) -> Run:
    recipe, full_path = learner.recipe, folder.absolute()
    with stop_requests() as stops:
        run_folder.write_settings(full_path, recipe)
        learner.team.leaders_bytes(os.fsencode(full_path))
        try:
            for loop in _stages(learner, teacher, full_path, seconds, stops, on_status):
                if loop.progress < 1 or not _is_stored(learner, full_path):
                    loop.save()
                loop.run()
        except LostProcessError as error:
            again = command_line("frog", "train", "--resume", folder)
            error.advice = f". The run's last checkpoint is whole; go on with: {again}"
            raise
    signal, metrics = stops[0] if stops else None, read_metrics(full_path)
    return Run(folder, recipe, learner.steps, loop.seconds, signal, metrics, {}, full_path)


@isolated()
def _is_stored(learner: Learner, folder: Path) -> bool:
    """A finished run's policy must keep its bytes, by which sweeps and results know it."""
    try:
        stored = checkpoint.read(folder / checkpoint.FILE_NAME).weights
    except FrogError:
        return False
    weights = weights_of(learner.network)
    return all(np.array_equal(stored.get(name, ()), each) for name, each in weights.items())


def _require_vacant(folder: Path | None) -> None:
    if folder is None or is_vacant(folder):
        return
    if not (folder / run_folder.SETTINGS).exists():
        raise FrogError(f"{folder} already exists; choose another --out")
    again = command_line("frog", "train", "--resume", folder)
    raise FrogError(f"{folder} already exists and holds a run; choose another --out, or go on with: {again}")
