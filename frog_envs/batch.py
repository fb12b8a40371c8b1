"""Many games stepped by one call."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from frog_envs.engine.generator import new_generators, seed_states
from frog_envs.engine.record import Array, dtype_of, new_records
from frog_envs.engine.threads import spread, thread_count
from frog_envs.errors import FrogError, IllegalMoveError, shown, whole_number
from frog_envs.game import Game
from frog_envs.memory import require_memory
from frog_envs.rewards import is_margin
from frog_envs.state import State

_GAMES_PER_THREAD = 128  # fewer take less time than waking a thread does


class Batch:
    """`size` games, with chance resolved. Each has its own generator, so threads never change a result.

    Args:
        reward: "win" or "margin".
        restart: Deal again when a game ends. If False, the game stays `OVER` and `step` passes it by.
        skip_forced: After an action, also play the steps that have a single legal move.
        threads: The most cores to use; by default all.

    Attributes, all overwritten in place by the next call:
        observations, masks, player: For the seat to move in each game.
        done: Whether each game ended in the last step.
        rewards, final_scores: Of the games that just ended, by seat; otherwise 0.
    """

    def __init__(
        self,
        game: Game,
        size: int,
        seed: int | None = None,
        *,
        reward: str = "win",
        restart: bool = True,
        skip_forced: bool = False,
        threads: int | None = None,
    ) -> None:
        if not isinstance(game, Game):
            raise FrogError(f"game must come from frog_envs.load, not {shown(game)}")
        self.game = game
        self.size = size = whole_number("size", size, 1)
        self._modes = (is_margin(reward), _flag("restart", restart), _flag("skip_forced", skip_forced))
        self._threads = min(thread_count(threads), max(size // _GAMES_PER_THREAD, 1))
        row_bytes = dtype_of(game._rules.Position).itemsize + 4 * game.observation_size + game.num_actions
        require_memory(size, "games in a batch", row_bytes + 8 * game.players + 32)
        self._generators = new_generators(seed_states(seed, size))
        self._positions = new_records(game._rules.Position, size)
        self.observations = np.zeros((size, game.observation_size), np.float32)
        self.masks = np.zeros((size, game.num_actions), np.int8)
        self.player = np.zeros(size, np.int64)
        self.done = np.zeros(size, np.bool_)
        self.rewards = np.zeros((size, game.players), np.float32)
        self.final_scores = np.zeros((size, game.players), np.int32)
        self._actions, self._refusals = np.zeros(size, np.int64), np.zeros(self._threads, np.int64)
        self._all, self._where = np.ones(size, np.bool_), np.zeros(size, np.bool_)
        self._bind()
        self.reset()

    def reset(self, seed: int | None = None, *, where: ArrayLike | None = None) -> None:
        """Deal all the games again, or those marked in `where`. A seed makes them a new batch's games."""
        chosen = self._chosen(where)
        if seed is not None:
            self._generators["state"][chosen] = seed_states(seed, self.size)[chosen]
        self._kernels.reset(self.game._setups, chosen, self._arrays)
        self.done[chosen] = self.rewards[chosen] = self.final_scores[chosen] = 0

    def step(self, actions: ArrayLike, *, where: ArrayLike | None = None) -> None:
        """Play one action in each game, or in those marked in `where`. If one is illegal, none is played."""
        given, chosen = self._one_each("actions", actions, "iu", "integers"), self._chosen(where)
        kernels = self._kernels
        np.copyto(self._actions, given, casting="unsafe")
        work = (self.game._setups, self._actions, chosen, self._modes, self._arrays, self._refusals)
        refused = spread(kernels.step_parallel, kernels.step, self._threads, self.size, *work)
        if refused < self.size:
            raise IllegalMoveError(f"game {refused}: {self._state(refused)._illegal(int(given[refused]))}")

    def _observe(self, rows: Array, seats: Array) -> tuple[Array, Array]:
        """New observations and masks for any valid seats of the given games, finished ones too."""
        seen = np.empty((len(rows), self.game.observation_size), np.float32)
        masks = np.empty((len(rows), self.game.num_actions), np.int8)
        rows, seats = np.array(rows, np.int64), np.array(seats, np.int64)
        self._kernels.observe(self.game._setups, self._positions, rows, seats, seen, masks)
        return seen, masks

    def _deal_from(self, states: Array, where: ArrayLike | None = None) -> None:
        """`reset` with each game's generator state given, so that chosen games can share their luck."""
        chosen = self._chosen(where)
        self._generators["state"][chosen] = states[chosen]
        self.reset(where=chosen)

    def _chosen(self, where: ArrayLike | None) -> Array:
        if where is None:
            return self._all
        # A copy, because `where` may be `done` itself, which the call overwrites.
        np.copyto(self._where, self._one_each("where", where, "b", "booleans"))
        return self._where

    def _one_each(self, name: str, values: ArrayLike, kinds: str, things: str) -> Array:
        try:
            array = np.asarray(values)
        except ValueError:  # rows of different lengths
            raise FrogError(f"{name} must be {self.size} {things}, not {shown(values)}") from None
        if array.shape != (self.size,) or array.dtype.kind not in kinds:
            raise FrogError(f"{name} must be {self.size} {things}, not {array.dtype} of shape {array.shape}")
        return array

    def _state(self, row: int) -> State:
        """One game's position as a state, without its history."""
        state = self.game.new_state()
        state._positions[0], state._player = self._positions[row], int(self._positions["player"][row])
        return state

    def _bind(self) -> None:
        self._kernels = self.game._specialise("frog_envs.engine.batch_kernels", kernels=self.game._kernels)
        views = (self.observations, self.masks, self.player)
        results = (self.done, self.rewards, self.final_scores)
        self._arrays = (self._positions, self._generators, *views, *results)

    def __len__(self) -> int:
        return self.size

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("_kernels", "_arrays")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        # Numba finds a function's code fastest when it meets the very dtype object that it has seen before.
        self._positions = self._positions.view(dtype_of(self.game._rules.Position))
        self._generators = new_generators(self._generators["state"])
        self._bind()


def _flag(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise FrogError(f"{name} must be True or False, not {shown(value)}")
    return bool(value)
