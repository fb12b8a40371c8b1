"""Hands the network the counts of `afterstates`, from whichever version suits the device."""

from collections.abc import Iterator

import torch
from torch import Tensor, nn

from frog_agents.belief.recalling import recalled
from frog_agents.games.flip_over_frog.features.afterstate_tensors import AfterstateTensors
from frog_agents.games.flip_over_frog.features.afterstates import describe
from frog_agents.games.flip_over_frog.features.layout import by_lane, count_units, new_board, new_room
from frog_agents.inference.lanes import LANES
from frog_envs import Game
from frog_envs.engine.structs import Array
from frog_pickles import portable

MOST_NUMBERS = 2**25  # in the tensor that holds every answer to every reply: 128 MiB


@portable
class Describer(nn.Module):
    """`table_units` and `colour_units` hold each count's usual value, and a usual step from it."""

    table_units: Tensor
    colour_units: Tensor

    def __init__(self, game: Game, lookahead: bool) -> None:
        super().__init__()
        self.game, self.board = game, new_board(game, lookahead)
        self.tensors = AfterstateTensors(game, self.board[0])
        for name, units in zip(("table_units", "colour_units"), count_units(game, lookahead), strict=True):
            self.register_buffer(name, torch.tensor(units), persistent=False)

    def most_moves_as_tensors(self) -> int:
        """Their memory grows as the square of the ways to place a tile."""
        placements = self.tensors.reach.shape[1]
        replies = placements + self.tensors.cells + 1 if self.tensors.replies else 1
        return max(MOST_NUMBERS // (replies * self.tensors.colours * placements), 1)

    def in_parts(
        self, observations: Tensor, rows: Tensor, actions: Tensor, at_once: int
    ) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
        """For so many moves at a time: their rows, the table's counts, and each colour's (own first)."""
        if not observations.is_cpu:
            at_once = min(at_once, self.most_moves_as_tensors())
        exporting = torch.compiler.is_compiling()  # an exported graph cannot count its parts
        parts = (
            [(rows, actions)] if exporting else zip(rows.split(at_once), actions.split(at_once), strict=True)
        )
        if exporting or not observations.is_cpu:
            for part, chosen in parts:
                table, by_colour = self.tensors(observations, part, chosen)
                yield part, table, by_colour
            return
        game, positions = self.game, recalled(self.game, observations.numpy())
        for part, chosen in parts:
            room = new_room(game, self.board, -(-len(part) // LANES))
            describe(
                game.engine.setups, positions, part.contiguous().numpy(), chosen.contiguous().numpy(), room
            )
            table, by_colour = (
                _by_move(room.tables, self.table_units),
                _by_move(room.colours, self.colour_units),
            )
            yield part, table[: len(part)], by_colour[:, : len(part)]


def _by_move(facts: Array, units: Tensor) -> Tensor:
    counts = torch.from_numpy(by_lane(facts))[..., : len(units), :]
    return counts.movedim((0, -1), (-3, -2)).flatten(-3, -2)
