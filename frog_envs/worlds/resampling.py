"""Draws the secrets of a history anew, with chance's probabilities given all that a seat has seen."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from frog_envs.engine.generator import new_generators, seed_states
from frog_envs.engine.structs import Array, new_structs
from frog_envs.errors import FrogError
from frog_envs.game import Game
from frog_envs.state import State
from frog_envs.worlds.listing import state_after, steps_by_name

SECRET = -1  # in place of a step
_PROPOSALS_PER_SECRET = 40
_PROPOSALS_PER_CALL = 100_000  # Python hears Ctrl-C only between calls
_PATIENCE = 30  # such calls with no step fitted, or whole draws that look different to the seat


class NoWorldError(FrogError):
    """No history was found that fits what a seat has seen."""


class Clues(NamedTuple):
    """What a seat's history says of each step. A step's *kind* is its veiled name, as a number."""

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


def _clues_in(game: Game, history: Sequence[str], players: Sequence[int] = ()) -> Clues:
    kind_of = np.unique(game.engine.veiled_names, return_inverse=True)[1]
    steps = np.array([game.engine.step_of.get(name, SECRET) for name in history], np.int64)
    kinds = kind_of[[steps_by_name(game)[name][0] for name in history]]
    return Clues(steps, kinds, kind_of, np.flatnonzero(steps == SECRET), np.array(players, np.int64))


def resampled(state: State, seat: int, seed: int) -> State:
    """A state that looks the same to the seat. It owes nothing to the true secrets."""
    game, history, replay, players = state.game, state.history_for(seat), state.rewound(), []
    for step in state.steps():
        replay.play_step(step)
        players.append(replay.player)
    clues, generators = _clues_in(game, history, players), new_generators(seed_states(seed, 1))
    for _ in range(_PATIENCE):
        world = state_after(game, _shuffled(game, clues, generators))
        if world.history_for(seat) == history:
            return world
    raise NoWorldError(f"no other secrets were found with which the game looks the same to seat {seat}")


def drawn_histories(game: Game, history: Sequence[str], count: int, seed: int) -> Array:
    """Rows of steps that fit the names in a seat's history, each from a walk of its own."""
    clues, generators = _clues_in(game, history), new_generators(seed_states(seed, 1))
    drawn = [_shuffled(game, clues, generators) for _ in range(count)]
    return np.array(drawn, np.int64).reshape(count, len(history))


def _shuffled(game: Game, clues: Clues, generators: Array) -> Array:
    """Fill in the secrets in any way that fits. Returns where a Metropolis-Hastings walk from there ends."""
    steps = clues.steps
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
