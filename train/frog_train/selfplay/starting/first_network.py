"""The network that a run begins with: built as its recipe says, and perhaps given trained weights."""

import inspect
from typing import Any

import frog_agents
from frog_agents.core.agent import AgentLike
from frog_agents.naming.loading import is_name
from frog_agents.naming.spec import AgentSpec
from frog_agents.networks import building
from frog_agents.networks.checkpoint import Architecture
from frog_agents.networks.network import Network
from frog_agents.networks.pretrained import as_toml
from frog_envs import FrogError, Game
from frog_envs.errors import shown
from frog_train.runs.recipe import Recipe
from frog_train.runs.starting import SIZES, candid, settings_of


def untrained_network(recipe: Recipe) -> Network:
    settings, name = recipe.train, recipe.train.network
    network_class = recipe.objects.get(name) or building.class_for_recipe(name, recipe.game)
    if name.startswith("python:"):
        architecture = Architecture(building.class_name(network_class), settings.network_options)
    else:
        taken = inspect.signature(network_class).parameters
        sizes = {key: getattr(settings, key) for key in SIZES if key in taken}
        architecture = Architecture(name, sizes | settings.network_options)
    return building.new_network(recipe.game, architecture, settings.seed, network_class)


def trained_network(agent: AgentLike, game: Game) -> Network | None:
    """The network behind an agent, if it has one that a run can go on from."""
    if is_name(agent) and not AgentSpec.parse(agent).uses_policy:
        return None
    network = getattr(frog_agents.load(agent, game, 0), "network", None)
    return network if isinstance(network, Network) else None


def settings_for(network: Network) -> dict[str, Any]:
    """The `[train]` settings that build a network for this one's weights."""
    return settings_of(candid(network.game, building.architecture_of(network)))


def conceals(network: Network) -> bool:
    """Whether it was built to hide its secrets."""
    return (
        hasattr(network, "architecture")
        and candid(network.game, network.architecture) != network.architecture
    )


def load_start(recipe: Recipe, network: Network) -> None:
    name = str(recipe.train.start_from)
    start = trained_network(recipe.agent(name), recipe.game)
    if start is None:
        raise FrogError(
            f"start_from must be a run folder, a .safetensors file or 'pretrained', not {shown(name, 300)}"
        )
    if hasattr(start, "architecture") and settings_for(start) != settings_for(network):
        ours = settings_for(network)
        wanted = {key: each for key, each in settings_for(start).items() if key in SIZES or each != ours[key]}
        needed = " and ".join(f"{key} = {as_toml(value)}" for key, value in wanted.items())
        raise FrogError(f"start_from={name!r} needs {needed} under [train]")
    try:
        network.load_state_dict(start.state_dict())
    except RuntimeError as error:
        raise FrogError(f"start_from={name!r} does not fit the network: {shown(error, 300)}") from None
