"""The algorithm `maskable_ppo`: sb3-contrib's MaskablePPO as it is, against frozen copies of itself."""

from collections.abc import Callable, Iterator

import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer, MaskableRolloutBufferSamples
from stable_baselines3.common.buffers import RolloutBuffer
from stable_baselines3.common.callbacks import CallbackList
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper
from stable_baselines3.common.vec_env.base_vec_env import VecEnvObs, VecEnvStepReturn

from frog_agents.gym.sb3 import make_sb3_vec_env
from frog_agents.networks.isolation import seeded_numpy
from frog_agents.networks.network import MoveRater, Network
from frog_agents.networks.sb3_policy import NetworkPolicy
from frog_envs import Batch, FrogError
from frog_envs.rewards import is_margin, largest_return
from frog_train.selfplay.actor import require_room
from frog_train.selfplay.learner import Learner
from frog_train.selfplay.optimisers import Optimiser


class ScaledRewards(VecEnvWrapper):
    """Gives rewards as shares of the largest return, as the other algorithms' rollouts do."""

    def __init__(self, games: VecEnv, largest: float) -> None:
        super().__init__(games)
        self._largest = largest

    def reset(self) -> VecEnvObs:
        return self.venv.reset()

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, dones, infos = self.venv.step_wait()
        return observations, rewards / self._largest, dones, infos


class StockMaskablePPO(Learner):
    """The learner has one seat of each game. Copies not yet taken play as the first weights did."""

    def require_fit(self, network: Network) -> None:
        if network.memory_size or isinstance(network, MoveRater):
            kind = "with memory" if network.memory_size else "that rates moves"
            name = self.settings.network
            raise FrogError(f"maskable_ppo cannot train {name}, which is a network {kind}; use ppo")

    def default_optimiser(self) -> Optimiser:
        return torch.optim.Adam(self.network.parameters(), self.learning_rate, eps=1e-5)  # SB3's choice

    def deal(self) -> None:
        settings = self.settings
        require_room(self.game, settings.rollout, settings.games)
        batch_size = max(settings.batch_size, 2)
        while settings.games * settings.rollout % batch_size == 1:  # one sample has no deviation to divide by
            batch_size += 1
        games = make_sb3_vec_env(self.game, settings.games, self.pool(), reward=settings.reward)
        self.env = ScaledRewards(games, largest_return(self.game, is_margin(settings.reward)))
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
        self.model.policy.optimizer = self.optimiser  # type: ignore[assignment]
        self.model.rollout_buffer.get = self._minibatches  # type: ignore[assignment]
        # The network may edit what it is given, which is the rollout's own.
        self.model.policy.mlp_extractor.register_forward_pre_hook(lambda _, inputs: inputs[0].clone())
        self.model.policy.mlp_extractor.register_forward_hook(self._require_finite)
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
        }

    def _minibatches(self, size: int) -> Iterator[MaskableRolloutBufferSamples]:
        """SB3's own, under `augment` if that is set."""
        for samples in MaskableRolloutBuffer.get(self.model.rollout_buffer, size):  # type: ignore[arg-type]
            columns = {
                "observations": samples.observations,
                "masks": samples.action_masks,
                "actions": samples.actions.long().flatten(),
            }
            if self.augmenter:
                columns = self.augmenter.transformed(columns)
            yield samples._replace(
                observations=columns["observations"],
                action_masks=columns["masks"],
                actions=columns["actions"],
            )

    def _require_finite(self, _: object, inputs: object, outputs: tuple[torch.Tensor, ...]) -> None:
        """torch's distributions would refuse NaN with an error of their own."""
        if not outputs[0].amax(1).isfinite().all():
            raise self.diverged()
