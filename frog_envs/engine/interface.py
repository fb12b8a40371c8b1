"""What a game's compiled modules give to the code that serves every game.

A *move* is a number that means the same for every seat. An *action* is that move as the seat to move sees
it. An *outcome* is chance's move. `setup` is the record of the rule options, and `position` of one game.
"""

from typing import Any, Protocol

from frog_envs.engine.record import Array


class Rules(Protocol):
    """A game's `rules` module. Its `Setup` has `players`, and its `Position` has `player`."""

    Position: type

    def start(self, setup: Any, position: Any) -> None: ...

    def is_legal(self, setup: Any, position: Any, move: int) -> bool: ...

    def legal_moves(self, setup: Any, position: Any, moves: Array) -> int:
        """Write the legal moves into `moves`, and return how many there are."""

    def play_move(self, setup: Any, position: Any, move: int) -> None: ...

    def outcomes(self, setup: Any, position: Any) -> tuple[int, int]:
        """The range of outcomes at this chance step."""

    def weight(self, setup: Any, position: Any, outcome: int) -> float:
        """An outcome's odds, in proportion to the others'."""

    def total_weight(self, setup: Any, position: Any) -> float:
        """Exactly the sum of the weights, which the position often holds already."""

    def play_outcome(self, setup: Any, position: Any, outcome: int) -> None: ...

    def score(self, setup: Any, position: Any, seat: int) -> int: ...


class View(Protocol):
    """A game's `observation` module: the game as one seat sees it."""

    def action_of(self, setup: Any, position: Any, move: int) -> int: ...

    def move_of(self, setup: Any, position: Any, action: int) -> int: ...

    def mark_legal(self, setup: Any, position: Any, mask: Array) -> None:
        """Set the legal actions of the seat to move in a mask of zeros."""

    def write(self, setup: Any, position: Any, seat: int, observation: Array) -> None:
        """Write what the seat knows into an observation of zeros."""
