"""A game in progress, with a person or an agent in each seat."""

from collections.abc import Sequence

import numpy as np

from frog_agents.naming.players import LoadedPlayer
from frog_envs import CHANCE, Game, State
from frog_play.hints import Adviser
from frog_play.story import HUMAN, Story


class Table:
    """`seats` has an agent's name for each seat, or None for a person."""

    def __init__(
        self, game: Game, seats: Sequence[str | None], names: Sequence[str], seed: int | None
    ) -> None:
        self._rng = np.random.default_rng(seed)
        seeds = self._rng.integers(2**31, size=game.players).tolist()
        self.humans = [seat for seat, name in enumerate(seats) if name is None]
        self._opponents = {
            seat: LoadedPlayer(name, game, seeds[seat]) for seat, name in enumerate(seats) if name is not None
        }
        for seat, opponent in self._opponents.items():
            opponent.begin(seat, seeds[seat])
        self.adviser = Adviser(game, [name for name in seats if name is not None])
        self.story = Story(game, [name or HUMAN for name in seats], names)
        self.state = self.story.state
        self._deal()

    @property
    def awaits_human(self) -> bool:
        return self.state.player in self.humans

    @property
    def awaits_rematch(self) -> bool:
        """The table stops at a tie, so that people can see it."""
        return self.story.frames[-1].tied

    def play(self, move: str) -> None:
        """Play for the seat to move, then the chance that follows, and any move that is no decision."""
        self.story.play(move)
        self._deal()

    def advance(self) -> None:
        """Deal the rematch, or let the agent that is to move do so."""
        if self.awaits_rematch:
            self._draw_outcome()
            self._deal()
        else:
            self.play(self.reply_to(self.state))

    def reply_to(self, state: State) -> str:
        """The move of the agent that is to move, or an `AgentError`. It may take long, and plays nothing."""
        return state.move_name(self._opponents[state.player].choose(state))

    def _deal(self) -> None:
        while self.state.player == CHANCE and not self.awaits_rematch:
            self._draw_outcome()
        moves = self.state.legal_moves()
        if self.awaits_human and len(moves) == 1 and moves[0] in self.story.guide.quiet_moves:
            self.play(moves[0])

    def _draw_outcome(self) -> None:
        chances = self.state.chances()
        self.story.play(list(chances)[self._rng.choice(len(chances), p=list(chances.values()))])
