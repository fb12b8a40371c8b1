"""Takes a learner through a run's stages, imitation and then self-play, as leader or follower."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from pkgutil import resolve_name

import numpy as np

from frog_agents.networks import checkpoint
from frog_agents.networks.agent import policy_agent
from frog_agents.networks.building import weights_of
from frog_agents.networks.isolation import isolated
from frog_envs import FrogError
from frog_envs.printing import command_line
from frog_train.measure.evaluation import evaluate
from frog_train.runs import run_folder
from frog_train.runs.metrics import read_metrics
from frog_train.runs.recipe import Recipe
from frog_train.selfplay.learner import Learner
from frog_train.selfplay.loop import Loop, Status
from frog_train.selfplay.outcome import Run, using_threads
from frog_train.selfplay.processes.briefing import brief, briefed
from frog_train.selfplay.processes.joining import team_to_lead
from frog_train.selfplay.processes.team import LostProcessError, Team
from frog_train.selfplay.starting.imitation import ImitationLoop
from frog_train.selfplay.starting.teachers import Teacher, teacher_for
from frog_train.system.signals import stop_requests

LEARNERS = {  # loaded when asked for, since SB3 takes a second
    "ppo": "frog_train.selfplay.ppo:PPO",
    "sarsa": "frog_train.selfplay.sarsa:Sarsa",
    "maskable_ppo": "frog_train.selfplay.maskable_ppo:StockMaskablePPO",
}

OnStatus = Callable[[Status], None]


@contextmanager
def leading(recipe: Recipe, saved: run_folder.SavedState | None) -> Iterator[Learner]:
    """This process's learner, with any others ready to follow it."""
    with team_to_lead(recipe.train, follow) as team, using_threads(team.share_of(recipe.train)):
        learner = _ready(recipe, saved, team)
        brief(learner, saved.counters.seconds if saved else 0.0)
        yield learner


def lead(learner: Learner, teacher: Teacher | None, folder: Path, seconds: float, on_status: OnStatus) -> Run:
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


def teacher_of(learner: Learner) -> Teacher | None:
    return teacher_for(learner.recipe, learner.network.memory_size > 0) if learner.is_imitating else None


def _ready(recipe: Recipe, saved: run_folder.SavedState | None, team: Team) -> Learner:
    """A learner with everything that it calls compiled, so that its clock counts training alone."""
    with isolated():
        learner = resolve_name(LEARNERS[recipe.train.algorithm])(recipe, saved, team)
    game, agent = recipe.game, policy_agent(recipe.game, 0, learner.network)
    for opponent in dict.fromkeys([recipe.train.baseline] * team.leads + [*recipe.train.opponents]):
        evaluate(game, agent, recipe.agent(opponent), games=game.players)
    return learner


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


@isolated()
def _is_stored(learner: Learner, folder: Path) -> bool:
    """A finished run's policy must keep its bytes, by which sweeps and results know it."""
    try:
        stored = checkpoint.read(folder / checkpoint.FILE_NAME).weights
    except FrogError:
        return False
    weights = weights_of(learner.policy)
    return all(np.array_equal(stored.get(name, ()), each) for name, each in weights.items())
