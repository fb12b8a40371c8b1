"""Fits a run's network to the policy that it starts from."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from frog_agents.core.game_agents import OWN, agents_of
from frog_agents.naming.loading import is_name, load
from frog_agents.naming.spec import AgentSpec
from frog_agents.networks import checkpoint, pretrained
from frog_envs import FrogError, Game

SIZES = ("width", "depth")


def settings_of(architecture: checkpoint.Architecture) -> dict[str, Any]:
    """The `[train]` settings that build this network."""
    name, options = architecture
    sizes = {key: options[key] for key in SIZES if key in options and not name.startswith("python:")}
    return sizes | {
        "network": name,
        "network_options": {key: options[key] for key in options if key not in sizes},
    }


def candid(game: Game, architecture: checkpoint.Architecture) -> checkpoint.Architecture:
    """Without the option that hides its secrets, which suits only the temperature that it was set for."""
    name, options = architecture
    left_out = agents_of(game).concealing_option if name == OWN else None
    return checkpoint.Architecture(name, {key: each for key, each in options.items() if key != left_out})


def network_of_start(game: Game, start: Any) -> dict[str, Any]:
    """The settings that build the network of `start_from`, if that is a live one or a user's.

    A user's class is given as itself, so that a file's name for it imports nothing.
    """
    if start is None or (is_name(start) and not _has_users_network(start)):
        return {}
    from frog_agents.networks.building import architecture_of  # loads torch
    from frog_agents.networks.network import Network

    network = getattr(load(start, game, 0), "network", None)
    if not isinstance(network, Network):
        return {}
    settings = settings_of(candid(game, architecture_of(network)))
    return settings | ({"network": type(network)} if settings["network"].startswith("python:") else {})


def _has_users_network(name: Any) -> bool:
    try:
        file = AgentSpec.parse(name).policy_file()
        return file is not None and checkpoint.read(file).network.name.startswith("python:")
    except FrogError:  # the run reports it as it starts
        return False


def settings_from_start(game: Game, given: Mapping[str, Any], network: str) -> dict[str, Any]:
    """The sizes and options of `start_from`, if those given agree. `pretrained` is the newest that does."""
    try:
        spec = AgentSpec.parse(given.get("start_from"))
        is_open = spec.is_shipped and not spec.edition
        for edition in range(pretrained.NEWEST, 0, -1) if is_open else [spec.edition] * spec.uses_policy:
            saved = checkpoint.read(replace(spec, edition=edition).weights_file(game))
            found = settings_of(candid(game, saved.network))
            if found["network"] == network and all(
                given.get(key, each) == each for key, each in found.items()
            ):
                return found | ({"start_from": str(spec.pinned(game, edition))} if is_open else {})
    except FrogError:  # the run reports it as it starts; a resumed run needs no start
        pass
    return {}
