"""The records that the rules work on.

A *move* is one of `Move`: an aim adds its box's index, and a steal or swap its seat. An *outcome* is one of
`Outcome`: a landing adds its box's index, and a draw or take its card.
"""

from enum import IntEnum
from typing import Annotated, Protocol

import numpy as np

from frog_envs.engine.structs import MAX_PLAYERS, Array, Int

MAX_BOXES = 6
MAX_PADS = 62
MAX_OBSERVATION = 384
CARD_KINDS = 7
START = 0


class Card(IntEnum):
    MOSQUITO = 0
    FISH = 1
    STEAL = 2
    SWAP = 3
    BACK = 4
    AGAIN = 5
    RELEASE = 6


class Phase(IntEnum):
    JUMP = 0
    LAND = 1
    DRAW = 2
    CARD = 3
    TAKE = 4


class Move(Protocol):
    """Where each kind of move starts. The aims come first."""

    keep: Int
    back: Int
    again: Int
    release: Int
    steal: Int
    swap: Int


class Outcome(Protocol):
    """Where each kind of outcome starts. The landings come first."""

    miss: Int
    draw: Int
    theft: Int  # not `take`: uncompiled, a method of np.record would hide the field


class Layout(Protocol):
    """Where each field of the observation starts."""

    pawns: Int
    progress: Int
    flowers: Int
    cards: Int
    known: Int
    unseen: Int
    hand_sizes: Int
    pile: Int
    first_home: Int
    card_step: Int
    seat: Int
    to_move: Int


class Setup(Protocol):
    players: Int
    actions: Int
    moves: Int
    finish: Int
    boxes: Int
    swap_any: Int
    bonus: Int
    move: Move
    outcome: Outcome
    flowers: Annotated[Array, np.int16, MAX_PADS]
    hops: Annotated[Array, np.int16, MAX_BOXES]
    supply: Annotated[Array, np.int16, CARD_KINDS]
    probabilities: Annotated[Array, np.float64, MAX_BOXES, MAX_BOXES + 1]  # by aim: each box, then a miss
    at: Layout
    scale: Annotated[Array, np.float32, MAX_OBSERVATION]  # one over each entry's bound


class Position(Protocol):
    player: Int
    phase: Int
    turn: Int  # the seat whose turn it is, during chance steps too
    aim: Int
    draws_due: Int
    card_played: Int  # in this turn
    victim: Int
    first_home: Int
    pile_size: Int
    pawn: Annotated[Array, np.int16, MAX_PLAYERS]
    hand_size: Annotated[Array, np.int16, MAX_PLAYERS]
    cards: Annotated[Array, np.int16, MAX_PLAYERS, CARD_KINDS]
    pile: Annotated[Array, np.int16, CARD_KINDS]
    spent: Annotated[Array, np.int16, CARD_KINDS]
    # known[seat, holder]: the cards that a seat is sure the holder has, having lost them to it.
    known: Annotated[Array, np.int8, MAX_PLAYERS, MAX_PLAYERS, CARD_KINDS]
