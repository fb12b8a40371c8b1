"""The tiny rules, and whole game trees walked without OpenSpiel."""

import tomllib
from pathlib import Path

import frog_envs


def tiny(**changes):
    recipe = tomllib.loads((Path(__file__).parents[1] / "configs" / "flip_over_frog_tiny.toml").read_text())
    return frog_envs.load(recipe["game"], **recipe["rules"] | changes)


def after(game, moves):
    state = game.new_state()
    for move in moves:
        state.play(move)
    return state


def children(state):
    """Each next state, with chance's probability of it: 1 after a seat's move."""
    chances = state.chances()
    for move in state.legal_moves():
        child = state.copy()
        child.play(move)
        yield child, chances.get(move, 1.0)
