"""Everything that picks a move: scripts, search and trained policies. Only the last load torch."""

import importlib
from typing import TYPE_CHECKING, Any

from frog_agents.belief.states import Beliefs
from frog_agents.core.agent import Agent, AgentError, ForfeitError
from frog_agents.inference.afterstates import afterstates, move_feature_names
from frog_agents.naming.beliefs import beliefs
from frog_agents.naming.loading import load

if TYPE_CHECKING:
    from frog_agents.games.flip_over_frog.board_policy import BoardPolicy
    from frog_agents.networks.afterstate_network import AfterstateNetwork
    from frog_agents.networks.network import Network
    from frog_agents.networks.saving import save_policy

__all__ = [
    "AfterstateNetwork",
    "Agent",
    "AgentError",
    "Beliefs",
    "BoardPolicy",
    "ForfeitError",
    "Network",
    "afterstates",
    "beliefs",
    "load",
    "move_feature_names",
    "save_policy",
]

_NEED_TORCH = {
    "AfterstateNetwork": "frog_agents.networks.afterstate_network",
    "BoardPolicy": "frog_agents.games.flip_over_frog.board_policy",
    "Network": "frog_agents.networks.network",
    "save_policy": "frog_agents.networks.saving",
}


def __getattr__(name: str) -> Any:
    if name not in _NEED_TORCH:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_NEED_TORCH[name]), name)
