"""Puts the environments in PettingZoo's and Gymnasium's registries."""

import gymnasium
import pettingzoo

from frog_envs.games import GAMES


def register_environments() -> None:
    for name in GAMES:
        if hasattr(pettingzoo, "register"):  # from 1.27
            pettingzoo.register("aec", f"frog_envs/{name}-v0", entry_point=f"frog_envs.{name}_v0:env")
        for namespace in ("", "frog_envs/"):
            # These views seat opponents, so they live with the agents, which load only when one is made.
            gymnasium.register(
                f"{namespace}{name.title().replace('_', '')}-v0",
                entry_point="frog_agents.gym.single:LearnerEnv",
                vector_entry_point="frog_agents.gym.vector:LearnerVectorEnv",
                kwargs={"game": name},
            )
