"""Both games in OpenSpiel. Importing this registers `python_flip_over_frog` and `python_mosquito_race`."""

from frog_envs.openspiel.bridge import register_games, to_openspiel

__all__ = ["to_openspiel"]

register_games()
