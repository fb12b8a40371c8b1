"""Many games with one learner each. The vector and SB3 views are thin faces on this."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np

from frog_agents.gym.opponents import Opponents
from frog_agents.gym.seeding import draw, generator_states, seed_from
from frog_agents.gym.settings import ViewSettings, unready
from frog_envs import Batch, Game, State
from frog_envs.engine.structs import Array
from frog_envs.env_arguments import OutOfSpaceError
from frog_envs.errors import shown, whole_number
from frog_pickles import portable


@portable
class LearnerGames:
    """Plays every seat but the learner's, so that each game waits on the learner or is over.

    A game's seed fixes its deals, seats and draws from the pool, whatever the other games do.

    Attributes:
        arguments: Those that would make a single view of one of the games.
        seats: The learner's seat in each game.
        done: Whether a step has reported each game's end, or truncated it.
        walkovers: Whether a step has reported that an opponent forfeited it.
    """

    def __init__(
        self,
        game: Game | str,
        size: int,
        /,
        max_episode_steps: int | None = None,
        **arguments: Any,
    ) -> None:
        self.arguments, opponent = {"game": game, **arguments}, arguments.pop("opponent", "random")
        self.settings = ViewSettings(game, **arguments)
        self.game = self.settings.game
        self.size = size = whole_number("num_envs", size, 1)
        self.max_episode_steps = None
        if max_episode_steps not in (None, -1):  # Gymnasium's two ways to say that there is no limit
            self.max_episode_steps = whole_number("max_episode_steps", max_episode_steps, 1)
        self._batch = Batch(self.game, size, reward=arguments.get("reward", "win"), restart=False)
        self.opponents = Opponents(self._batch, opponent)
        self._rows, self._draws = np.arange(size), np.zeros(size, np.uint64)
        self._seeds: dict[int, int] = {}
        self._generators: dict[int, np.random.Generator] = {}
        self.seats, self._steps = np.zeros((2, size), np.int64)
        # A game is not ready until it is dealt, or after an opponent has failed in it.
        self.done, self._terminated, self._stopped, self._ready, self._seeded = np.zeros((5, size), np.bool_)
        self._payoffs = np.zeros(size)

    @property
    def walkovers(self) -> Array:
        return self._stopped & self._terminated

    def reset(
        self, where: Array, seeds: Sequence[int | None] = (), starts: Sequence[State | None] = ()
    ) -> None:
        """Deal the marked games and play up to the learner's turn. Seeds and starts are by game."""
        batch, rows = self._batch, np.flatnonzero(where)
        given = {row: whole_number("seed", seed, 0) for row, seed in enumerate(seeds) if seed is not None}
        given = {row: seed for row, seed in given.items() if where[row]}
        self._seeds |= given
        for row in given:
            self._generators.pop(row, None)
        self.opponents.leave(rows)
        self._seed({row: self.seed_of(row) for row in np.flatnonzero(where & ~self._seeded).tolist()} | given)
        self._ready[rows] = self.done[rows] = self._terminated[rows] = self._stopped[rows] = False
        self._steps[rows] = 0
        dealt = where.copy()
        for row, start in enumerate(starts):
            if start is not None and where[row]:
                self._place(row, start)
                dealt[row] = False
        batch.reset(where=dealt)
        seat = self.settings.seat
        self.seats[rows] = self._draw(rows, self.game.players) if seat is None else seat
        self.opponents.seat(rows, self.seats[rows], self._draw)
        # Chance or the opponents may end a game here. Its payoff then waits for the first step.
        self._payoffs[rows] = batch.rewards[rows, self.seats[rows]]
        self._play_opponents(where)

    def step(self, actions: Any) -> tuple[Array, Array, Array]:
        """Play the learner's actions and the replies. Returns the rewards, terminations and truncations.

        A game that is over ignores its action. If an action is refused, nothing changes.
        """
        self._require_ready()
        batch, playing = self._batch, ~self.done
        moving = playing & (batch.player == self.seats)
        actions = self._in_space(actions, moving)
        offending = moving & (batch.masks[self._rows, actions] == 0)
        if offending.any():
            self._payoffs[offending] = self.settings.penalty(self._illegal(offending, actions))
            moving &= ~offending
        self._ready[moving] = False
        batch.step(actions, where=moving)
        self._note_payoffs()
        self._play_opponents(moving)
        ending = playing & (offending | (batch.player != self.seats))
        self._steps += playing
        truncated = playing & (self._steps >= (self.max_episode_steps or np.inf))
        self._terminated |= ending
        self.done |= ending | truncated
        return np.where(ending, self._payoffs, 0.0), ending, truncated

    def observations(self) -> Any:
        seen, away = self._batch.observations.copy(), self._batch.player != self.seats
        if away.any():  # the batch shows the seat to move
            seen[away] = self._batch.observe(self.seats, where=away)[0]
        return self.settings.packed(seen, self.masks() if self.settings.keys else None)

    def observations_of(self, rows: Sequence[int] | Array) -> list[Any]:
        """As a single view would give them."""
        seen = self.observations()
        if isinstance(seen, dict):
            return [{key: part[row].copy() for key, part in seen.items()} for row in rows]
        return list(seen[rows])

    def masks(self, row: int | None = None) -> Array:
        """The learner's masks in every game, or its mask in one."""
        if row is not None:
            if not self._ready[row]:
                raise unready()
            return self._batch.masks[row] * (not (self._terminated[row] or self._stopped[row]))
        self._require_ready()
        masks = self._batch.masks.copy()
        masks[self._terminated | self._stopped] = 0  # after a forfeit the rules still offer moves
        return masks

    def seed_of(self, row: int) -> int:
        """A game's `np_random_seed`: drawn at random if none was given, and -1 for an assigned generator."""
        if row not in self._seeds:
            self._seeds[row] = cast(int, np.random.SeedSequence().entropy)
        return self._seeds[row]

    def generator_of(self, row: int) -> np.random.Generator:
        if row not in self._generators:
            self._generators[row] = np.random.default_rng(self.seed_of(row))
        return self._generators[row]

    def assign_generators(self, generators: dict[int, np.random.Generator]) -> None:
        self._seed({row: seed_from(generator) for row, generator in generators.items()})
        self._generators |= generators
        self._seeds |= dict.fromkeys(generators, -1)

    def render(self, row: int) -> Any:
        self._require_ready()
        if self.settings.renderer.mode == "human" and row > 0:
            return None  # there is one window
        return self.settings.renderer.render(self._batch.state(row))

    def show(self) -> None:
        """In the human mode, a view draws itself after each reset and step."""
        if self.settings.renderer.mode == "human":
            self.render(0)

    def _seed(self, seeds: dict[int, int]) -> None:
        if seeds:
            rows, states = list(seeds), np.array([generator_states(seed) for seed in seeds.values()])
            deals = np.zeros(self.size, np.uint64)
            deals[rows], self._draws[rows] = states.T[:2]
            self._batch.set_generators(deals, np.isin(self._rows, rows))
            self.opponents.seed(int(np.add.reduce(states[:, 2])), is_first=not self._seeded.any())
            self._seeded[rows] = True

    def _place(self, row: int, start: State) -> None:
        self._batch.place(start.positions, self._rows == row)
        if self._batch.histories is not None:
            self._batch.histories.prepend(row, start)

    def _draw(self, rows: Array, limit: int) -> Array:
        self._draws[rows], numbers = draw(self._draws[rows], limit)
        return numbers.astype(np.int64)

    def _play_opponents(self, where: Array) -> None:
        for _, forfeits in self.opponents.lineup.play(where.copy()):
            if lost := list(forfeits):
                self._stopped[lost], self._payoffs[lost] = True, self.settings.walkover
            self._note_payoffs()
        self._ready |= where

    def _note_payoffs(self) -> None:
        done = np.flatnonzero(self._batch.done)
        self._payoffs[done] = self._batch.rewards[done, self.seats[done]]

    def _in_space(self, actions: Any, moving: Array) -> Array:
        try:
            given = np.asarray(actions)
        except ValueError:  # rows of different lengths
            given = np.empty(0)
        if given.shape != (self.size,) or given.dtype.kind not in "iu":
            wanted = f"a list of {self.size} integer{'s' * (self.size > 1)}"
            raise OutOfSpaceError(f"action is not in action space: expected {wanted}, not {shown(actions)}")
        outside = moving & ((given < 0) | (given >= self.game.num_actions))
        if outside.any():
            raise OutOfSpaceError(f"action is not in action space: {self._illegal(outside, given)}")
        return np.where(moving, given, 0)

    def _illegal(self, where: Array, actions: Array) -> str:
        row = int(where.argmax())
        problem = self._batch.state(row).refusal(int(actions[row]))
        return f"game {row}: {problem}" if self.size > 1 else str(problem)

    def _require_ready(self) -> None:
        if not self._ready.all():
            raise unready()
