"""The features of `describer` in torch alone, which can run on a GPU and be exported to ONNX."""

import torch
from torch import Tensor, nn

from frog_agents.games.flip_over_frog.features.afterstate_tensors import AfterstateTensors
from frog_agents.games.flip_over_frog.features.afterstates import Board
from frog_agents.games.flip_over_frog.features.layout import DEEDS
from frog_envs import Game
from frog_envs.engine.structs import Array
from frog_pickles import portable

MOST_NUMBERS = 2**25  # in the tensor that holds every answer to every reply: 128 MiB


@portable
class FeatureTensors(nn.Module):
    usual: Tensor
    gain: Tensor

    def __init__(self, game: Game, board: Board, usual: Array, gain: Array) -> None:
        super().__init__()
        self.counts = AfterstateTensors(game, board)
        self.register_buffer("usual", torch.tensor(usual), persistent=False)
        self.register_buffer("gain", torch.tensor(gain), persistent=False)

    @property
    def most_moves(self) -> int:
        """For one call. Its memory grows as the square of the ways to place a tile."""
        placements = self.counts.reach.shape[1]
        replies = placements + self.counts.cells + 1 if self.counts.replies else 1
        return max(MOST_NUMBERS // (replies * self.counts.colours * placements), 1)

    def forward(self, observations: Tensor, rows: Tensor, actions: Tensor) -> Tensor:
        table, by_colour = self.counts(observations, rows, actions)
        seen = (observations * self.counts.scale).round()
        rivals = torch.cat([seen[:, self.counts.fields[deed]][:, self.counts.colours :] for deed in DEEDS], 1)
        counts = torch.cat([table, *by_colour.unbind(0), rivals.index_select(0, rows)], 1)
        return (counts - self.usual) * self.gain
