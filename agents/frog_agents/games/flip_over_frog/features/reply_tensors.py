"""The counts of `replies` in torch alone. Axes go by move, reply, margin and cell, or some of those.

The replies are each piece on each cell, a snake on each cell, and last of all none.
"""

import numpy as np
import torch
from torch import Tensor, nn

from frog_agents.games.flip_over_frog.features.replies import FAR
from frog_envs.engine.structs import Array
from frog_pickles import portable


@portable
class ReplyTensors(nn.Module):
    reach: Tensor  # by the cell flipped, and the piece and cell of an answer
    worth: Tensor  # of a frog, by its colour and the margin
    is_lead: Tensor  # by margin
    # By reply and cell:
    flipped: Tensor
    placed: Tensor
    eaten: Tensor
    # By tile, and then:
    tile_worth: Tensor  # by margin
    barred: Tensor  # by reply: FAR unless the tile can make it
    unusable: Tensor  # by answer, likewise

    def __init__(self, reach: Array, first_piece: list[int], colours: int) -> None:
        super().__init__()
        (cells, answers), shapes = reach.shape, len(first_piece) - 1
        worth = -np.eye(colours)
        worth[0] = 1
        shape_of = np.repeat(np.arange(shapes), np.diff(first_piece) * cells)
        kind_of_reply = np.concatenate([shape_of, [shapes] * cells, [-1]])
        kind_of_tile = np.append(np.tile(np.arange(shapes), colours), shapes)
        tables = {
            "reach": reach,
            "worth": worth,
            "is_lead": np.arange(colours) > 0,
            "flipped": np.pad(reach.T, [(0, cells + 1), (0, 0)]),
            "placed": np.pad(np.tile(np.eye(cells), (first_piece[-1], 1)), [(0, cells + 1), (0, 0)]),
            "eaten": np.pad(np.eye(cells), [(answers, 1), (0, 0)]),
            "tile_worth": np.pad(worth.repeat(shapes, 0), [(0, 1), (0, 0)]),
            "barred": FAR * (kind_of_tile[:, None] != kind_of_reply),
            "unusable": FAR * (kind_of_tile[:, None] != shape_of),
        }
        for name, table in tables.items():
            self.register_buffer(name, torch.tensor(table, dtype=torch.float32), persistent=False)

    def forward(
        self,
        up: Tensor,
        down: Tensor,
        showing: Tensor,
        covered: Tensor,
        hand: Tensor,
        unseen: Tensor,
        edge: Tensor,
    ) -> Tensor:
        """By move, colour and count."""
        shown, flips = self.worth.T @ up, self.worth.T @ (down - up)  # what each cell gives, and its flip
        still_up = showing[:, None] * (1 - self.flipped - self.eaten)
        leaving, hiding = self._answers(
            hand,
            flips[:, None] * (1 - 2 * self.flipped)[:, None] + shown[:, None] * self.eaten[:, None],
            up.sum(2)[:, None] + self._change(down - up, up),
            (still_up + covered[:, None] * self.flipped + self.placed).clamp(max=1),
        )
        illegal = showing @ self.placed.T + (1 - showing) @ self.eaten.T
        change = self._change(flips, shown)[:, None] + (FAR * illegal[:, None] + self.barred)[..., None]
        worth, now = self.tile_worth[:, None], leaving[:, -1]
        one = (change + worth).amin(2)  # by move, tile and margin
        two = (change + torch.maximum(leaving[:, None] + worth, hiding[:, None])).amin(2)

        unseen = unseen[:, :, None] * (one[:, :, :1] < FAR / 2)
        both, tiles = torch.stack([one, two], 3), unseen.sum(1)[:, :, None]
        least = (both + FAR * (unseen == 0).float()[..., None]).amin(1) * tiles.clamp(max=1)
        mean = (both * unseen[..., None]).sum(1) / tiles.clamp(min=1)
        lead = ((shown.sum(2) + edge) * self.is_lead)[:, :, None]
        extra = torch.stack([now, least[:, :, 1] - least[:, :, 0] - now], 2)
        return torch.stack([lead + least, (lead + least).clamp(-1, 1), lead + mean, extra], 3).flatten(2)

    def _change(self, by_flip: Tensor, by_frog: Tensor) -> Tensor:
        return self.flipped @ by_flip.transpose(1, 2) - self.eaten @ by_frog.transpose(1, 2)

    def _answers(self, hand: Tensor, flips: Tensor, scores: Tensor, showing: Tensor) -> tuple[Tensor, Tensor]:
        """The best change that leaves the frog just placed face up, and the best that does not."""
        lacking = FAR * (hand == 0).float()
        kept = (self.tile_worth[:, :, None] - self.unusable[:, None] - lacking[:, :, None, None]).amax(1)
        taken = showing @ self.placed[: self.reach.shape[1]].T
        change = flips @ self.reach + kept[:, None] - FAR * taken[:, :, None]
        hides, no_snake = (self.placed @ self.reach)[:, None], lacking[:, -1:, None]
        leaving = torch.maximum((change - FAR * hides).amax(3), scores.clamp(max=1) * self.is_lead - no_snake)
        eating = FAR * (self.placed.sum(1, keepdim=True) - 1) - no_snake
        hiding = torch.maximum((change - FAR * (1 - hides)).amax(3), eating)
        return leaving * (torch.maximum(leaving, hiding)[:, :, :1] > -FAR / 2), hiding
