"""The algorithm `maskable_ppo`: sb3-contrib's MaskablePPO as it is, against frozen copies of itself."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from types import SimpleNamespace

import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer, MaskableRolloutBufferSamples
from stable_baselines3.common.buffers import RolloutBuffer
from stable_baselines3.common.callbacks import CallbackList
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env import VecMonitor

from frog_agents.gym.sb3 import LearnerVecEnv
from frog_agents.networks.isolation import seeded_numpy
from frog_agents.networks.network import MASKED, MoveRater, Network
from frog_agents.networks.sb3_policy import NetworkPolicy
from frog_envs import Batch, FrogError
from frog_train.selfplay.fitting.fitter import Minibatch, means
from frog_train.selfplay.fitting.optimisers import BuiltInOptimiser, Optimiser
from frog_train.selfplay.learner import Learner
from frog_train.selfplay.playing.actor import require_room
from frog_train.selfplay.playing.pool_games import PoolGames


class StockMaskablePPO(Learner):
    """The learner has one seat of each game. Copies not yet taken play as the first weights did."""

    def require_fit(self, network: Network) -> None:
        if network.memory_size or isinstance(network, MoveRater):
            kind = "with memory" if network.memory_size else "that rates moves"
            name = self.settings.network
            raise FrogError(f"maskable_ppo cannot train {name}, which is a network {kind}; use ppo")

    def default_optimiser(self) -> Optimiser:
        adam = torch.optim.Adam(self.network.parameters(), self.learning_rate, eps=1e-5)  # SB3's choice
        return BuiltInOptimiser(self.network, self.learning_rate, adam)

    def deal(self) -> None:
        settings = self.settings
        require_room(self.game, settings.rollout, settings.games)
        batch_size = max(settings.batch_size, 2)
        while settings.games * settings.rollout % batch_size == 1:  # one sample has no deviation to divide by
            batch_size += 1
        self.env = VecMonitor(LearnerVecEnv(PoolGames(self.game, settings, self.pool)))
        self.model = MaskablePPO(
            NetworkPolicy,
            self.env,
            learning_rate=lambda _: self.learning_rate,
            n_steps=settings.rollout,
            batch_size=batch_size,
            n_epochs=settings.epochs,
            gamma=1.0,
            gae_lambda=settings.gae_lambda,
            clip_range=settings.clip_range,
            vf_coef=settings.value_weight,
            max_grad_norm=settings.max_grad_norm,
            policy_kwargs={"network": self.network},
            device=self.device,
        )
        # With no groups, SB3 leaves the learning rates to our schedule.
        stand_in = SimpleNamespace(param_groups=[], zero_grad=self._begin_gradient, step=self.optimiser.step)
        self.model.policy.optimizer = stand_in  # type: ignore[assignment]
        self.model.rollout_buffer.get = self._minibatches  # type: ignore[assignment]
        # The network may edit what it is given, which is the rollout's own.
        self.model.policy.mlp_extractor.register_forward_pre_hook(lambda _, inputs: inputs[0].clone())
        self.model.policy.mlp_extractor.register_forward_hook(self._note_outputs)
        self.model.set_logger(Logger(None, []))  # or it would make a folder of its own
        self.env.seed(int(self.rng.integers(2**63)) // 2)
        self.probe = Batch(self.game, 16, 0)

    def collect(self, is_cut_short: Callable[[], bool]) -> RolloutBuffer:
        """It estimates the advantages too, and always plays a whole rollout."""
        model, no_callback = self.model, CallbackList([])
        no_callback.init_callback(model)
        model.learn(0, reset_num_timesteps=False)  # the first such call deals the games
        model.collect_rollouts(self.env, no_callback, model.rollout_buffer, model.n_steps)
        self.steps_played += model.n_envs * model.n_steps
        return model.rollout_buffer

    def update(self, rollout: RolloutBuffer) -> dict[str, float]:
        self.model.ent_coef = self.entropy_weight
        self._terms: dict[str, list[torch.Tensor]] = defaultdict(list)
        with seeded_numpy(int(self.rng.integers(2**63))):  # for SB3's shuffles
            self.model.train()
        self.network.eval()
        logged = self.model.logger.name_to_value
        return {
            "policy_loss": logged["train/policy_gradient_loss"],
            "value_loss": logged["train/value_loss"],
            "entropy": -logged["train/entropy_loss"],
            "approx_kl": logged["train/approx_kl"],
            "clip_fraction": logged["train/clip_fraction"],
            **means(self._terms),
        }

    def _minibatches(self, size: int) -> Iterator[MaskableRolloutBufferSamples]:
        """SB3's own, under `augment` if that is set."""
        for samples in MaskableRolloutBuffer.get(self.model.rollout_buffer, size):
            columns = {
                "observations": samples.observations,
                "masks": samples.action_masks,
                "actions": samples.actions.long().flatten(),
            }
            if self.fitter.augmenter:
                columns = self.fitter.augmenter.transformed(columns)
            self._minibatch = seen = Minibatch(
                returns=samples.returns, advantages=samples.advantages, **columns
            )
            yield samples._replace(
                observations=seen.observations, action_masks=seen.masks, actions=seen.actions
            )

    def _begin_gradient(self) -> None:
        """In place of `zero_grad`, which SB3 calls between its loss and the `backward` that adds to ours."""
        self.network.zero_grad()
        if self.settings.extra_loss:
            minibatch, (logits, values) = self._minibatch, self._outputs
            minibatch.logits, minibatch.values = (
                torch.where(minibatch.masks != 0, logits, MASKED),
                values[:, 0],
            )
            for name, term in self.fitter.extra_terms(minibatch).items():
                self._terms[name].append(term.detach())
                if term.requires_grad:
                    term.backward(retain_graph=True)

    def _note_outputs(self, _: object, inputs: object, outputs: tuple[torch.Tensor, ...]) -> None:
        self._outputs = outputs
        if not outputs[0].amax(1).isfinite().all():  # torch's distributions would raise an error of their own
            raise self.diverged()
