"""Shows a state in one of the environments' render modes. Graphics libraries load on first use."""

import warnings
from typing import TYPE_CHECKING, Any

import numpy as np

from frog_envs.engine.structs import Array
from frog_envs.errors import unknown
from frog_envs.state import State
from frog_pickles import portable

if TYPE_CHECKING:
    from frog_envs.drawing.window import Window

RENDER_MODES = ["ansi", "rgb_array", "human"]
RENDER_FPS = 2


@portable
class Renderer:
    def __init__(self, mode: str | None) -> None:
        if mode is not None and mode not in RENDER_MODES:
            raise unknown("render_mode", mode, RENDER_MODES)
        self.mode = mode
        self._window: Window | None = None

    def render(self, state: State) -> str | Array | None:
        """The whole table, secrets included."""
        if self.mode == "ansi":
            return state.describe()
        if self.mode is None:
            warnings.warn("render() shows nothing without a render_mode", stacklevel=3)
            return None
        from frog_envs.drawing.raster import rasterise

        if self.mode == "rgb_array":
            return np.array(rasterise(state.to_svg()))
        if self._window is None:
            from frog_envs.drawing import window

            self._window = window.Window(state.game.title, RENDER_FPS)
        if self._window.is_open:
            self._window.show(rasterise(state.to_svg()))
        return None

    def close(self) -> None:
        """Release the window, if there is one."""
        if self._window is not None:
            self._window.close()
            self._window = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Renderer, (self.mode,)  # a copy opens its own window
