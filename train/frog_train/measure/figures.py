"""The figures that sum up a match."""

from collections.abc import Sequence
from dataclasses import InitVar, asdict, dataclass, field
from typing import Any, cast

import numpy as np

from frog_envs import Game
from frog_envs.engine.structs import Array
from frog_envs.rewards import largest_return, reward_kind
from frog_pickles import portable
from frog_train.measure.intervals import Estimate, mean_share, mean_within, paired_interval
from frog_train.measure.luck import without_luck
from frog_train.measure.outcomes import Outcomes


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
        opponent_mean_score: That of the other seats; 0 if there are none.
        seconds: The time taken.
        mean_moves: The mean length of a game, in moves by all seats.
        by_seat_intervals: A 95% interval, as (low, high), for each of `by_seat`.
        forfeits: The games that the agent lost by giving no legal reply. Only a text agent can.
        opponent_forfeits: Those that an opponent lost so.
        plain_win_rate: The win rate with its luck left in.
        plain_low: The lower end of its interval.
        plain_high: The upper end.
        reward: What a return is here: "win", "margin" or "payoff".
        mean_return: The agent's. It too is adjusted for luck if that was asked for.
        return_low: The lower end of a 95% interval for the mean return.
        return_high: Its upper end.
        return_by_seat: The mean return in each seat; None for a seat that the agent never had.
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
    # These two are no fields, so that `asdict` stays short and fit for JSON.
    by_game: InitVar[Array | None] = None
    returns_by_game: InitVar[Array | None] = None
    reward: str = field(default="win", compare=False)
    mean_return: float | None = field(default=None, compare=False)
    return_low: float | None = field(default=None, compare=False)
    return_high: float | None = field(default=None, compare=False)
    return_by_seat: list[float | None] = field(default_factory=list, compare=False)

    def __post_init__(self, by_game: Array | None, returns_by_game: Array | None) -> None:
        vars(self).update(by_game=by_game, returns_by_game=returns_by_game)

    @property
    def shares(self) -> Array:
        """The agent's share of each game, in order; their mean is the win rate.

        Under one seed, game i has the same deal and seat whoever plays. A result built by hand has none.
        """
        shares = vars(self).get("by_game")
        return np.empty(0) if shares is None else shares

    @property
    def returns(self) -> Array:
        """The agent's return in each game, in the order of `shares`; their mean is `mean_return`."""
        returns = vars(self).get("returns_by_game")
        return np.empty(0) if returns is None else returns

    @property
    def headline(self) -> Estimate:
        """What the agent played for, as (mean, low, high): the win rate, or else the mean return."""
        if self.reward == "win":
            return Estimate(self.win_rate, self.low, self.high)
        return Estimate(*cast(list[float], [self.mean_return, self.return_low, self.return_high]))

    @property
    def margin(self) -> float:
        """How far the interval reaches from the win rate, on its longer side."""
        return max(self.high - self.win_rate, self.win_rate - self.low)

    def as_dict(self) -> dict[str, Any]:
        """The figures as plain data for JSON, without `shares` and `returns`."""
        return asdict(self)

    def rows(self) -> list[dict[str, Any]]:
        """One flat dict, as `--csv` writes it: those figures, with a key for each seat's."""
        row = {name: value for name, value in asdict(self).items() if not isinstance(value, list)}
        row |= {f"seat_{seat}_win_rate": rate for seat, rate in enumerate(self.by_seat)}
        return [row | {f"seat_{seat}_return": mean for seat, mean in enumerate(self.return_by_seat)}]


def summarise(
    game: Game, parts: Sequence[Outcomes], seconds: float = 0.0, games_per_deal: int = 0, reward: str = "win"
) -> Evaluation:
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
    if (kind := reward_kind(game, reward)) == "win":
        returns = _return_for(shares, players)
        estimate = Estimate(*_return_for(np.array([mean_share(shares), low, high]), players).tolist())
    else:
        returns, bound = whole.returns(game), largest_return(game, margin=True)
        bound = max(bound, np.abs(returns).max())  # a lead passes max_score if scores can be negative
        if whole.luck is not None:
            returns = without_luck(returns, whole.luck, games_per_deal)
        estimate = mean_within(returns, games_per_deal, float(bound))
    return Evaluation(
        games=games,
        win_rate=mean_share(shares),
        low=low,
        high=high,
        by_seat=[rows and mean_share(shares[rows]) for rows in seats],
        ties=float(((plain > 0) & (plain < 1)).mean()),
        mean_score=float(own.mean()),
        opponent_mean_score=float((whole.scores.sum() - own.sum()) / (games * max(players - 1, 1))),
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
        returns_by_game=returns,
        reward=kind,
        mean_return=estimate.mean,
        return_low=estimate.low,
        return_high=estimate.high,
        return_by_seat=[rows and float(returns[rows].mean()) for rows in seats],
    )


def _return_for(shares: Array, players: int) -> Array:
    return (players * shares - 1) / (players - 1)
