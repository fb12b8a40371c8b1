"""What OpenSpiel wants declared of a game's returns and players, found by trying the game."""

import contextlib
import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from frog_envs.engine.limits import MAX_SEATS
from frog_envs.errors import FrogError
from frog_envs.game import Game
from frog_envs.rewards import random_returns

_GAMES_TRIED = 500


class Utility(NamedTuple):
    kind: str  # a member of `pyspiel.GameType.Utility`
    total: float | None = None  # of the seats' returns, if it is always the same

    def fits(self, returns: Sequence[float]) -> bool:
        if self.total is not None:
            return math.isclose(sum(returns), self.total, abs_tol=1e-9 * max(map(abs, returns)))
        return self.kind == "GENERAL_SUM" or min(returns) == max(returns)


@lru_cache(maxsize=64)
def utility_of(game: Game) -> Utility:
    """The narrowest kind that fits the payoffs of some random games."""
    if not game.has_payoffs:
        return Utility("ZERO_SUM", 0.0)
    tried = list(random_returns(game, _GAMES_TRIED)) if game.players > 1 else []
    kinds = (
        [Utility("ZERO_SUM", 0.0), Utility("CONSTANT_SUM", sum(tried[0])), Utility("IDENTICAL")]
        if tried
        else []
    )
    return next((kind for kind in kinds if all(map(kind.fits, tried))), Utility("GENERAL_SUM"))


def player_counts(game_class: type[Game]) -> list[int]:
    """Those that the default rules allow."""
    counts = []
    for players in range(1, MAX_SEATS + 1):
        with contextlib.suppress(FrogError):
            counts.append(game_class({"players": players}).players)
    return counts
