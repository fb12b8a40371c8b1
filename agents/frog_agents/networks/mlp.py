"""The network `mlp`: dense residual layers, which fit any game."""

from torch import Tensor, nn

from frog_agents.networks.network import Network, dense
from frog_envs import Game


class Mlp(Network):
    def __init__(self, game: Game, width: int, depth: int) -> None:
        super().__init__(game)
        self.first = dense(game.observation_size, width, 2.0)
        self.layers = nn.ModuleList(dense(width, width) for _ in range(depth - 1))
        self.action_out = dense(width, game.num_actions, 0.02)
        self.value_out = dense(width, 1, 0.1)

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        hidden = self.first(observations).relu()
        for layer in self.layers:
            hidden = hidden + layer(hidden).relu()
        return self.action_out(hidden), self.value_out(hidden)[:, 0]
