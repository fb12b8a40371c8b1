"""A view's opponents, which may be changed while games are in progress."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from frog_agents.core.agent import AgentLike
from frog_agents.core.lineup import CALLER, Lineup, Roster
from frog_agents.naming.players import load_players
from frog_envs import Batch, FrogError, Game
from frog_envs.engine.structs import Array
from frog_pickles import portable


class ViewPool(Roster):
    """The agents from which an episode's opponents are drawn.

    Attributes:
        given: The `opponent` as the user gave it: one agent, or a list.
    """

    def __init__(self, game: Game, given: AgentLike | Sequence[AgentLike], seed: int | None = None) -> None:
        agents = list(given) if isinstance(given, list | tuple) else [given]
        if not agents:
            raise FrogError("opponent is an empty list; a pool needs at least one agent")
        super().__init__(load_players(agents, game, seed or 0))
        self.given = given
        if seed is not None:
            self.reset(seed)


@portable
class Opponents:
    """In a vector, each game has a pool for its next episode. An agent stays until its games end."""

    def __init__(self, batch: Batch, opponent: Any) -> None:
        self.lineup = Lineup(batch, [])
        self._pools = [ViewPool(batch.game, opponent)]
        self._pool_of = np.zeros(batch.size, np.int64)
        self._is_settled = self._may_share = False

    def given(self, row: int) -> Any:
        return self._pools[self._pool_of[row]].given

    def change(self, opponent: Any, row: int | None = None) -> None:
        """Give one game another opponent, or all of them."""
        # `set_attr` comes game by game. They share one pool, so that it loads once and moves in one call.
        newest = len(self._pools) - 1
        is_repeat = self._may_share and self._pools[newest].given is opponent
        if row is None or not is_repeat or self._pool_of[row] == newest:
            self._pools.append(ViewPool(self.lineup.batch.game, opponent, self.lineup.new_seed()))
        self._pool_of[slice(None) if row is None else row] = len(self._pools) - 1
        self._is_settled, self._may_share = False, True

    def leave(self, rows: Array) -> None:
        """Empty the seats of games that are about to be dealt."""
        self.lineup.seating[rows] = CALLER
        self._settle()

    def seed(self, seed: int, is_first: bool) -> None:
        self._settle()
        self.lineup.reset(seed, rebuild=is_first)

    def seat(self, rows: Array, learners: Array, draw: Callable[[Array, int], Array]) -> None:
        """Fill the other seats from each game's pool. `draw` gives these rows a number below a limit."""
        seating, first = np.zeros((len(rows), self.lineup.batch.game.players), np.int64), 0
        for index, pool in enumerate(self._pools):
            own, count = self._pool_of[rows] == index, len(pool.players)
            for seat in range(seating.shape[1]):
                seating[own, seat] = first + (draw(rows[own], count) if count > 1 else 0)
            first += count
        seating[np.arange(len(rows)), learners] = CALLER
        self.lineup.seat(rows, seating)

    def _settle(self) -> None:
        """Drop the pools and agents that no game needs any more."""
        if not self._is_settled:
            used, self._pool_of = np.unique(self._pool_of, return_inverse=True)
            self._pools = [self._pools[index] for index in used]
            players = [player for pool in self._pools for player in pool.players]
            self.lineup.use(players)
            self._is_settled, self._may_share = len(self.lineup.players) == len(players), False
