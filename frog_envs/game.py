"""A game with its rule options settled."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from frog_envs.engine.compiler import specialise
from frog_envs.engine.record import Array, new_records
from frog_envs.games import load
from frog_envs.state import State
from frog_envs.validation import validated


class Game(ABC):
    """Made by `frog_envs.load`. It never changes, so any number of states, batches and agents may share it.

    Attributes:
        players: The number of seats.
        num_actions: The length of an action mask.
        observation_size: The length of an observation.
        observation_fields: Each field's slice of an observation.
        observation_scale: Multiply an observation by this to get whole counts.

    Members with an underscore are shared among this project's packages, and are not public.
    """

    name: ClassVar[str]
    title: ClassVar[str]
    version: ClassVar[int]
    options: Any
    _options_type: ClassVar[Any]
    _setup_type: ClassVar[type]
    _rules: Any
    _view: Any
    _names: Any
    _text: Any

    def __init__(self, rules: Mapping[str, Any]) -> None:
        self.options = validated(self._options_type, rules, "rule option")
        self.players: int = self.options.players
        moves = self._names.moves(self.options)
        self._num_moves = len(moves)
        # A step is a move, or an outcome numbered on from the last move.
        self._step_names: list[str] = moves + self._names.outcomes(self.options)
        self._step_of = {name: step for step, name in enumerate(self._step_names)}
        self._setups = new_records(self._setup_type)
        self._setup = self._setups[0]
        self._setup.players, self._setup.moves = self.players, self._num_moves
        self._fill(self._setup)
        self.num_actions = int(self._setup.actions)
        self._lay_out_observation()
        self._kernels = self._specialise("frog_envs.engine.kernels")

    def _lay_out_observation(self) -> None:
        bounds = self._view.bounds(self.options)
        self.observation_fields: dict[str, slice] = {}
        self.observation_size = 0
        for name, bound in bounds.items():
            self._setup.at[name] = self.observation_size
            self.observation_fields[name] = slice(self.observation_size, self.observation_size + bound.size)
            self.observation_size += bound.size
        flat = np.concatenate([bound.ravel() for bound in bounds.values()])
        self.observation_scale: Array = np.maximum(flat, 1).astype(np.float32)
        self._setup.scale[: self.observation_size] = 1 / self.observation_scale

    @property
    def rules(self) -> dict[str, Any]:
        """Every rule option as plain data, so that `load(game.name, **game.rules)` equals this game."""
        return self.options.model_dump(mode="json")

    def new_state(self) -> State:
        """A game before its first step."""
        return State(self)

    @property
    @abstractmethod
    def max_score(self) -> int:
        """No seat can score more than this."""

    @abstractmethod
    def _fill(self, setup: Any) -> None:
        """Write the options into the record that the compiled rules read, `actions` included."""

    @abstractmethod
    def _witnesses(self, position: Any) -> set[int]:
        """The seats that will see the outcome of this chance step."""

    def _reveals(self, position: Any, name: str) -> bool:
        """Whether reaching this position shows everyone a secret outcome played earlier."""
        return False

    @abstractmethod
    def _secrets(self, position: Any) -> Array:
        """What no seat's observation need hold, scaled to [0, 1]."""

    def _specialise(self, module: str, **modules: Any) -> Any:
        return specialise(module, self.name, rules=self._rules, view=self._view, **modules)

    @cached_property
    def _opening(self) -> Array:
        positions = new_records(self._rules.Position)
        self._rules.start(self._setup, positions[0])
        return positions

    @property
    def _changed_rules(self) -> dict[str, Any]:
        """The rule options that differ from their defaults."""
        defaults = self._options_type().model_dump(mode="json")
        return {name: value for name, value in self.rules.items() if value != defaults[name]}

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and other.options == self.options

    def __hash__(self) -> int:
        return hash((self.name, self.options))

    def __reduce__(self) -> tuple[Any, ...]:
        return _load_again, (self.name, self.rules)

    def __deepcopy__(self, memo: dict[int, Any]) -> "Game":
        return self

    def __repr__(self) -> str:
        changed = "".join(f", {name}={value!r}" for name, value in self._changed_rules.items())
        return f"frog_envs.load({self.name!r}{changed})"


def _load_again(name: str, rules: dict[str, Any]) -> Game:
    return load(name, **rules)
