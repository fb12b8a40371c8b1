"""The network `cells`: one small network, shared by every cell, gives the logit of each tile on that cell."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn

from frog_agents.networks.network import Network, dense
from frog_envs import Game
from frog_envs.engine.structs import Array
from frog_pickles import portable

CONTEXT_WIDTH = 96


@portable
class Layout(NamedTuple):
    """All that the network needs to know of the rules."""

    size: int
    colours: int
    observation_size: int
    pieces: int  # tiles in each of their rotations, with the snake
    rotating: bool

    @classmethod
    def of(cls, game: Game) -> Self:
        options = game.options
        pieces = game.num_actions // options.size**2
        return cls(options.size, options.colours, game.observation_size, pieces, pieces > len(options.supply))


@portable
class CellLayers(nn.Module):
    """A cell sees its own frogs, those that a tile on it could flip, and a summary of all the rest."""

    neighbours: Tensor

    def __init__(self, layout: Layout, widths: Sequence[int], activation: nn.Module | None = None) -> None:
        super().__init__()
        self.activation = activation
        self.cells, self.planes = layout.size**2, 2 * layout.colours + 1  # face up, face down, covered
        neighbours = _neighbours(layout.size, layout.rotating)
        self.register_buffer("neighbours", torch.from_numpy(neighbours), persistent=False)
        groups, off_board = len(neighbours) // self.cells, layout.observation_size - self.planes * self.cells
        self.context_in = dense(off_board + self.planes, CONTEXT_WIDTH, 2.0)
        self.context_to_cell = dense(CONTEXT_WIDTH, widths[0], 0.7)
        self.cell_in = dense(groups * self.planes, widths[0], 1.4)
        self.place = nn.Parameter(torch.zeros(self.cells, 1, widths[0]))
        self.layers = nn.ModuleList(dense(*sizes, 1.4) for sizes in itertools.pairwise(widths))
        self.piece_out = dense(widths[-1], layout.pieces, 0.05)
        self.summary = dense(widths[-1] + CONTEXT_WIDTH, CONTEXT_WIDTH, 1.0)
        self.value_out = dense(CONTEXT_WIDTH, 1, 0.1)

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        activate = getattr(self, "activation", None) or torch.relu_  # a pickle may lack the attribute
        board_size = self.planes * self.cells
        board = observations[:, :board_size].unflatten(1, (self.planes, self.cells))
        context = activate(self.context_in(torch.cat([board.sum(2) / 4, observations[:, board_size:]], 1)))
        # By cell, then row, so that one product does each layer for all the cells.
        near = (self.neighbours @ board.flatten(0, 1).T).unflatten(0, (self.cells, -1))
        near = near.unflatten(2, (-1, self.planes)).transpose(1, 2).flatten(2)
        hidden = activate(self.cell_in(near) + self.place + self.context_to_cell(context))
        for layer in self.layers:
            hidden = activate(layer(hidden))
        placements = self.piece_out(hidden).permute(1, 2, 0).flatten(1)
        summary = activate(self.summary(torch.cat([hidden.mean(0), context], 1)))
        # The last action, discarding a snake, is never one of several.
        return nn.functional.pad(placements, (0, 1)), self.value_out(summary)[:, 0]


class CellNetwork(Network):
    def __init__(self, game: Game, width: int, depth: int) -> None:
        super().__init__(game)
        self.cells = CellLayers(Layout.of(game), [width] * max(depth, 1))

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        return self.cells(observations)


def _neighbours(size: int, rotating: bool) -> Array:
    """A row for each cell and group of directions, which marks the cells that lie that way from it."""
    steps = list(itertools.product((-1, 0, 1), repeat=2))
    # A tile that is alike in every rotation flips all the orthogonal neighbours or none, and so diagonally.
    group_of = {step: index if rotating else abs(step[0]) + abs(step[1]) for index, step in enumerate(steps)}
    marks = np.zeros((size, size, max(group_of.values()) + 1, size, size), np.float32)
    for row, column, (down, right) in itertools.product(range(size), range(size), steps):
        if 0 <= row + down < size and 0 <= column + right < size:
            marks[row, column, group_of[down, right], row + down, column + right] = 1
    return marks.reshape(-1, size**2)
