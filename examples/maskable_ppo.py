"""Stock MaskablePPO on the id alone, then on 64 batched games."""

import gymnasium
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy

from frog_train import make_sb3_vec_env

env = gymnasium.make("frog_envs:MosquitoRace-v0", opponent="random")
MaskablePPO("MlpPolicy", env, seed=0).learn(2_048)

envs = make_sb3_vec_env("mosquito_race", 64, opponent="random", seed=0)
model = MaskablePPO("MlpPolicy", envs, n_steps=32, batch_size=512, n_epochs=4, learning_rate=3e-3, seed=0)
model.learn(100_000)
mean, _ = evaluate_policy(model, envs, n_eval_episodes=1024)
print(f"mean return against random: {mean:+.2f}")
