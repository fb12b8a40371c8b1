"""Each seat's chance to win from a whole position."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from frog_agents.core.steps import standings
from frog_agents.luck.features import Scaling, chunks
from frog_agents.luck.network import Layers, forward
from frog_envs import Game
from frog_envs.engine.structs import OVER, Array
from frog_pickles import portable


class WinChances(Protocol):
    """What luck is measured with: a fitted `ValueFunction`, or a trained agent's `AgentEstimates`."""

    @property
    def game(self) -> Game: ...

    def win_chances(self, positions: Array) -> Array: ...


@portable
@dataclass(frozen=True, eq=False)
class ValueFunction:
    """Made by `value_function`. It sees every secret, and assumes equal players.

    Attributes:
        explained: The share of the variance of the results that it foresees, over all the positions of
            games that it has not learned from. It is far below 1 even for a perfect one, as games are open.
    """

    game: Game
    scaling: Scaling
    layers: Layers
    explained: float

    def win_chances(self, positions: Array) -> Array:
        """Each seat's expected share of the win, which is exact once the game is over.

        Args:
            positions: An array of the game's position structs, such as `state.positions`. Chance may be
                to move in them.

        Returns:
            A row for each position, and a column for each seat.
        """
        positions = np.ascontiguousarray(positions)
        _, chances = standings(self.game, positions)
        for rows in chunks(len(positions)):
            guesses = forward(self.layers, self.scaling.inputs(self.game, positions[rows]))[-1]
            np.copyto(chances[rows], guesses, where=positions[rows]["player"][:, None] != OVER)
        return chances
