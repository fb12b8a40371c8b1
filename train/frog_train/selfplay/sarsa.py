"""The algorithm `sarsa`: expected Sarsa(lambda), on a network that rates moves.

There is no policy gradient: with every move rated, the best policy is the softmax of the ratings.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from torch import Tensor
from torch.nn.functional import mse_loss

from frog_agents.networks.network import MoveRater, Network
from frog_envs import FrogError
from frog_envs.engine.structs import Array
from frog_train.selfplay.fitting.fitter import Figures, Minibatch
from frog_train.selfplay.learner import Learner
from frog_train.selfplay.playing.actor import Rollout
from frog_train.selfplay.starting.rehearsal import draws_at_random


class Sarsa(Learner):
    network: MoveRater

    @cached_property
    def overlaps(self) -> bool:  # type: ignore[override]
        """MPS crashes under two threads. A team's calls must come in one order, and so must random draws.

        An `extra_loss` may draw too, or ask an agent, which would wait for ever for the loop's `isolated`.
        """
        has_spare_thread = self.settings.threads > 1 and self.device.type != "mps" and self.team.size == 1
        if not has_spare_thread or self.settings.extra_loss:
            return False
        return not draws_at_random(self.network, self.device)

    def require_fit(self, network: Network) -> None:
        if not isinstance(network, MoveRater):
            raise FrogError(
                "sarsa needs a network that rates moves, as an AfterstateNetwork does; "
                f"train {self.settings.network} with ppo"
            )

    def collect(self, is_cut_short: Callable[[], bool]) -> Rollout:
        actor, rollout = self.actor, self.actor.begin()
        for step in range(self.settings.rollout + 1):
            rows, _ = actor.turns()
            rollout.labels[step] = labels = self.network.labels(actor.batch.positions)
            opinion = actor.opinion(rows, labels=labels[rows] if self.settings.hindsight else None)
            rollout.values[step, rows] = opinion.values
            if step == self.settings.rollout or (step and is_cut_short()):
                break  # these last values stand in for the rest of the games
            actions = actor.step(rows, opinion.probabilities)
            rollout.ratings[step, rows] = opinion.ratings[np.arange(len(rows)), actions]
            self.steps_played += len(rows)
        return rollout

    def estimate(self, rollout: Rollout) -> tuple[Array, Array]:
        """By step and game: lambda-returns, and whether the step has one."""
        advantages, known = rollout.advantages(rollout.ratings, self.settings.gae_lambda)
        return rollout.ratings[: rollout.length] + advantages, known

    def update(self, rollout: Rollout) -> dict[str, float]:
        returns, known = self.estimate(rollout)
        losses = self.fitter.fit(self.loss, rollout, known, {"returns": returns, "labels": rollout.labels})
        self.network.temperature.fill_(self.entropy_weight)
        return losses

    def loss(self, minibatch: Minibatch) -> tuple[Tensor, Figures]:
        """Fits the ratings of the moves made to their returns, and adds the network's own terms."""
        ratings, own_terms = self.network.rate_played(
            minibatch.observations, minibatch.actions, minibatch.labels, self.settings.hindsight
        )
        minibatch.ratings = ratings
        value_loss = mse_loss(ratings, minibatch.returns)
        loss = sum(own_terms.values(), self.settings.value_weight * value_loss)
        return loss, {"value_loss": value_loss} | own_terms
