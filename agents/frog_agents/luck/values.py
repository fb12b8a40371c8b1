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


def span_of(game: Game) -> float:
    """What a whole win chance is worth in the units that people are told: 1, or the range of the payoffs."""
    return 2.0 * game.max_payoff if game.has_payoffs else 1.0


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

        In a game with payoffs it is the expected payoff, on a scale from 0, for `-max_payoff`, to 1.

        Args:
            positions: An array of the game's position structs, such as `state.positions`. Chance may be
                to move in them.

        Returns:
            A row for each position, and a column for each seat.
        """
        positions = np.ascontiguousarray(positions)
        _, chances = standings(self.game, positions)
        for rows in chunks(len(positions)):
            inputs = self.scaling.inputs(self.game, positions[rows])
            guesses = forward(self.layers, inputs, self.game.has_payoffs)[-1]
            np.copyto(chances[rows], guesses, where=positions[rows]["player"][:, None] != OVER)
        return chances
