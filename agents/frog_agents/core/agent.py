"""What an agent is."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from frog_envs import FrogError, Game
from frog_envs.engine.structs import Array
from frog_envs.errors import whole_number
from frog_pickles import portable

_FLOAT32, _INT8 = np.dtype(np.float32), np.dtype(np.int8)


class Agent(Protocol):
    """Anything with an `act` method. docs/agents.md tells of the optional members.

    They are `act_batch(observations, masks)`, `reset(seed)`, `has_memory`, and `act_with_memory` with
    `memory_size`. An agent that reads has `act_text(prompt)`, and perhaps `act_text_batch(prompts)`, instead.
    One with perfect recall has `act_history(history)`, and perhaps `move_probabilities(history)`.
    """

    def act(self, observation: Mapping[str, Array], /) -> int | str:
        """Choose a move.

        Args:
            observation: A seat's `observation` and `action_mask`.

        Returns:
            A legal action, or a legal move's name.
        """


# A name, a path, an agent, a `Network`, or a MaskablePPO model or policy: whatever `load` takes.
AgentLike: TypeAlias = Any


def is_agent(given: object) -> bool:
    return any(callable(getattr(given, method, None)) for method in ("act", "act_text", "act_history"))


def reads_text(agent: object) -> bool:
    return hasattr(agent, "act_text") and not hasattr(agent, "act")


def reads_history(agent: object) -> bool:
    return hasattr(agent, "act_history") and not hasattr(agent, "act") and not reads_text(agent)


def needs_copies(agent: object) -> bool:
    """Whether it keeps a memory inside itself, so that each seat of each game needs its own instance."""
    if has_memory_arrays(agent):
        return False
    is_batched = hasattr(agent, "act_text_batch" if reads_text(agent) else "act_batch")
    return bool(getattr(agent, "has_memory", hasattr(agent, "reset") and not is_batched))


def has_memory_arrays(agent: object) -> bool:
    """Whether it has `act_with_memory`, for which the caller keeps a memory for each seat of each game."""
    return hasattr(agent, "act_with_memory") and getattr(agent, "memory_size", 0) > 0


def follows_histories(agent: object) -> bool:
    """Whether it has `act_with_histories(observations, masks, places, histories)`, as ours with beliefs do.

    A *place* is a game's row and a seat, by which the agent can keep what it has worked out so far.
    """
    return hasattr(agent, "act_with_histories")


def has_probabilities(agent: object) -> bool:
    """Whether it can say how likely each of its moves is, given all that those depend on."""
    methods = ["move_probabilities"]
    if has_memory_arrays(agent):
        methods.append("probabilities_with_memory")
    elif not (reads_text(agent) or reads_history(agent) or follows_histories(agent)):
        methods.append("probabilities")
    return any(callable(getattr(agent, method, None)) for method in methods)


def uses_history(agent: object) -> bool:
    """Whether its moves may depend on more than the present observation."""
    kinds = (needs_copies, has_memory_arrays, reads_text, reads_history, follows_histories)
    return any(is_of_kind(agent) for is_of_kind in kinds)


class AgentError(FrogError):
    """An agent raised or moved illegally.

    Attributes:
        agent: Its name.
        row: The game's place in the batch that it was playing.
        history: That game's moves so far, where they are known.
        players: The names of those who played it, by seat.
        finished: In a match, the games that had ended but were not yet reported.
    """

    def __init__(self, message: str, agent: str = "", row: int = 0) -> None:
        super().__init__(message)
        self.agent, self.row = agent, row
        self.history: list[str] | None = None
        self.players: list[str] = []
        self.finished: Any = None


class ForfeitError(AgentError):
    """A text agent gave no legal move, even at its second try. It loses that game, and a match goes on."""


@portable
class BuiltInAgent(ABC):
    """An agent without memory, which moves in many games at once."""

    def __init__(self, game: Game, seed: int | None) -> None:
        self.game = game
        self.reset(seed)

    def reset(self, seed: int | None = None) -> None:
        self._rng = np.random.default_rng(None if seed is None else whole_number("seed", seed, 0))

    def act(self, observation: Mapping[str, Array]) -> int:
        """The action that `act_batch` would give for this one row."""
        try:
            seen, mask = np.asarray(observation["observation"]), np.asarray(observation["action_mask"])
        except (KeyError, IndexError, TypeError):
            raise FrogError("act takes a dict with the keys 'observation' and 'action_mask'") from None
        game = self.game
        # What an environment hands out needs no converting, which would take longer than a script's move.
        is_ready = (
            (seen.dtype, seen.shape, mask.dtype, mask.shape)
            == (_FLOAT32, (game.observation_size,), _INT8, (game.num_actions,))
            and seen.flags.carray
            and mask.flags.carray
            and not (entries := mask.tobytes()).translate(None, b"\0\1")
        )
        if not (is_ready and (options := entries.count(1))):
            return int(self.act_batch(seen[None], mask[None])[0])
        return self._choose_one(seen, mask) if options > 1 else entries.index(1)

    def act_batch(self, observations: ArrayLike, masks: ArrayLike) -> Array:
        """One action for each row."""
        seen, legal = self._checked(observations, masks)
        if not len(legal):
            return np.zeros(0, np.int64)
        options = legal.sum(axis=1, dtype=np.int16)
        if not options.all():
            raise FrogError("the action mask is empty: that seat is not to move")
        open_rows = options > 1
        if open_rows.all():
            return self._choose(seen, legal)
        actions = legal.argmax(axis=1)
        if open_rows.any():
            actions[open_rows] = self._choose(seen[open_rows], legal[open_rows])
        return actions

    def _checked(self, observations: ArrayLike, masks: ArrayLike) -> tuple[Array, Array]:
        return checked_rows(self.game, observations, masks)

    def _row_seeds(self, rows: int) -> Array:
        """A generator state for each row, so that threads never change a move."""
        return self._rng.bit_generator.random_raw(rows)

    def _choose_one(self, observation: Array, mask: Array) -> int:
        """`_choose` for one row. An agent may do it faster, with the same draws."""
        return int(self._choose(observation[None], mask[None])[0])

    @abstractmethod
    def _choose(self, observations: Array, masks: Array) -> Array:
        """Actions for checked rows that each have several legal ones."""


def checked_rows(game: Game, observations: ArrayLike, masks: ArrayLike) -> tuple[Array, Array]:
    seen = np.require(observations, np.float32, ["C", "W", "E"])
    legal = (np.asarray(masks, order="C") != 0).view(np.int8)
    if seen.shape == legal.shape == (0,):  # two empty lists
        return seen.reshape(0, game.observation_size), legal.reshape(0, game.num_actions)
    if seen.shape[1:] != (game.observation_size,) or legal.shape != (len(seen), game.num_actions):
        raise FrogError(
            f"observations of shape {seen.shape} with masks of shape {legal.shape} do not fit {game!r}, "
            f"which has {game.observation_size} entries and {game.num_actions} actions"
        )
    return seen, legal
