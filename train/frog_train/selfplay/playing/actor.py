"""Plays the games of self-play, and records them in rollouts."""

import copy

import numpy as np

from frog_agents.core.agent import uses_history
from frog_agents.core.lineup import CALLER, Lineup
from frog_agents.core.sampling import sample
from frog_agents.inference.compiled import Opinion
from frog_agents.naming.loading import load
from frog_agents.naming.players import load_players
from frog_agents.networks.agent import Policy
from frog_agents.networks.isolation import isolated
from frog_agents.networks.network import Network
from frog_envs import Batch, Game
from frog_envs.engine.memory import require_memory
from frog_envs.engine.structs import Array
from frog_envs.engine.threads import limited_to
from frog_envs.rewards import forfeit_rewards, is_margin, largest_return
from frog_train.runs.settings import TrainSettings
from frog_train.selfplay.advantages import seat_advantages
from frog_train.selfplay.playing.pool import Pool


def require_room(game: Game, steps: int, games: int) -> None:
    step_bytes = 4 * game.observation_size + 5 * game.num_actions + 4 * game.players + 64
    require_memory(steps * games, "steps in a rollout (games x rollout)", step_bytes)


class Rollout:
    """Arrays by step and game, made once. `length` steps are filled, and one more of seats and values."""

    def __init__(self, game: Game, steps: int, games: int, memory_size: int) -> None:
        require_room(game, steps, games)
        self.length = 0
        self.observations = np.zeros((steps, games, game.observation_size), np.float32)
        self.masks = np.zeros((steps, games, game.num_actions), np.int8)
        self.actions = np.zeros((steps, games), np.int64)
        self.rewards = np.zeros((steps, games, game.players), np.float32)
        self.dones = np.zeros((steps, games), np.bool_)
        self.seats = np.zeros((steps + 1, games), np.int64)  # -1 where the learner was not to move
        self.values = np.zeros((steps + 1, games), np.float32)
        # An algorithm fills those of these that it needs. The others take no memory.
        self.probabilities = np.zeros(self.masks.shape, np.float32)
        self.first_memory = np.zeros((games, game.players, memory_size), np.float32)
        self.ratings = np.zeros(self.values.shape, np.float32)  # of the moves made
        self.labels = np.zeros(self.seats.shape, np.int64)  # the true class of hidden worlds

    def advantages(self, expected: Array, gae_lambda: float) -> tuple[Array, Array]:
        """What `seat_advantages` gives for the steps that are filled."""
        end = self.length
        seats, values, expected = self.seats[: end + 1], self.values[: end + 1], expected[: end + 1]
        return seat_advantages(seats, values, self.rewards[:end], self.dones[:end], gae_lambda, expected)


class Actor:
    """A step is one move in every game, by whichever seat is to move.

    The network plays every seat, except in a `pool_share` of the games: there it has one, and agents drawn
    from the pool have the others. Rewards are recorded as shares of the largest return, so that the same
    settings suit any game's payoffs.

    Attributes:
        pool_size: The agents of the pool that are in use, from the first.
        cores: How many it may use just now.
    """

    def __init__(
        self, network: Network, settings: TrainSettings, pool: Pool, rng: np.random.Generator
    ) -> None:
        game, seed, reward = network.game, settings.seed, settings.reward
        self._margin = is_margin(reward)
        self.network, self.rng, self.cores = network, rng, settings.threads
        self._pool, self.pool_size, self._pool_share = pool, pool.in_use, settings.pool_share
        members = pool.agents()
        self.rollout = self._spare = Rollout(game, settings.rollout, settings.games, network.memory_size)
        self.memory = np.zeros_like(self.rollout.first_memory)  # by game and seat
        # A memory must see every turn of its seat, as it will in play.
        skip_forced = not (
            network.memory_size or any(uses_history(load(each, game, seed)) for each in members)
        )
        # One thread: the games take a hundredth of the time, and the network has the cores.
        self.batch = Batch(game, settings.games, 0, reward=reward, skip_forced=skip_forced, threads=1)
        self.lineup = Lineup(self.batch, load_players(members, game, seed))
        self._dealer = np.random.default_rng(int(rng.integers(2**63)))  # so a resumed run has new deals
        self.batch.reset(int(self._dealer.integers(2**63)))
        self.lineup.reset(int(self._dealer.integers(2**63)))
        self._seat(np.arange(self.batch.size))

    def detach(self) -> None:
        """Take a network, a generator and a second rollout of its own, to play during an update."""
        with isolated():
            self.network, self._spare = copy.deepcopy(self.network), copy.deepcopy(self.rollout)
        self.rng = np.random.default_rng(int(self.rng.integers(2**63)))

    def begin(self) -> Rollout:
        """An empty rollout. The weights must stay as they are until it is full."""
        self.rollout, self._spare = self._spare, self.rollout
        self.rollout.length, self.pool_size = 0, self._pool.in_use
        self._runner = Policy(self.batch.game, self.network).runner()
        return self.rollout

    def turns(self) -> tuple[Array, Array]:
        """The games in which the network is to move, and its seat in each."""
        seats = np.where(self.lineup.movers() == CALLER, self.batch.player, -1)
        self.rollout.seats[self.rollout.length], rows = seats, np.flatnonzero(seats >= 0)
        return rows, seats[rows]

    def opinion(self, rows: Array, memory: Array | None = None, labels: Array | None = None) -> Opinion:
        with limited_to(self.cores):
            return self._runner.opinion(self.batch.observations[rows], self.batch.masks[rows], memory, labels)

    def step(self, rows: Array, probabilities: Array) -> Array:
        """Move in every game, and record it. Gives the actions that were drawn for `rows`."""
        batch, rollout, step = self.batch, self.rollout, self.rollout.length
        rollout.observations[step], rollout.masks[step] = batch.observations, batch.masks
        rollout.actions[step, rows] = actions = sample(probabilities, batch.masks[rows], self.rng)
        if self.pool_size:
            self._step_with_pool(rollout.actions[step])
        else:
            batch.step(rollout.actions[step])
        rollout.rewards[step] = batch.rewards / largest_return(batch.game, self._margin)
        rollout.dones[step], rollout.length = batch.done, step + 1
        return actions

    def _step_with_pool(self, actions: Array) -> None:
        """The pool's actions are written beside the network's."""
        batch = self.batch
        offenders = {row: batch.player[row] for row in self.lineup.choose(self.lineup.movers(), actions)}
        batch.step(actions, where=actions >= 0)
        if offenders:
            batch.reset(where=actions < 0)
        for row, seat in offenders.items():
            batch.done[row], batch.rewards[row] = True, forfeit_rewards(batch.game, seat, self._margin)
        self._pool.record(self.lineup.seating[batch.done], batch.rewards[batch.done])
        self._seat(np.flatnonzero(batch.done))

    def _seat(self, rows: Array) -> None:
        if self.pool_size:
            rng, players = self._dealer, self.batch.game.players
            shares = None if self._pool.is_uniform else self._pool.shares(self.pool_size)
            seating = rng.choice(self.pool_size, (len(rows), players), p=shares)
            seating[np.arange(len(rows)), rng.integers(players, size=len(rows))] = CALLER
            seating[rng.random(len(rows)) >= self._pool_share] = CALLER
            self.lineup.seat(rows, seating)
