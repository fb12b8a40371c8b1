"""Shows a state in one of the environments' render modes."""

from frog_envs.engine.record import Array
from frog_envs.errors import unknown
from frog_envs.state import State

RENDER_MODES = ["ansi"]
RENDER_FPS = 2


class Renderer:
    def __init__(self, mode: str | None) -> None:
        if mode is not None and mode not in RENDER_MODES:
            raise unknown("render_mode", mode, RENDER_MODES)
        self.mode = mode

    def render(self, state: State) -> str | Array | None:
        return state.describe() if self.mode == "ansi" else None

    def close(self) -> None:
        """Release the window, if there is one."""
