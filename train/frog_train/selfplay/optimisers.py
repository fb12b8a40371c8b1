"""The optimisers that move a network's weights, and their state as plain arrays."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from frog_agents.networks.building import as_array
from frog_agents.networks.network import Network
from frog_envs.engine.structs import Array
from frog_train.selfplay.muon import Muon


def muon_and_adam(network: Network, learning_rate: float) -> list[Optimizer]:
    """Muon moves the hidden weight matrices, and learns far more from a step. Adam moves all the rest."""
    weights, hidden = dict(network.named_parameters()), _hidden_matrices(network)
    matrices, others = (
        [weights[name] for name in weights if (name in hidden) == side] for side in (True, False)
    )
    optimisers: list[Optimizer] = [Muon(matrices, learning_rate)] if matrices else []
    if others:
        optimisers.append(torch.optim.Adam(others, learning_rate, (0.9, 0.99), 1e-5, fused=True))
    return optimisers


def _hidden_matrices(network: Network) -> set[str]:
    """An output layer is one named `..._out` or, if there is none, one as wide as the logits or the value."""
    names_outputs = any("_out." in name for name, _ in network.named_parameters())
    hidden = set()
    for name, weight in network.named_parameters():
        owner, _, own_name = name.rpartition(".")
        if weight.ndim < 2 or "weight" not in own_name:
            continue
        is_output = "_out." in name if names_outputs else len(weight) in (1, network.game.num_actions)
        is_table = isinstance(
            network.get_submodule(owner), nn.Embedding | nn.EmbeddingBag | nn.LayerNorm | nn.RMSNorm
        )
        if not (is_output or is_table):
            hidden.add(name)
    return hidden


class Optimisers:
    def __init__(self, network: Network, optimisers: Sequence[Optimizer]) -> None:
        self._weights, self._optimisers = dict(network.named_parameters()), optimisers
        owners = {weight: each for each in optimisers for weight in each.param_groups[0]["params"]}
        for layer in network.modules():
            if isinstance(layer, nn.Embedding | nn.EmbeddingBag):
                layer.sparse = False  # neither Adam nor gradient clipping takes a sparse gradient
        self._owner = {name: owners[weight] for name, weight in self._weights.items()}

    def set_learning_rate(self, learning_rate: float) -> None:
        for optimiser in self._optimisers:
            optimiser.param_groups[0]["lr"] = learning_rate

    def step(self, loss: Tensor, max_grad_norm: float) -> None:
        for weight in self._weights.values():
            weight.grad = None
        loss.backward()
        nn.utils.clip_grad_norm_(self._weights.values(), max_grad_norm)
        for optimiser in self._optimisers:
            optimiser.step()

    def moments(self) -> dict[str, Array]:
        """The optimisers' state, named `weight/moment`."""
        return {
            f"{name}/{moment}": as_array(tensor)
            for name, weight in self._weights.items()
            for moment, tensor in self._owner[name].state.get(weight, {}).items()
        }

    def load_moments(self, moments: Mapping[str, Array]) -> None:
        for key, array in moments.items():
            name, _, moment = key.rpartition("/")
            weight, owner, is_count = self._weights[name], self._owner[name], moment == "step"
            if array.shape != (() if is_count else weight.shape):
                raise ValueError(f"{key} has the shape {array.shape}")
            if (moment == "momentum_buffer") != isinstance(owner, Muon):
                raise ValueError(f"{key} is of another algorithm's optimiser")
            # Only the fused Adam keeps its counts beside the weights.
            device = "cpu" if is_count and not owner.defaults.get("fused") else weight.device
            owner.state[weight][moment] = torch.tensor(
                array, dtype=None if is_count else weight.dtype, device=device
            )
