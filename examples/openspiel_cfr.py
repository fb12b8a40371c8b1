"""OpenSpiel's CFR+ solves a tiny Flip Over Frog. Needs the `openspiel` extra."""

import pyspiel

import frog_envs
from frog_envs.openspiel import to_openspiel

cross = {"name": "cross", "arrows": ["NE", "SE", "SW", "NW"], "count": 1}
tiny = frog_envs.load("flip_over_frog", size=2, colours=3, tiles=[cross], snakes=1, hand=1, rematches=0)
game = pyspiel.load_game(f"cached_tree(game={to_openspiel(tiny)})")  # each node then reaches Python once

solver = pyspiel.CFRPlusSolver(game)
for iteration in range(1, 101):
    solver.evaluate_and_update_policy()
    if iteration in (1, 10, 100):
        print(f"{iteration:3} iterations: {pyspiel.exploitability(game, solver.average_policy()):.4f}")
