"""`sarsa` on several cores: the next rollout is played while the last is learnt from."""

import copy
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np

from frog_agents.networks.isolation import isolated
from frog_envs.engine.structs import Array
from frog_envs.engine.threads import limited_to
from frog_train.selfplay.learner import Learner
from frog_train.selfplay.supervisor import Supervisor


class OverlappingLearner(Learner):
    """A twin plays with the weights of one update ago, whichever thread is faster, so runs repeat."""

    update: Future[dict[str, float]] | None = None  # the twin's: what is being learnt while it plays

    def learn(self, supervisor: Supervisor) -> None:
        twin, budget = copy.copy(self), self.settings.steps or np.inf
        with isolated():
            twin.network, twin.rollout = copy.deepcopy(self.network), copy.deepcopy(self.rollout)
        twin.rng = np.random.default_rng(self.new_seed())
        with ThreadPoolExecutor(1) as updater:
            while supervisor.goes_on():
                with self.iteration(supervisor.progress):
                    self.games.pool_size = self.pool_in_use
                    twin.network.load_state_dict(self.network.state_dict())
                    if twin.steps == self.steps:
                        twin.collect(supervisor.is_stopping)
                    self.steps, self.rollout, twin.rollout = twin.steps, twin.rollout, self.rollout
                    twin.update = updater.submit(self.improve)
                    if twin.steps < budget:
                        twin.collect(supervisor.is_stopping)
                    losses = twin.update.result()
                self.require_sanity(losses, self.games.batch.observations, self.games.batch.masks)
                supervisor.log(losses)

    def _look(self, step: int) -> tuple[Array, Array, Array, list[Array]]:
        """Leave the update its core: if it must wait for one while it holds the GIL, every thread waits."""
        is_learning = self.update is not None and not self.update.done()
        with limited_to(self.settings.threads - is_learning):
            return super()._look(step)
