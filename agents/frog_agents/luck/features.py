"""Turns any game's whole position, secrets included, into a network's inputs."""

from typing import NamedTuple

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured

from frog_agents.core.steps import standings, views
from frog_envs import Game
from frog_envs.engine.structs import Array
from frog_pickles import portable

LEADS = np.arange(-4, 5)
SMALL_NUMBERS = np.arange(8)  # a field with such values is often a seat or a phase, and so no quantity
WIDEST_RANGE = 255  # an entry that varies more is taken for a set of bits, which makes no sense as a number
MOST_INPUTS = 2048
ROWS_AT_ONCE = 1024  # bounds the memory of a call, and keeps its work in the processor's cache


@portable
class Scaling(NamedTuple):
    """Which of the features a network reads, and how they are standardised."""

    columns: Array
    means: Array
    factors: Array

    @classmethod
    def fitted(cls, game: Game, positions: Array) -> "Scaling":
        """Keeps the features that vary among these positions."""
        sample = features(game, positions)
        ranges = np.ptp(sample, axis=0)
        columns = np.flatnonzero((ranges > 0) & (ranges <= WIDEST_RANGE))[:MOST_INPUTS]
        kept = sample[:, columns]
        # The range keeps a rare feature from being blown up.
        return cls(columns, kept.mean(axis=0), 1 / np.maximum(kept.std(axis=0), ranges[columns] / 3))

    def inputs(self, game: Game, positions: Array) -> Array:
        inputs = np.empty((len(positions), len(self.columns)), np.float32)
        for rows in chunks(len(positions)):
            kept = features(game, positions[rows]).take(self.columns, axis=1)
            kept -= self.means
            np.multiply(kept, self.factors, out=inputs[rows])
        return inputs


def chunks(rows: int) -> list[slice]:
    return [slice(first, first + ROWS_AT_ONCE) for first in range(0, rows, ROWS_AT_ONCE)]


def features(game: Game, positions: Array) -> Array:
    """The standings, every seat's observation, the game's secrets, and the entries of the struct itself."""
    scores, _ = standings(game, positions)
    ranked = np.sort(scores, axis=1)
    leads = scores - np.where(scores == ranked[:, -1:], ranked[:, -2:-1], ranked[:, -1:])
    plain = [name for name in positions.dtype.names or () if positions.dtype[name].kind in "iu"]
    parts = [
        scores,
        leads,
        leads[:, :, None] > LEADS,
        *(positions[name][:, None] == SMALL_NUMBERS for name in plain),
        *(views(game, positions, seat)[0] for seat in range(game.players)),
        game.secrets(positions),
        structured_to_unstructured(positions, np.dtype(np.float32)),
    ]
    return np.concatenate([part.reshape(len(positions), -1) for part in parts], axis=1, dtype=np.float32)
