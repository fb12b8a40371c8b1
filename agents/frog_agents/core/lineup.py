"""Players seated at the games of a batch, and the loop that plays those games."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from frog_agents.core.player import NO_ACTION, Player
from frog_envs import Batch
from frog_envs.engine.structs import Array
from frog_pickles import portable

CALLER = -1  # in a seating: a seat that the caller plays


@portable
class Roster:
    """Some players, and the generator from which they are seeded."""

    def __init__(self, players: Sequence[Player]) -> None:
        self.players = list(players)
        self._rng = np.random.default_rng()

    @property
    def agents(self) -> list[Any]:
        return [player.agent for player in self.players]

    @property
    def names(self) -> list[str]:
        return [player.name for player in self.players]

    @names.setter
    def names(self, names: Sequence[str]) -> None:
        for player, name in zip(self.players, names, strict=True):
            player.name = name

    def reset(self, seed: int, rebuild: bool = False) -> None:
        """Seed the agents that serve many games at once, and the seeds that the others get when seated.

        With `rebuild`, it is as if they had been loaded with this seed, for a caller that learns it late.
        """
        self._rng = np.random.default_rng(seed)
        for index, player in enumerate(self.players):
            if rebuild:
                player.rebuild(seed % 2**31 + index)
            if player.takes_seed:
                player.reset(self.new_seed())

    def new_seed(self) -> int:
        return int(self._rng.integers(2**31))


class Lineup(Roster):
    """Asks each agent for its moves in all of its games at once. Make it before dealing the games.

    Attributes:
        seating: For each game and seat, the index of an agent, or `CALLER`.
    """

    def __init__(self, batch: Batch, players: Sequence[Player]) -> None:
        super().__init__(players)
        self.batch = batch
        self.seating = np.full((batch.size, batch.game.players), CALLER)
        self.use(self.players)

    def use(self, players: Sequence[Player]) -> None:
        """Give these players the first indices. Earlier ones stay, after them, if they are still seated."""
        seated = [self.players[index] for index in np.unique(self.seating) if index != CALLER]
        kept = [*players, *(player for player in seated if player not in players)]
        moved = [kept.index(player) if player in kept else CALLER for player in self.players]
        self.players, self.seating[:] = kept, np.array([*moved, CALLER])[self.seating]
        if any(player.needs_histories for player in kept):
            self.batch.keep_histories()
        if any(player.runs_network for player in kept):
            self.batch.keep_to_one_thread()

    def seat(self, rows: Array, seating: Array) -> None:
        """Seat agents at new games, of which they remember nothing."""
        self.seating[rows] = seating
        for index, player in enumerate(self.players):
            if player.remembers:
                places, seats = np.nonzero(self.seating[rows] == index)
                player.sit(np.asarray(rows)[places], seats, self.new_seed)

    def movers(self) -> Array:
        """The agent to move in each game: `CALLER` where that is the caller, or the game is over."""
        player = self.batch.player
        return np.where(player >= 0, self.seating[np.arange(len(player)), np.maximum(player, 0)], CALLER)

    def choose(self, movers: Array, actions: Array) -> dict[int, str]:
        """Write a legal action for each game whose mover is an agent, or raise an `AgentError`.

        Returns:
            By row, why a text agent forfeits that game. It gets `NO_ACTION`, and the caller must end the game
            as a loss for the seat to move.
        """
        forfeits: dict[int, str] = {}
        for index, player in enumerate(self.players):
            rows = np.flatnonzero(movers == index)
            if rows.size:
                actions[rows], lost = player.choose_batch(self.batch, rows)
                forfeits |= lost
        return forfeits

    def play(self, going: Array) -> Iterator[tuple[Array, dict[int, str]]]:
        """Step the marked games until each is over, is forfeited, or waits for the caller.

        Args:
            going: A mark for each game, which is cleared as the game stops. Clear one to stop it sooner.

        Yields:
            After each step, its actions, with `NO_ACTION` in the games that it left, and its forfeits.
        """
        while True:
            movers = self.movers()
            going &= movers != CALLER
            if not going.any():
                return
            actions = np.full(self.batch.size, NO_ACTION)
            forfeits = self.choose(np.where(going, movers, CALLER), actions)
            going &= actions != NO_ACTION
            self.batch.step(actions, where=going)
            yield actions, forfeits
