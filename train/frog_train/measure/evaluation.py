"""Measures an agent against an opponent."""

import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from frog_agents import AgentError
from frog_agents.core.agent import AgentLike
from frog_agents.luck import value_function
from frog_envs import FrogError, Game
from frog_envs.errors import shown
from frog_envs.registry import as_game
from frog_envs.rewards import largest_return, reward_kind, warn_if_seats_always_tie
from frog_train.measure.figures import Evaluation, summarise
from frog_train.measure.matches import BLOCK, MAX_GAMES, Match, blocks, whole_deals
from frog_train.measure.outcomes import Outcomes
from frog_train.measure.precision import PILOT, checked_precision, games_needed, next_look

DEFAULT_GAMES = 2400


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
    reward: str = "win",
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
        precision: Play until the 95% interval reaches no further than this from the win rate or, with
            payoffs or margins, from the mean return. A warning says if the limit on games is too low.
        unpaired: Give every game a new deal.
        reward: With "margin", a return is the lead over the others' mean score. Not for games with payoffs.
    """
    settings = MatchSettings(games, seed, adjust_luck, precision, unpaired, reward)
    return Evaluator(as_game(game), (agent, opponent), settings).run()


@dataclass(frozen=True)
class MatchSettings:
    """As `evaluate` takes them."""

    games: int | None = None
    seed: int = 0
    adjust_luck: bool = False
    precision: float | None = None
    unpaired: bool = False
    reward: str = "win"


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
        largest = None if reward_kind(game, settings.reward) == "win" else largest_return(game, margin=True)
        precision = settings.precision
        self._precision = None if precision is None else checked_precision(precision, largest)
        default = MAX_GAMES if self._precision else DEFAULT_GAMES
        games = default if settings.games is None else settings.games
        self._blocks = blocks(games, settings.seed, whole_deals(BLOCK, game.players))
        first, self._limit = self._blocks[0], sum(block.size for block in self._blocks)
        self._match = Match(game, agents, first.size, first.seed, settings.unpaired)
        self._pilot = whole_deals(PILOT, game.players)
        self.played, self.expected = 0, min(self._pilot, self._limit) if self._precision else self._limit
        warn_if_seats_always_tie(game)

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
            match, seconds = self._match, time.perf_counter() - self._began
            result = summarise(match.game, parts, seconds, match.games_per_deal, self._settings.reward)
            if self._precision is None or result.headline.margin <= self._precision:
                return result
            needed = games_needed(self.played, result.headline.margin, self._precision)
            if self.played == self._limit:
                self._warn(f"was not reached in the limit of {self._limit:,} games", needed)
                return result
            if self.played == self._pilot:
                on_forecast(needed)
                if needed > 2 * self._limit:
                    self._warn(f"seems out of reach in the limit of {self._limit:,} games", needed)
            look = min(next_look(self.played, needed, match.game.players), self._limit)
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
