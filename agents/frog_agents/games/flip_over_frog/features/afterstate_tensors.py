"""The counts of `afterstates` in torch alone, which can run on a GPU and be exported to ONNX.

A set of cells is a last axis of 0 and 1 here. The first axis is the move.
"""

import numpy as np
import torch
from torch import Tensor, nn

from frog_agents.games.flip_over_frog.features.afterstates import EXPOSURES, FEW, Board
from frog_agents.games.flip_over_frog.features.endgame import MOST_FREE, SOLVED_TILES
from frog_agents.games.flip_over_frog.features.endgame_tensors import EndgameTensors
from frog_agents.games.flip_over_frog.features.replies import ENDGAME
from frog_agents.games.flip_over_frog.features.reply_tensors import ReplyTensors
from frog_envs import Game
from frog_envs.engine.structs import Array
from frog_envs.games.flip_over_frog.position import MAX_CELLS
from frog_pickles import portable


@portable
class AfterstateTensors(nn.Module):
    scale: Tensor
    flips: Tensor
    corners: Tensor
    middle: Tensor
    reach: Tensor
    # By action, and then for no move:
    spent: Tensor
    frog: Tensor
    cell: Tensor
    flipped: Tensor

    def __init__(self, game: Game, board: Board) -> None:
        super().__init__()
        setup = game.engine.setup
        self.fields, self.players = game.observation_fields, game.players
        self.head_start, self.rematches = game.options.head_start, game.options.rematches
        self.colours, self.shapes, self.cells = int(setup.colours), int(setup.shapes), int(setup.cells)
        self.first_piece: list[int] = setup.first_piece[: self.shapes + 1].tolist()
        piece, cell = np.divmod(np.arange(setup.discard), self.cells)
        tile = np.append(setup.tile_of[piece], [setup.snake, -1])
        tables = {
            "scale": game.observation_scale,
            "flips": self._planes(board.flips[: self.cells]),
            "corners": self._planes(board.corners),
            "middle": self._planes(board.middle),
            "reach": self._planes(setup.reach[: self.first_piece[-1], : self.cells])
            .reshape(-1, self.cells)
            .T,
            "spent": tile[:, None] == np.arange(setup.snake + 1),
            "frog": tile[:, None] // self.shapes == np.arange(self.colours),
            "cell": self._planes(np.append(1 << cell, [0, 0])),
            "flipped": self._planes(np.append(setup.reach[piece, cell], [0, 0])),
        }
        for name, table in tables.items():
            self.register_buffer(name, torch.tensor(table, dtype=torch.float32), persistent=False)
        self.replies = (
            ReplyTensors(self.reach.numpy(), self.first_piece, self.colours) if board.lookahead else None
        )
        self.endgame = EndgameTensors(self.replies) if self.replies and board.solves else None

    def _planes(self, sets: Array | int) -> Array:
        return np.asarray(sets)[..., None] >> np.arange(self.cells) & 1

    def forward(self, observations: Tensor, rows: Tensor, actions: Tensor) -> tuple[Tensor, Tensor]:
        counts = (observations * self.scale).round().index_select(0, rows)
        field = {name: counts[:, where] for name, where in self.fields.items()}
        spent = self.spent.index_select(0, actions)
        field["hand"], field["pile"] = field["hand"] - spent, field["pile"] - _count(spent)
        up, down, showing, covered, deeds = self._play(field, actions)
        threats = ((1 - showing) @ self.flips).clamp(max=EXPOSURES - 1)
        exposures = _one_hot(threats[:, :, None], EXPOSURES)
        safe = exposures[:, :, 0]
        settled = safe * (1 - ((showing * (1 - covered) * (1 - safe)) @ self.flips).clamp(max=1))
        gains = (down - up) @ self.reach
        leads = torch.cat([gains[:, :1], gains[:, :1] - gains[:, 1:]], 1)
        ranges = self._ranges(torch.cat([leads, ((showing - covered) @ self.reach)[:, None]], 1), 1 - showing)
        tiles = [field[name][:, :-1].unflatten(1, (self.colours, -1, 1)) for name in ("hand", "unseen")]
        shapes = torch.cat([*tiles, ranges[:, :-1]], 3).flatten(2)
        is_first_deal = (field["rematches"] == self.rematches).float()  # onnxscript 0.6 cannot scale a bool
        edge = self.head_start * is_first_deal * (2 * field["seat"][:, :1] - 1)
        frogs = self._frogs(up, down, showing[:, None], covered[:, None], exposures, settled[:, None], edge)
        tiles_left = field["pile"] + _count(field["hand_sizes"])
        table = [*self._table(field, showing, covered, safe, tiles_left), ranges[:, -1].flatten(1)]
        ahead = []
        if self.replies:
            parts = (up, down, showing, covered, field["hand"], field["unseen"], edge)
            ahead.append(_only_for(tiles_left <= ENDGAME, self.replies, *parts))
        if self.endgame:
            is_solved = (tiles_left <= SOLVED_TILES) & (_count(1 - showing) <= MOST_FREE)
            # The first move is worked out even if it is not wanted, so then it must have no tiles to play.
            hands = (field[name] * is_solved.float() for name in ("hand", "unseen"))
            ahead.append(_only_for(is_solved, self.endgame, up, down, *hands, edge))
        return torch.cat(table, 1), torch.cat([*frogs, deeds, shapes, *ahead], 2).transpose(0, 1)

    def legal(self, observations: Tensor) -> Tensor:
        """The action masks. The last action, discarding, is the last resort."""
        hand, face_up = (observations[:, self.fields[name]] for name in ("hand", "face_up"))
        showing = face_up.unflatten(1, (self.colours, -1)).sum(1)
        tiles, cells = self.spent[:-2].T, self.cell[:-2].T
        is_held, is_on_frog, is_snake = hand @ tiles > 0, showing @ cells > 0, tiles[-1] > 0
        placements = is_held & (is_on_frog == is_snake)
        return torch.cat([placements, ~placements.any(1, keepdim=True)], 1)

    def _play(self, field: dict[str, Tensor], actions: Tensor) -> tuple[Tensor, ...]:
        frog = self.frog.index_select(0, actions)[:, :, None]
        cell, flipped = (table.index_select(0, actions)[:, None] for table in (self.cell, self.flipped))
        up, down = (field[name].unflatten(1, (self.colours, self.cells)) for name in ("face_up", "face_down"))
        unknown = field["covered"][:, None] - down.sum(1, keepdim=True)
        eaten = up * cell  # a frog is placed where none shows
        rising, sinking = down * (1 - up) * flipped, up * (1 - down) * flipped
        up, down = up + frog * cell - eaten + rising - sinking, down - rising + sinking
        showing = (up.sum(1, keepdim=True) + unknown * flipped)[:, 0]
        covered = (down.sum(1, keepdim=True) + unknown * (1 - flipped))[:, 0]
        earlier = torch.stack([field[name][:, : self.colours] for name in ("placed", "raised", "lowered")], 2)
        deeds = earlier + torch.cat([frog, _count(rising), _count(sinking + eaten)], 2)
        return up, down, showing, covered, deeds

    def _ranges(self, changes: Tensor, free: Tensor) -> Tensor:
        """The least and most of each change over a shape's placements, or 0 on a full board."""
        changes = changes.unflatten(2, (-1, self.cells))
        barred, any_free = (MAX_CELLS * (1 - free))[:, None, None], _count(free).clamp(max=1)[:, None, None]
        least, most = (changes + barred).amin(3), (changes - barred).amax(3)
        by_shape = [
            torch.stack([least[:, :, first:stop].amin(2), most[:, :, first:stop].amax(2)], 2)
            for first, stop in zip(self.first_piece, self.first_piece[1:], strict=False)
        ]
        return torch.stack(by_shape, 2) * any_free

    def _table(
        self, field: dict[str, Tensor], showing: Tensor, covered: Tensor, safe: Tensor, tiles_left: Tensor
    ) -> list[Tensor]:
        free, snakes = 1 - showing, field["hand"][:, -1:]
        return [
            _count(free),
            _one_hot(_count(free), FEW),
            *(_count(free * cells) for cells in (self.corners, self.middle, safe)),
            *map(_count, (showing * (1 - covered), covered * free, showing * covered)),
            tiles_left,
            _one_hot(tiles_left, FEW),
            (tiles_left.long() % self.players == 0).float(),
            snakes,
            snakes.clamp(max=1),
            field["unseen"][:, -1:],
        ]

    def _frogs(
        self,
        up: Tensor,
        down: Tensor,
        showing: Tensor,
        covered: Tensor,
        exposures: Tensor,
        settled: Tensor,
        edge: Tensor,
    ) -> list[Tensor]:
        only_up, only_down, score = up * (1 - down), down * (1 - up), _count(up)
        score = torch.cat([score[:, :1] + edge[:, None], score[:, 1:]], 1)
        kinds = (up * (1 - covered), only_up * covered, only_down * showing, down * (1 - showing))
        regions = (self.corners, self.middle, settled)
        return [
            *(kind @ exposures for kind in kinds),
            _count(up * down),
            *(_count(frogs * cells) for cells in regions for frogs in (only_up, only_down)),
            score,
            (score[:, :1] - score).clamp(-1, 1),
            _count(only_down * up[:, :1]),
            _count(only_up * down[:, :1]),
        ]


def _only_for(wanted: Tensor, counter: nn.Module, *parts: Tensor) -> Tensor:
    """The counter's results for the wanted moves, and 0 for the rest."""
    moves, marks = wanted.shape[0], wanted.float()
    # The first move always goes along, since onnxruntime 1.20 cannot multiply an empty batch.
    rows = (marks[:, 0] + (torch.arange(moves, device=marks.device) == 0).float()).nonzero()[:, 0]
    found = counter(*(each.index_select(0, rows) for each in parts))
    return found.new_zeros(moves, *found.shape[1:]).index_put_((rows,), found) * marks[:, :, None]


def _count(cells: Tensor) -> Tensor:
    return cells.sum(-1, keepdim=True)


def _one_hot(counts: Tensor, size: int) -> Tensor:
    return (counts == torch.arange(size, device=counts.device)).float()
