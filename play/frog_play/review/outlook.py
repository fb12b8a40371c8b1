"""Win chances from a trained judge, which sees tactics that a quickly fitted function misses."""

from typing import Any

import numpy as np

from frog_agents.core.player import Player
from frog_agents.core.steps import standings, take
from frog_envs import Batch
from frog_envs.engine.structs import Array
from frog_play.hints import as_win_chance

ESTIMATES = 12  # for each position, shared among the seats


class Outlook:
    """Plays on from a position until each seat has had a decision, and pools their own estimates."""

    def __init__(self, judge: Player) -> None:
        self.game, self._judge = judge.game, judge

    def win_chances(self, positions: Array) -> Array:
        """A row for each position, and a column for each seat, as `ValueFunction.win_chances` gives."""
        game, count = self.game, len(positions)
        repeats = ESTIMATES // game.players
        if not count:
            return np.zeros((0, game.players))
        batch = Batch(game, count * repeats, 0, restart=False, threads=1)
        batch.set_generators(np.tile(np.random.default_rng(0).bit_generator.random_raw(repeats), count))
        batch.place(take(positions, np.arange(count).repeat(repeats)))
        self._judge.reset(0)
        estimates, actions = np.full((len(batch), game.players), np.nan), np.zeros(len(batch), int)
        going = batch.player >= 0
        while going.any():
            first = going & np.isnan(estimates[np.arange(len(batch)), batch.player.clip(0)])
            estimates[first, batch.player[first]] = own_chances(self._judge.agent, batch, first)
            going &= np.isnan(estimates).any(axis=1)
            if going.any():
                actions[going] = self._judge.choose_batch(batch, np.flatnonzero(going))[0]
                batch.step(actions, where=going)
                going &= batch.player >= 0
        over = batch.player < 0
        estimates[over] = standings(game, take(batch.positions, over))[1]
        pooled = estimates.reshape(count, repeats, -1).mean(axis=1) + 1e-9
        return (pooled / pooled.sum(axis=1, keepdims=True)).round(6)


def own_chances(agent: Any, batch: Batch, where: Array) -> Array:
    """The win chance that an agent gives the seat to move in each marked game."""
    returns = agent.values(batch.observations[where], batch.masks[where]) if where.any() else []
    return as_win_chance(returns, batch.game.players)
