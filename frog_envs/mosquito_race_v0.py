"""Mosquito Race as a PettingZoo AEC environment. Other keyword arguments are rule options."""

from frog_envs.aec import env_makers

__all__ = ["env", "raw_env"]

env, raw_env = env_makers("mosquito_race")
