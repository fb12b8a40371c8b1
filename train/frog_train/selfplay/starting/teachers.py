"""Where the moves to imitate come from: a record file, or an agent that plays against itself."""

import math
from pathlib import Path
from typing import Protocol

import numpy as np

from frog_agents.core.lineup import Lineup
from frog_agents.core.player import NO_ACTION
from frog_agents.naming.players import load_players
from frog_envs import Batch, Decisions, FrogError, read_decisions
from frog_envs.engine.structs import Array
from frog_envs.errors import prefixed
from frog_train.runs.recipe import Recipe
from frog_train.system.record_files import is_record_file

FEWEST_GAMES = 16  # that an agent plays at once


class Teacher(Protocol):
    def demonstrate(self, moves: int, rng: np.random.Generator, stops: list[int]) -> Decisions:
        """Whole games with about so many moves, numbered apart. A signal in `stops` may leave none."""


def teacher_for(recipe: Recipe, every_turn: bool) -> Teacher:
    """A forced move teaches nothing, but a network with memory must see `every_turn`."""
    with prefixed("imitate: "):
        kind = RecordedGames if is_record_file(str(recipe.train.imitate)) else LiveGames
        return kind(recipe, every_turn)


class RecordedGames:
    """It goes through the file again and again, each time in a new order."""

    def __init__(self, recipe: Recipe, every_turn: bool) -> None:
        settings = recipe.train
        found = read_decisions(Path(str(settings.imitate)), settings.imitate_player, settings.reward)
        if found.game != recipe.game:
            raise FrogError(f"{settings.imitate} holds games of {found.game!r}, not of {recipe.game!r}")
        self._all = found if every_turn else _choices(found)
        self._rows_by_game = np.split(np.arange(len(self._all)), np.flatnonzero(np.diff(self._all.games)) + 1)
        self._waiting: list[int] = []

    def demonstrate(self, moves: int, rng: np.random.Generator, stops: list[int]) -> Decisions:
        games: list[Array] = []
        while moves > 0:
            self._waiting = self._waiting or rng.permutation(len(self._rows_by_game)).tolist()
            games.append(self._rows_by_game[self._waiting.pop()])
            moves -= len(games[-1])
        chosen = self._all[np.concatenate(games)]
        chosen.games[:] = np.repeat(np.arange(len(games)), [*map(len, games)])  # one may come twice
        return chosen


class LiveGames:
    """Every game is new, so there is nothing to learn by heart."""

    def __init__(self, recipe: Recipe, every_turn: bool) -> None:
        self._game, self._settings, self._every_turn = recipe.game, recipe.train, every_turn
        if recipe.train.imitate_player is not None:
            raise FrogError(f"imitate_player is for a record file, which {recipe.train.imitate!r} is not")
        self._players = load_players(
            [recipe.agent(str(recipe.train.imitate))], recipe.game, recipe.train.seed
        )
        self._moves_a_game = math.inf
        self.demonstrate(0, np.random.default_rng(0), [])  # compiles it, and tells how long its games are

    def demonstrate(self, moves: int, rng: np.random.Generator, stops: list[int]) -> Decisions:
        games = max(math.ceil(moves / self._moves_a_game), FEWEST_GAMES)
        batch = Batch(self._game, games, 0, reward=self._settings.reward, restart=False, threads=1)
        lineup = Lineup(batch, self._players)
        batch.reset(int(rng.integers(2**63)))
        lineup.reset(int(rng.integers(2**63)))
        lineup.seat(np.arange(games), np.zeros((games, self._game.players), np.int64))
        played = _played(lineup, stops)
        if not len(played):
            raise FrogError(f"{self._players[0].name} made no move to imitate in {games} games")
        played = played if self._every_turn else _choices(played)
        self._moves_a_game = len(played) / games
        return played[:0] if stops else played


def _played(lineup: Lineup, stops: list[int]) -> Decisions:
    batch, steps = lineup.batch, []
    returns = np.full_like(batch.rewards, np.nan)  # a forfeited game has none
    before = batch.observations.copy(), batch.masks.copy(), batch.player.copy()
    for actions, _ in lineup.play(np.ones(batch.size, np.bool_)):
        rows = np.flatnonzero(actions != NO_ACTION)
        steps.append([*(each[rows] for each in before), actions[rows], rows])
        returns[batch.done] = batch.rewards[batch.done]
        before = batch.observations.copy(), batch.masks.copy(), batch.player.copy()
        if stops:
            break
    nothing = [each[:0] for each in (*before, batch.player, batch.player)]
    observations, masks, seats, actions, games = map(np.concatenate, zip(nothing, *steps, strict=True))
    played = Decisions(batch.game, observations, masks, actions, returns[games, seats], seats, games)
    return played[games.argsort(kind="stable")]


def _choices(decisions: Decisions) -> Decisions:
    """Those with more than one legal move, if there are any."""
    has_choice = decisions.masks.sum(1) > 1
    return decisions[has_choice] if has_choice.any() else decisions
