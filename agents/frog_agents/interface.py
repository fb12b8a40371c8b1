"""What a game's agent modules give to the code that serves every game."""

import importlib
from functools import lru_cache
from typing import Any, Protocol

from frog_envs import Game
from frog_envs.engine.generator import Generator
from frog_envs.engine.record import Array


class Belief(Protocol):
    """A game's `belief` module: plausible positions, built from an observation alone."""

    def recall(self, setup: Any, observation: Array, position: Any) -> bool:
        """Write what the seat to move knows, with all that it has not seen in the pile.

        Returns False if no game could give that observation.
        """

    def deal_secrets(self, setup: Any, position: Any, generator: Generator) -> None:
        """Complete a recalled position at random."""

    def is_public(self, setup: Any, outcome: int) -> bool: ...

    def has_begun_again(self, earlier: Any, position: Any) -> bool:
        """Whether nothing of the earlier position matters any more."""


class Script(Protocol):
    """Picks a move. `notes` come from `prepare`; `spare` (positions) and `moves` are scratch space."""

    def __call__(
        self, setup: Any, position: Any, notes: Array, spare: Array, moves: Array, generator: Generator
    ) -> int: ...


class Scripts(Protocol):
    """A game's `scripts` module."""

    greedy: Script
    expert: Script
    playout: Script
    EXPLORATION: float  # the search's UCB constant
    VISITS_TO_EXPAND: int  # until then, playouts start from a node
    TRUST_IN_EXPERT: float  # what the expert's move gains in each of the search's choices

    def prepare(self, game: Any) -> Array:
        """What the scripts work out once for a game's rules."""


def module_for(game: Game, job: str) -> Any:
    return importlib.import_module(f"frog_agents.{game.name}.{job}")


@lru_cache(maxsize=64)
def kernels_for(game: Game, module: str) -> Any:
    """One of this package's compiled modules, loaded for a game."""
    own = {job: module_for(game, job) for job in ("belief", "scripts")}
    return game._specialise(f"frog_agents.{module}", kernels=game._kernels, **own)
