"""The results of `endgame` in torch alone. It lists every line of play, a move at a time.

A table is its face-up and face-down frogs, each by plane and cell. The first plane marks every frog, and the
others hold what it adds to the mover's lead over each other colour.
"""

import torch
from torch import Tensor, nn

from frog_agents.games.flip_over_frog.features.endgame import SOLVED_TILES
from frog_agents.games.flip_over_frog.features.replies import FAR
from frog_agents.games.flip_over_frog.features.reply_tensors import ReplyTensors
from frog_pickles import portable


@portable
class EndgameTensors(nn.Module):
    planes: Tensor  # of a frog, by its colour
    tile_planes: Tensor
    spent: Tensor
    no_move: Tensor  # marks one tile and reply, which do nothing

    def __init__(self, moves: ReplyTensors) -> None:
        super().__init__()
        self.moves, planes, tile_planes = moves, moves.worth.clone(), moves.tile_worth.clone()
        no_move = torch.zeros_like(moves.barred)
        planes[:, 0] = tile_planes[:-1, 0] = no_move[-1, -1] = 1
        tables = {"planes": planes, "tile_planes": tile_planes, "spent": torch.eye(len(tile_planes))}
        for name, table in (tables | {"no_move": no_move}).items():
            self.register_buffer(name, table, persistent=False)

    def forward(self, up: Tensor, down: Tensor, hand: Tensor, unseen: Tensor, edge: Tensor) -> Tensor:
        """By move, colour and the one count."""
        leads = self._leads(self.planes.T @ up, self.planes.T @ down, unseen, hand, SOLVED_TILES)
        return ((leads + edge).clamp(-1, 1) * self.moves.is_lead)[:, :, None]

    def _leads(self, up: Tensor, down: Tensor, hand: Tensor, waiting: Tensor, turns: int) -> Tensor:
        """After best play for so many turns. The holder of `hand` has the first, and the mover the last."""
        moves, leads, sign = self.moves, up.sum(2), 1 if turns % 2 else -1
        blocked = up[:, 0] @ moves.placed.T + (1 - up[:, 0]) @ moves.eaten.T
        if turns == 1:  # the hand has at most one tile
            barred = hand @ moves.barred + FAR * (blocked + 1 - hand.sum(1, keepdim=True))
            changes = (down - up) @ moves.flipped.T - up @ moves.eaten.T - barred[:, None]
            best = leads + hand @ self.tile_planes + changes.amax(2)
        else:
            barred = moves.barred + FAR * (blocked[:, None] + (hand == 0).float()[:, :, None])
            # One line always goes on, since onnxruntime 1.20 cannot multiply an empty batch.
            is_first = (torch.arange(up.shape[0], device=up.device) == 0).float()[:, None, None]
            table, tile, reply = (barred * (1 - is_first * self.no_move) == 0).nonzero().unbind(1)
            torch._check(table.shape[0] < 2**40)  # noqa: SLF001 - or the exporter's own bound overflows
            flipped, placed, eaten = (
                each[reply][:, None] for each in (moves.flipped, moves.placed, moves.eaten)
            )
            ups, downs = up[table], down[table]
            turning = (downs - ups) * flipped
            ups = ups * (1 - eaten) + turning + self.tile_planes[tile][:, :, None] * placed
            later = self._leads(
                ups, downs - turning, waiting[table], hand[table] - self.spent[tile], turns - 1
            )
            results = sign * later - FAR * self.no_move[tile, reply][:, None]
            best = torch.full_like(leads, -FAR).scatter_reduce(
                0, table[:, None].expand_as(results), results, "amax"
            )
        return torch.where(best < -FAR / 2, leads, sign * best)
