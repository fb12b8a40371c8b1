"""Describes *afterstates*: the positions that moves leave, before chance or a rival acts.

Each is worked out from the mover's observation alone, so it can tell nothing that the observation does not.
"""

from abc import ABC, abstractmethod
from pkgutil import resolve_name
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from frog_agents.belief.recalling import dealt_repeatably
from frog_agents.core.agent import checked_rows
from frog_agents.core.game_agents import agents_of, require_parts
from frog_envs import FrogError, Game
from frog_envs.engine.structs import Array, new_structs
from frog_envs.errors import MissingPartError, shown, whole_number
from frog_envs.game import require_game
from frog_pickles import portable

OBSERVATION, FEATURES = "observation", "features"


def afterstates(
    game: Game, observations: ArrayLike, masks: ArrayLike, inputs: str = OBSERVATION, seed: int = 0
) -> tuple[Array, Array, Array]:
    """What an `AfterstateNetwork` reads: a row of numbers for each legal move.

    Args:
        game: A game that can deal its secrets.
        observations: Of seats that are to move, by row.
        masks: Their action masks.
        inputs: "observation" for what the mover would observe after the move, or "features" for the game's
            `move_features`.
        seed: With the observation, it decides how the secrets are dealt. Networks use 0.

    Returns:
        For each legal move: its row in `observations`, its action, and its inputs as float32.
    """
    require_game(game)
    describer, (seen, legal) = describer_for(game, inputs), checked_rows(game, observations, masks)
    to_move = np.flatnonzero(legal.any(1))
    rows, actions = np.ascontiguousarray(legal[to_move].nonzero())
    positions = describer.positions(seen[to_move], whole_number("seed", seed, 0))
    return to_move[rows], actions, describer.describe(positions, rows, actions)


def move_feature_names(game: Game) -> list[str]:
    """The name of each column that `afterstates` gives for `inputs="features"`.

    Args:
        game: A game that has `move_features`.
    """
    require_game(game)
    if (features := agents_of(game).move_features) is None:
        part = "a compiled function move_features(setup, position, move, features), and move_feature_names()"
        raise MissingPartError(game.name, part, 'inputs = "features" needs')
    return features.names(game)


class Describer(ABC):
    """Makes one kind of inputs for one game, in compiled code."""

    def __init__(self, game: Game, size: int) -> None:
        self.game, self.size = game, size

    def positions(self, observations: Array, seed: int = 0) -> Array:
        """What `describe` needs to know of each observation."""
        return dealt_repeatably(self.game, observations, seed)

    def describe(self, positions: Array, rows: Array, actions: Array) -> Array:
        """The inputs for each `actions[i]` in `positions[rows[i]]`."""
        inputs = np.zeros((len(rows), self.size), np.float32)
        if not self._fill(positions, rows, actions, inputs):
            raise FrogError("an action mask allows a move that its observation does not")
        return inputs

    def in_torch(self) -> Any:
        """A module that makes the same inputs from (observations, rows, actions), if there is one."""
        return None

    @abstractmethod
    def _fill(self, positions: Array, rows: Array, actions: Array, inputs: Array) -> bool:
        """Returns False at an illegal action."""


@portable
class PlainDescriber(Describer):
    """Serves any game, a move at a time."""

    def __init__(self, game: Game, inputs: str) -> None:
        super().__init__(game, len(move_feature_names(game)) if inputs == FEATURES else game.observation_size)
        self.inputs = inputs

    def _fill(self, positions: Array, rows: Array, actions: Array, inputs: Array) -> bool:
        engine, features = self.game.engine, agents_of(self.game).move_features
        kernels = engine.specialise(
            "frog_agents.inference.afterstate_kernels", move_features=features and features.write
        )
        kernel = kernels.describe_by_features if self.inputs == FEATURES else kernels.describe_by_observation
        return kernel(engine.setups, positions, rows, actions, new_structs(engine.Position), inputs)


def describer_for(game: Game, inputs: str) -> Describer:
    if not (isinstance(inputs, str) and inputs in (OBSERVATION, FEATURES)):
        raise FrogError(f"inputs must be {OBSERVATION!r} or {FEATURES!r}, not {shown(inputs)}")
    require_parts(game, "that rates afterstates")
    features = agents_of(game).move_features
    if inputs == FEATURES and features and features.describer:
        return resolve_name(features.describer)(game)
    return PlainDescriber(game, inputs)
