"""Many games as a native Gymnasium vector environment."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from frog_agents.gym.games import LearnerGames
from frog_agents.gym.members import ManyViews
from frog_agents.gym.settings import METADATA, OPPONENT_FORFEITED
from frog_envs import FrogError, Game
from frog_envs.engine.structs import Array
from frog_envs.env_arguments import start_of
from frog_envs.errors import shown, unknown, whole_number


class LearnerVectorEnv(ManyViews, VectorEnv):
    """Behaves as a `SyncVectorEnv` of single views does, with one call for all the games' moves.

    Args:
        game: A game, or its name.
        num_envs: The number of games.
        autoreset_mode: "NextStep", "SameStep" or "Disabled".
        copy: Changes nothing: observations are always new arrays.
        observation_mode: "same" or "different", which are alike here, or the batched and single spaces.
        disable_env_checker: Changes nothing: Gymnasium checks only single views.
        **arguments: `max_episode_steps`, and those of the single view.
    """

    def __init__(
        self,
        game: Game | str,
        num_envs: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        *,
        copy: bool = True,
        observation_mode: str | tuple[gymnasium.Space[Any], gymnasium.Space[Any]] = "same",
        disable_env_checker: bool | None = None,
        **arguments: Any,
    ) -> None:
        self.autoreset_mode, self.copy, self.observation_mode = _mode(autoreset_mode), copy, observation_mode
        games = LearnerGames(game, num_envs, **arguments)
        super().__init__(games)
        settings = games.settings
        self.num_envs, self.render_mode = games.size, settings.renderer.mode
        self.metadata = {**METADATA, "autoreset_mode": self.autoreset_mode}
        both = batch_space(settings.observation_space, games.size), settings.observation_space
        if isinstance(observation_mode, tuple) and len(observation_mode) == 2:
            both = observation_mode
        elif observation_mode not in ("same", "different"):
            raise unknown("observation_mode", observation_mode, ("same", "different"))
        self.observation_space, self.single_observation_space = both
        self.single_action_space = settings.action_space
        self.action_space = batch_space(settings.action_space, games.size)
        self._all = np.ones(games.size, np.bool_)
        self._spec: EnvSpec | None = None

    @property
    def spec(self) -> EnvSpec | None:
        return self._spec

    @spec.setter
    def spec(self, spec: EnvSpec | None) -> None:
        self._spec = spec
        if spec is not None:  # `make_vec` gives the id that it was called with
            self.set_attr("spec", replace(self.envs[0].spec, id=spec.id))

    @property
    def env_fns(self) -> list[Callable[[], gymnasium.Env[Any, Any]]]:
        """For each game, a function that makes a single view with this one's arguments."""
        return [partial(gymnasium.make, env.spec) for env in self.envs]

    @property
    def np_random_seed(self) -> tuple[int, ...]:  # type: ignore[override]
        """Each game's seed. Given to `reset`, they play the run again, even an unseeded one."""
        return self.get_attr("np_random_seed")

    @property  # type: ignore[override]
    def np_random(self) -> tuple[np.random.Generator, ...]:
        """Each game's generator. Assign one for each game, or one from which all are seeded."""
        return self.get_attr("np_random")

    @np_random.setter
    def np_random(self, generators: Any) -> None:
        self._games.assign_generators(dict(enumerate(self._one_each(generators))))

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Deal new games.

        Args:
            seed: Game `i` takes `seed + i`, or `seed[i]`.
            options: `moves`, to play first in every game, and `reset_mask`, to deal only some.
        """
        seeds, start = self._seeds(seed), start_of(self.game, options)
        where = self._marked((options or {}).get("reset_mask"))
        self._games.reset(where, seeds, [] if start is None else [start] * self.num_envs)
        self._games.show()
        return self._games.observations(), self._infos(where)

    def step(self, actions: Any) -> tuple[Any, Array, Array, Array, dict[str, Any]]:
        """Play an action and the replies to it in every game.

        Args:
            actions: One for each game.
        """
        games, final = self._games, {}
        restarting = games.done.copy()
        if self.autoreset_mode == AutoresetMode.DISABLED and restarting.any():
            raise UnresetError(f"game {restarting.argmax()} has ended; reset it with options['reset_mask']")
        rewards, terminated, truncated = games.step(actions)
        if self.autoreset_mode == AutoresetMode.SAME_STEP and games.done.any():
            restarting = games.done.copy()
            final = self._final_infos(restarting)
        if restarting.any():
            games.reset(restarting)
        games.show()
        return games.observations(), rewards, terminated, truncated, final | self._infos(self._all)

    def render(self) -> tuple[Any, ...]:
        return self.call("render")

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """What a single view's attribute or method gives, for each game.

        Args:
            name: Such as "seat" or "action_masks".
            *args: For a method.
            **kwargs: For a method.
        """
        found = [env.get_wrapper_attr(name) for env in self.envs]
        is_method = name != "opponent"  # a network can be called too
        return tuple(each(*args, **kwargs) if is_method and callable(each) else each for each in found)

    def get_attr(self, name: str) -> tuple[Any, ...]:
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """Set a single view's attribute in each game.

        Args:
            name: Such as "opponent".
            values: One for all the games, or a list with one for each.
        """
        for env, value in zip(self.envs, self._one_each(values), strict=True):
            env.set_wrapper_attr(name, value)

    def close_extras(self, **kwargs: Any) -> None:
        if hasattr(self, "_games"):  # Gymnasium also closes a view whose arguments were refused
            self._games.settings.renderer.close()

    def _one_each(self, values: Any) -> Sequence[Any]:
        if not isinstance(values, list | tuple):
            return [values] * self.num_envs
        if len(values) != self.num_envs:
            raise FrogError(
                f"a list needs a value for each of the {self.num_envs} games, not {shown(values)}; "
                "for a pool of opponents, call set_opponent"
            )
        return values

    def _seeds(self, seed: Any) -> Sequence[int | None]:
        if seed is None:
            return ()
        if np.ndim(seed) == 0:
            first = whole_number("seed", seed, 0)
            return range(first, first + self.num_envs)
        if len(seed) != self.num_envs:
            raise FrogError(f"seed must be one number or a list of {self.num_envs}, not {shown(seed)}")
        return list(seed)

    def _marked(self, reset_mask: Any) -> Array:
        where = self._all if reset_mask is None else np.asarray(reset_mask)
        if where.shape != (self.num_envs,) or where.dtype != np.bool_:
            raise FrogError(f"reset_mask must be {self.num_envs} booleans, not {shown(reset_mask)}")
        return where

    def _infos(self, where: Array) -> dict[str, Any]:
        masks = self._games.masks()
        masks[~where] = 0
        seats = np.where(where, self._games.seats, 0)
        infos = {"action_mask": masks, "_action_mask": where.copy(), "seat": seats, "_seat": where.copy()}
        if (walkovers := self._games.walkovers & where).any():
            infos |= {OPPONENT_FORFEITED: walkovers, f"_{OPPONENT_FORFEITED}": walkovers.copy()}
        return infos

    def _final_infos(self, ending: Array) -> dict[str, Any]:
        rows, last = np.flatnonzero(ending), np.full(self.num_envs, None, object)
        for row, observation in zip(rows, self._games.observations_of(rows), strict=True):
            last[row] = observation
        marks = {"_final_obs": ending.copy(), "_final_info": ending.copy()}
        return {"final_obs": last, "final_info": self._infos(ending), **marks}


class UnresetError(ResetNeeded, AssertionError):
    """Also an AssertionError, which is what `SyncVectorEnv` raises."""


def _mode(given: Any) -> AutoresetMode:
    """A mode from itself, its value ("NextStep") or its name ("next_step")."""
    word = str(getattr(given, "value", given)).lower().replace("_", "").replace("-", "")
    for mode in AutoresetMode:
        if mode.value.lower() == word:
            return mode
    raise unknown("autoreset_mode", given, [mode.value for mode in AutoresetMode])
