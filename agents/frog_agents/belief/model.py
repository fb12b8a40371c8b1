"""A policy as a model of how the other seats play."""

from collections.abc import Sequence

import numpy as np

from frog_agents.core.agent import has_probabilities
from frog_agents.core.player import Player
from frog_agents.core.steps import joined, views
from frog_envs import FrogError
from frog_envs.engine.structs import Array
from frog_envs.errors import shown
from frog_envs.worlds.listing import Worlds, state_after


class Model:
    """Says how likely the seat to move is to take each action, in any worlds.

    Attributes:
        doubt: Added to every legal move's probability, so that a player who strays is not impossible.
        memory_size: That of the worlds' `memories`.
    """

    def __init__(self, player: Player, doubt: float = 0.0) -> None:
        if not has_probabilities(player.agent):
            raise FrogError(
                f"agent {shown(player.name)} does not say how likely its moves are: "
                "give random, a trained policy, a solution, "
                "or an agent that has probabilities or move_probabilities"
            )
        self.player, self.doubt = player, doubt
        self._reads_history = callable(getattr(player.agent, "move_probabilities", None))
        self.memory_size = 0 if self._reads_history else player.memory_size

    @property
    def goes_by_position(self) -> bool:
        """Whether it plays alike in worlds that share a position, however they came there."""
        return not (self._reads_history or self.memory_size)

    def ask(self, questions: Sequence[tuple[Worlds, Array]]) -> list[Array]:
        """The probabilities in some rows of each list of worlds. Their movers' memories take in the turn."""
        if self._reads_history:
            return [self._by_history(worlds.steps[rows]) for worlds, rows in questions]
        positions = joined([worlds.positions.take(rows) for worlds, rows in questions])
        seen, masks = views(self.player.game, positions, positions["player"])
        cuts = np.cumsum([len(rows) for _, rows in questions])[:-1]
        if not self.memory_size:  # worlds that differ only in what the mover cannot see get one answer
            whole = np.hstack([seen.view(np.int8), masks])
            _, firsts, places = np.unique(whole.view(f"V{whole.shape[1]}")[:, 0], True, True)
            return np.split(self.player.probabilities(seen[firsts], masks[firsts])[0][places], cuts)
        turns = [(worlds.memories, (rows, worlds.positions["player"][rows])) for worlds, rows in questions]
        before = np.concatenate([memories[movers] for memories, movers in turns])
        probabilities, after = self.player.probabilities(seen, masks, before)
        for (memories, movers), memory in zip(turns, np.split(after, cuts), strict=True):
            memories[movers] = memory
        return np.split(probabilities, cuts)

    def _by_history(self, histories: Array) -> Array:
        game = self.player.game
        probabilities = np.zeros((len(histories), game.num_actions))
        for row, steps in zip(probabilities, histories, strict=True):
            state = state_after(game, steps)
            legal = state.legal_moves()
            given = self.player.move_probabilities(state.history_for(state.player), legal)
            row[[state.action_of(name) for name in legal]] = given
        return probabilities
