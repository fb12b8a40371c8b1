"""The games of `maskable_ppo`: the Stable-Baselines3 view, seated by a `Pool` and tallied for it."""

from collections.abc import Callable
from typing import Any

import numpy as np

from frog_agents.gym.games import LearnerGames
from frog_agents.gym.opponents import Opponents
from frog_envs import Batch, Game
from frog_envs.engine.structs import Array
from frog_envs.rewards import forfeit_rewards, is_margin, largest_return
from frog_train.runs.settings import TrainSettings
from frog_train.selfplay.playing.pool import Pool

_GRAIN = 2**30  # a game's own generator gives whole numbers


class PoolGames(LearnerGames):
    """Rewards are shares of the largest return, as in the other algorithms' rollouts."""

    def __init__(self, game: Game, settings: TrainSettings, pool: Pool) -> None:
        super().__init__(game, settings.games, reward=settings.reward)
        self.opponents, self._pool = _Members(self._batch, pool), pool
        self._margin = is_margin(settings.reward)

    def step(self, actions: Any) -> tuple[Array, Array, Array]:
        rewards, ended, truncated = super().step(actions)
        for row in np.flatnonzero(self.walkovers):
            forfeited = forfeit_rewards(self.game, self._batch.player[row], self._margin)
            self._pool.record(self.opponents.lineup.seating[[row]], np.array([forfeited]))
        return rewards / largest_return(self.game, self._margin), ended, truncated

    def _note_payoffs(self) -> None:
        super()._note_payoffs()
        done = self._batch.done
        self._pool.record(self.opponents.lineup.seating[done], self._batch.rewards[done])


class _Members(Opponents):
    def __init__(self, batch: Batch, pool: Pool) -> None:
        super().__init__(batch, pool.agents())
        self._pool = pool

    def seat(self, rows: Array, learners: Array, draw: Callable[[Array, int], Array]) -> None:
        def by_shares(rows: Array, size: int) -> Array:
            return self._pool.shares(size).cumsum()[:-1].searchsorted(draw(rows, _GRAIN) / _GRAIN, "right")

        super().seat(rows, learners, draw if self._pool.is_uniform else by_shares)
