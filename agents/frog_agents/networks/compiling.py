"""Finds the compiled form of a network, if it has one."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np

from frog_agents.core.game_agents import OWN, agents_of
from frog_agents.inference.compiled import CompiledNetwork, Weights
from frog_agents.inference.residual import CompiledMlp
from frog_agents.networks.checkpoint import Architecture, Checkpoint, require_plausible
from frog_envs import FrogError, Game
from frog_envs.engine.structs import Array

if TYPE_CHECKING:
    from frog_agents.networks.network import Network

_copies: "WeakKeyDictionary[Network, tuple[bytes, CompiledNetwork]]" = WeakKeyDictionary()


def compiled_from_file(saved: Checkpoint, game: Game) -> CompiledNetwork | None:
    if _class_for(game, saved.network.name) is None:
        return None
    try:
        require_plausible(saved.network.options, saved.weights)
        if not all(np.isfinite(array).all() for array in saved.weights.values()):
            raise FrogError("it holds numbers that are not finite")
        return _made(game, saved.network, weights_for(game, saved.game, saved.network, saved.weights))
    except (FrogError, TypeError) as error:
        raise FrogError(
            f"{saved.path} is damaged: its weights do not fit its network: {str(error)[:300]}"
        ) from None


def compiled_from_torch(network: "Network", game: Game | None = None) -> CompiledNetwork | None:
    """A copy of the network as it now stands, by default for its own rules.

    A user's class has none, and nor has a network on a GPU.
    """
    is_ours = type(network).__module__.startswith("frog_agents.") and hasattr(network, "architecture")
    if not is_ours or _class_for(network.game, network.architecture.name) is None:
        return None
    tensors = network.state_dict()
    if not all(tensor.is_cpu for tensor in tensors.values()):
        return None
    arrays = {name: tensor.numpy() for name, tensor in tensors.items()}
    content = b"".join(array.tobytes() for array in arrays.values())
    known, game = _copies.get(network), game or network.game
    if known is None or known[0] != content or (known[1].game is not game and known[1].game != game):
        weights = weights_for(game, network.game, network.architecture, arrays)
        known = _copies[network] = content, _made(game, network.architecture, weights)
    return known[1]


def weights_for(
    game: Game, trained: Game, architecture: Architecture, weights: Mapping[str, Array]
) -> Mapping[str, Array]:
    """Weights that were trained under other rules. The inputs of a game's own network may depend on those."""
    refit = getattr(_class_for(game, architecture.name), "refit", None)
    return refit(game, trained, architecture.options, weights) if refit else weights


def _class_for(game: Game, name: str) -> type | None:
    if name == OWN:
        place = agents_of(game).compiled_network
        return resolve_name(place) if place else None
    return CompiledMlp if name == "mlp" else None


def _made(game: Game, architecture: Architecture, arrays: Mapping[str, Array]) -> CompiledNetwork:
    weights, compiled_class = Weights(arrays), _class_for(game, architecture.name)
    assert compiled_class is not None
    made = compiled_class(game, weights, **architecture.options)
    if weights.left:
        raise FrogError(f"it also holds {', '.join(weights.left)}")
    return made
