"""The algorithm `ppo`: clipped PPO (Schulman and others, 2017), with advantages by seat."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn.functional import mse_loss

from frog_agents.networks.network import Network
from frog_envs.engine.structs import Array
from frog_train.selfplay.fitting.fitter import Figures, Minibatch
from frog_train.selfplay.fitting.memory import replay
from frog_train.selfplay.fitting.repeats import Repeats
from frog_train.selfplay.learner import Learner
from frog_train.selfplay.playing.actor import Rollout

LEAST_PROBABILITY = 1e-30
MAGNET_WINDOW = 1 / 60  # as a share of the budget
BARRIER_FADE = 0.85  # the share of its weight that is gone by the end


class PPO(Learner):
    def average_windows(self) -> dict[str, float]:
        return super().average_windows() | ({"magnet": MAGNET_WINDOW} if self.settings.magnet_weight else {})

    def collect(self, is_cut_short: Callable[[], bool]) -> Rollout:
        actor, rollout = self.actor, self.actor.begin()
        rollout.first_memory[:] = actor.memory
        for step in range(self.settings.rollout + 1):
            rows, seats = actor.turns()
            opinion = actor.opinion(rows, memory=actor.memory[rows, seats])
            rollout.values[step, rows] = opinion.values
            if step == self.settings.rollout or (step and is_cut_short()):
                break  # these last values stand in for the rest of the games
            rollout.probabilities[step, rows] = opinion.probabilities
            actor.step(rows, opinion.probabilities)
            actor.memory[rows, seats] = opinion.memory
            actor.memory[actor.batch.done] = 0
            self.steps_played += len(rows)
        return rollout

    def estimate(self, rollout: Rollout) -> tuple[Array, Array, Array]:
        """By step and game: advantages, lambda-returns, and whether the step has them."""
        advantages, known = rollout.advantages(rollout.values, self.settings.gae_lambda)
        return advantages, rollout.values[: rollout.length] + advantages, known

    def update(self, rollout: Rollout) -> dict[str, float]:
        advantages, returns, known = self.estimate(rollout)
        # Over the whole rollout and with the population's deviation, so one sample gives 0 and not NaN.
        mean, deviation = self.team.mean_and_deviation(advantages[known])
        advantages = (advantages - mean) / (deviation + 1e-8)
        targets = {"returns": returns, "advantages": advantages, "probabilities": rollout.probabilities}
        return self.fitter.fit(self.loss, rollout, known, targets)

    def loss(self, minibatch: Minibatch) -> tuple[Tensor, Figures]:
        """The pulls make it a form of magnetic mirror descent (Sokota and others, 2023)."""
        settings, actions, advantages = self.settings, minibatch.actions[:, None], minibatch.advantages
        repeats = (
            Repeats(minibatch.observations, minibatch.masks, settings.balance) if settings.balance else None
        )
        mean = repeats.mean if repeats else torch.mean
        logits, values = self.outputs(self.network, minibatch, repeats)
        minibatch.logits, minibatch.values = logits, values
        # A softmax of its own, since exp is slow where it underflows.
        probabilities, log_probabilities = logits.softmax(1), logits.log_softmax(1)
        old = minibatch.probabilities.gather(1, actions)[:, 0].clamp(min=LEAST_PROBABILITY)
        log_ratio = log_probabilities.gather(1, actions)[:, 0] - old.log()
        ratio, clip = log_ratio.exp(), settings.clip_range
        surrogate = torch.min(advantages * ratio, advantages * ratio.clamp(1 - clip, 1 + clip))
        figures = {
            "policy_loss": -mean(surrogate),
            "value_loss": mean(mse_loss(values, minibatch.returns, reduction="none")),
            "entropy": -mean((probabilities * log_probabilities).sum(1)),
            "approx_kl": (ratio - 1 - log_ratio).detach().mean(),
            "clip_fraction": ((ratio - 1).abs() > clip).float().mean(),
        }
        loss = figures["policy_loss"] + settings.value_weight * figures["value_loss"]
        loss = loss - self.entropy_weight * figures["entropy"]
        if settings.kl_weight:
            old_logs = minibatch.probabilities.clamp(min=LEAST_PROBABILITY).log()
            figures["kl"] = mean((probabilities * (log_probabilities - old_logs)).sum(1))
            loss = loss + settings.kl_weight * figures["kl"]
        if settings.magnet_weight:
            with torch.no_grad():
                magnet, _ = self.outputs(self.averages["magnet"].network, minibatch, repeats)
            gaps = magnet.log_softmax(1) - log_probabilities
            figures["magnet_kl"] = mean((magnet.softmax(1) * gaps).sum(1))
            loss = loss + settings.magnet_weight * figures["magnet_kl"]
        if settings.barrier_weight:  # unlike entropy's, its gradient does not vanish with a probability
            legal = minibatch.masks.float()
            figures["barrier"] = -mean((legal * log_probabilities).sum(1) / legal.sum(1))
            loss = loss + settings.barrier_weight * (1 - BARRIER_FADE * self.progress) * figures["barrier"]
        return loss, figures

    def outputs(self, network: Network, minibatch: Minibatch, repeats: Repeats | None) -> tuple[Tensor, ...]:
        """A network's logits and values for the minibatch. Rows that repeat are worked out once."""
        if network.memory_size:
            return replay(network, self.actor.rollout, minibatch.rows)
        if repeats is None:
            return network.masked(minibatch.observations, minibatch.masks)
        outputs = network.masked(minibatch.observations[repeats.examples], minibatch.masks[repeats.examples])
        return tuple(each.index_select(0, repeats.groups) for each in outputs)
