"""Saves a network that was trained anywhere as a policy, and makes sure that it opens again."""

import os
from pathlib import Path

from frog_agents.networks import checkpoint
from frog_agents.networks.building import architecture_of, load_weights, new_network, weights_of
from frog_agents.networks.checkpoint import Architecture
from frog_agents.networks.contract import admit, plays_alike
from frog_agents.networks.isolation import isolated
from frog_agents.networks.network import Network, label
from frog_envs import FrogError
from frog_envs.errors import shown, trying_to
from frog_envs.files import write_atomically


def save_policy(network: Network, path: str | os.PathLike[str]) -> Path:
    """Write a network as a policy file, which then serves wherever a run's policy does.

    Args:
        network: A `Network` with its trained weights. It is left as it is.
        path: A `.safetensors` file. One that exists is replaced.

    Returns:
        The file's path.
    """
    if not isinstance(network, Network):
        raise FrogError(f"only an instance of frog_agents.Network can be saved, not {shown(network)}")
    if not isinstance(path, str | os.PathLike) or Path(path).suffix != ".safetensors":
        raise FrogError(f"a policy's path must end in .safetensors, not {shown(path, 300)}")
    architecture, file = architecture_of(network), Path(path).expanduser()
    with isolated(0):
        admit(network, network.game)
        _require_opens_alike(network, architecture)
        content = checkpoint.to_bytes(network.game, architecture, weights_of(network))
    with trying_to(f"write {file}"):
        file.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(file, content)
    return file


def _require_opens_alike(network: Network, architecture: Architecture) -> None:
    try:
        opened = new_network(network.game, architecture, 0, type(network))
        load_weights(opened, weights_of(network))
    except (FrogError, RuntimeError) as error:
        cause = " ".join(str(error).split())[:300]
        raise FrogError(
            f"{label(network)} could not be opened again, as its class now builds it: {cause}"
        ) from None
    opened.to(next(network.parameters()).device)
    if plays_alike(network, network, network.game) and not plays_alike(network, opened, network.game):
        raise FrogError(
            f"{label(network)} would give other outputs once it is opened again: keep whatever is random or "
            "learnt as a parameter or a buffer"
        )
