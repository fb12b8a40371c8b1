"""Draws the secrets of a history anew, with chance's probabilities given all that a seat has seen."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from frog_envs.engine.generator import new_generators, seed_states
from frog_envs.engine.structs import Array, new_structs
from frog_envs.errors import FrogError
from frog_envs.game import Game
from frog_envs.state import State

SECRET = -1  # in place of a step
_PROPOSALS_PER_SECRET = 40
_PROPOSALS_PER_CALL = 100_000  # Python hears Ctrl-C only between calls
_PATIENCE = 30  # such calls with no step fitted, or whole draws that look different to the seat


class NoWorldError(FrogError):
    """No history was found that fits what a seat has seen."""


class Clues(NamedTuple):
    """What a seat's history says of each step. A step's *kind* is the first word of its name, as a number."""

    steps: Array
    kinds: Array
    kind_of: Array  # for each of the game's steps
    secrets: Array  # the places of the steps that are `SECRET`
    players: Array  # who is to move after each step; empty if that is not known


class Draft(NamedTuple):
    """A whole history in the making."""

    steps: Array
    probabilities: Array
    redrawn: Array  # marks the steps that its next replay draws afresh


def clues_in(game: Game, history: Sequence[str], players: Sequence[int] = ()) -> Clues:
    words, kind_of = np.unique([name.split()[0] for name in game.engine.step_names], return_inverse=True)
    steps = np.array([game.engine.step_of.get(name, SECRET) for name in history], np.int64)
    kinds = np.searchsorted(words, [name.split()[0] for name in history])
    return Clues(steps, kinds, kind_of, np.flatnonzero(steps == SECRET), np.array(players, np.int64))


def resampled(state: State, seat: int, seed: int) -> State:
    """A state that looks the same to the seat. It owes nothing to the true secrets."""
    game, history, replay, players = state.game, state.history_for(seat), state.rewound(), []
    for step in state.steps():
        replay.play_step(step)
        players.append(replay.player)
    clues, generators = clues_in(game, history, players), new_generators(seed_states(seed, 1))
    for _ in range(_PATIENCE):
        world = state_after(game, shuffled(game, clues, clues.steps, generators))
        if world.history_for(seat) == history:
            return world
    raise NoWorldError(f"no other secrets were found with which the game looks the same to seat {seat}")


def shuffled(game: Game, clues: Clues, steps: Array, generators: Array) -> Array:
    """Where a Metropolis-Hastings walk from these steps ends. Any that are `SECRET` are first filled in."""
    kernels, setups = game.engine.specialise("frog_envs.worlds.kernels"), game.engine.setups
    current, trial = (Draft(steps.copy(), np.ones(len(steps)), np.zeros(len(steps), bool)) for _ in range(2))
    walk = (setups, new_structs(game.engine.Position), generators, clues, current, trial)
    fitted = stalls = 0
    while fitted < len(steps):
        fitted, before = kernels.lengthen(*walk, fitted, _PROPOSALS_PER_CALL), fitted
        if (stalls := stalls + (fitted == before)) == _PATIENCE:
            raise NoWorldError(
                f"no secrets were found with which step {fitted + 1} of the history can happen"
            )
    kernels.mix(*walk, fitted, _PROPOSALS_PER_SECRET * len(clues.secrets))
    return current.steps


def state_after(game: Game, steps: Array) -> State:
    state = game.new_state()
    for step in steps.tolist():
        state.play_step(step)
    return state
