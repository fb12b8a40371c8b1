"""Measures an agent against an opponent."""

import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import InitVar, asdict, dataclass, field, replace
from typing import Any

import numpy as np

from frog_agents import AgentError
from frog_agents.core.agent import AgentLike
from frog_agents.luck import value_function
from frog_envs import FrogError, Game
from frog_envs.engine.structs import Array
from frog_envs.errors import shown
from frog_envs.registry import as_game
from frog_pickles import portable
from frog_train.measure.intervals import mean_share, paired_interval
from frog_train.measure.luck import without_luck
from frog_train.measure.matches import MAX_GAMES, Match, blocks
from frog_train.measure.outcomes import Outcomes
from frog_train.measure.precision import PILOT, checked_precision, games_needed, next_look

DEFAULT_GAMES = 2400


@portable
@dataclass(frozen=True)
class Evaluation:
    """A match's figures. A win rate is the agent's mean share of the win, so equal players get 1 / players.

    Attributes:
        games: The games played.
        win_rate: Adjusted for luck if that was asked for, as are the intervals, `by_seat` and `shares`.
        low: The lower end of a 95% interval for the win rate.
        high: Its upper end.
        by_seat: The win rate in each seat; None for a seat that the agent never had.
        ties: The fraction of games in which the agent shared the win.
        mean_score: The agent's.
        opponent_mean_score: That of the other seats.
        seconds: The time taken.
        mean_moves: The mean length of a game, in moves by all seats.
        by_seat_intervals: A 95% interval, as (low, high), for each of `by_seat`.
        forfeits: The games that the agent lost by giving no legal reply. Only a text agent can.
        opponent_forfeits: Those that an opponent lost so.
        plain_win_rate: The win rate with its luck left in.
        plain_low: The lower end of its interval.
        plain_high: The upper end.
    """

    games: int
    win_rate: float
    low: float
    high: float
    by_seat: list[float | None]
    ties: float
    mean_score: float
    opponent_mean_score: float
    seconds: float
    # A result equals one that is built from the figures above alone.
    mean_moves: float | None = field(default=None, compare=False)
    by_seat_intervals: list[tuple[float, float] | None] = field(default_factory=list, compare=False)
    forfeits: int = field(default=0, compare=False)
    opponent_forfeits: int = field(default=0, compare=False)
    plain_win_rate: float | None = field(default=None, compare=False)
    plain_low: float | None = field(default=None, compare=False)
    plain_high: float | None = field(default=None, compare=False)
    by_game: InitVar[Array | None] = None  # no field, so that `asdict` stays short and fit for JSON

    def __post_init__(self, by_game: Array | None) -> None:
        object.__setattr__(self, "by_game", by_game)

    @property
    def shares(self) -> Array:
        """The agent's share of each game, in order; their mean is the win rate.

        Under one seed, game i has the same deal and seat whoever plays. A result built by hand has none.
        """
        shares = vars(self).get("by_game")
        return np.empty(0) if shares is None else shares

    @property
    def margin(self) -> float:
        """How far the interval reaches from the win rate, on its longer side."""
        return max(self.high - self.win_rate, self.win_rate - self.low)

    def as_dict(self) -> dict[str, Any]:
        """The figures as plain data for JSON, without `shares`."""
        return asdict(self)


def evaluate(
    game: Game | str,
    agent: AgentLike,
    opponent: AgentLike = "random",
    *,
    games: int | None = None,
    seed: int = 0,
    adjust_luck: bool = False,
    precision: float | None = None,
    unpaired: bool = False,
) -> Evaluation:
    """Measure an agent against copies of an opponent. It takes each seat in turn, with the same deal in each.

    Args:
        game: A game, or the name of one with its default rules.
        agent: A name, a path, an agent or a model: whatever `frog_agents.load` takes.
        opponent: Likewise. It fills the other seats.
        games: Exactly this many are played: 2,400 by default. With `precision` it is the limit instead,
            and 10,000,000 by default.
        seed: The same seed gives the same games.
        adjust_luck: Subtract each game's luck, which narrows the interval and adds no bias. The first use
            for a rule set fits a value function.
        precision: Play until the 95% interval reaches no further than this from the win rate. A warning
            says if the limit on games is too low for that.
        unpaired: Give every game a new deal.
    """
    settings = MatchSettings(games, seed, adjust_luck, precision, unpaired)
    return Evaluator(as_game(game), (agent, opponent), settings).run()


@dataclass(frozen=True)
class MatchSettings:
    """As `evaluate` takes them."""

    games: int | None = None
    seed: int = 0
    adjust_luck: bool = False
    precision: float | None = None
    unpaired: bool = False


class Evaluator:
    """One evaluation. Making it checks the settings and loads the agents, so that mistakes show at once.

    Attributes:
        played: The games so far.
        expected: The games in all, as far as can be told.
    """

    def __init__(self, game: Game, agents: Sequence[AgentLike], settings: MatchSettings) -> None:
        self._began, self._settings = time.perf_counter(), settings
        for name in ("adjust_luck", "unpaired"):
            if not isinstance(getattr(settings, name), bool | np.bool_):
                raise FrogError(f"{name} must be True or False, not {shown(getattr(settings, name))}")
        self._precision = None if settings.precision is None else checked_precision(settings.precision)
        default = MAX_GAMES if self._precision else DEFAULT_GAMES
        self._blocks = blocks(default if settings.games is None else settings.games, settings.seed)
        first, self._limit = self._blocks[0], sum(block.size for block in self._blocks)
        self._match = Match(game, agents, first.size, first.seed, settings.unpaired)
        self.played, self.expected = 0, min(PILOT, self._limit) if self._precision else self._limit

    def run(
        self,
        on_games: Callable[[Outcomes], None] = lambda outcomes: None,
        on_forecast: Callable[[int], None] = lambda games: None,
        keep_histories: bool = False,
    ) -> Evaluation:
        """Play the match.

        Args:
            on_games: Gets the games as they finish, even those that an agent's failure leaves behind.
            on_forecast: Gets the games that the precision will take, once, as soon as that can be told.
            keep_histories: Whether `on_games` gets each game's steps.
        """
        parts, look = list[Outcomes](), self.expected
        while True:
            try:
                for outcomes in self._play_until(look, keep_histories):
                    self.played += len(outcomes.seats)
                    on_games(outcomes)
                    parts.append(replace(outcomes, histories=None))
            except AgentError as error:
                on_games(error.finished)
                raise
            result = summarise(parts, time.perf_counter() - self._began, self._match.games_per_deal)
            if self._precision is None or result.margin <= self._precision:
                return result
            needed = games_needed(self.played, result.margin, self._precision)
            if self.played == self._limit:
                self._warn(f"was not reached in the limit of {self._limit:,} games", needed)
                return result
            if self.played == PILOT:
                on_forecast(needed)
                if needed > 2 * self._limit:
                    self._warn(f"seems out of reach in the limit of {self._limit:,} games", needed)
            look = min(next_look(self.played, needed, self._match.game.players), self._limit)
            self.expected = min(max(needed, look), self._limit)

    def _play_until(self, games: int, keep_histories: bool) -> Iterator[Outcomes]:
        values = value_function(self._match.game) if self._settings.adjust_luck else None
        size, start = self._blocks[0].size, self.played
        for block in self._blocks[start // size : (games - 1) // size + 1]:
            yield from self._match.play(block.part(start, games), keep_histories, values)

    def _warn(self, what: str, needed: int) -> None:
        warnings.warn(f"a precision of {self._precision:g} {what}; it takes {roughly(needed)}", stacklevel=4)


def roughly(games: int) -> str:
    return f"about {round(games, 2 - len(str(games))):,} games"


def summarise(parts: Sequence[Outcomes], seconds: float = 0.0, games_per_deal: int = 0) -> Evaluation:
    """The figures for a match's blocks, given in order. By default, a deal served a game for each seat."""
    whole = Outcomes.joined(parts)
    plain, (games, players) = whole.shares, whole.scores.shape
    games_per_deal = games_per_deal or players
    adjusted = None if whole.luck is None else without_luck(plain, whole.luck, games_per_deal)
    shares, own = plain if adjusted is None else adjusted, whole.scores[np.arange(games), whole.seats]
    forfeited = np.full(games, -1) if whole.forfeited is None else whole.forfeited
    low, high = paired_interval(plain, games_per_deal, adjusted)
    plain_low, plain_high = paired_interval(plain, games_per_deal)
    seats = [slice(seat, None, players) if seat < games else None for seat in range(players)]
    return Evaluation(
        games=games,
        win_rate=mean_share(shares),
        low=low,
        high=high,
        by_seat=[rows and mean_share(shares[rows]) for rows in seats],
        ties=float(((plain > 0) & (plain < 1)).mean()),
        mean_score=float(own.mean()),
        opponent_mean_score=float((whole.scores.sum() - own.sum()) / (games * (players - 1))),
        seconds=seconds,
        mean_moves=None if whole.moves is None else float(whole.moves.mean()),
        by_seat_intervals=[
            rows and paired_interval(plain[rows], 1, None if adjusted is None else adjusted[rows])
            for rows in seats
        ],
        forfeits=int((forfeited == whole.seats).sum()),
        opponent_forfeits=int(((forfeited >= 0) & (forfeited != whole.seats)).sum()),
        plain_win_rate=mean_share(plain),
        plain_low=plain_low,
        plain_high=plain_high,
        by_game=shares,
    )
