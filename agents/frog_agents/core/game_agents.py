"""What a game's agent modules give to the code that serves every game."""

import importlib.util
from functools import lru_cache
from types import ModuleType
from typing import Any, Protocol

from frog_envs import Game
from frog_envs.definition import DEAL_SECRETS, require_compiled
from frog_envs.engine.generator import Generator
from frog_envs.engine.structs import Array
from frog_envs.errors import MissingPartError

_SCRIPT = ("setup", "position", "generator")


class Belief(Protocol):
    """A game's `belief` module: plausible positions, built from an observation alone."""

    def recall(self, setup: Any, observation: Array, position: Any, generator: Generator) -> bool:
        """Write what the seat to move knows, with all that it has not seen in the pile.

        Returns False if no game could give that observation.
        """

    def deal_secrets(self, setup: Any, observation: Array, position: Any, generator: Generator) -> None:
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
    """Where a game keeps its "belief", "scripts" or "network": a module of that name, or its one file."""
    home = _home(game)
    is_split = hasattr(home, "__path__") and importlib.util.find_spec(f"{home.__name__}.{job}")
    return importlib.import_module(f"{home.__name__}.{job}") if is_split else home


def training_defaults(game: Game) -> dict[str, Any]:
    return dict(getattr(_home(game), "TRAINING_DEFAULTS", {}))


def has_script(game: Game, name: str) -> bool:
    """Whether a game has a "greedy" or an "expert"."""
    return hasattr(module_for(game, "scripts"), name)


def can_search(game: Game) -> bool:
    """Whether a game can deal its secrets, as `ismcts` and `search` need."""
    return hasattr(module_for(game, "belief"), "deal_secrets")


def _home(game: Game) -> Any:
    return importlib.import_module(game.agents or type(game).__module__)


def require_parts(game: Game, agent: str, script: str | None = None) -> None:
    """Raise unless a game has what search needs, and the script if one is named."""
    parts = [("scripts", script, _SCRIPT)] if script else []
    for job, name, parameters in (*parts, ("belief", "deal_secrets", DEAL_SECRETS)):
        module = module_for(game, job)
        if not hasattr(module, name):
            call = f"a compiled function {name}({', '.join(parameters)})"
            raise MissingPartError(game.name, call, f"the agent {agent} needs")
        if _is_plain(game):
            require_compiled(game.name, vars(module), name, parameters)


@lru_cache(maxsize=64)
def compiled_part(game: Game, job: str) -> Any:
    """A game's `Belief` or `Scripts`."""
    if not _is_plain(game):
        return module_for(game, job)
    own = ModuleType(f"{game.id}_agents")
    vars(own).update(vars(module_for(game, "scripts")) | vars(module_for(game, "belief")))
    return game.engine.specialise("frog_agents.core.plain", own=own)


def _is_plain(game: Game) -> bool:
    return not hasattr(module_for(game, "belief"), "recall")


@lru_cache(maxsize=64)
def kernels_for(game: Game, module: str) -> Any:
    """One of this package's compiled modules, loaded for a game."""
    parts = {job: compiled_part(game, job) for job in ("belief", "scripts")}
    return game.engine.specialise(f"frog_agents.{module}", **parts)
