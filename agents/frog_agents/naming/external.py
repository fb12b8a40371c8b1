"""Agents that users trained or wrote elsewhere."""

import operator
import pickle
import sys
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike

from frog_agents.core.agent import BuiltInAgent
from frog_agents.core.sampling import sample
from frog_agents.inference.compiled import NotFiniteError
from frog_agents.naming.spec import STATISTICS
from frog_envs import FrogError, Game
from frog_envs.engine.structs import Array
from frog_envs.errors import prefixed, shown, suggestion
from frog_envs.importing import import_users


class Sb3Agent(BuiltInAgent):
    """Samples its move from a MaskablePPO policy, through the `VecNormalize` that it was trained under."""

    def __init__(
        self,
        game: Game,
        seed: int | None,
        policy: Any,
        normalizer: Any = None,
        lacks_statistics: bool = False,
    ) -> None:
        super().__init__(game, seed)
        self.policy, self.normalizer, self._lacks_statistics = policy, normalizer, lacks_statistics

    def probabilities(self, observations: ArrayLike, masks: ArrayLike) -> Array:
        """Each action's probability, for each row."""
        from frog_agents.networks.isolation import playing  # it needs torch

        seen, legal = self._checked(observations, masks)
        if not len(seen):
            return np.zeros(legal.shape, np.float32)
        # Where we lack the statistics, the caller may have applied them.
        if not (np.isfinite(seen).all() if self._lacks_statistics else _is_raw(seen)):
            raise FrogError(f"that is not what a seat observes in {self.game!r}; was it rescaled or changed?")
        given: Any = seen
        if keys := _keys(self.policy.observation_space):
            given = dict(zip(keys, (seen, legal), strict=True))
        if self.normalizer is not None:
            given = self.normalizer.normalize_obs(given)
        with playing(self.policy, self._rng):
            tensors = self.policy.obs_to_tensor(given)[0]
            distribution = self.policy.get_distribution(tensors, action_masks=legal).distribution
            probabilities = distribution.probs.cpu().numpy()
        if not np.isfinite(probabilities).all():  # torch's own check can be switched off
            raise NotFiniteError.of("the MaskablePPO policy", "logits")
        return probabilities * legal

    def _choose(self, observations: Array, masks: Array) -> Array:
        return sample(self.probabilities(observations, masks).astype(np.float32), masks, self._rng)


def is_sb3(given: Any) -> bool:
    """Whether it is a Stable-Baselines3 model or policy. Whoever has one has imported the library."""
    common = sys.modules.get("stable_baselines3.common")
    return common is not None and isinstance(
        given, common.base_class.BaseAlgorithm | common.policies.BasePolicy
    )


def from_sb3(given: Any, game: Game, seed: int | None) -> Sb3Agent:
    """A live MaskablePPO model, or its policy. A model brings its environment's `VecNormalize` along."""
    from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy

    name, policy = type(given).__name__, getattr(given, "policy", given)
    if not isinstance(policy, MaskableActorCriticPolicy):
        raise FrogError(f"{name} cannot heed an action mask; of SB3's models, only MaskablePPO is an agent")
    _require_fit(f"the {name} given", policy, game)
    normalizer = None if given is policy else given.get_vec_normalize_env()
    if lacking := normalizer is None and _was_normalised(vars(given)):
        _warn_of_statistics(f"the {name} given", "load it with env=VecNormalize.load(FILE, envs)")
    return Sb3Agent(game, seed, policy, normalizer, lacking)


def load_sb3(game: Game, seed: int | None, file: Path, statistics: Path | None = None) -> Sb3Agent:
    """A MaskablePPO `.zip`, and what `VecNormalize.save` wrote. Both are pickles: loading can run code."""
    label = shown(str(file), 300)
    try:
        policy, data = _read_policy(file)
    except Exception as error:
        raise FrogError(f"{label} is not a MaskablePPO model: {shown(error, 300)}") from error
    _require_fit(label, policy, game)
    if lacking := statistics is None and _was_normalised(data):
        _warn_of_statistics(label, f"name it sb3:PATH{STATISTICS}FILE")
    return Sb3Agent(game, seed, policy, statistics and _read_statistics(statistics, policy), lacking)


def _require_fit(label: str, policy: Any, game: Game) -> None:
    space = policy.observation_space
    if keys := _keys(space):
        space = space[keys[0]]
    actions = getattr(policy.action_space, "n", policy.action_space)
    if space.shape != (game.observation_size,) or actions != game.num_actions:
        raise FrogError(
            f"{label} takes observations of shape {space.shape} and has {actions} actions, "
            f"but {game!r} has {game.observation_size} entries and {game.num_actions} actions"
        )


def _keys(space: Any) -> list[str]:
    """The observation's key and then the mask's, if the space is a dict of the two."""
    if not isinstance(space, spaces.Dict) or len(space) != 2:
        return []
    return sorted(space, key=lambda key: "mask" in key or space[key].dtype != np.float32)


def _is_raw(observations: Array) -> bool:
    return bool(observations.min() >= 0 and observations.max() <= 1)


def _was_normalised(members: Mapping[str, Any]) -> bool:
    """Whether a model's last observation was one that no game gives. Scaled rewards do no harm."""
    last = members.get("_last_obs")
    if last is None:  # it has been given another environment since
        return members.get("_last_original_obs") is not None
    return not all(map(_is_raw, last.values() if isinstance(last, Mapping) else [last]))


def _warn_of_statistics(label: str, remedy: str) -> None:
    warnings.warn(
        f"{label} was trained on normalised observations, and plays worse on raw ones. "
        f"Save its statistics with VecNormalize.save(FILE), and {remedy}",
        stacklevel=4,
    )


def _read_policy(file: Path) -> tuple[Any, dict[str, Any]]:
    """The policy and the model's members. `MaskablePPO.load` would reseed the caller's global generators."""
    from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
    from stable_baselines3.common.save_util import load_from_zip_file

    from frog_agents.networks.isolation import isolated

    schedules = dict.fromkeys(("learning_rate", "lr_schedule", "clip_range", "clip_range_vf"))
    data: Any
    data, weights, _ = load_from_zip_file(file, custom_objects=schedules, device="cpu")
    if not issubclass(data["policy_class"], MaskableActorCriticPolicy):
        raise TypeError(f"its policy is {data['policy_class'].__name__}")
    with isolated(0):
        policy = data["policy_class"](
            data["observation_space"], data["action_space"], lambda _: 0.0, **data["policy_kwargs"]
        )
    policy.load_state_dict(weights["policy"])
    policy.set_training_mode(False)
    return policy, data


def _read_statistics(file: Path, policy: Any) -> Any:
    from stable_baselines3.common.vec_env import VecNormalize

    problem = f"{shown(str(file), 300)} is not what VecNormalize.save writes"
    try:
        normalizer = pickle.loads(file.read_bytes())
    except Exception as error:
        raise FrogError(f"{problem}: {shown(error, 300)}") from error
    if not isinstance(normalizer, VecNormalize):
        raise FrogError(f"{problem}: it holds {shown(normalizer)}")
    if normalizer.observation_space != policy.observation_space:
        raise FrogError(f"{shown(str(file), 300)} holds statistics for other observations than the model's")
    return normalizer


def call_factory(target: str, game: Game, seed: int | None) -> Any:
    """What the factory `MODULE:NAME` gives when called as `NAME(game, seed)`."""
    label = shown(f"python:{target}", 300)
    module_name, _, name = target.partition(":")
    if not all(part.isidentifier() for part in (*module_name.split("."), *name.split("."))):
        raise FrogError(f"agent {label} must be python:MODULE:NAME, as in python:my_agents:make")
    with prefixed(f"agent {label}: "):
        module = import_users(module_name)
    try:
        factory = operator.attrgetter(name)(module)
    except AttributeError:
        offered = [key for key, value in vars(module).items() if callable(value) and key[0] != "_"]
        hint = f"; {suggestion(name, offered)}" if offered else ""
        raise FrogError(f"agent {label}: module {module_name} has no {shown(name)}{hint}") from None
    try:
        return factory(game, seed)
    except Exception as error:
        raise FrogError(f"agent {label}: {name}(game, seed) raised {shown(error, 300)}") from error
