"""What a learner needs of an optimiser, and the built-in ones."""

import math
from collections.abc import Mapping
from typing import Any, Protocol

import torch
from torch import Tensor, nn
from torch.optim.adam import adam

from frog_agents.networks.building import as_array
from frog_agents.networks.network import Network
from frog_envs.engine.structs import Array

MOMENTUM = 0.95
WEIGHT_DECAY = 0.05
ADAM_STEP_SIZE = 0.2  # Adam's usual root mean square step, so that one learning rate serves both
NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)
ITERATIONS = 4
ADAM: dict[str, Any] = {"beta1": 0.9, "beta2": 0.99, "eps": 1e-5, "weight_decay": 0.0}


class Optimiser(Protocol):
    def schedule(self, share: float) -> float:
        """Set the learning rate to this share of its first value, and give it."""

    def step(self) -> None: ...

    def arrays(self) -> dict[str, Array]:
        """Its state, for a checkpoint."""

    def restore(self, arrays: Mapping[str, Array]) -> None: ...


class MuonAndAdam:
    """Muon moves the hidden weight matrices, and learns far more from a step. Adam moves all the rest.

    It is no `torch.optim.Optimizer`, since that class takes over a second to load torch's compiler.
    """

    def __init__(self, network: Network) -> None:
        weights, hidden = dict(network.named_parameters()), _hidden_matrices(network)
        self.matrices = [weights[name] for name in weights if name in hidden]
        self.others = [weights[name] for name in weights if name not in hidden]
        self.param_groups = [{"lr": 0.0}]
        self.state: dict[Tensor, dict[str, Tensor]] = {
            weight: {"momentum_buffer": torch.zeros_like(weight)} for weight in self.matrices
        }
        for weight in self.others:
            self.state[weight] = {name: torch.zeros_like(weight) for name in ("exp_avg", "exp_avg_sq")}
            self.state[weight]["step"] = torch.zeros((), dtype=torch.float32, device=weight.device)

    @torch.no_grad()
    def step(self) -> None:
        """A weight with no gradient is frozen, or was not used in this step."""
        learning_rate = self.param_groups[0]["lr"]
        for matrix in self.matrices:
            if matrix.grad is not None:
                self._muon(matrix, matrix.grad, learning_rate)
        if weights := [weight for weight in self.others if weight.grad is not None]:
            self._adam(weights, learning_rate)

    def _muon(self, matrix: Tensor, gradient: Tensor, learning_rate: float) -> None:
        """Momentum, with the step made orthogonal (Jordan and others, 2024).

        torch's own works in bfloat16, which for matrices this small is slower even where it is native.
        """
        momentum = self.state[matrix]["momentum_buffer"].lerp_(gradient, 1 - MOMENTUM)
        direction = orthogonalised(gradient.lerp(momentum, MOMENTUM).flatten(1))  # a filter is a row
        size = learning_rate * ADAM_STEP_SIZE * math.sqrt(max(direction.shape))
        matrix.mul_(1 - learning_rate * WEIGHT_DECAY).add_(direction.reshape_as(matrix), alpha=-size)

    def _adam(self, weights: list[Any], learning_rate: float) -> None:
        means, squares, steps = (
            [self.state[weight][name] for weight in weights] for name in ("exp_avg", "exp_avg_sq", "step")
        )
        gradients = [weight.grad for weight in weights]
        variant: dict[str, Any] = {"fused": True, "amsgrad": False, "maximize": False}
        adam(weights, gradients, means, squares, [], steps, lr=learning_rate, **ADAM | variant)


def orthogonalised(matrix: Tensor) -> Tensor:
    """The matrix with its singular values brought near 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    linear, cubic, quintic = NEWTON_SCHULZ
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(ITERATIONS):
        gram = matrix @ matrix.T
        matrix = torch.addmm(
            matrix, torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic), matrix, beta=linear
        )
    return matrix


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


class BuiltInOptimiser:
    """Muon and Adam, or else `stock` Adam alone. Its state is named `weight/moment`."""

    def __init__(self, network: Network, learning_rate: float, stock: torch.optim.Adam | None = None) -> None:
        self._inner = stock or MuonAndAdam(network)
        self._weights, self._first_rate = dict(network.named_parameters()), learning_rate

    def schedule(self, share: float) -> float:
        self._inner.param_groups[0]["lr"] = rate = self._first_rate * share
        return rate

    def step(self) -> None:
        self._inner.step()

    def arrays(self) -> dict[str, Array]:
        return {
            f"{name}/{moment}": as_array(tensor)
            for name, weight in self._weights.items()
            for moment, tensor in self._inner.state.get(weight, {}).items()
            if weight.requires_grad
        }

    def restore(self, arrays: Mapping[str, Array]) -> None:
        state, is_ours = self._inner.state, isinstance(self._inner, MuonAndAdam)
        for key, array in arrays.items():
            name, _, moment = key.rpartition("/")
            weight, is_count = self._weights[name], moment == "step"
            if array.shape != (() if is_count else weight.shape):
                raise ValueError(f"{key} has the shape {array.shape}")
            if (moment == "momentum_buffer") != ("momentum_buffer" in state[weight]):
                raise ValueError(f"{key} is of another algorithm's optimiser")
            device = "cpu" if is_count and not is_ours else weight.device  # as a fused Adam wants its counts
            dtype = None if is_count else weight.dtype
            state[weight][moment] = torch.tensor(array, dtype=dtype, device=device)
