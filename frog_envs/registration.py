"""Puts the environments in PettingZoo's and Gymnasium's registries."""

import pettingzoo

from frog_envs.games import GAMES


def register_environments() -> None:
    for name in GAMES:
        if hasattr(pettingzoo, "register"):  # from 1.27
            pettingzoo.register("aec", f"frog_envs/{name}-v0", entry_point=f"frog_envs.{name}_v0:env")
