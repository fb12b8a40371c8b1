"""The compiled functions that a game gives to the code that serves every game.

A *move* is a number that means the same for every seat. An *action* is that move as the seat to move sees
it. An *outcome* is chance's move. `setup` is the struct of the rule options, and `position` that of one game.
"""

from typing import Any, Protocol

from frog_envs.engine.structs import Array

REQUIRED = ("start", "is_legal", "play_move", "observe")
RESULTS = ("score", "payoff")  # a game needs one of them
FOR_CHANCE = ("weight", "play_outcome")  # required of a game that has outcomes
OPTIONAL = ("legal_moves", "outcomes", "total_weight", "action_of", "move_of", "mark_legal")


class Rules(Protocol):
    """`defaults` has a plain version of each optional function. A game gives its own only to be faster."""

    has_payoffs: bool
    is_built_in: bool  # its rules are tested instead of checked as they run, so that they lose no speed

    def start(self, setup: Any, position: Any) -> None:
        """Set up a new game in a position of zeros."""

    def is_legal(self, setup: Any, position: Any, move: int) -> bool: ...

    def play_move(self, setup: Any, position: Any, move: int) -> None: ...

    def weight(self, setup: Any, position: Any, outcome: int) -> float:
        """An outcome's weight at this chance step, in proportion to the others'."""

    def play_outcome(self, setup: Any, position: Any, outcome: int) -> None: ...

    def score(self, setup: Any, position: Any, seat: int) -> int: ...

    def payoff(self, setup: Any, position: Any, seat: int) -> float:
        """The seat's return in a game that is over."""

    def observe(self, setup: Any, position: Any, seat: int, observation: Array) -> None:
        """Write what the seat knows into an observation of zeros."""

    def legal_moves(self, setup: Any, position: Any, moves: Array) -> int:
        """Write the legal moves into `moves`, and return how many there are."""

    def outcomes(self, setup: Any, position: Any) -> tuple[int, int]:
        """The range of outcomes at this chance step."""

    def total_weight(self, setup: Any, position: Any) -> float:
        """Exactly the sum of the weights, which the position often holds already."""

    def action_of(self, setup: Any, position: Any, move: int) -> int: ...

    def move_of(self, setup: Any, position: Any, action: int) -> int: ...

    def mark_legal(self, setup: Any, position: Any, mask: Array) -> None:
        """Set the legal actions of the seat to move in a mask of zeros."""
