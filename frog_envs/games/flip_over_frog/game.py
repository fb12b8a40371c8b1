"""Flip Over Frog as a `Game`: its options turned into the tables that the rules read."""

import numpy as np

from frog_envs.drawing.layout import Scene
from frog_envs.engine.structs import OVER, Array
from frog_envs.game import Game
from frog_envs.games.flip_over_frog import drawing, names, observation, rules, rules_text, text
from frog_envs.games.flip_over_frog import options as rule_options
from frog_envs.games.flip_over_frog.options import Direction, Options
from frog_envs.games.flip_over_frog.position import Phase, Position, Setup
from frog_envs.games.flip_over_frog.symmetries import symmetries
from frog_envs.state import State

STEPS: dict[Direction, tuple[int, int]] = {
    "N": (-1, 0), "NE": (-1, 1), "E": (0, 1), "SE": (1, 1),
    "S": (1, 0), "SW": (1, -1), "W": (0, -1), "NW": (-1, -1),
}  # fmt: skip


class FlipOverFrog(Game):
    name = "flip_over_frog"
    title = "Flip Over Frog"
    version = 0
    options: Options
    modules = (rule_options, rules, observation)
    later_options = ("head_start",)
    agents = "frog_agents.games.flip_over_frog"
    guide = "frog_play.guides.flip_over_frog:FlipOverFrogGuide"

    def move_names(self) -> list[str]:
        return names.moves(self.options)

    def outcome_names(self) -> list[str]:
        return names.outcomes(self.options)

    def observation_bounds(self) -> dict[str, Array]:
        return observation.bounds(self.options)

    def rules_text(self) -> str:
        return "\n\n".join(rules_text.paragraphs(self.options))

    def describe(self, position: Position, seat: int | None) -> str:
        return text.describe(self.options, position, seat)

    def draw(self, scene: Scene) -> list[str]:
        return drawing.draw(scene)

    @property
    def max_score(self) -> int:
        options = self.options
        return min(options.size**2, sum(shape.count for shape in options.tiles)) + options.head_start

    def fill(self, setup: Setup) -> None:
        options, pieces = self.options, names.pieces(self.options)
        cells, tiles = options.size**2, len(options.supply)
        setup.colours, setup.shapes = options.colours, len(options.tiles)
        setup.cells, setup.board = cells, (1 << cells) - 1
        setup.hand, setup.rematches, setup.memory = options.hand, options.rematches, options.memory
        setup.snake, setup.discard = tiles - 1, len(pieces) * cells
        setup.actions, setup.head_start = setup.moves, options.head_start
        setup.moves_per_colour = (len(pieces) - 1) // options.colours * cells
        setup.supply[:tiles] = options.supply
        setup.tile_of[: len(pieces)] = tile_of = [piece.tile for piece in pieces]
        setup.first_piece[: tiles + 1] = np.searchsorted(tile_of, range(tiles + 1))
        setup.colour_of[: tiles - 1] = np.arange(tiles - 1) // len(options.tiles)
        setup.piece_of[: setup.discard] = np.arange(setup.discard) // cells
        setup.reach[: len(pieces), :cells] = [
            [_reach(options.size, cell, piece.arrows) for cell in range(cells)] for piece in pieces
        ]

    def witnesses(self, position: Position) -> set[int]:
        return {int(position.turn)}

    def reveals(self, position: Position, name: str) -> bool:
        if not name.startswith("colour"):  # asked first, as a position's fields are slow to read
            return False
        return position.player == OVER or (position.phase == Phase.COLOURS and position.turn == 0)

    def secrets(self, positions: Array) -> Array:
        options = self.options
        face_down = positions["down"][:, : options.colours, None] >> np.arange(options.size**2) & 1
        pile = positions["pile"][:, : len(options.supply)] / np.maximum(options.supply, 1)
        return np.concatenate([face_down.reshape(len(positions), -1), pile], axis=1)

    def other_symmetries(self) -> list[tuple[Array, Array]]:
        return list(symmetries(self))[1:]

    def end_of_deal(self, before: State, step: str) -> State:
        """The table after a deal's last step, as it lies before a rematch clears it."""
        positions = before.positions.copy()
        rules.play_last_step(self.engine.setups, positions, self.engine.step_of[step])
        return State.at(self, positions[0])


def _reach(size: int, cell: int, arrows: frozenset[Direction]) -> int:
    """The set of cells that arrows on a cell point at."""
    row, column = divmod(cell, size)
    pointed = ((row + STEPS[arrow][0], column + STEPS[arrow][1]) for arrow in arrows)
    return sum(1 << (y * size + x) for y, x in pointed if 0 <= y < size and 0 <= x < size)
