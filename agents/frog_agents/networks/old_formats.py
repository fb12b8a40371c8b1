"""Brings what an earlier version of the policy format says up to date. docs/formats.md lists the versions."""

from typing import Any

from frog_agents.core.game_agents import OWN


def upgraded(facts: dict[str, Any]) -> dict[str, Any]:
    if facts["format_version"] == 1:  # it knew only the games' own networks, and gave just their options
        return facts | {"network": {"name": OWN, "options": facts["network"]}}
    return facts
