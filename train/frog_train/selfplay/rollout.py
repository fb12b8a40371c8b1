"""The steps gathered between two updates."""

import numpy as np

from frog_envs import Game
from frog_envs.engine.memory import require_memory


def require_room(game: Game, steps: int, games: int) -> None:
    step_bytes = 4 * game.observation_size + 5 * game.num_actions + 4 * game.players + 64
    require_memory(steps * games, "steps in a rollout (games x rollout)", step_bytes)


class Rollout:
    """Arrays by step and game, made once. `length` steps are filled, and one more of seats and values."""

    def __init__(self, game: Game, steps: int, games: int, memory_size: int = 0) -> None:
        require_room(game, steps, games)
        self.length = 0
        self.observations = np.zeros((steps, games, game.observation_size), np.float32)
        self.actions = np.zeros((steps, games), np.int64)
        self.rewards = np.zeros((steps, games, game.players), np.float32)
        self.dones = np.zeros((steps, games), np.bool_)
        self.seats = np.zeros((steps + 1, games), np.int64)  # -1 where the learner was not to move
        self.values = np.zeros((steps + 1, games), np.float32)
        # For ppo:
        self.masks = np.zeros((steps, games, game.num_actions), np.int8)
        self.probabilities = np.zeros((steps, games, game.num_actions), np.float32)
        self.first_memory = np.zeros((games, game.players, memory_size), np.float32)
        # For sarsa: the rating of the move made, and the true class of hidden worlds.
        self.ratings = np.zeros_like(self.values)
        self.labels = np.zeros_like(self.seats)
