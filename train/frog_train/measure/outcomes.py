"""What came of a match's games."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from frog_envs import Game
from frog_envs.engine.structs import Array
from frog_envs.rewards import forfeit_rewards


@dataclass(frozen=True)
class Outcomes:
    """One row a game."""

    seats: Array  # the agent's
    scores: Array  # by seat
    histories: list[list[str]] | None = None
    moves: Array | None = None  # how many the seats made in all
    forfeited: Array | None = None  # the seat that did, or NOBODY
    luck: Array | None = None  # the agent's, with a column for each source
    payoffs: Array | None = None  # by seat, if the game has them

    @classmethod
    def joined(cls, parts: Sequence["Outcomes"]) -> "Outcomes":
        columns: dict[str, Any] = {}
        for name in (each.name for each in fields(cls)):
            values = [getattr(part, name) for part in parts]
            if all(isinstance(value, np.ndarray) for value in values):
                columns[name] = np.concatenate(values)
            elif all(isinstance(value, list) for value in values):
                columns[name] = [row for value in values for row in value]
        return cls(**columns)

    @property
    def shares(self) -> Array:
        """The agent's share of each win. After a forfeit, the other seats split it."""
        standings = self.scores if self.payoffs is None else self.payoffs
        leaders = standings == standings.max(axis=1, keepdims=True)
        if self.forfeited is not None:
            rows = self.forfeited >= 0
            leaders[rows] = np.arange(leaders.shape[1]) != self.forfeited[rows, None]
        return leaders[np.arange(len(self.seats)), self.seats] / np.maximum(leaders.sum(axis=1), 1)

    def returns(self, game: Game) -> Array:
        """The agent's payoff in each game or, if there are none, its lead over the others' mean score."""
        if self.payoffs is None:
            above_mean = self.scores - self.scores.mean(axis=1, keepdims=True)
            by_seat = above_mean * game.players / (game.players - 1)
        else:
            by_seat = self.payoffs.astype(np.float64)
        if self.forfeited is not None:
            for row in np.flatnonzero(self.forfeited >= 0):
                by_seat[row] = forfeit_rewards(game, self.forfeited[row], margin=True)
        return by_seat[np.arange(len(self.seats)), self.seats]
