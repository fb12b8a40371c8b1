"""One agent at play: its memories, its replies checked, and its failures named."""

import copy
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from frog_agents.core.agent import (
    AgentError,
    BuiltInAgent,
    ForfeitError,
    follows_histories,
    has_memory_arrays,
    needs_copies,
    reads_history,
    reads_text,
)
from frog_agents.core.replies import legal_action, legal_probabilities, masked_probabilities, retry_prompt
from frog_agents.core.steps import joined, views
from frog_envs import Batch, FrogError, Game, IllegalMoveError, State
from frog_envs.engine.structs import Array
from frog_envs.errors import shown
from frog_envs.state import as_action

NO_ACTION = -1  # in a game that was forfeited, or was not played


class Player:
    """Asks an agent of any kind for legal actions, in one game or in many.

    Games are told apart by `row`. Whatever the agent remembers is kept by row and seat.

    Attributes:
        name: What errors call it.
        needs_copies: Whether each seat of each game has its own instance.
        remembers: Whether it must be told of each new game, by `sit`.
        reads_text: Whether it is given prompts.
    """

    def __init__(self, agent: Any, game: Game, name: str) -> None:
        self.agent, self.game, self.name = agent, game, name
        self.needs_copies, self.reads_text = needs_copies(self.agent), reads_text(self.agent)
        self._has_arrays = has_memory_arrays(self.agent)
        self.remembers = self.needs_copies or self._has_arrays
        self._is_batched = hasattr(self.agent, "act_batch") and not self.needs_copies
        self._is_built_in = isinstance(self.agent, BuiltInAgent) and not self.remembers
        self._instances: dict[tuple[int, int], Any] = {}
        self._memories = np.zeros(
            (0, game.players, self.agent.memory_size if self._has_arrays else 0), np.float32
        )

    @property
    def takes_seed(self) -> bool:
        """Whether one instance serves every game, and `reset` seeds it."""
        return hasattr(self.agent, "reset") and not self.needs_copies

    @cached_property
    def needs_histories(self) -> bool:
        """Whether it is given what its seat has seen of each game, as a prompt or as names."""
        return self.reads_text or reads_history(self.agent) or follows_histories(self.agent)

    @property
    def memory_size(self) -> int:
        """That of the array that is kept for it in each seat of each game."""
        return self._memories.shape[2]

    @property
    def runs_network(self) -> bool:
        """Whether its moves need the cores that a batch's threads would take."""
        return False

    def reset(self, seed: int) -> None:
        """Seed an agent that serves every game."""
        if self.takes_seed:
            self._call(0, self.agent.reset, seed)

    def rebuild(self, seed: int) -> None:
        """Seed an agent without `reset` by making it again, if that can be done."""

    def sit(self, rows: Array, seats: Array, new_seed: Callable[[], int]) -> None:
        """Begin new games in these seats, remembering nothing. Only a new instance draws a seed."""
        if self._has_arrays and len(rows):
            if (missing := rows.max() + 1 - len(self._memories)) > 0:
                self._memories = np.pad(self._memories, ((0, missing), (0, 0), (0, 0)))
            self._memories[rows, seats] = 0
        elif self.needs_copies:
            for row, seat in zip(rows.tolist(), seats.tolist(), strict=True):
                seed = new_seed()
                self._instances[row, seat] = instance = self._call(row, self._instance, row, seat, seed)
                if hasattr(instance, "reset"):
                    self._call(row, instance.reset, seed)

    def remember(self, memories: Array) -> None:
        """Take up games under way, with these memories by row and seat."""
        self._memories = memories

    def begin(self, seat: int, seed: int) -> None:
        """`reset` and `sit`, for one seat of a single game."""
        self.reset(seed)
        self.sit(np.array([0]), np.array([seat]), lambda: seed)

    def choose(self, state: State) -> int:
        """A legal action for the seat to move in a single game. A forfeit raises `ForfeitError`."""
        if self.needs_histories:
            actions, forfeits = self._recall([state], [0])
            if forfeits:
                raise ForfeitError(forfeits[0], self.name)
            return int(actions[0])
        seat = state.player
        seen = state.observe(seat)
        if self._is_built_in:  # the short way: its `act` is the same as its `act_batch`, and is legal
            return self._call(0, self.agent.act, seen)
        if self._has_arrays or self._is_batched:
            rows = seen["observation"][None], seen["action_mask"][None]
            reply = self._replies(np.array([0]), np.array([seat]), *rows)[0]
        else:
            reply = self._call(0, self._seated(0, seat).act, seen)
        return self._legal(0, state, reply)

    def choose_batch(self, batch: Batch, rows: Array) -> tuple[Array, dict[int, str]]:
        """Legal actions for these games, and by row the reason for each forfeit, which has `NO_ACTION`."""
        if self.needs_histories:
            return self._recall([batch.state(row) for row in rows], rows.tolist())
        # Indexing copies, so an agent can neither spoil the batch nor see its arrays change.
        replies = self._replies(rows, batch.player[rows], batch.observations[rows], batch.masks[rows])
        if isinstance(replies, np.ndarray) and replies.dtype.kind in "iu":
            actions = replies.astype(np.int64)
        else:
            actions = np.array([min(max(as_action(reply), -1), self.game.num_actions) for reply in replies])
        inside = (actions >= 0) & (actions < self.game.num_actions)
        for place in np.flatnonzero(~inside | (batch.masks[rows, actions * inside] == 0)):
            actions[place] = self._legal(rows[place], batch.state(rows[place]), replies[place])
        return actions, {}

    def probabilities(
        self, observations: Array, masks: Array, memory: Array | None = None
    ) -> tuple[Array, Any]:
        """The probability of each action by row, and the new memory of an agent that has one."""
        if self._has_arrays:
            ask = self.agent.probabilities_with_memory
            given, memory = self._call(0, ask, observations, masks.copy(), memory)
        else:
            given = self._call(0, self.agent.probabilities, observations, masks.copy())
        try:
            return masked_probabilities(given, masks), memory
        except FrogError as error:
            raise self._failure(0, str(error)) from None

    def move_probabilities(self, history: Sequence[str], legal: Sequence[str]) -> Array:
        """The probability of each legal move, from an agent that has `move_probabilities`."""
        given = self._call(0, self.agent.move_probabilities, list(history))
        try:
            return legal_probabilities(given, legal)
        except FrogError as error:
            raise self._failure(0, f"{error}, after {shown(list(history), 300)}") from None

    def _replies(self, rows: Array, seats: Array, observations: Array, masks: Array) -> Any:
        """One for each row, as yet unchecked."""
        if self._has_arrays:
            return self._remembering(rows, seats, observations, masks)
        if self._is_batched:
            return self._one_each(rows, self._call(rows[0], self.agent.act_batch, observations, masks))
        return [
            self._call(row, self._seated(row, seat).act, {"observation": seen, "action_mask": mask})
            for row, seat, seen, mask in zip(rows.tolist(), seats.tolist(), observations, masks, strict=True)
        ]

    def _remembering(self, rows: Array, seats: Array, observations: Array, masks: Array) -> Any:
        memory = self._memories[rows, seats]
        result = self._call(rows[0], self.agent.act_with_memory, observations, masks, memory)
        if not (isinstance(result, tuple) and len(result) == 2 and np.shape(result[1]) == memory.shape):
            wanted = f"actions and a memory of shape {memory.shape}"
            raise self._failure(rows[0], f"must give {wanted}, not {shown(result)}")
        self._memories[rows, seats] = result[1]
        return self._one_each(rows, result[0])

    def _one_each(self, rows: Array | Sequence[int], given: Any) -> Any:
        # A list stays one, since NumPy would turn the numbers in a list with names into text.
        replies = given if isinstance(given, list | tuple) else self._call(rows[0], np.asarray, given)
        if getattr(replies, "ndim", 1) != 1 or len(replies) != len(rows):
            shape = f" of shape {replies.shape}" if isinstance(replies, np.ndarray) and replies.ndim else ""
            raise self._failure(rows[0], f"must give {len(rows)} moves, not {shown(given)}{shape}")
        return replies

    def _recall(self, states: Sequence[State], rows: Sequence[int]) -> tuple[Array, dict[int, str]]:
        if self.reads_text:
            return self._read(states, rows)
        if follows_histories(self.agent):
            return self._following(states, rows), {}
        actions = np.empty(len(states), np.int64)
        for place, (row, state) in enumerate(zip(rows, states, strict=True)):
            reply = self._call(
                row, self._seated(row, state.player).act_history, state.history_for(state.player)
            )
            actions[place] = self._legal(row, state, reply)
        return actions, {}

    def _following(self, states: Sequence[State], rows: Sequence[int]) -> Array:
        positions = joined([state.positions for state in states])
        places = [(row, state.player) for row, state in zip(rows, states, strict=True)]
        histories = [state.history_for(state.player) for state in states]
        return self.agent.act_with_histories(
            *views(self.game, positions, positions["player"]), places, histories
        )

    def _read(self, states: Sequence[State], rows: Sequence[int]) -> tuple[Array, dict[int, str]]:
        """Ask a text agent, and once more, with the reason, where its reply names no legal move."""
        actions = np.full(len(states), NO_ACTION)
        refusals: dict[int, str] = {}
        prompts = {place: state.prompt(state.player) for place, state in enumerate(states)}
        for _ in range(2):
            asked, prompts, refusals = prompts, {}, {}
            places = [(rows[place], states[place].player) for place in asked]
            for place, reply in zip(asked, self._texts(places, list(asked.values())), strict=True):
                if not isinstance(reply, str):
                    raise self._failure(rows[place], f"must reply with text, not {shown(reply)}")
                try:
                    actions[place] = states[place].action_of(states[place].parse_move(reply))
                except IllegalMoveError as error:
                    prompts[place] = retry_prompt(asked[place], reply, str(error))
                    refusals[rows[place]] = f"agent {self.name!r} forfeits after a second bad reply: {error}"
            if not prompts:
                break
        return actions, refusals

    def _texts(self, places: Sequence[tuple[int, int]], prompts: list[str]) -> Sequence[Any]:
        if hasattr(self.agent, "act_text_batch") and not self.needs_copies:
            rows = [row for row, _ in places]
            return self._one_each(rows, self._call(rows[0], self.agent.act_text_batch, prompts))
        return [
            self._call(row, self._seated(row, seat).act_text, prompt)
            for (row, seat), prompt in zip(places, prompts, strict=True)
        ]

    def _seated(self, row: int, seat: int) -> Any:
        return self._instances[row, seat] if self.needs_copies else self.agent

    def _instance(self, row: int, seat: int, seed: int) -> Any:
        return copy.deepcopy(self.agent)  # for each game anew, since the user may have changed it

    def _legal(self, row: int, state: State, reply: Any) -> int:
        try:
            return legal_action(state, reply)
        except IllegalMoveError as error:
            raise self._failure(row, f"moved illegally: {error}") from None

    def _call(self, row: int, method: Any, *arguments: Any) -> Any:
        try:
            return method(*arguments)
        except Exception as error:
            raise self._failure(row, f"raised {shown(error, 300)}") from error

    def _failure(self, row: int, what: str) -> AgentError:
        return AgentError(f"agent {self.name!r} {what}", self.name, int(row))
