"""`GameAgents`: all that a game may give to agents."""

import importlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache, partial
from types import ModuleType
from typing import Any

from frog_agents.core.interface import Belief, Scripts
from frog_envs import Game
from frog_envs.definition import DEAL_SECRETS, checked_feature_names, has_move_features, require_compiled
from frog_envs.errors import MissingPartError

OWN = "own"  # the name of a game's own network
AFTERSTATE = "afterstate"  # and that of the plain network that rates moves
SCRIPT_NAMES = ("expert", "greedy")  # the stronger first
# What `_gathered` reads from a game's module, besides compiled functions.
PLAIN_PARTS = ("NETWORK", "OTHER_NETWORKS", "TRAINING_DEFAULTS")


@dataclass(frozen=True)
class MoveFeatures:
    """A game's own description of the position that a move leaves. It has `write` or else `describer`.

    Attributes:
        names: Gives the features' names, for a game's rules.
        write: The compiled `move_features(setup, position, move, features)`.
        describer: A `Describer` that takes many moves at once, as "MODULE:CLASS".
    """

    names: Callable[[Game], list[str]]
    write: Any = None
    describer: str | None = None


@dataclass(frozen=True)
class GameAgents:
    """Every part is optional. A built-in game fills this in as `AGENTS`, in the module that it names.

    Attributes:
        belief: Deals the secrets that an observation leaves open. Scripts and search need it.
        checks_observations: Whether `belief.recall` refuses every observation that no game could give.
        scripts: The scripts' code, and the playouts of `ismcts`.
        script_names: Which of `SCRIPT_NAMES` the game has.
        is_expert_untried: Whether under some rules `expert` must first show that it beats `greedy`.
        move_features: What an `AfterstateNetwork` reads with `inputs = "features"`.
        networks: Its torch classes by name. "MODULE:CLASS" spares torch until one is built.
        compiled_network: The compiled form of its own network, as "MODULE:CLASS".
        concealing_option: The option by which its own network hides its secrets. It changes no weight.
        master: The agent `master`, as "MODULE:CLASS". It is made from a game, a seed and a `Policy`.
        training_defaults: `[train]` settings, and tables of them for an algorithm or a network.
    """

    belief: Belief | None = None
    checks_observations: bool = False
    scripts: Scripts | None = None
    script_names: tuple[str, ...] = ()
    is_expert_untried: Callable[[Game], bool] = lambda game: False
    move_features: MoveFeatures | None = None
    networks: Mapping[str, type | str] = field(default_factory=dict)
    compiled_network: str | None = None
    concealing_option: str | None = None
    master: str | None = None
    training_defaults: Mapping[str, Any] = field(default_factory=dict)

    @property
    def baseline(self) -> str:
        """The opponent that measures a learner, unless another is named."""
        return "greedy" if "greedy" in self.script_names else "random"

    @property
    def best_script(self) -> str | None:
        return next(iter(self.script_names), None)


def agents_of(game: Game) -> GameAgents:
    home = _home(game)
    given = getattr(home, "AGENTS", None)
    return given if isinstance(given, GameAgents) else _gathered(game, home)


def _home(game: Game) -> ModuleType:
    return importlib.import_module(game.agents or type(game).__module__)


def _gathered(game: Game, home: ModuleType) -> GameAgents:
    """The parts of a one-file game. `plain` completes its few compiled functions."""
    parts, plain = vars(home), None
    if "deal_secrets" in parts:
        own = ModuleType(f"{game.id}_agents")
        vars(own).update(parts)
        plain = game.engine.specialise("frog_agents.core.plain", own=own)
    network, other_networks, training_defaults = map(parts.get, PLAIN_PARTS)
    names = partial(checked_feature_names, members=parts)
    return GameAgents(
        belief=plain,
        scripts=plain,
        script_names=tuple(name for name in SCRIPT_NAMES if name in parts),
        move_features=MoveFeatures(names, parts.get("move_features")) if has_move_features(game) else None,
        networks=({OWN: network} if network else {}) | (other_networks or {}),
        training_defaults=training_defaults or {},
    )


def has_master(game: Game) -> bool:
    return game.players == 2 and agents_of(game).master is not None


def require_parts(game: Game, agent: str, script: str | None = None) -> None:
    """Raise unless a game can deal its secrets, and has the script if one is named."""
    agents, parts = agents_of(game), vars(_home(game))
    wanted = {script: ("setup", "position", "generator")} if script else {}
    for name, parameters in (wanted | {"deal_secrets": DEAL_SECRETS}).items():
        if name in parts:
            require_compiled(game.name, parts, name, parameters)
        elif not (name in agents.script_names if name == script else agents.belief):
            call = f"a compiled function {name}({', '.join(parameters)})"
            raise MissingPartError(game.name, call, f"the agent {agent} needs")


@lru_cache(maxsize=64)
def kernels_for(game: Game, module: str, **modules: str) -> Any:
    """A compiled module, loaded with a game's `belief`, `scripts` and `has_secret_moves` as globals.

    Each further keyword names another such module, which becomes a global too.
    """
    agents = agents_of(game)
    others = {name: kernels_for(game, each) for name, each in modules.items()}
    return game.engine.specialise(
        module, belief=agents.belief, scripts=agents.scripts, has_secret_moves=game.has_secret_moves, **others
    )
