"""The training loop: collect, update, log. It alone keeps the budget and writes the run's checkpoints."""

import math
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from frog_agents.networks.agent import policy_agent
from frog_agents.networks.isolation import isolated
from frog_envs.rewards import seems_constant_sum
from frog_train.measure.evaluation import evaluate
from frog_train.runs import checkpoints, run_folder
from frog_train.runs.metrics import MetricsLog
from frog_train.selfplay.learner import Learner

MOST_LINES = 1000  # of losses, for one budget


@dataclass(frozen=True)
class Status:
    """Where a run stands after an update. `metrics` is the line that was logged for it, if any."""

    progress: float
    steps: int
    steps_per_second: float
    seconds_left: float
    win_rate: float | None  # the latest
    metrics: dict[str, float] | None = None
    mean_return: float | None = None  # the latest, where the run is not for wins


class Loop:
    """Its clock stops while it logs, so measuring and saving cost the budget nothing.

    Every process of a team runs one, by the leader's clock. Only the leader's logs and saves.
    """

    def __init__(
        self,
        learner: Learner,
        folder: Path,
        seconds: float,
        stops: list[int],
        on_status: Callable[[Status], None],
    ) -> None:
        self.learner, self.recipe, self.folder = learner, learner.recipe, folder
        self.seconds = self._saved_at = seconds
        self._stops, self._on_status = stops, on_status
        if learner.team.leads:
            self._metrics = MetricsLog(folder, learner.steps)
            checkpoints.drop_policies_after(folder, learner.steps)
        self._kept_at = learner.steps
        self._at_start = (learner.steps, seconds, self.progress)
        self._at_last_line = (learner.steps, seconds, -1.0)
        self._measurements = self._measurements_due()
        self._measured: dict[str, float] = {}
        self._overlaps = learner.overlaps
        self._next_rollout: Any = None

    def run(self) -> None:
        learner, team = self.learner, self.learner.team
        if self._overlaps:
            learner.actor.detach()
        with ThreadPoolExecutor(1) as updater:
            while self.progress < 1 and not team.agrees_to_stop(self._stops):
                began, progress = time.perf_counter(), self.progress
                with learner.iteration(progress):
                    losses = self._side_by_side(updater) if self._overlaps else self._in_turn()
                    team.copy_leaders(learner.network.state_dict().values())
                    learner.require_sanity(losses)
                self._spend(team.leaders(time.perf_counter() - began))
                learner.update_averages(progress, self.progress)
                if team.leads:
                    self._log(losses)
        self._save_if_changed()

    def _in_turn(self) -> dict[str, float]:
        learner = self.learner
        rollout = learner.collect(self._is_cut_short)
        learner.steps += learner.team.total(learner.steps_played - learner.steps)
        learner.steps_played = learner.steps
        return learner.update(rollout)

    def _side_by_side(self, updater: ThreadPoolExecutor) -> dict[str, float]:
        """The next rollout is always played by the weights from before this update, so runs repeat."""
        learner, actor = self.learner, self.learner.actor

        def update(rollout: Any) -> dict[str, float]:
            losses = learner.update(rollout)
            actor.cores += 1
            return losses

        actor.network.load_state_dict(learner.network.state_dict())
        if learner.steps_played == learner.steps:
            self._next_rollout = learner.collect(self._is_cut_short)
        learner.steps = learner.steps_played
        actor.cores -= 1  # if the update must wait for a core while it holds the GIL, every thread waits
        losses = updater.submit(update, self._next_rollout)
        if not self._is_cut_short():
            self._next_rollout = learner.collect(self._is_cut_short)
        return losses.result()

    @property
    def progress(self) -> float:
        """How much of the budget is spent, from 0 to 1. Imitation is no part of it."""
        learner, budget = self.learner, self.recipe.train
        if budget.minutes:
            return min((self.seconds - (learner.imitation_seconds or 0)) / (60 * budget.minutes), 1.0)
        return min((learner.steps - budget.imitation_steps) / budget.steps, 1.0) if budget.steps else 1.0

    def _spend(self, seconds: float) -> None:
        self.seconds += seconds

    def _is_cut_short(self) -> bool:
        learner = self.learner  # it counts on the other processes having played as much
        played = learner.steps + (learner.steps_played - learner.steps) * learner.team.size
        return bool(self._stops) or played - self.recipe.train.imitation_steps >= (
            self.recipe.train.steps or math.inf
        )

    def _log(self, losses: Mapping[str, float]) -> None:
        """After an update, where the learner's state is whole."""
        is_last = self.progress == 1 or bool(self._stops)
        is_measured = self._measurements_due() > self._measurements and not self._stops
        self._keep_if_due()
        if is_last:  # first, so that a baseline that fails loses no training
            self.save()
        try:
            is_logged = is_last or is_measured or self.progress >= self._at_last_line[2] + 1 / MOST_LINES
            line = self._line(losses, is_measured) if is_logged else None
            if line and not self._metrics.add(line):
                line = None
            if not is_last and self.seconds >= self._saved_at + self.recipe.train.checkpoint_seconds:
                self.save()
            self._report(line)
        except BaseException:  # a user's callback may raise to end the run
            self._save_if_changed()
            raise

    def _keep_if_due(self) -> None:
        steps, every = self.learner.steps, self.recipe.train.keep_steps
        if every and steps // every > self._kept_at // every:
            with isolated():
                checkpoints.keep_policy(self.folder, steps, self.learner.policy_bytes())
            self._kept_at = steps

    def _save_if_changed(self) -> None:
        if self.seconds > self._saved_at and self.learner.team.leads:
            self.save()

    def save(self) -> None:
        self._saved_at = self.seconds
        with isolated():  # copying from a GPU is work for it
            state, policy = self.learner.state(self.seconds), self.learner.policy_bytes()
        run_folder.write_checkpoint(self.folder, state, policy)

    def _measurements_due(self) -> int:
        return math.floor(self.progress * self.recipe.train.evaluations)

    def _line(self, losses: Mapping[str, float], is_measured: bool) -> dict[str, float]:
        learner, (steps, seconds, _) = self.learner, self._at_last_line
        figures = {
            "seconds": self.seconds,
            "steps_per_second": (learner.steps - steps) / (self.seconds - seconds),
            **(self._measure() if is_measured else {}),
            **learner.pool.figures(),
            "learning_rate": learner.learning_rate,
            "entropy_weight": learner.entropy_weight,
            **losses,
        }
        self._at_last_line = (learner.steps, self.seconds, self.progress)
        return {"steps": learner.steps} | {name: float(f"{value:.7g}") for name, value in figures.items()}

    def _measure(self) -> dict[str, float]:
        game, settings = self.recipe.game, self.recipe.train
        agent, baseline = policy_agent(game, 0, self.learner.policy), self.recipe.agent(settings.baseline)
        match = partial(
            evaluate, games=settings.baseline_games, seed=self.learner.steps, reward=settings.reward
        )
        result = match(game, agent, baseline)
        figures = {"win_rate": result.win_rate}
        if result.reward != "win":
            figures["mean_return"] = result.headline.mean
        if game.players > 1 and not seems_constant_sum(game):
            figures["self_play_return"] = match(game, agent, agent).headline.mean
        if self.learner.tracker:
            figures["exploitability"] = self.learner.tracker.measure(agent)
        self._measurements, self._measured = self._measurements_due(), figures
        return figures

    def _report(self, line: dict[str, float] | None) -> None:
        steps, seconds, progress = self._at_start
        speed = (self.learner.steps - steps) / (self.seconds - seconds)
        left = (1 - self.progress) * (self.seconds - seconds) / max(self.progress - progress, 1e-12)
        win_rate, mean_return = self._measured.get("win_rate"), self._measured.get("mean_return")
        self._on_status(Status(self.progress, self.learner.steps, speed, left, win_rate, line, mean_return))
