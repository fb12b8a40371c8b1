"""The defaults that depend on how a run is made: whose network it trains, on what budget, on what machine."""

import shutil
from collections.abc import Mapping
from typing import Any

from frog_agents.core.game_agents import OWN, agents_of
from frog_envs import Game
from frog_envs.engine.threads import thread_count
from frog_train.system.launcher import torchrun_size

# The names of tables in a game's `TRAINING_DEFAULTS`. Both are for `ppo`.
USERS_NETWORK = "users_network_in_minutes"
SHARED = "own_network_in_processes"

_SIZE_OF_STEP = {"games", "rollout", "batch_size", "learning_rate"}  # tuned together
_LEAVE_LEARNING_ALONE = {"minutes", "seed", "keep_steps", "evaluations", "checkpoint_seconds"}
LEAST_SHARED_MINUTES = 1  # a second process takes seconds to start


def suited_defaults(game: Game, usual: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """Changes to the `usual` defaults. None touches a run in steps and one process, which must repeat."""
    tables = agents_of(game).training_defaults
    if usual["algorithm"] != "ppo":
        return {}
    if usual["network"].startswith("python:"):
        return {} if "steps" in given else tables.get(USERS_NETWORK, {})
    if usual["network"] != OWN or SHARED not in tables or given.keys() & _SIZE_OF_STEP:
        return {}
    if torchrun_size() > 1 or given.get("processes") not in (None, 1, "1"):
        return tables[SHARED]
    return tables[SHARED] | {"processes": 2} if _is_faster_shared(given) else {}


def _is_faster_shared(given: Mapping[str, Any]) -> bool:
    """Only with the usual settings, with which the gain was measured, and on cores and not a GPU."""
    minutes = given.get("minutes", LEAST_SHARED_MINUTES)
    is_long = isinstance(minutes, int | float) and minutes >= LEAST_SHARED_MINUTES
    may_have_gpu = shutil.which("nvidia-smi") is not None  # asking torch would take seconds
    return given.keys() <= _LEAVE_LEARNING_ALONE and is_long and thread_count(None) > 1 and not may_have_gpu
