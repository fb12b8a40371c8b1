"""Confidence intervals for win rates and returns."""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import NormalDist, stdev
from typing import NamedTuple

import numpy as np

from frog_envs.engine.structs import Array

Z = NormalDist().inv_cdf(0.975)
_PRIOR_DEALS = 4
_PRIOR_SQUARES = 0.25  # one imagined game whose result luck does not explain


class Estimate(NamedTuple):
    """A mean, with its 95% interval."""

    mean: float
    low: float
    high: float

    @property
    def margin(self) -> float:
        """How far the interval reaches from the mean, on its longer side."""
        return max(self.high - self.mean, self.mean - self.low)


def paired_interval(shares: Array, games_per_deal: int, adjusted: Array | None = None) -> tuple[float, float]:
    """A 95% interval for the mean of `shares`, where each run of `games_per_deal` games had the same deal.

    It is Wilson's interval, with the number of games corrected by the variance between deals. The correction
    leans on a few imagined deals of independent games, so that a short match cannot claim certainty.

    Given the shares `adjusted` for luck, it is for their mean: the games count for more as they vary less.
    """
    games, mean, squares = len(shares), float(shares.mean()), _squares(shares, games_per_deal)
    deals, independent = math.ceil(games / games_per_deal), games * mean * (1 - mean)
    # At 0 or 1 nothing is known of the variance, and the rotations may be copies of one another.
    effect = squares / independent if independent > 1e-12 else games / deals
    effect = (deals * effect + _PRIOR_DEALS * max(effect, 1)) / (deals - 1 + _PRIOR_DEALS)
    if adjusted is not None:
        mean = mean_share(adjusted)
        effect *= (_squares(adjusted, games_per_deal) + _PRIOR_SQUARES) / (squares + _PRIOR_SQUARES)
    count = games / effect
    centre = (mean + Z**2 / (2 * count)) / (1 + Z**2 / count)
    half = Z * math.sqrt(mean * (1 - mean) / count + Z**2 / (4 * count**2)) / (1 + Z**2 / count)
    return min(max(centre - half, 0.0), mean), max(min(centre + half, 1.0), mean)


def mean_within(returns: Array, games_per_deal: int, bound: float) -> Estimate:
    """The mean of returns that lie within `bound` of 0, where each run of `games_per_deal` had one deal.

    The interval is the normal one over deals. Each side also allows for a return at the bound that is too
    rare to have been seen, as Wilson's does, so that a short match cannot claim certainty.
    """
    deals, mean = math.ceil(len(returns) / games_per_deal), float(returns.mean())
    error = math.sqrt(_squares(returns, games_per_deal) * deals / max(deals - 1, 1)) / len(returns)
    below, above = (
        min(math.hypot(Z * error, room * Z**2 / (deals + Z**2)), room)
        for room in (max(bound + mean, 0), max(bound - mean, 0))
    )
    return Estimate(mean, mean - below, mean + above)


def margin_across_runs(figures: Sequence[float], margin: float, deal_seeds: Sequence[int]) -> float:
    """How far Student's 95% interval reaches from the mean of two or more runs' figures.

    Args:
        figures: One for each run.
        margin: How far the 95% interval of one run's evaluation reaches.
        deal_seeds: Each evaluation's seed. Luck that runs have in common neither shows in their spread nor
            averages out, so it is added. At worst it is their evaluations' whole error.
    """
    from scipy.special import stdtrit

    runs = len(figures)
    spread = max(stdev(figures), margin / Z)  # runs that happen to agree prove no more than their games could
    pairs_sharing = sum(math.comb(count, 2) for count in Counter(deal_seeds).values()) / math.comb(runs, 2)
    students = float(stdtrit(runs - 1, 0.975)) * spread / math.sqrt(runs)
    return math.hypot(students, margin * math.sqrt(pairs_sharing))


def mean_share(shares: Array) -> float:
    """The mean, kept within 0 to 1, which that of a few adjusted shares may pass."""
    return min(max(float(shares.mean()), 0.0), 1.0)


def _squares(shares: Array, games_per_deal: int) -> float:
    residuals = np.bincount(np.arange(len(shares)) // games_per_deal, shares - float(shares.mean()))
    return float(residuals @ residuals)
