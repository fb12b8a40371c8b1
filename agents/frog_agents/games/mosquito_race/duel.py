"""The simpler race that `expert` solves exactly: two pawns, no action cards, and flowers of a fixed worth.

It tells what any pair of pads is worth, and so when to hurry, when to linger and when a card pays. It is
solved for three piles, and the expert mixes the answers to suit the real one.
"""

import math
from typing import Annotated, Protocol

import numpy as np

from frog_envs.engine.compiler import compiled
from frog_envs.engine.structs import Array
from frog_envs.games.mosquito_race import rules
from frog_envs.games.mosquito_race.position import MAX_BOXES, MAX_PADS, Setup

# An empty pile, which leaves a sprint for the bonus; one that may end at any card; and an endless one.
EMPTY, SCARCE, ENDLESS = range(3)


class Notes(Protocol):
    """What the expert works out for the rules, and for the position in hand. Worths are in points."""

    is_standard: bool  # the default rules, under which the worths are fixed
    hops_per_turn: float
    draws_per_turn: float
    attention: Annotated[Array, np.float64, MAX_PADS]  # the weight of the duel with a rival on each pad
    # By pile, own pad and a rival's: the lead that the seat to jump can expect to gain.
    gain: Annotated[Array, np.float64, 3, MAX_PADS, MAX_PADS]
    aim: Annotated[Array, np.int8, MAX_PADS, MAX_PADS]  # that gains it, with an endless pile
    last_turn: Annotated[Array, np.float64, MAX_PADS]  # the points in one more jump from a pad
    usual_flower: float  # the worth of a card in those tables
    scarce_cards: float  # the mean size of the scarce pile
    upset: float  # the chance of an extra jump, which stands in for the cards in hand that move pawns
    again: float  # and the chance that a card drawn gives one
    landing: Annotated[Array, np.float64, MAX_BOXES + 1]  # scratch space

    # The rest is set by `appraisal`.
    flower: float  # the worth of one card from the pile
    scoring: float  # the part of that which is not a means to extra jumps or the bonus
    stolen: float  # of an unknown card from a hand, to the thief alone
    stolen_point: float  # and of a mosquito that is known to be there
    release: float
    mix: Annotated[Array, np.float64, 3]  # the weight of each pile's `gain`
    # What holding each card is worth with all the time in the world, and the part of that which is left.
    hold_swap: float
    hold_back: float
    hold_again: float
    hold_steal: float
    patience: float


@compiled
def solve(setups: Array, all_notes: Array, positions: Array, pile: int) -> None:
    """Fill a pile's `gain`, and `aim` and `last_turn`. The scarce pile needs the empty one solved first."""
    setup, notes, position = setups[0], all_notes[0], positions[0]
    flower, again = (0.0, 0.0) if pile == EMPTY else (notes.usual_flower, notes.again)
    lasts = 1 - 1 / notes.scarce_cards if pile == SCARCE else 1.0
    for pad in range(setup.finish):
        position.pawn[0] = pad
        for box in range(setup.boxes):
            reached = rules.pad_reached(setup, position, 0, setup.hops[box])
            notes.landing[box] = flower * setup.flowers[reached]
        notes.landing[setup.boxes] = 0
        notes.last_turn[pad] = best_aim(setup, notes)[1]
    # Pawns only advance, so the far pads are settled first; only two misses lead back to the same pair.
    for pads in range(2 * setup.finish - 2, -1, -1):
        for _ in range(1 + int(math.log(1e-6) / math.log(max(setup.probabilities[0, setup.boxes], 1e-3)))):
            for own in range(max(pads - setup.finish + 1, 0), min(pads, setup.finish - 1) + 1):
                rival = pads - own
                position.pawn[0], position.pawn[1] = own, rival
                for box in range(setup.boxes):
                    pad = rules.pad_reached(setup, position, 0, setup.hops[box])
                    cards, later = int(setup.flowers[pad]), _waiting(setup, notes, pile, pad, rival)
                    if pile == SCARCE:
                        later += (1 - lasts**cards) * (_waiting(setup, notes, EMPTY, pad, rival) - later)
                    if pad < setup.finish:
                        waits = (1 - notes.upset) * (1 - again) ** cards
                        later += (1 - waits) * max(notes.gain[pile, pad, rival] - later, 0.0)
                    notes.landing[box] = flower * cards + later
                notes.landing[setup.boxes] = _waiting(setup, notes, pile, own, rival)
                notes.aim[own, rival], notes.gain[pile, own, rival] = best_aim(setup, notes)


@compiled
def _waiting(setup: Setup, notes: Notes, pile: int, own: int, rival: int) -> float:
    if own == setup.finish:
        return setup.bonus - (pile != EMPTY) * notes.last_turn[rival]
    return -notes.gain[pile, rival, own]


@compiled
def jumping(notes: Notes, own: int, rival: int) -> float:
    """The lead still to gain for the seat that jumps next."""
    lead = 0.0
    for pile in range(3):
        lead += notes.mix[pile] * notes.gain[pile, own, rival]
    return lead


@compiled
def waiting(setup: Setup, notes: Notes, own: int, rival: int) -> float:
    """The lead still to gain over a rival who jumps next."""
    if own == setup.finish:
        return setup.bonus - (1 - notes.mix[EMPTY]) * notes.last_turn[rival]
    return -jumping(notes, rival, own)


@compiled
def best_aim(setup: Setup, notes: Notes) -> tuple[int, float]:
    """The aim with the best mean of `notes.landing`, and that mean."""
    best, best_mean = 0, -math.inf
    for aim in range(setup.move.keep):
        mean = 0.0
        for landing in range(setup.boxes + 1):
            mean += setup.probabilities[aim, landing] * notes.landing[landing]
        if mean > best_mean:
            best, best_mean = aim, mean
    return best, best_mean
