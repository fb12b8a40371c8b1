"""Many games stepped by one call."""

from typing import Annotated, Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from frog_envs.engine.generator import new_generators, seed_states
from frog_envs.engine.limits import MAX_SEATS
from frog_envs.engine.memory import require_memory
from frog_envs.engine.structs import Array, dtype_of, new_structs
from frog_envs.engine.threads import spread, thread_count
from frog_envs.errors import FrogError, IllegalMoveError, RulesError, shown, whole_number
from frog_envs.game import Game, require_game
from frog_envs.histories import Histories
from frog_envs.rewards import is_margin
from frog_envs.state import State
from frog_pickles import portable

_GAMES_PER_THREAD = 128  # fewer take less time than waking a thread does


class Tally(Protocol):
    """What a batch counts for each of its rows."""

    length: int  # the steps of the game in progress
    unplayed_games: int
    unplayed_rewards: Annotated[Array, np.float64, MAX_SEATS]


@portable
class Batch:
    """`size` games, with chance resolved. Each has its own generator, so threads never change a result.

    Args:
        reward: "win" or "margin".
        restart: Deal again when a game ends. If False, the game stays `OVER` and `step` passes it by.
        skip_forced: After an action, also play the steps that have a single legal move.
        threads: The most cores to use; by default all.

    Attributes, all overwritten in place by the next call:
        observations, masks, player: For the seat to move in each game.
        done: Whether each game ended in the last step or, without `restart`, as it was dealt.
        rewards, final_scores: Of the games that just ended, by seat; otherwise 0.
    """

    histories: Histories | None = None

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
        self.game = require_game(game)
        self.size = size = whole_number("size", size, 1)
        self._modes = (is_margin(reward, game), _flag("restart", restart), _flag("skip_forced", skip_forced))
        self._threads = min(thread_count(threads), max(size // _GAMES_PER_THREAD, 1))
        row_bytes = dtype_of(game.engine.Position).itemsize + 4 * game.observation_size + game.num_actions
        has_tallies = not game.engine.rules.is_built_in  # as `tally_of` explains
        row_bytes += 8 * game.players + 32 + has_tallies * dtype_of(Tally).itemsize
        require_memory(size, "games in a batch", row_bytes)
        self._generators = new_generators(seed_states(seed, size))
        self.positions = new_structs(game.engine.Position, size)
        self._tallies = new_structs(Tally, size if has_tallies else 1)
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
            self.set_generators(seed_states(seed, self.size), chosen)
        if self.histories:
            self.histories.deal(chosen, self._generators["state"])
        tallied = len(self._tallies)
        self._tallies.view(np.int64).reshape(tallied, -1)[chosen[:tallied]] = 0
        self._kernels.begin(self.game.engine.setups, chosen, True, self._modes, self._arrays)

    def step(self, actions: ArrayLike, *, where: ArrayLike | None = None) -> None:
        """Play one action in each game, or in those marked in `where`. If one is illegal, none is played."""
        given, chosen = self._one_each("actions", actions, "iu", "integers"), self._chosen(where)
        kernels = self._kernels
        np.copyto(self._actions, given, casting="unsafe")
        work = (self.game.engine.setups, self._actions, chosen, self._modes, self._arrays, self._refusals)
        generator_states = self._generators["state"].copy() if self.histories else self._all
        refused = spread(kernels.step_parallel, kernels.step, self._threads, self.size, *work)
        if refused < 0:  # the faulty position is still there, so meeting it on this thread raises its error
            kernels.begin(self.game.engine.setups, self._all, False, self._modes, self._arrays)
            raise RulesError("batch", "they raised an error, which a Batch with threads=1 would show")
        if refused < self.size:
            raise IllegalMoveError(f"game {refused}: {self.state(refused).refusal(int(given[refused]))}")
        if self.histories:
            self.histories.step(chosen, generator_states, self._actions)

    @property
    def unplayed_games(self) -> Array:
        """In each row since its reset, the games that ended before any move, which `restart` passed by."""
        return np.resize(self._tallies["unplayed_games"], self.size)

    @property
    def unplayed_rewards(self) -> Array:
        """The sum of those games' rewards, by row and seat."""
        players = self.game.players
        return np.resize(self._tallies["unplayed_rewards"][:, :players], (self.size, players))

    def observe(self, seat: ArrayLike, *, where: ArrayLike | None = None) -> tuple[Array, Array]:
        """A seat's observations and masks in every game, in new arrays. Its mask is 0 unless it is to move.

        Args:
            seat: One seat for all the games, or one for each.
            where: One boolean for each game; only those marked get a row.
        """
        game, rows = self.game, np.flatnonzero(self._chosen(where))
        if np.isscalar(seat) or seat is None:
            seat = np.full(self.size, whole_number("seat", seat, 0, game.players - 1))
        seats = self._one_each("seat", seat, "iu", "integers")[rows].astype(np.int64)
        for extreme in (seats.min(), seats.max()) if rows.size else ():
            whole_number("seat", int(extreme), 0, game.players - 1)
        seen = np.empty((len(rows), game.observation_size), np.float32)
        masks = np.empty((len(rows), game.num_actions), np.int8)
        self._kernels.observe(game.engine.setups, self.positions, rows, seats, seen, masks)
        return seen, masks

    def global_states(self) -> Array:
        """`env.state()` of every game, for a central critic: each seat's observation, then the secrets."""
        views = [self.observe(seat)[0] for seat in range(self.game.players)]
        return np.concatenate([*views, self.game.secrets(self.positions)], axis=1, dtype=np.float32)

    def state(self, index: int) -> State:
        """A copy of one game, to inspect, draw or play on. A batch keeps no history, so it starts empty."""
        row = whole_number("index", index, 0, self.size - 1)
        return (
            self.histories.states[row].copy() if self.histories else State.at(self.game, self.positions[row])
        )

    # The members below, and `positions`, are for this project's packages. They may change.

    def keep_histories(self) -> None:
        """From now on `state(index)` has its game's moves. Each step then costs what a `State`'s does."""
        if self.histories is None:
            self.histories = Histories(self.game, self.positions, *self._modes[1:])

    def keep_to_one_thread(self) -> None:
        """After a step the pool's threads spin for milliseconds, on cores that a network has more use for."""
        self._threads = 1

    def set_generators(self, generator_states: Array, where: ArrayLike | None = None) -> None:
        """Give the games these generator states, by game. Games with equal ones draw the same outcomes."""
        chosen = self._chosen(where)
        self._generators["state"][chosen] = generator_states[chosen]

    def deal_from(self, generator_states: Array, where: ArrayLike | None = None) -> None:
        """`set_generators`, then `reset`."""
        self.set_generators(generator_states, where)
        self.reset(where=where)

    def place(self, positions: Array, where: ArrayLike | None = None) -> None:
        """Go on from these positions: one for all the marked games, or one for each. Chance is resolved."""
        chosen = self._chosen(where)
        self.positions[chosen] = positions
        if self.histories:
            self.histories.deal(chosen, self._generators["state"], self.positions)
        self._tallies["length"][chosen[: len(self._tallies)]] = 0
        self._kernels.begin(self.game.engine.setups, chosen, False, self._modes, self._arrays)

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

    def _bind(self) -> None:
        self._kernels = self.game.engine.specialise("frog_envs.engine.batch_kernels")
        views = (self.observations, self.masks, self.player)
        results = (self.done, self.rewards, self.final_scores)
        self._arrays = (self.positions, self._generators, self._tallies, *views, *results)

    def __len__(self) -> int:
        return self.size

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("_kernels", "_arrays")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        # Numba finds a function's code fastest when it meets the very dtype object that it has seen before.
        self.positions = self.positions.view(dtype_of(self.game.engine.Position))
        self._generators = new_generators(self._generators["state"])
        self._tallies = state.get("_tallies", new_structs(Tally, self.size)).view(dtype_of(Tally))
        self._bind()


def _flag(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise FrogError(f"{name} must be True or False, not {shown(value)}")
    return bool(value)
