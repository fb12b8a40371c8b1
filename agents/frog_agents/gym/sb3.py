"""Many games against fixed opponents, as a Stable-Baselines3 VecEnv."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from stable_baselines3.common.vec_env import VecEnv, VecMonitor
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from frog_agents.core.agent import AgentLike
from frog_agents.gym.games import LearnerGames
from frog_agents.gym.members import ManyViews
from frog_agents.gym.settings import METADATA, OPPONENT_FORFEITED
from frog_envs import Game
from frog_envs.engine.structs import Array
from frog_envs.env_arguments import start_of
from frog_envs.errors import whole_number


def make_sb3_vec_env(
    game: Game | str,
    num_envs: int,
    opponent: AgentLike | Sequence[AgentLike] = "random",
    seed: int | None = None,
    **arguments: Any,
) -> VecEnv:
    """Many games for stock MaskablePPO, in a `VecMonitor`.

    Args:
        game: A game, or its name.
        num_envs: The number of games.
        opponent: Whatever `frog_agents.load` takes, or a list of such, drawn from for each seat and episode.
        seed: Game `i` takes `seed + i`.
        **arguments: `max_episode_steps`, and those of the single Gymnasium view.
    """
    envs = LearnerVecEnv(LearnerGames(game, num_envs, opponent=opponent, **arguments))
    if seed is not None:
        envs.seed(whole_number("seed", seed, 0))
    return VecMonitor(envs)


class LearnerVecEnv(ManyViews, VecEnv):
    """Behaves as a `DummyVecEnv` of single views does, with one call for all the games' moves."""

    def __init__(self, games: LearnerGames) -> None:
        ManyViews.__init__(self, games)
        VecEnv.__init__(self, games.size, games.settings.observation_space, games.settings.action_space)
        self.metadata = dict(METADATA)

    def reset(self) -> Any:
        games = self._games
        starts = [start_of(self.game, options) for options in self._options]
        games.reset(np.ones(self.num_envs, np.bool_), self._seeds, starts)
        self._reset_seeds()
        self._reset_options()
        self.reset_infos = self._infos(np.arange(self.num_envs))
        games.show()
        return games.observations()

    def step_async(self, actions: Array) -> None:
        self.actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        games = self._games
        rewards, terminated, truncated = games.step(self.actions)
        done, infos = terminated | truncated, self._infos(np.arange(self.num_envs))
        for info, is_cut_short in zip(infos, (truncated & ~terminated).tolist(), strict=True):
            info["TimeLimit.truncated"] = is_cut_short
        for row in np.flatnonzero(games.walkovers).tolist():
            infos[row][OPPONENT_FORFEITED] = True
        if (rows := np.flatnonzero(done)).size:
            last = games.observations_of(rows)
            games.reset(done)
            for row, observation, info in zip(rows.tolist(), last, self._infos(rows), strict=True):
                infos[row]["terminal_observation"], self.reset_infos[row] = observation, info
        games.show()
        return games.observations(), rewards.astype(np.float32), done, infos

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [self.envs[row].get_wrapper_attr(attr_name) for row in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        for row in self._get_indices(indices):
            setattr(self.envs[row], attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        if method_name == "action_masks" and indices is None:  # MaskablePPO asks at every step
            return list(self.action_masks(*args, **kwargs))
        return [method(*args, **kwargs) for method in self.get_attr(method_name, indices)]

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def get_images(self) -> Sequence[Array | None]:
        if self.render_mode != "rgb_array":
            warnings.warn(f"images need render_mode='rgb_array', not {self.render_mode!r}", stacklevel=2)
            return [None] * self.num_envs
        return self.env_method("render")

    def close(self) -> None:
        self._games.settings.renderer.close()

    def _infos(self, rows: Array) -> list[dict[str, Any]]:
        masks, seats = self._games.masks()[rows], self._games.seats[rows].tolist()
        return [{"action_mask": mask, "seat": seat} for mask, seat in zip(masks, seats, strict=True)]
