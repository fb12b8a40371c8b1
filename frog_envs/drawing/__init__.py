"""The table as a picture. Each game's `drawing` module makes one SVG, and all else derives from that."""

import importlib
from collections.abc import Sequence
from typing import TYPE_CHECKING

from frog_envs.drawing import svg
from frog_envs.drawing.table import HEIGHT, PAPER, WIDTH, Scene

if TYPE_CHECKING:
    from frog_envs.state import State


def draw(
    state: "State", viewer: int | None, recent: Sequence[str], names: Sequence[str] = (), front: int = 0
) -> str:
    """What `viewer` may know or, if it is None, everything. `Scene` explains the other arguments."""
    game = state.game
    scene = Scene(
        options=game.options,
        position=state._position,
        viewer=viewer,
        front=front if viewer is None else viewer,
        names=names or [f"player_{seat}" for seat in range(game.players)],
        scores=state.scores(),
        recent=recent,
    )
    return svg.document(
        WIDTH,
        HEIGHT,
        game.title,
        svg.rect(0, 0, WIDTH, HEIGHT, PAPER),
        *importlib.import_module(f"frog_envs.games.{game.name}.drawing").draw(scene),
    )
