"""A game with its rule options settled."""

import importlib
import inspect
from collections.abc import Mapping, Sequence
from functools import cached_property
from types import ModuleType
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self, cast

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from frog_envs.definition import (
    checked_bounds,
    checked_limit,
    checked_max_payoff,
    checked_names,
    definition_of,
)
from frog_envs.engine.engine import Engine
from frog_envs.engine.limits import MAX_LENGTH, MAX_SEATS
from frog_envs.engine.structs import CHANCE, Array
from frog_envs.errors import FrogError, MissingPartError, shown, whole_number
from frog_envs.methods import check_results
from frog_envs.state import State
from frog_envs.validation import Settings, Whole, validated
from frog_pickles import portable

if TYPE_CHECKING:
    from frog_envs.drawing.layout import Scene


class GameOptions(Settings):
    """A game's rule options, as a frozen pydantic model. Each needs a default."""

    players: Annotated[Whole, Field(ge=2, le=2)] = 2


@portable
class Game:
    """Made by `frog_envs.load`. It never changes, so any number of states, batches and agents may share it.

    To write a game, subclass it: docs/own_games.md shows how.

    Attributes:
        name: Such as "flip_over_frog".
        title: The name as people write it.
        version: The 0 of `_v0`.
        options: The rule options, as read-only attributes.
        players: The number of seats.
        num_actions: The length of an action mask.
        observation_size: The length of an observation.
        observation_fields: Each field's slice of an observation.
        observation_shapes: Each field's shape, such as (colours, rows, columns) for a convolution.
        observation_scale: Multiply an observation by this to get whole counts.
        engine: How this project's packages reach the compiled code. It may change in any release.
    """

    name: ClassVar[str]
    title: ClassVar[str]
    version: ClassVar[int] = 0
    modules: ClassVar[Sequence[ModuleType]] = ()  # hold the structs and rules; by default the class's own
    agents: ClassVar[str | None] = None  # the module with its scripts and network; by default the class's own
    guide: ClassVar[str | None] = None  # "MODULE:NAME" of its words and controls in `frog_play`
    ends_face_up: ClassVar[bool] = False  # its last description and drawing show secrets, on purpose
    later_options: ClassVar[Sequence[str]] = ()  # added since a release, with defaults that change nothing
    max_payoff: Any = None  # no payoff lies further from 0; a game with a compiled `payoff` sets it
    options: Any

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        check_results(cls)

    def __init__(self, rules: Mapping[str, Any]) -> None:
        definition = definition_of(cast(Any, type(self)))
        self.options = validated(definition.options or GameOptions, rules, "rule option")
        self.players = whole_number("players", getattr(self.options, "players", None), 1, MAX_SEATS)
        if self.players == 1 and not self.has_payoffs:
            raise MissingPartError(self.name, "a compiled payoff(setup, position, seat)", "one player needs")
        names = checked_names(definition, self.move_names(), self.outcome_names())
        self._lay_out(checked_bounds(definition, self.observation_bounds()))
        fields, scale = self.observation_fields, self.observation_scale
        self.engine = Engine(definition.code, definition.structs, dict(self.options), names, fields, scale)
        self.fill(self.engine.setup)
        checked_limit(definition, "max_score", self.max_score)
        self.engine.setup["longest_game"] = checked_limit(definition, "max_length", self.max_length)
        largest = checked_max_payoff(definition, self.max_payoff) if self.has_payoffs else 1
        self.engine.setup["largest_return"] = largest
        self.num_actions = int(self.engine.setup["actions"])

    def _lay_out(self, bounds: Mapping[str, Array]) -> None:
        self.observation_shapes: dict[str, tuple[int, ...]] = {
            name: each.shape for name, each in bounds.items()
        }
        self.observation_fields: dict[str, slice] = {}
        self.observation_size = 0
        for name, bound in bounds.items():
            self.observation_fields[name] = slice(self.observation_size, self.observation_size + bound.size)
            self.observation_size += bound.size
        flat = np.concatenate([bound.ravel() for bound in bounds.values()])
        self.observation_scale: Array = np.maximum(flat, 1).astype(np.float32)

    @property
    def id(self) -> str:
        """The name with the version, such as "flip_over_frog_v0"."""
        return f"{self.name}_v{self.version}"

    @property
    def rules(self) -> dict[str, Any]:
        """Every rule option as plain data, so that `load(game.id, **game.rules)` equals this game."""
        return self.options.model_dump(mode="json")

    @property
    def changed_rules(self) -> dict[str, Any]:
        """The rule options that differ from their defaults."""
        defaults = type(self.options)().model_dump(mode="json")
        return {name: value for name, value in self.rules.items() if value != defaults[name]}

    @property
    def stored_rules(self) -> dict[str, Any]:
        """`rules` without the later options at their defaults, so that what is stored stays as it was."""
        unchanged = set(self.later_options) - self.changed_rules.keys()
        return {name: value for name, value in self.rules.items() if name not in unchanged}

    @property
    def has_payoffs(self) -> bool:
        """Whether its returns are payoffs of its own, and do not come from scores."""
        return type(self).max_payoff is not None

    @property
    def has_secret_moves(self) -> bool:
        """Whether a seat's move may be hidden from another."""
        return type(self).move_witnesses is not Game.move_witnesses

    def step_witnesses(self, position: Any) -> set[int]:
        """The seats that will see the next step, be it chance's outcome or a move."""
        if position.player == CHANCE:
            return set(self.witnesses(position))
        return {int(position.player), *self.move_witnesses(position)}

    def with_rules(self, **changes: Any) -> Self:
        """The same game and version, with some rule options changed."""
        return type(self)(self.rules | changes) if changes else self

    def new_state(self) -> State:
        """A game before its first step."""
        return State(self)

    @cached_property
    def symmetries(self) -> list[tuple[Array, Array]]:
        """Pairs of an observation's order and the actions' order that preserve play, the identity first.

        `observation[order]` and `mask[action_order]` are those of a position that is worth the same, in
        which action `i` does what `action_order[i]` did.
        """
        return [(np.arange(self.observation_size), np.arange(self.num_actions)), *self.other_symmetries()]

    # What a game's author gives. Only the first two are required.

    def move_names(self) -> list[str]:
        """Each move's name, in the order of their numbers: in lower case, such as "bid 2 5"."""
        raise MissingPartError(self.name, "a method move_names()")

    def observation_bounds(self) -> Mapping[str, ArrayLike]:
        """Each field of the observation, as an array of the largest count that each entry can hold."""
        raise MissingPartError(self.name, "a method observation_bounds()")

    def outcome_names(self) -> list[str]:
        """The name of each of chance's outcomes. A seat that does not see one is told its first word."""
        return []

    @property
    def max_score(self) -> int:
        """No seat can score more than this."""
        return 1

    @property
    def max_length(self) -> int:
        """No game has more steps than this, chance's included. One that goes on raises a `RulesError`."""
        return MAX_LENGTH

    def fill(self, setup: Any) -> None:
        """Write any tables that the compiled rules read into a `Setup` of the game's own."""

    def witnesses(self, position: Any) -> set[int]:
        """The seats that will see the outcome of this chance step; by default all."""
        return set(range(self.players))

    def move_witnesses(self, position: Any) -> set[int]:
        """The seats that will see the move about to be made; by default all. The mover always does."""
        return set(range(self.players))

    def reveals(self, position: Any, name: str) -> bool:
        """Whether reaching this position shows everyone a secret outcome or move played earlier."""
        return False

    def secrets(self, positions: Array) -> Array:
        """What no seat's observation need hold, scaled to [0, 1], with a row for each position."""
        return np.empty((len(positions), 0))

    def other_symmetries(self) -> list[tuple[Array, Array]]:
        """`symmetries` without the identity."""
        return []

    def rules_text(self) -> str:
        """The rules in words, true of this game's options. Paragraphs are parted by blank lines.

        By default they are the class's docstring, followed by the options.
        """
        options = ", ".join(f"{name} = {value}" for name, value in self.rules.items())
        told = inspect.cleandoc(type(self).__doc__ or f"{self.title} comes with no description of its rules.")
        return f"{told}\n\nThe rule options are: {options}."

    def describe(self, position: Any, seat: int | None) -> str:
        """What `seat` may know as text, or everything if it is None. By default, the observation's counts."""
        if seat is None:
            return "\n".join(f"{name}: {position[name].tolist()}" for name in position.dtype.names)
        seen = State.at(self, position).observe(seat)["observation"]
        counts = np.rint(seen * self.observation_scale).astype(int)
        return "\n".join(
            f"{name}: {counts[where].reshape(self.observation_shapes[name]).tolist()}"
            for name, where in self.observation_fields.items()
        )

    def draw(self, scene: "Scene") -> list[str]:
        """The SVG elements of the table."""
        raise MissingPartError(self.name, "a method draw(scene)", "pictures and the browser need")

    @property
    def can_draw(self) -> bool:
        """Whether the game has a drawing."""
        return type(self).draw is not Game.draw

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and other.options == self.options

    def __hash__(self) -> int:
        return hash((self.name, self.options))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.rules,)

    def __deepcopy__(self, memo: dict[int, Any]) -> "Game":
        return self

    def __repr__(self) -> str:
        changed = "".join(f", {name}={value!r}" for name, value in self.changed_rules.items())
        return f"frog_envs.load({self.id if self.version else self.name!r}{changed})"


def require_game(game: Any) -> Game:
    if not isinstance(game, Game):
        raise FrogError(f"game must come from frog_envs.load, not {shown(game)}")
    return game


def _load_again(name: str, rules: dict[str, Any]) -> Game:
    """A stored pickle may call this to make its game, so it keeps its name and its module."""
    return importlib.import_module("frog_envs").load(name, **rules)
