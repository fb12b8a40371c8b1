"""The agent `search:N:AGENT`: a policy's likeliest moves, tried out in plausible worlds.

A simulation deals the secrets, plays a candidate move, and lets the policy play on for every seat, each from
its own observation, so that no imagined rival knows the searcher's secrets. It ends with the game, or with
the network's value at a later turn of the searcher. The candidates meet the same worlds, and after each round
the worse half is dropped (sequential halving). A round's simulations run as one `Batch`.
"""

import math

import numpy as np

from frog_agents.interface import kernels_for
from frog_agents.network import Network
from frog_agents.policy import PolicyAgent, consult
from frog_agents.sampling import sample
from frog_agents.scripted import recalled
from frog_envs import Batch, Game
from frog_envs.engine.generator import new_generators
from frog_envs.engine.record import Array

SIMULATIONS_PER_CANDIDATE = 24
OWN_TURNS = 1  # a simulation asks for the value at the searcher's turn this far on
PRIOR_WEIGHT = 0.02  # in returns for each unit of log-probability
INFER = True
WORLDS_AT_ONCE = 8192


class SearchAgent(PolicyAgent):
    def __init__(self, game: Game, seed: int | None, network: Network, simulations: int) -> None:
        super().__init__(game, seed, network)
        self.simulations = simulations

    probabilities = None  # type: ignore[assignment]  # the network's are not the search's

    def _choose(self, observations: Array, masks: Array) -> Array:
        positions = recalled(self.game, observations)
        odds = consult(self.network, observations, masks)[0]
        priors = np.where(masks, PRIOR_WEIGHT * np.log(odds + 1e-6), -np.inf)
        width = min(max(self.simulations // SIMULATIONS_PER_CANDIDATE, 2), int(masks.sum(axis=1).max()))
        candidates = np.argsort(-priors, axis=1, kind="stable")[:, :width]
        totals, trials, left = np.zeros(candidates.shape), 0, self.simulations
        for rounds_left in range(math.ceil(math.log2(width)), 0, -1):
            worlds = left // rounds_left // width
            priors_now = np.take_along_axis(priors, candidates, 1)
            totals += self._try(positions, candidates, np.isfinite(priors_now), worlds)
            trials, left, width = trials + worlds, left - worlds * width, (width + 1) // 2
            best = np.argsort(-(totals / max(trials, 1) + priors_now), axis=1, kind="stable")[:, :width]
            candidates, totals = np.take_along_axis(candidates, best, 1), np.take_along_axis(totals, best, 1)
        return candidates[:, 0]

    def _try(self, positions: Array, candidates: Array, legal: Array, worlds: int) -> Array:
        """Each legal candidate's returns, summed over the same `worlds` worlds."""
        rows, columns = np.nonzero(legal)
        first_states, sums = self._row_seeds(len(positions)), np.zeros(len(rows))
        for first in range(0, len(rows) * worlds, WORLDS_AT_ONCE):
            trial, world = np.divmod(
                np.arange(first, min(first + WORLDS_AT_ONCE, len(rows) * worlds)), worlds
            )
            row = rows[trial]
            states = first_states[row] ^ world.astype(np.uint64) << np.uint64(32)
            returns = self._simulate(positions[row], candidates[row, columns[trial]], states)
            sums += np.bincount(trial, returns, len(rows))
        totals = np.zeros(candidates.shape)
        totals[rows, columns] = sums
        return totals

    def _simulate(self, positions: Array, actions: Array, states: Array) -> Array:
        game, count = self.game, len(positions)
        seats = positions["player"].copy()
        batch = Batch(game, count, 0, restart=False, skip_forced=True, threads=1)
        batch._positions[:], batch._generators[:] = positions, new_generators(states)
        kernels_for(game, "script_kernels").deal_secrets(
            game._setups, batch._positions, batch._generators, INFER
        )
        returns, turns, running = np.zeros(count), np.zeros(count, int), np.ones(count, bool)
        while running.any():
            batch.step(actions, where=running)
            returns += batch.rewards[np.arange(count), seats]
            running &= ~batch.done
            rows = np.flatnonzero(running)
            odds, values = consult(self.network, batch.observations[rows], batch.masks[rows])
            actions[rows] = sample(odds, batch.masks[rows], self._rng)
            turns[rows] += batch.player[rows] == seats[rows]
            arrived = turns[rows] == OWN_TURNS
            returns[rows[arrived]], running[rows[arrived]] = values[arrived], False
        return returns
