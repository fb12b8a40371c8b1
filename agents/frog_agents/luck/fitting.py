"""Fits a value function by TD(lambda), on games that the game's best script plays against itself."""

from collections.abc import Callable
from functools import partial

import numpy as np

from frog_agents.core.agent import BuiltInAgent
from frog_agents.core.game_agents import agents_of
from frog_agents.core.random_agent import RandomAgent
from frog_agents.core.sampling import sample
from frog_agents.core.steps import Ply, joined, standings, take, views, walk
from frog_agents.luck.features import Scaling
from frog_agents.luck.network import Adam, Layers, forward, gradients, new_layers
from frog_agents.luck.values import ValueFunction
from frog_agents.scripts.agents import scripted_agent
from frog_envs import Game
from frog_envs.engine.structs import OVER, Array

EFFORT = 1.0  # scales the budget, which is counted in work and not in time, so that a fit repeats
BUDGET = 1.8e11  # the unit is the work of one weight on one position
POSITION_COST = 15_000  # besides the weights
INPUT_COST = 60
PLY_COST = 1_500_000  # of Python's calls, which is what counts in very long games
HIDDEN = (128, 64)
ROUND = 16_384  # positions that are played and then learned from, once each
MINIBATCH = 512
LEARNING_RATE = 2e-3
LAST_LAMBDA = 0.7
EXPLORATION = 0.03  # the share of random moves, so that positions after a mistake are met too
_FITTING = 0x4C55  # keeps these seeds apart from those of matches and training


def teacher(game: Game) -> str:
    """The agent whose games are learned from."""
    return agents_of(game).best_script or "random"


def fit(game: Game, on_progress: Callable[[float], None], seed: int = 0) -> ValueFunction:
    on_progress(0.0)
    rng = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(_FITTING,)))
    choose = partial(_actions, game, _teaching_agent(game, int(rng.integers(2**31))), rng)

    def play(games: int) -> list[Ply]:
        return list(walk(game, rng.bit_generator.random_raw(games), choose))

    games = max(ROUND * 16 // len(_positions(play(16))), 1)
    plies = play(games)
    positions = _positions(plies)
    scaling = Scaling.fitted(game, positions)
    layers = new_layers((len(scaling.columns), *HIDDEN, game.players), rng)
    optimiser = Adam(layers)
    each = POSITION_COST + INPUT_COST * len(scaling.columns) + sum(layer.size for layer in layers)
    rounds = max(round(EFFORT * BUDGET / (len(positions) * each + len(plies) * PLY_COST)), 1)
    for progress in (np.arange(rounds) / rounds).tolist():
        plies = play(games)
        inputs = scaling.inputs(game, _positions(plies))
        # At first the network knows nothing, so the targets are the games' results.
        trace_decay = max(1 - 2 * progress * (1 - LAST_LAMBDA), LAST_LAMBDA)
        targets = lambda_returns(game, plies, forward(layers, inputs, game.has_payoffs)[-1], trace_decay)
        for rows in np.array_split(rng.permutation(len(inputs)), max(len(inputs) // MINIBATCH, 1)):
            slopes = gradients(layers, inputs[rows], targets[rows], game.has_payoffs)
            optimiser.step(slopes, LEARNING_RATE * (1 - progress))
        on_progress(min(progress + 1 / rounds, 1.0))
    return ValueFunction(game, scaling, layers, _explained(game, scaling, layers, play(2 * games)))


def _teaching_agent(game: Game, seed: int) -> BuiltInAgent:
    name = teacher(game)
    return RandomAgent(game, seed) if name == "random" else scripted_agent(game, seed, name)


def _explained(game: Game, scaling: Scaling, layers: Layers, plies: list[Ply]) -> float:
    guesses = forward(layers, scaling.inputs(game, _positions(plies)), game.has_payoffs)[-1]
    results = lambda_returns(game, plies, guesses, 1.0)
    least_variance = 1e-8 if game.has_payoffs else 1e-3  # payoffs may fill little of their range
    return float(1 - np.mean((results - guesses) ** 2) / max(results.var(axis=0).mean(), least_variance))


def lambda_returns(game: Game, plies: list[Ply], guesses: Array, trace_decay: float) -> Array:
    """The target for each position of the plies, in order, given the network's guess for each."""
    ahead = np.zeros((len(plies[0].rows), game.players), np.float32)
    targets, stop = np.empty_like(guesses), len(guesses)
    for ply in reversed(plies):
        ended, here = ply.results["player"] == OVER, slice(stop - len(ply.rows), stop)
        ahead[ply.rows[ended]] = standings(game, take(ply.results, ended))[1]
        targets[here] = ahead[ply.rows]
        ahead[ply.rows] = trace_decay * targets[here] + (1 - trace_decay) * guesses[here]
        stop = here.start
    return targets


def _positions(plies: list[Ply]) -> Array:
    return joined([ply.positions for ply in plies])


def _actions(game: Game, agent: BuiltInAgent, rng: np.random.Generator, _: Array, positions: Array) -> Array:
    observations, masks = views(game, positions, positions["player"])
    actions, exploring = agent.act_batch(observations, masks), rng.random(len(masks)) < EXPLORATION
    legal = masks[exploring]
    actions[exploring] = sample(legal / legal.sum(axis=1, keepdims=True), legal, rng)
    return actions
