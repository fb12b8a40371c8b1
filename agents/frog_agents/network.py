"""What the games' networks have in common."""

import math
from typing import Any

import torch
from torch import Tensor, nn

from frog_agents.interface import module_for
from frog_envs import Game

MASKED = -1e9  # finite, so that probability times log-probability is 0 and not NaN


class Network(nn.Module):
    """Maps observations to action logits and the value for the seat to move.

    Inside, the batch is the last axis: every sum, product and broadcast then runs along contiguous memory.
    """

    def __init__(self, game: Game, width: int, depth: int) -> None:
        super().__init__()
        self.fields = game.observation_fields
        self.settings = {"width": width, "depth": depth}
        self.bfloat16_cells = False  # training may set it; the weights themselves stay float32

    def constant(self, name: str, value: Any) -> None:
        """A table that follows from the rules, and so is not stored."""
        self.register_buffer(name, torch.as_tensor(value, dtype=torch.float32).clone(), persistent=False)

    def masked(self, observations: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
        """Logits with the illegal actions pushed out of reach, and values."""
        logits, values = self(observations)
        return torch.where(masks != 0, logits.float(), MASKED), values.float()


class Mix(nn.Module):
    """A linear layer over the first axis."""

    def __init__(self, inputs: int, outputs: int, gain: float = 1.0) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(outputs, inputs) * gain / math.sqrt(inputs))
        self.bias = nn.Parameter(torch.zeros(outputs, 1))

    def forward(self, inputs: Tensor) -> Tensor:
        mixed = torch.addmm(self.bias.to(inputs.dtype), self.weight.to(inputs.dtype), inputs.flatten(1))
        return mixed.reshape(-1, *inputs.shape[1:]) if inputs.dim() > 2 else mixed


def new_network(game: Game, width: int, depth: int, seed: int = 0) -> Network:
    with torch.random.fork_rng(devices=[]):  # the caller's own torch seed is not ours to advance
        torch.default_generator.manual_seed(seed)
        return module_for(game, "network").NETWORK(game, width, depth)
