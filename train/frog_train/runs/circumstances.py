"""The defaults that depend on how a run is made: its network, its budget and its processes."""

from collections.abc import Mapping
from typing import Any

from frog_agents.core.game_agents import OWN, agents_of
from frog_envs import Game
from frog_train.system.launcher import torchrun_size

# The names of tables in a game's `TRAINING_DEFAULTS`. Both are for `ppo`.
USERS_NETWORK = "users_network_in_minutes"
SHARED = "own_network_in_processes"

_SIZE_OF_STEP = {"games", "rollout", "batch_size", "learning_rate"}  # tuned together


def suited_defaults(game: Game, usual: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """Changes to the `usual` defaults. None touches a run in steps and one process, which must repeat."""
    tables = agents_of(game).training_defaults
    if usual["algorithm"] != "ppo":
        return {}
    if usual["network"].startswith("python:"):
        return {} if "steps" in given else tables.get(USERS_NETWORK, {})
    if usual["network"] != OWN or SHARED not in tables or given.keys() & _SIZE_OF_STEP:
        return {}
    is_shared = torchrun_size() > 1 or given.get("processes") not in (None, 1, "1")
    return tables[SHARED] if is_shared else {}
