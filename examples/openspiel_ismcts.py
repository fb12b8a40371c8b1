"""OpenSpiel's Python ISMCTS bot plays Mosquito Race against random moves. Needs the `openspiel` extra."""

import numpy as np
import pyspiel
from open_spiel.python.algorithms import evaluate_bots, ismcts, mcts
from open_spiel.python.bots.uniform_random import UniformRandomBot

import frog_envs.openspiel  # noqa: F401  (registers the games)

game = pyspiel.load_game("python_mosquito_race(players=2,swap=any)")
rng = np.random.RandomState(0)
search = ismcts.ISMCTSBot(
    game, mcts.RandomRolloutEvaluator(1, rng), 1.0, max_simulations=20, random_state=rng
)
search.restart_at = lambda state: None  # evaluate_bots calls it, and this bot has none
print(
    "returns:", evaluate_bots.evaluate_bots(game.new_initial_state(), [search, UniformRandomBot(1, rng)], rng)
)
