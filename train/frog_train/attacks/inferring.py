"""The attack that knows its victim: it reads the victim's moves, and looks ahead with the victim's policy.

A network without memory is searched in a tree. Any other policy is played out.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from frog_agents.belief.model import Model
from frog_agents.belief.tracking import Place, Tracker
from frog_agents.core.agent import AgentLike, BuiltInAgent
from frog_agents.core.game_agents import agents_of
from frog_agents.core.lineup import Lineup
from frog_agents.core.player import Player
from frog_agents.core.random_agent import RandomAgent
from frog_agents.core.sampling import sample
from frog_agents.core.steps import joined, views
from frog_agents.inference.compiled import Opinion
from frog_agents.naming.players import LoadedPlayer
from frog_agents.networks.agent import PolicyAgent, only_likeliest
from frog_agents.search.guided import SearchAgent, Searched
from frog_agents.search.tree import Questions
from frog_envs import Batch, Game
from frog_envs.engine.structs import Array
from frog_envs.worlds.listing import Worlds, state_after

if TYPE_CHECKING:
    from frog_agents.networks.network import Network

DOUBT = 0.002  # a victim that searches does not keep to its network
GAMES_AT_ONCE = 64  # whose worlds are in memory together
PATIENCE = 0.1  # in returns
ROOT_WORLDS = 128
SAMPLES = 32  # where the positions are too many to list; each takes milliseconds


class Inferring(BuiltInAgent, ABC):
    """Chooses from the worlds that fit its seat's history, weighted by how the victim would have played."""

    model: Model
    samples = SAMPLES

    def reset(self, seed: int | None = None) -> None:
        super().reset(seed)
        self._tracker = Tracker(self.game, self.model, self._rng, self.samples, only_positions=True)

    def act_with_histories(
        self, observations: Array, masks: Array, places: Sequence[Place], histories: Sequence[Sequence[str]]
    ) -> Array:
        actions, open_rows = masks.argmax(axis=1), np.flatnonzero(masks.sum(axis=1) > 1)
        for first in range(0, len(open_rows), GAMES_AT_ONCE):
            rows = open_rows[first : first + GAMES_AT_ONCE]
            tracks = self._tracker.follow([places[row] for row in rows], [histories[row] for row in rows])
            worlds = [
                self._showing(track.worlds, track.seat, observations[row], masks[row])
                for row, track in zip(rows, tracks, strict=True)
            ]
            has_worlds = np.array([each.size > 0 for each in worlds])
            found, lost = rows[has_worlds], rows[~has_worlds]
            if found.size:
                worlds = [each for each in worlds if each.size]
                actions[found] = self._choose_in(worlds, observations[found], masks[found])
            actions[lost] = self.act_batch(observations[lost], masks[lost])
        return actions

    def _showing(self, worlds: Worlds, seat: int, observation: Array, mask: Array) -> Worlds:
        """Those in which the seat is to move and has this view, which its history alone may leave open."""
        seen, masks = views(self.game, worlds.positions, seat)
        rows = np.flatnonzero((seen == observation).all(axis=1) & (masks == mask).all(axis=1))
        return worlds.chosen(rows, worlds.weights[rows])

    @abstractmethod
    def _choose_in(self, worlds: Sequence[Worlds], observations: Array, masks: Array) -> Array:
        """An action for each row. `_choose` serves where there are no worlds."""


class InferringSearch(Inferring, SearchAgent):
    """A guided search in which the rivals keep to the network's policy, or to its likeliest moves."""

    rivals_learn = False

    def __init__(
        self,
        game: Game,
        seed: int | None,
        network: "Network",
        simulations: int,
        likeliest_rivals: bool = False,
    ) -> None:
        self._victim = PolicyAgent(game, seed, network, likeliest_rivals)
        self.model = Model(Player(self._victim, game, type(network).__name__), DOUBT)
        self._can_deal = agents_of(game).belief is not None
        if self._can_deal:  # dealing gives far more worlds for the time than a sample does
            self.samples = 0
        super().__init__(game, seed, network, simulations)

    def reset(self, seed: int | None = None) -> None:
        super().reset(seed)
        self._victim.reset(seed)

    def _choose_in(self, worlds: Sequence[Worlds], observations: Array, masks: Array) -> Array:
        roots = joined([each.drawn(ROOT_WORLDS, self._rng).positions for each in worlds])
        return self._pick(self.search_in(roots.reshape(len(worlds), ROOT_WORLDS), observations, masks), masks)

    def _pick(self, searched: Searched, masks: Array) -> Array:
        return searched.actions

    def _choose(self, observations: Array, masks: Array) -> Array:
        return (
            super()._choose(observations, masks)
            if self._can_deal
            else self._victim.act_batch(observations, masks)
        )

    def _correct(self, opinion: Opinion, asked: Questions, positions: Array) -> None:
        if self._victim.likeliest:
            rows, _, masks = (each[: len(opinion.values)] for each in asked)
            seats = positions["player"][rows]  # the searcher's, and that of the seat to move
            rivals = seats[:, 0] != seats[:, 1]
            opinion.probabilities[rivals] = only_likeliest(opinion.probabilities, masks)[rivals]


class PatientSearch(InferringSearch):
    """Plays as the victim does until its search finds much better, and so is just as hard to read."""

    def _pick(self, searched: Searched, masks: Array) -> Array:
        usual, rows = sample(searched.opinion.probabilities, masks, self._rng), np.arange(len(masks))
        ratings = searched.ratings
        return np.where(
            ratings[rows, searched.actions] - ratings[rows, usual] > PATIENCE, searched.actions, usual
        )


class InferringPlayouts(Inferring, RandomAgent):
    """Tries its moves in games that the victim plays to the end for every seat, by sequential halving."""

    def __init__(self, game: Game, seed: int | None, victim: AgentLike, playouts: int) -> None:
        self.model, self.playouts = Model(LoadedPlayer(victim, game), DOUBT), playouts
        super().__init__(game, seed)

    def _choose_in(self, worlds: Sequence[Worlds], observations: Array, masks: Array) -> Array:
        return np.array(
            [self._best(each, np.flatnonzero(mask)) for each, mask in zip(worlds, masks, strict=True)]
        )

    def _best(self, worlds: Worlds, actions: Array) -> int:
        totals = np.zeros(len(actions))
        while len(actions) > 1:
            totals += self._returns(worlds.drawn(-(-self.playouts // len(actions)), self._rng), actions).sum(
                axis=1
            )
            better = np.argsort(-totals, kind="stable")[: (len(actions) + 1) // 2]
            actions, totals = actions[better], totals[better]
        return int(actions[0])

    def _returns(self, worlds: Worlds, actions: Array) -> Array:
        """The mover's, by action and world. In each world, all actions meet the same luck."""
        game, player, seat = self.game, self.model.player, worlds.positions["player"][0]
        if self.model.memory_size:
            self.model.ask([(worlds, np.arange(worlds.size))])  # so that the mover remembers this turn
        world_of = np.tile(np.arange(worlds.size), len(actions))
        batch = Batch(game, len(world_of), 0, restart=False, threads=1)
        lineup = Lineup(batch, [player])
        lineup.reset(int(self._rng.integers(2**31)))
        batch.set_generators(self._row_seeds(worlds.size)[world_of])
        batch.place(worlds.positions.take(world_of))
        lineup.seat(np.arange(batch.size), np.zeros_like(lineup.seating))
        if self.model.memory_size:
            player.remember(worlds.memories[world_of])
        if batch.histories:
            states = [state_after(game, steps) for steps in worlds.steps]
            for row, world in enumerate(world_of):
                batch.histories.prepend(row, states[world])
        batch.step(actions.repeat(worlds.size))
        returns = batch.rewards[:, seat].astype(np.float64)
        for _ in lineup.play(batch.player >= 0):
            returns += batch.rewards[:, seat]
        return returns.reshape(len(actions), worlds.size)
