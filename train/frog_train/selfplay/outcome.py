"""The `Run` that training gives back, and its final evaluations."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import torch

import frog_agents
from frog_agents.core.game_agents import agents_of
from frog_agents.networks import checkpoint
from frog_agents.networks.agent import policy_agent
from frog_agents.networks.building import network_from
from frog_envs.engine.threads import limited_to, thread_count
from frog_envs.rewards import seems_constant_sum
from frog_pickles import portable
from frog_train.measure.evaluation import evaluate
from frog_train.measure.figures import Evaluation
from frog_train.runs import run_folder
from frog_train.runs.checkpoints import kept_policies
from frog_train.runs.recipe import Recipe
from frog_train.runs.settings import TrainSettings
from frog_train.system.cores import torch_threads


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
