"""One game of a vector view, as `call`, `get_attr` and `set_attr` reach it."""

from collections.abc import Sequence
from typing import Any, NoReturn

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec

from frog_agents.gym.games import LearnerGames
from frog_agents.gym.settings import METADATA
from frog_envs import Game
from frog_envs.engine.structs import Array
from frog_envs.env_arguments import start_of
from frog_envs.errors import shown
from frog_pickles import portable


@portable
class Member(gymnasium.Env[Any, Any]):
    """Has a single view's attributes and methods, and any that the user sets, but cannot step alone."""

    spec: EnvSpec

    def __init__(self, games: LearnerGames, row: int, spec: EnvSpec) -> None:
        self._games, self._row = games, row
        self.spec, self.metadata = spec, METADATA

    @property
    def game(self) -> Game:
        return self._games.game

    @property
    def render_mode(self) -> str | None:  # type: ignore[override]
        return self._games.settings.renderer.mode

    @property
    def observation_space(self) -> Any:  # type: ignore[override]
        return self._games.settings.observation_space

    @property
    def action_space(self) -> Any:  # type: ignore[override]
        return self._games.settings.action_space

    @property
    def seat(self) -> int:
        return int(self._games.seats[self._row])

    @property
    def opponent(self) -> Any:
        return self._games.opponents.given(self._row)

    @opponent.setter
    def opponent(self, opponent: Any) -> None:
        self.set_opponent(opponent)

    def set_opponent(self, opponent: Any) -> None:
        self._games.opponents.change(opponent, self._row)

    @property
    def np_random_seed(self) -> int:
        return self._games.seed_of(self._row)

    @property
    def np_random(self) -> np.random.Generator:
        return self._games.generator_of(self._row)

    @np_random.setter
    def np_random(self, generator: np.random.Generator) -> None:
        self._games.assign_generators({self._row: generator})

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        games, row = self._games, self._row
        starts = [start_of(games.game, options)] * games.size
        games.reset(np.arange(games.size) == row, [None] * row + [seed], starts)
        return games.observations_of([row])[0], {"action_mask": self.action_masks(), "seat": self.seat}

    def step(self, action: Any) -> NoReturn:
        raise NotImplementedError("these games step together; for separate ones, make single views")

    def action_masks(self) -> Array:
        return self._games.masks(self._row)

    def render(self) -> Any:
        return self._games.render(self._row)

    def close(self) -> None:
        self._games.settings.renderer.close()

    def get_wrapper_attr(self, name: str) -> Any:
        if not hasattr(self, name):
            raise AttributeError(f"the environments have no attribute {shown(name)}")
        return getattr(self, name)


@portable
class ManyViews:
    """What the vector and SB3 views both offer.

    Attributes:
        envs: Stands for each game, as a single view does in Gymnasium's and SB3's own vectors.
    """

    def __init__(self, games: LearnerGames) -> None:
        self._games, self.game = games, games.game
        spec = EnvSpec(
            f"frog_envs/{games.game.name.title().replace('_', '')}-v{games.game.version}",
            entry_point="frog_agents.gym.single:LearnerEnv",
            vector_entry_point="frog_agents.gym.vector:LearnerVectorEnv",
            max_episode_steps=games.max_episode_steps,
            kwargs=games.arguments,
        )
        self.envs = [Member(games, row, spec) for row in range(games.size)]

    @property
    def opponent(self) -> Any:
        """The first game's next opponent, as it was given. Assigning to it calls `set_opponent`."""
        return self._games.opponents.given(0)

    @opponent.setter
    def opponent(self, opponent: Any) -> None:
        self.set_opponent(opponent)

    def set_opponent(self, opponent: Any | Sequence[Any]) -> None:
        """Play against another opponent, from each game's next episode on.

        Args:
            opponent: An agent, or a list of them to draw from.
        """
        self._games.opponents.change(opponent)

    def action_masks(self) -> Array:
        """1 for each legal action, with a row for each game."""
        return self._games.masks()
