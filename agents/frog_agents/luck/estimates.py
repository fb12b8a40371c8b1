"""Win chances from a trained agent's values, which see tactics that a quickly fitted function misses."""

from itertools import chain

import numpy as np
from numpy.typing import ArrayLike

from frog_agents.core.lineup import Lineup
from frog_agents.core.player import Player
from frog_agents.core.steps import standings, take
from frog_envs import Batch, Game
from frog_envs.engine.structs import Array
from frog_envs.rewards import return_range

ESTIMATES = 12  # for each position, shared among the seats


def as_win_chance(returns: ArrayLike, game: Game) -> Array:
    """The share of the win that an expected return stands for, as `standings` gives shares."""
    least, most = return_range(game)
    return np.clip((np.asarray(returns, float) - least) / (most - least), 0, 1)


class AgentEstimates:
    """`WinChances` from a player whose agent has `values(observations, masks)`."""

    def __init__(self, player: Player) -> None:
        self.game, self._player = player.game, player

    def of_movers(self, batch: Batch, where: Array) -> Array:
        """The win chance that the agent gives the seat to move in each marked game."""
        returns = (
            self._player.agent.values(batch.observations[where], batch.masks[where]) if where.any() else []
        )
        return as_win_chance(returns, self.game)

    def win_chances(self, positions: Array) -> Array:
        """Plays on from each position until every seat has had a decision, and pools their own estimates."""
        game, count = self.game, len(positions)
        repeats = ESTIMATES // game.players
        if not count:
            return np.zeros((0, game.players))
        batch = Batch(game, count * repeats, 0, restart=False, threads=1)
        lineup = Lineup(batch, [self._player])
        lineup.seating[:] = 0
        batch.set_generators(np.tile(np.random.default_rng(0).bit_generator.random_raw(repeats), count))
        batch.place(take(positions, np.arange(count).repeat(repeats)))
        self._player.reset(0)
        estimates, going = np.full((len(batch), game.players), np.nan), batch.player >= 0
        for _ in chain([None], lineup.play(going)):  # before the first step, and after each
            is_new = np.isnan(estimates[np.arange(len(batch)), batch.player.clip(0)])
            first = going & (batch.player >= 0) & is_new
            estimates[first, batch.player[first]] = self.of_movers(batch, first)
            going &= np.isnan(estimates).any(axis=1)
        over = batch.player < 0
        estimates[over] = standings(game, take(batch.positions, over))[1]
        pooled = estimates.reshape(count, repeats, -1).mean(axis=1) + 1e-9
        return (pooled if game.has_payoffs else pooled / pooled.sum(axis=1, keepdims=True)).round(6)
