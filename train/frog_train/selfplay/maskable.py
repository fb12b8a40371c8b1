"""The algorithm `maskable_ppo`: sb3-contrib's MaskablePPO as it is, against frozen copies of itself."""

from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger

from frog_agents.gym.sb3 import make_sb3_vec_env
from frog_agents.networks.isolation import seeded_numpy
from frog_agents.networks.sb3_policy import NetworkPolicy
from frog_envs import Batch, FrogError
from frog_train.runs.recipe import Recipe
from frog_train.runs.run_folder import SavedState
from frog_train.selfplay.optimisers import Optimisers
from frog_train.selfplay.rollout import require_room
from frog_train.selfplay.supervisor import Supervisor
from frog_train.selfplay.trainee import Trainee


class MaskableLearner(Trainee):
    """The learner has one seat of each game. Copies not yet taken play as the first weights did."""

    def __init__(self, recipe: Recipe, saved: SavedState | None = None) -> None:
        super().__init__(recipe, saved)
        settings = self.settings
        require_room(self.game, settings.rollout, settings.games)
        self._rollout_steps, batch_size = settings.games * settings.rollout, max(settings.batch_size, 2)
        while self._rollout_steps % batch_size == 1:  # SB3 would divide by the deviation of one sample
            batch_size += 1
        self.model = MaskablePPO(
            NetworkPolicy,
            make_sb3_vec_env(self.game, settings.games, self.pool()),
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
        # The network may edit what it is given, which is the rollout's own.
        self.model.policy.mlp_extractor.register_forward_pre_hook(lambda _, inputs: inputs[0].clone())
        self.model.set_logger(Logger(None, []))  # or it would make a folder of its own
        self.optimisers = Optimisers(self.network, [self.model.policy.optimizer])
        self.restore(saved)
        self.model.env.seed(self.new_seed() // 2)  # type: ignore[union-attr]
        self._probe = Batch(self.game, 16, 0)

    def learn(self, supervisor: Supervisor) -> None:
        while supervisor.goes_on():
            with self.iteration(supervisor.progress), seeded_numpy(self.new_seed()):  # for SB3's shuffles
                losses = self._collect_and_update()
            self.require_sanity(losses, self._probe.observations, self._probe.masks)
            supervisor.log(losses)

    def _collect_and_update(self) -> dict[str, float]:
        self.model.ent_coef = self.entropy_weight
        try:
            self.model.learn(self._rollout_steps, log_interval=None, reset_num_timesteps=False)  # type: ignore[arg-type]
        except ValueError as error:
            if isinstance(error, FrogError) or "logits" not in str(error):
                raise
            raise self.diverged() from None  # torch's distributions refuse NaN
        self.network.eval()
        self.steps += self._rollout_steps
        logged = self.model.logger.name_to_value
        return {
            "policy_loss": logged["train/policy_gradient_loss"],
            "value_loss": logged["train/value_loss"],
            "entropy": -logged["train/entropy_loss"],
            "approx_kl": logged["train/approx_kl"],
            "clip_fraction": logged["train/clip_fraction"],
        }
