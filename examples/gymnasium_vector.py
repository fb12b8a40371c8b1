"""`expert` as the learner in 1,024 games at once, against a pool of opponents."""

import gymnasium

import frog_agents

envs = gymnasium.make_vec(
    "frog_envs:FlipOverFrog-v0", num_envs=1024, opponent=["random", "greedy"], autoreset_mode="SameStep"
)
learner = frog_agents.load("expert", envs.unwrapped.game, seed=0)

observations, infos = envs.reset(seed=0)
returns = []
for _ in range(100):
    actions = learner.act_batch(observations, infos["action_mask"])
    observations, rewards, terminated, truncated, infos = envs.step(actions)
    returns += rewards[terminated].tolist()
print(f"mean return {sum(returns) / len(returns):+.2f} in {len(returns):,} games")
