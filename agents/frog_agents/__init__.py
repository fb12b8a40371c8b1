"""Everything that picks a move: scripts, search and trained policies. Only the last load torch."""

from frog_agents.agent import Agent, AgentError
from frog_agents.loading import load

__all__ = ["Agent", "AgentError", "load"]
