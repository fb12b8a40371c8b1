"""The compiled parts that a game gives to agents, each as a module of functions."""

from typing import Any, Protocol

from frog_envs.engine.generator import Generator
from frog_envs.engine.structs import Array


class Belief(Protocol):
    """Plausible positions, built from an observation alone."""

    def recall(self, setup: Any, observation: Array, position: Any, generator: Generator) -> bool:
        """Write what the seat to move knows, with all that it has not seen in the pile.

        Returns False if no game could give that observation.
        """

    def deal_secrets(self, setup: Any, observation: Array, position: Any, generator: Generator) -> None:
        """Complete a recalled position at random."""

    def is_public(self, setup: Any, outcome: int) -> bool: ...

    def has_begun_again(self, earlier: Any, position: Any) -> bool:
        """Whether nothing of the earlier position matters any more."""

    def class_of(self, setup: Any, position: Any, seat: int) -> int:
        """The position's class among those that look alike to a seat: a column of `Opinion.beliefs`."""


class Script(Protocol):
    """Picks a move. `notes` come from `prepare`; `spare` (positions) and `moves` are scratch space."""

    def __call__(
        self, setup: Any, position: Any, notes: Array, spare: Array, moves: Array, generator: Generator
    ) -> int: ...


class Scripts(Protocol):
    """A game's scripts, and how `ismcts` uses them."""

    greedy: Script
    expert: Script
    playout: Script
    EXPLORATION: float  # the search's UCB constant
    VISITS_TO_EXPAND: int  # until then, playouts start from a node
    TRUST_IN_EXPERT: float  # what the expert's move gains in each of the search's choices

    def prepare(self, game: Any) -> Array:
        """What the scripts work out once for a game's rules."""
