"""Watches over a learner: its budget, metrics and checkpoints."""

import math
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from frog_agents.networks.agent import policy_agent
from frog_agents.networks.isolation import isolated
from frog_train.measure.evaluation import evaluate
from frog_train.runs import run_folder
from frog_train.runs.metrics import MetricsLog
from frog_train.selfplay.trainee import Trainee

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


class Supervisor:
    """Its clock runs only from `goes_on` to `log`, so measuring and saving cost the budget nothing."""

    def __init__(
        self,
        learner: Trainee,
        folder: Path,
        seconds: float,
        stops: list[int],
        on_status: Callable[[Status], None],
    ) -> None:
        self.learner, self.recipe, self.folder = learner, learner.recipe, folder
        self.seconds = self._saved_at = seconds
        self._stops, self._on_status = stops, on_status
        self._metrics = MetricsLog(folder, learner.steps)
        self._at_start = (learner.steps, seconds, self.progress)
        self._at_last_line = (learner.steps, seconds, -1.0)
        self._measurements = self._measurements_due()
        self._win_rate: float | None = None

    @property
    def progress(self) -> float:
        return run_folder.progress(self.recipe, self.learner.steps, self.seconds)

    def is_stopping(self) -> bool:
        return bool(self._stops)

    def goes_on(self) -> bool:
        self._began = time.perf_counter()
        return self.progress < 1 and not self._stops

    def log(self, losses: Mapping[str, float]) -> None:
        """Called after each update, where the learner's state is whole."""
        self.seconds += time.perf_counter() - self._began
        is_last = self.progress == 1 or self.is_stopping()
        is_measured = self._measurements_due() > self._measurements and not self.is_stopping()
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
            self.save_if_changed()
            raise

    def save_if_changed(self) -> None:
        if self.seconds > self._saved_at:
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
            **({"win_rate": self._measure()} if is_measured else {}),
            "learning_rate": learner.learning_rate,
            "entropy_weight": learner.entropy_weight,
            **losses,
        }
        self._at_last_line = (learner.steps, self.seconds, self.progress)
        return {"steps": learner.steps} | {name: float(f"{value:.7g}") for name, value in figures.items()}

    def _measure(self) -> float:
        game, settings = self.recipe.game, self.recipe.train
        agent, baseline = policy_agent(game, 0, self.learner.network), self.recipe.agent(settings.baseline)
        result = evaluate(game, agent, baseline, games=settings.baseline_games, seed=self.learner.steps)
        self._measurements, self._win_rate = self._measurements_due(), result.win_rate
        return result.win_rate

    def _report(self, line: dict[str, float] | None) -> None:
        steps, seconds, progress = self._at_start
        speed = (self.learner.steps - steps) / (self.seconds - seconds)
        left = (1 - self.progress) * (self.seconds - seconds) / max(self.progress - progress, 1e-12)
        self._on_status(Status(self.progress, self.learner.steps, speed, left, self._win_rate, line))
