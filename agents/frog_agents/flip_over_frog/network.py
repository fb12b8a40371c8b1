"""The network for Flip Over Frog: one set of weights for all cells, and one for all colours.

It first weighs the colours into *roles*: the seat's own, as many that it picks out as there are players (such
as a rival's likely colour), and any colour. The board is read, and the moves are scored, by role. So what it
learns about one colour or corner holds for all of them.
"""

import numpy as np
import torch
from torch import Tensor, nn

from frog_agents.network import Mix, Network
from frog_envs import Game
from frog_envs.games.flip_over_frog import names

COLOUR_FEATURES = 16
SUMMARY_PER_WIDTH = 2
NEVER = 30.0  # taken from a logit, so that no picked role is the seat's own colour


class FrogNetwork(Network):
    scale: Tensor
    own: Tensor
    neighbours: Tensor
    place: Tensor
    reach: Tensor
    shape_of: Tensor

    def __init__(self, game: Game, width: int, depth: int) -> None:
        super().__init__(game, width, depth)
        options, players = game.options, game.players
        self.colours, self.shapes = options.colours, len(options.tiles)
        self.cells, self.roles = options.size**2, players + 2
        self._lay_out_board(game)
        self.constant("scale", game.observation_scale[:, None])
        self.constant("own", np.eye(self.colours)[None, :, :1])
        facts, summary = 4 + 2 * self.shapes + 3 * players, SUMMARY_PER_WIDTH * width
        self.colour_in = Mix(facts, COLOUR_FEATURES, 1.4)
        self.pick_out = Mix(facts + COLOUR_FEATURES, players, 0.3)
        self.summary_in = Mix(self.roles * COLOUR_FEATURES + 5 + 2 * players, summary, 1.4)
        first = Block(2 * self.roles + len(self.place), 2 * self.roles, width, summary, 1.4)
        later = (Block(width, max(width // 4, 1), width, summary, 0.7) for _ in range(depth - 1))
        self.blocks = nn.ModuleList([first, *later])
        self.cell_out = Mix(width, self.roles + self.shapes + 1, 0.05)
        self.tile_out = Mix(summary, self.shapes * self.roles + 1, 0.05)
        self.value_out = Mix(summary, 1, 0.1)

    def _lay_out_board(self, game: Game) -> None:
        row, column = np.divmod(np.arange(self.cells), game.options.size)
        down, across = abs(row[:, None] - row), abs(column[:, None] - column)
        beside, diagonal = down + across == 1, (down == 1) & (across == 1)
        self.constant("neighbours", np.concatenate([beside, diagonal]) / 2)
        self.constant(
            "place", np.stack([beside.sum(1) == 2, beside.sum(1) == 4])[:, :, None]
        )  # corner, middle
        pieces = [piece for piece in names.pieces(game.options) if piece.tile < self.shapes]
        reach = game._setup.reach[: len(pieces), : self.cells, None] >> np.arange(self.cells) & 1
        self.constant("reach", reach.reshape(-1, self.cells))
        self.register_buffer("shape_of", torch.tensor([piece.tile for piece in pieces]), persistent=False)

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        rows = observations.shape[0]
        counts = observations.T.contiguous() * self.scale
        field = {name: counts[where] for name, where in self.fields.items()}
        frogs = torch.stack([field["face_up"], field["face_down"]]).reshape(2, self.colours, self.cells, rows)
        totals, own = frogs.sum(2), self.own.expand(-1, -1, rows)
        facts = torch.cat([own, *self._colour_facts(field, totals)])
        colours = self.colour_in(facts).relu()
        picked = (self.pick_out(torch.cat([facts, colours])) - NEVER * self.own).softmax(1)
        roles = torch.cat([own, picked, torch.ones_like(own)])  # role, colour, row
        by_role = (roles[:, None] * colours).sum(2).flatten(0, 1)
        summary = self.summary_in(torch.cat([by_role, *self._table_facts(field, totals)])).relu()
        planes = [
            frogs[:, 0],
            (picked[:, None, :, None] * frogs).sum(2).flatten(0, 1),
            frogs[0].sum(0)[None],
            field["covered"][None],
            self.place.expand(-1, -1, rows),
        ]
        cells = torch.cat(planes).to(torch.bfloat16 if self.bfloat16_cells else torch.float32)
        for index, block in enumerate(self.blocks):
            change, summary = block(cells, summary, self.neighbours)
            cells = cells + change if index else change
        return self._logits(cells, summary, roles).T, self.value_out(summary)[0]

    def _colour_facts(self, field: dict[str, Tensor], totals: Tensor) -> list[Tensor]:
        """What is known of each colour, scaled to about 1: fact, colour, row."""
        tiles = torch.stack([field["hand"][:-1], field["unseen"][:-1] / 4])
        tiles = tiles.unflatten(1, (self.colours, self.shapes)).transpose(1, 2).flatten(0, 1)
        deeds = torch.cat([field["placed"], field["raised"], field["lowered"]]).unflatten(
            0, (-1, self.colours)
        )
        lead = totals[:1] - totals[:1, :1]
        return [totals / 3, lead / 2, tiles, (deeds - deeds.mean(1, keepdim=True)) / 2]

    def _table_facts(self, field: dict[str, Tensor], totals: Tensor) -> list[Tensor]:
        free = self.cells - totals[0].sum(0, keepdim=True)
        tiles_left = field["pile"] + field["hand_sizes"].sum(0, keepdim=True)
        snakes = [field["hand"][-1:], field["unseen"][-1:] / 2]
        nearness_of_end = [2 / (free + 1), 4 / (tiles_left + 1)]
        return [*snakes, *nearness_of_end, tiles_left / 16, field["hand_sizes"] / 3, field["seat"]]

    def _logits(self, cells: Tensor, summary: Tensor, roles: Tensor) -> Tensor:
        """A frog's logit adds the worth of its colour on the cell, of its flips, and of the tile spent."""
        worth, by_shape, flip, snake = self.cell_out(cells).float().split([self.roles - 1, self.shapes, 1, 1])
        tile, snake_tile = self.tile_out(summary).split([self.roles * self.shapes, 1])
        placing = (roles[:-1, :, None] * worth[:, None]).sum(0)  # colour, cell, row
        flipping = by_shape.index_select(0, self.shape_of) + (self.reach @ flip[0]).unflatten(
            0, (-1, self.cells)
        )
        parting = (roles[:, :, None] * tile.unflatten(0, (self.roles, 1, self.shapes))).sum(
            0
        )  # colour, shape, row
        frogs = placing[:, None] + flipping + parting.index_select(1, self.shape_of)[:, :, None]
        discard = torch.zeros_like(snake_tile)  # it is never a choice
        return torch.cat([frogs.flatten(0, 2), snake[0] + snake_tile, discard])


class Block(nn.Module):
    """Each cell hears its neighbours and the summary, and then the summary hears the cells.

    Only the first `spoken` features reach the neighbours, which halves the work.
    """

    def __init__(self, inputs: int, spoken: int, width: int, summary: int, gain: float) -> None:
        super().__init__()
        self.spoken, heard = spoken, inputs + 2 * spoken
        self.weight = nn.Parameter(torch.randn(width, heard) * gain / heard**0.5)
        self.spread = Mix(summary, width, 0.5)
        self.gather = Mix(summary + width, summary, 0.7)

    def forward(self, cells: Tensor, summary: Tensor, neighbours: Tensor) -> tuple[Tensor, Tensor]:
        inputs, count, rows = cells.shape
        weight, neighbours = self.weight.to(cells.dtype), neighbours.to(cells.dtype)
        around = torch.bmm(neighbours.expand(self.spoken, -1, -1), cells[: self.spoken])
        heard = around.reshape(2 * self.spoken, count * rows)
        mixed = torch.addmm(weight[:, :inputs] @ cells.flatten(1), weight[:, inputs:], heard)
        change = (
            mixed.reshape(len(weight), count, rows) + self.spread(summary).to(cells.dtype)[:, None]
        ).relu()
        pooled = change.sum(1).float() * (2 / count)
        return change, summary + self.gather(torch.cat([summary, pooled])).relu()


NETWORK = FrogNetwork
