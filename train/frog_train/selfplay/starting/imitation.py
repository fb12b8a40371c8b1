"""The setting `imitate`: behavioural cloning, as a stage of its own before any algorithm's self-play."""

import math
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from torch import Tensor
from torch.nn.functional import cross_entropy

from frog_envs import Decisions
from frog_envs.engine.structs import Array
from frog_envs.rewards import is_margin, largest_return
from frog_train.selfplay.fitting.fitter import Figures, Minibatch
from frog_train.selfplay.fitting.memory import replay
from frog_train.selfplay.learner import Learner
from frog_train.selfplay.loop import Loop, Status
from frog_train.selfplay.playing.actor import Rollout
from frog_train.selfplay.starting.teachers import Teacher

FEWEST_UPDATES = 20  # so that the learning rate falls in small steps
FEWEST_GRADIENT_STEPS = 500  # a short imitation gets smaller minibatches, down to the size below
SMALLEST_MINIBATCH = 64


class ImitationLoop(Loop):
    """The loop over `imitate_steps`. In a team only the leader has a teacher, and the others follow it."""

    def __init__(
        self,
        learner: Learner,
        teacher: Teacher | None,
        folder: Path,
        seconds: float,
        stops: list[int],
        on_status: Callable[[Status], None],
    ) -> None:
        super().__init__(learner, folder, seconds, stops, on_status)
        self._teacher, self._overlaps = teacher, False

    @property
    def progress(self) -> float:
        return self.learner.steps / self.recipe.train.imitation_steps

    def _spend(self, seconds: float) -> None:
        super()._spend(seconds)
        self.learner.imitation_seconds = self.seconds

    def _in_turn(self) -> dict[str, float]:
        learner, settings = self.learner, self.recipe.train
        left = settings.imitation_steps - learner.steps
        moves = min(settings.games * settings.rollout, math.ceil(settings.imitation_steps / FEWEST_UPDATES))
        shown = None
        if self._teacher:
            shown = self._teacher.demonstrate(min(moves, left), learner.rng, self._stops)[:left]
        rollout, returns = self._as_rollout(shown)
        known = rollout.seats[:-1] >= 0
        learner.steps = learner.steps_played = learner.steps + learner.team.total(int(known.sum()))
        size = min(
            settings.batch_size, max(settings.imitation_steps // FEWEST_GRADIENT_STEPS, SMALLEST_MINIBATCH)
        )
        return learner.fitter.fit(partial(self._loss, rollout), rollout, known, {"returns": returns}, size)

    def _as_rollout(self, shown: Decisions | None) -> tuple[Rollout, Array]:
        """One game in each column, with no seat after its end, and the returns by step and game."""
        game, numbers = self.recipe.game, shown.games if shown else np.zeros(0, np.int64)
        _, starts, games = np.unique(numbers, return_index=True, return_inverse=True)
        steps = np.arange(len(games)) - starts[games]
        length = int(steps.max(initial=0)) + 1
        rollout = Rollout(game, length, max(len(starts), 1), self.learner.network.memory_size)
        rollout.length, rollout.seats[:], rollout.dones[-1] = length, -1, True
        returns = np.zeros(rollout.dones.shape, np.float32)
        if shown:
            for name in ("observations", "masks", "actions", "seats"):
                getattr(rollout, name)[steps, games] = getattr(shown, name)
            returns[steps, games] = shown.returns / largest_return(game, is_margin(self.recipe.train.reward))
        return rollout, returns

    def _loss(self, rollout: Rollout, minibatch: Minibatch) -> tuple[Tensor, Figures]:
        """The values learn too, so that self-play and search can go on from them."""
        network = self.learner.network
        if network.memory_size:
            logits, values = replay(network, rollout, minibatch.rows)
        else:
            logits, values = network.masked(minibatch.observations, minibatch.masks)
        minibatch.logits, minibatch.values = logits, values
        errors = (values - minibatch.returns)[minibatch.returns.isfinite()]  # unfinished games have none
        figures = {
            "imitation_loss": cross_entropy(logits, minibatch.actions),
            "value_loss": errors.square().sum() / max(len(errors), 1),
            "agreement": (logits.argmax(1) == minibatch.actions).float().mean(),
        }
        return figures["imitation_loss"] + self.recipe.train.value_weight * figures["value_loss"], figures
