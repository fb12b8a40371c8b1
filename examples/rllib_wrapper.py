"""Steps RLlib's PettingZooEnv through a game, without starting Ray. Needs `pip install 'ray[rllib]'`."""

from ray.rllib.env.wrappers.pettingzoo_env import PettingZooEnv

from frog_envs import mosquito_race_v0

env = PettingZooEnv(mosquito_race_v0.env(players=3, on_illegal="raise"))
observations, infos = env.reset(seed=0)
terminated = {"__all__": False}
while not terminated["__all__"]:
    actions = {
        agent: env.action_space[agent].sample(seen["action_mask"]) for agent, seen in observations.items()
    }
    observations, rewards, terminated, truncated, infos = env.step(actions)
assert set(rewards) == set(env.possible_agents), "every seat gets its reward"
print(rewards)
