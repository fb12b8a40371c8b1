"""The games of self-play, and who sits where."""

from collections.abc import Sequence

import numpy as np

from frog_agents.core.agent import AgentLike, uses_history
from frog_agents.core.lineup import CALLER, Lineup
from frog_agents.naming.loading import load
from frog_agents.naming.players import load_players
from frog_envs import Batch, Game
from frog_envs.engine.structs import Array
from frog_envs.rewards import forfeit_rewards


class SelfPlayGames:
    """A step is one move in every game, by whichever seat is to move.

    The learner plays every seat, except in a `pool_share` of the games: there it has one, and agents drawn
    from the pool have the others.

    Attributes:
        pool_size: The agents of the pool that are in use, from the first.
    """

    def __init__(
        self, game: Game, size: int, pool: Sequence[AgentLike], pool_share: float, seed: int, memory: bool
    ) -> None:
        # A memory must see every turn of its seat, as it will in play.
        skip_forced = not (memory or any(uses_history(load(agent, game, seed)) for agent in pool))
        # One thread: the games take a hundredth of the time, and torch has the cores.
        self.batch = Batch(game, size, 0, skip_forced=skip_forced, threads=1)
        self.lineup = Lineup(self.batch, load_players(pool, game, seed))
        self.pool_size, self.pool_share = len(pool), pool_share

    def deal(self, seed: int) -> None:
        self._rng = np.random.default_rng(seed)
        self.batch.reset(int(self._rng.integers(2**63)))
        self.lineup.reset(int(self._rng.integers(2**63)))
        self._seat(np.arange(self.batch.size))

    def learner_seats(self) -> Array:
        """The seat to move in each game, or -1 where it is not the learner's."""
        return np.where(self.lineup.movers() == CALLER, self.batch.player, -1)

    def step(self, actions: Array) -> None:
        """Play the learner's actions, and write the pool's beside them."""
        batch = self.batch
        if not self.pool_size:
            batch.step(actions)
            return
        offenders = {row: batch.player[row] for row in self.lineup.choose(self.lineup.movers(), actions)}
        batch.step(actions, where=actions >= 0)
        if offenders:
            batch.reset(where=actions < 0)
        for row, seat in offenders.items():
            batch.done[row], batch.rewards[row] = True, forfeit_rewards(batch.game, seat, False)
        self._seat(np.flatnonzero(batch.done))

    def _seat(self, rows: Array) -> None:
        if self.pool_size:
            rng, players = self._rng, self.batch.game.players
            seating = rng.integers(self.pool_size, size=(len(rows), players))
            seating[np.arange(len(rows)), rng.integers(players, size=len(rows))] = CALLER
            seating[rng.random(len(rows)) >= self.pool_share] = CALLER
            self.lineup.seat(rows, seating)
