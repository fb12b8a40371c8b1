"""Plays one agent against another, in blocks that give the same games wherever they run."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from frog_agents import AgentError
from frog_agents.core.agent import AgentLike
from frog_agents.core.lineup import Lineup
from frog_agents.luck import ValueFunction
from frog_agents.naming.players import load_players
from frog_envs import Batch, Game
from frog_envs.engine.generator import new_generators
from frog_envs.engine.structs import NOBODY, Array
from frog_envs.errors import whole_number
from frog_train.measure.luck import luck_by_game
from frog_train.measure.outcomes import Outcomes

MAX_GAMES = 10_000_000
BLOCK = 1200
TEXT_BLOCK = 48
_MATCHES = 0x4D41  # keeps these seeds apart from those of training


@dataclass(frozen=True)
class Block:
    """Games `first` to `first + size` of a match. In game i, the agent has seat i % players."""

    first: int
    size: int
    seed: int
    skipped: int = 0  # a part of a block keeps that block's deals: these games of it came before

    def part(self, start: int, stop: int) -> "Block":
        """Those of its games that are numbered `start` to `stop` in the match."""
        start, stop = max(start, self.first), min(stop, self.first + self.size)
        return replace(self, first=start, size=stop - start, skipped=self.skipped + start - self.first)


def whole_deals(games: int, players: int) -> int:
    """About so many games, with each deal played in every seat. A block must part no deal's games."""
    return max(games // players, 1) * players


def blocks(games: int, seed: int, size: int = BLOCK) -> list[Block]:
    games, seed = whole_number("games", games, 1, MAX_GAMES), whole_number("seed", seed, 0)
    return [Block(first, min(size, games - first), seed) for first in range(0, games, size)]


def play_block(
    game: Game, agents: Sequence[AgentLike], block: Block, keep_histories: bool = False
) -> Outcomes:
    """Play every game of a block to its end: `agents[0]` in one seat, and `agents[1]` in the others."""
    # An agent without `reset` is seeded only as it is built, and must not repeat itself in each block.
    match, parts = Match(game, agents, block.size, block.seed + block.first), list[Outcomes]()
    try:
        for outcomes in match.play(block, keep_histories):
            parts.append(outcomes)
    except AgentError as error:
        error.finished = Outcomes.joined([*parts, error.finished])
        raise
    return Outcomes.joined(parts)


class Match:
    """An agent and its opponent, loaded once for any number of blocks of up to `size` games.

    Attributes:
        games_per_deal: How many games in a row get the same luck: one for each seat, unless unpaired.
    """

    def __init__(
        self, game: Game, agents: Sequence[AgentLike], size: int, seed: int, unpaired: bool = False
    ) -> None:
        self.game, self.games_per_deal = game, 1 if unpaired else game.players
        # One thread: a step is far shorter than the agents' thinking, during which others would only spin.
        self._batch = Batch(game, size, 0, restart=False, threads=1)
        self._lineup = Lineup(self._batch, load_players(agents, game, seed))
        # Games in a block end at about the same time, so a slow text agent that failed would lose them all.
        readers = [player.agent for player in self._lineup.players if player.reads_text]
        few = TEXT_BLOCK if any(hasattr(each, "act_text_batch") for each in readers) else 1
        self._at_once = whole_deals(few, game.players) if readers else size

    def play(
        self, block: Block, keep_histories: bool = False, values: ValueFunction | None = None
    ) -> Iterator[Outcomes]:
        """The block's games in order, with their luck if `values` are given.

        An `AgentError` has in `finished` the games that had ended, but were not yet given.
        """
        for start in range(block.first, block.first + block.size, self._at_once):
            yield self._play(block.part(start, start + self._at_once), keep_histories, values)

    def _play(self, block: Block, keep_histories: bool, values: ValueFunction | None) -> Outcomes:
        batch, lineup, players = self._batch, self._lineup, self.game.players
        rows = np.arange(batch.size)
        running, seats = rows < block.size, rows[: block.size] % players
        deals = (block.skipped + rows) // self.games_per_deal
        states = _seeds(block.seed, block.first - block.skipped)[0].generate_state(deals[-1] + 1, np.uint64)
        log = _Log(self.game, states[deals][: block.size], seats, keep_histories)
        batch.deal_from(states[deals], running)
        log.add_results(batch)  # chance may end a game before any move
        running &= ~batch.done
        try:
            lineup.reset(int(_seeds(block.seed, block.first)[1].generate_state(1)[0]))
            lineup.seat(rows[: block.size], (np.arange(players) != seats[:, None]).astype(int))
            for actions, forfeits in lineup.play(running):
                for row in forfeits:
                    log.forfeited[row], log.scores[row] = batch.player[row], batch.state(row).scores()
                log.actions.append(actions[: block.size].astype(np.int16))
                log.add_results(batch)
        except AgentError as error:
            error.history = log.history(error.row)
            error.players = seat_names(lineup.names, players, error.row % players)
            error.finished = log.outcomes(np.flatnonzero(~running[: block.size]))
            raise
        outcomes = log.outcomes(rows[: block.size])
        if values is None:
            return outcomes
        return replace(outcomes, luck=luck_by_game(values, log.states, log.by_game(), seats, lineup.agents))


class _Log:
    """A block's games so far. Each one's first generator state and actions are enough to play it again."""

    def __init__(self, game: Game, states: Array, seats: Array, keep_histories: bool) -> None:
        self._game, self._seats, self._keep_histories, self.states = game, seats, keep_histories, states
        self.actions: list[Array] = []  # by ply; -1 in a game that has ended
        self.scores = np.zeros((len(seats), game.players), np.int32)
        self.forfeited = np.full(len(seats), NOBODY, np.int8)
        self.payoffs = np.zeros(self.scores.shape, np.float32)

    def add_results(self, batch: Batch) -> None:
        """Those of the games that have just ended."""
        self.scores += batch.final_scores[: len(self._seats)]
        if self._game.has_payoffs:
            self.payoffs += batch.rewards[: len(self._seats)]

    def by_game(self) -> Array:
        return np.array(self.actions, np.int16).reshape(-1, len(self._seats)).T

    def outcomes(self, rows: Array) -> Outcomes:
        histories = [self.history(row) for row in rows] if self._keep_histories else None
        moves = (self.by_game()[rows] >= 0).sum(axis=1, dtype=np.int32)
        payoffs = self.payoffs[rows] if self._game.has_payoffs else None
        return Outcomes(
            self._seats[rows], self.scores[rows], histories, moves, self.forfeited[rows], payoffs=payoffs
        )

    def history(self, row: int) -> list[str]:
        state, generators = self._game.new_state(), new_generators(self.states[row : row + 1])
        state.resolve_chance(generators)
        for action in (ply.item(row) for ply in self.actions):
            if action >= 0:
                state.play_action(action)
                state.resolve_chance(generators)
        return state.history


def _seeds(seed: int, first: int) -> list[np.random.SeedSequence]:
    """For the deals, and for the agents."""
    return np.random.SeedSequence(seed, spawn_key=(_MATCHES, first)).spawn(2)


def seat_names(names: Sequence[str], players: int, seat: int) -> list[str]:
    """Who sat where, given the agent's seat."""
    return [names[other != seat] for other in range(players)]
