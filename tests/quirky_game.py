"""A toy with every awkward trait. Its option `fault` breaks it in many ways, for one compilation.

Seat 0 is dealt a secret card. A natural, one card in three, wins at once. Otherwise the seats take
turns for `size` rounds: a seat that folds loses, and seat 1 wins if none does.
"""

from enum import IntEnum
from typing import Protocol

import numpy as np

from frog_envs import CHANCE, OVER, Game
from frog_envs.authoring import GameOptions, below, compiled, get, put

NATURAL, LOW, HIGH = range(3)
FOLD, STAY = range(2)


class Fault(IntEnum):
    NONE = 0
    ENDLESS_MOVES = 1
    ENDLESS_FORCED_MOVES = 2
    ENDLESS_CHANCE = 3
    NO_SUCH_PLAYER = 4
    NO_MOVE = 5
    NEGATIVE_WEIGHT = 6
    NAN_WEIGHT = 7
    NO_WEIGHT = 8
    HALF_SCORE = 9
    HUGE_SCORE = 10
    NO_SCORE = 11
    ONLY_NATURALS = 12
    FINAL_LEAK = 13
    ILLEGAL_SCRIPT = 14
    RAISES = 15


# What the error says of each fault that the engine stops.
BREACHES = {
    **dict.fromkeys([Fault.ENDLESS_MOVES, Fault.ENDLESS_FORCED_MOVES, Fault.ENDLESS_CHANCE], "max_length"),
    Fault.NO_SUCH_PLAYER: "no seat, CHANCE or OVER",
    Fault.NO_MOVE: "no move is legal",
    **dict.fromkeys([Fault.NEGATIVE_WEIGHT, Fault.NAN_WEIGHT, Fault.NO_WEIGHT], "chance's weights"),
    **dict.fromkeys([Fault.HALF_SCORE, Fault.HUGE_SCORE, Fault.NO_SCORE], "must give a whole number"),
}


class Options(GameOptions):
    fault: int = 0
    size: int = 2  # like `round` and `data` below, also a member of NumPy's scalars


class Position(Protocol):
    player: int
    card: int
    round: int
    winner: int


@compiled
def start(setup, position):
    position.player = CHANCE


@compiled
def weight(setup, position, outcome):
    if position.round and setup.fault == Fault.NEGATIVE_WEIGHT:
        return outcome - 0.5
    if position.round and setup.fault == Fault.NAN_WEIGHT:
        return np.nan
    if position.round and setup.fault == Fault.NO_WEIGHT:
        return 0.0
    return 0.0 if outcome != NATURAL and setup.fault == Fault.ONLY_NATURALS else 1.0


@compiled
def play_outcome(setup, position, outcome):
    if not position.round:
        position.card, position.player = outcome, OVER if outcome == NATURAL else 0


@compiled
def is_legal(setup, position, move):
    if position.round and setup.fault == Fault.ENDLESS_FORCED_MOVES:
        return move == STAY
    return not (position.round and setup.fault == Fault.NO_MOVE)


@compiled
def play_move(setup, position, move):
    fault, other = setup.fault, 1 - position.player
    position.round += 1
    position.player = other
    if fault == Fault.RAISES:
        raise ValueError("the author's own")
    if fault == Fault.NO_SUCH_PLAYER:
        position.player = 2
    elif fault == Fault.ENDLESS_CHANCE or Fault.NEGATIVE_WEIGHT <= fault <= Fault.NO_WEIGHT:
        position.player = CHANCE
    elif not Fault.ENDLESS_MOVES <= fault <= Fault.NO_MOVE and (move == FOLD or position.round == setup.size):
        position.player, position.winner = OVER, other if move == FOLD else 1


@compiled
def score(setup, position, seat):
    if not position.round or not Fault.HALF_SCORE <= setup.fault <= Fault.NO_SCORE:
        return 1.0 if seat == position.winner else 0.0
    if setup.fault != Fault.NO_SCORE:
        return 0.5 if setup.fault == Fault.HALF_SCORE else 2.0**40
    return None


@compiled
def observe(setup, position, seat, observation):
    observation[setup.at.seat] = seat
    put(setup, observation, setup.at.round, min(position.round, setup.size))
    if seat == 0 or (position.player == OVER and setup.fault == Fault.FINAL_LEAK):
        put(setup, observation, setup.at.data, position.card)


@compiled
def deal_secrets(setup, observation, position, generator):
    position.player = get(setup, observation, setup.at.seat)
    position.round = get(setup, observation, setup.at.round)
    position.card = LOW + below(generator, 2) if position.player else get(setup, observation, setup.at.data)


@compiled
def greedy(setup, position, generator):
    return 2 if setup.fault == Fault.ILLEGAL_SCRIPT else STAY


class Quirky(Game):
    name = "quirky"
    title = "Quirky"
    max_length = 50

    def move_names(self):
        return ["fold", "stay"]

    def outcome_names(self):
        return ["deal natural", "deal low", "deal high"]

    def observation_bounds(self):
        return {"seat": 1, "round": self.options.size, "data": HIGH}

    def witnesses(self, position):
        return {0}


def quirky(fault=Fault.NONE, **rules):
    return Quirky({"fault": int(fault), **rules})
