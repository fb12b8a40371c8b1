"""The network for Mosquito Race: a plain residual one, which reads counts and not their scaled forms."""

import math

import torch
from torch import Tensor, nn

from frog_agents.games.mosquito_race.inference import gains
from frog_agents.networks.network import Network
from frog_envs import Game
from frog_pickles import portable


@portable
class Mix(nn.Module):
    """A linear layer over the first axis. With the batch last, every sum runs along contiguous memory."""

    def __init__(self, inputs: int, outputs: int, gain: float = 1.0) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(outputs, inputs) * gain / math.sqrt(inputs))
        self.bias = nn.Parameter(torch.zeros(outputs, 1))

    def forward(self, inputs: Tensor) -> Tensor:
        return torch.addmm(self.bias, self.weight, inputs)


class RaceNetwork(Network):
    gain: Tensor

    def __init__(self, game: Game, width: int, depth: int) -> None:
        super().__init__(game)
        self.constant("gain", gains(game)[:, None])
        self.first = Mix(game.observation_size + game.players - 1, width, 1.4)
        self.layers = nn.ModuleList(Mix(width, width) for _ in range(depth - 1))
        self.action_out = Mix(width, game.num_actions, 0.02)
        self.value_out = Mix(width, 1, 0.1)

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        inputs = observations.T * self.gain
        cards, hand_sizes = inputs[self.fields["cards"]], inputs[self.fields["hand_sizes"]]
        leads = cards[:1] - cards[1:2] - hand_sizes[1:]  # a rough lead over each rival
        hidden = self.first(torch.cat([inputs, leads])).relu()
        for layer in self.layers:
            hidden = hidden + layer(hidden).relu()
        return self.action_out(hidden).T, self.value_out(hidden)[0]
