"""Plans a match that is to reach a given precision.

Looking after every game, and stopping once the interval is narrow, would favour stretches that happen to vary
little. So there are only a few looks, and the time of each is fixed by the games before the last one.
"""

import math
from numbers import Real
from typing import Any

from frog_envs import FrogError
from frog_envs.errors import shown

PILOT = 240  # games before the first look: enough to judge the variance
FINEST = 1e-6


def checked_precision(precision: Any, largest_return: float | None = None) -> float:
    """It is of a win rate or, given the largest return, of a mean return."""
    limit = largest_return or 0.5
    if (
        isinstance(precision, bool)
        or not isinstance(precision, Real)
        or not FINEST <= float(precision) < limit
    ):
        meaning = "such as 0.005 for half a percentage point either way"
        raise FrogError(
            f"precision must be a number from {FINEST:f} to under {limit:g}, "
            f"{'in the units of a return' if largest_return else meaning}, not {shown(precision)}"
        )
    return float(precision)


def games_needed(played: int, margin: float, precision: float) -> int:
    """The games in all at which an interval that now reaches `margin` either way will reach `precision`."""
    return math.ceil(played * (margin / precision) ** 2)


def next_look(played: int, needed: int, players: int) -> int:
    """The games in all before the next look, in whole rotations.

    A forecast from few games is rough, so a far one is first approached, and made again there.
    """
    games = min(needed / 2, 10 * played) if needed > 4 * played else max(needed * 1.03, played * 1.05)
    return math.ceil(games / players) * players
