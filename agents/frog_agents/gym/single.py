"""One game as a Gymnasium environment."""

import warnings
from typing import Any

import gymnasium
import numpy as np

from frog_agents.gym.tables import Tables
from frog_envs import Game
from frog_envs.engine.record import Array
from frog_envs.errors import whole_number
from frog_envs.rendering import RENDER_FPS, RENDER_MODES


class LearnerEnv(gymnasium.Env[Array, Any]):
    """One learner against agents. docs/frameworks.md lists the keyword arguments."""

    metadata = {"render_modes": RENDER_MODES, "render_fps": RENDER_FPS}  # noqa: RUF012

    def __init__(self, game: Game | str, **arguments: Any) -> None:
        self._tables = tables = Tables(game, 1, **arguments)
        self.game, self.render_mode = tables.game, tables.render_mode
        self.observation_space, self.action_space = tables.observation_space, tables.action_space

    @property
    def seat(self) -> int:
        """The learner's seat in this episode."""
        return int(self._tables.seats[0])

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        """Deal a new game. `options={"moves": [...]}` plays those names first; other options are ignored."""
        start = self._tables.start_from(options)
        super().reset(seed=None if seed is None else whole_number("seed", seed, 0))
        self._tables.reset(np.ones(1, np.bool_), [seed], [start])
        return self._seen()

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        if self._tables.ended[0]:
            warnings.warn("step() after the episode has ended does nothing; call reset()", stacklevel=2)
        rewards, _ = self._tables.step([action])
        observation, info = self._seen()
        return observation, float(rewards[0]), bool(self._tables.ended[0]), False, info

    def action_masks(self) -> Array:
        """1 for each legal action."""
        return self._tables.masks()[0]

    def render(self) -> Any:
        return self._tables.render(0)

    def close(self) -> None:
        self._tables.close()

    def _seen(self) -> tuple[Array, dict[str, Any]]:
        self._tables.show()
        return self._tables.observations()[0], {"action_mask": self.action_masks(), "seat": self.seat}
