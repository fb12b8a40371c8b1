"""The table as a picture. Each game's `drawing` module makes one SVG, and all else derives from that."""

from collections.abc import Sequence
from typing import Any, Protocol

from frog_envs.drawing import svg
from frog_envs.drawing.layout import HEIGHT, PAPER, WIDTH, Scene


class Drawable(Protocol):
    """What a picture needs of a `State`."""

    game: Any

    @property
    def position(self) -> Any: ...

    def scores(self) -> list[int]: ...

    def winners(self) -> list[int]: ...


def draw(
    state: Drawable, viewer: int | None, recent: Sequence[str], names: Sequence[str] = (), front: int = 0
) -> str:
    """What `viewer` may know or, if it is None, everything. `Scene` explains the other arguments."""
    game = state.game
    scene = Scene(
        options=game.options,
        position=state.position,
        viewer=viewer,
        front=front if viewer is None else viewer,
        names=names or [f"player_{seat}" for seat in range(game.players)],
        scores=state.scores(),
        recent=recent,
        winners=state.winners(),
    )
    return svg.document(
        WIDTH,
        HEIGHT,
        game.title,
        svg.rect(0, 0, WIDTH, HEIGHT, PAPER),
        *game.draw(scene),
    )
