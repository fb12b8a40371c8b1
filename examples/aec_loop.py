"""One game in PettingZoo's own loop: `greedy` in seat 0 against random legal moves."""

import frog_agents
from frog_envs import flip_over_frog_v0

env = flip_over_frog_v0.env(players=3, render_mode="ansi")
greedy = frog_agents.load("greedy", env.unwrapped.game, seed=0)

env.reset(seed=0)
for agent in env.agent_iter():
    observation, reward, terminated, truncated, info = env.last()
    if terminated or truncated:
        print(f"{agent} gets {reward:+.2f}")
        env.step(None)
    elif agent == "player_0":
        env.step(greedy.act(observation))
    else:
        env.step(env.action_space(agent).sample(observation["action_mask"]))
print(env.render())
