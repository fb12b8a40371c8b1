"""Bradley-Terry ratings on the Elo scale, with bootstrap intervals, and ratings by payoff."""

import math
from collections.abc import Mapping

import numpy as np

from frog_envs.engine.structs import Array
from frog_train.measure.intervals import mean_within

ELO = 400 / math.log(10)
RESAMPLES = 1000
MOST_BUNDLES = 1000  # deals are independent, so resampling them in bundles is as good, and bounds the work
FEWEST_IMAGINED = 2e-4  # in a resample, as a share of the fit's; with none, a rating could be infinite
MOST_STEPS = 1000
TOLERANCE = 1e-4  # in log strength: 0.02 of a rating's point


def rate(shares: Mapping[tuple[int, int], Array], players: int, anchor: int, seed: int) -> Array:
    """A row for each agent: its rating, and the ends of a 95% interval. The anchor is at 0.

    `shares[a, b]` holds a's share of each win, alone against copies of b. Each run of `players` games had the
    same deal, in every pairing, so a resample takes or leaves a deal in all pairings at once.
    """
    agents, opponents = np.array(list(shares)).T
    count, games = max(agents.max(), opponents.max()) + 1, len(next(iter(shares.values())))
    bundle_of = np.arange(games) // players % MOST_BUNDLES
    won = np.array([np.bincount(bundle_of, each) for each in shares.values()])
    # Alone among copies, a wins with chance a / (a + (players - 1) b): its losses count per opponent.
    lost = (np.bincount(bundle_of) - won) / (players - 1)

    def wins(weights: Array) -> Array:
        table = np.zeros((count, count))
        table[agents, opponents] += won @ weights
        table[opponents, agents] += lost @ weights
        return table

    bundles, rng = won.shape[1], np.random.default_rng(seed)
    best, imagined = _firth_fit(wins(np.ones(bundles)))

    def resample() -> Array:
        drawn = wins(np.bincount(rng.integers(bundles, size=bundles), minlength=bundles).astype(float))
        # The imagined wins vary too. Otherwise an agent that never won would get an interval of no width.
        return _fit(drawn + np.maximum(rng.gamma(imagined), FEWEST_IMAGINED * imagined), best)

    fits = np.array([best, *(resample() for _ in range(RESAMPLES))])
    ratings = ELO * (fits - fits[:, [anchor]])
    return np.array(
        [(rating, *_interval(rating, np.array(others), bundles)) for rating, *others in ratings.T]
    )


def rate_by_returns(returns: Array, players: int, anchor: int, max_payoff: float) -> Array:
    """As `rate`, from returns by agent, opponent and game: how much more than the anchor each one gets.

    Every agent meets the same opponents on the same deals, so the gap is measured deal by deal.
    """
    gaps = (returns - returns[anchor]).mean(axis=1)
    rated = np.array([mean_within(each, players, 2 * max_payoff) for each in gaps])
    rated[anchor] = 0
    return rated


def _interval(rating: float, resampled: Array, bundles: int) -> tuple[float, float]:
    """The middle 95% of the resampled ratings, widened for two faults that show in a short tournament."""
    from scipy.special import ndtr, stdtrit

    # Resamples of a few deals vary too little: this is Hesterberg's expanded percentile interval.
    reach = stdtrit(bundles - 1, 0.975) * math.sqrt(bundles / (bundles - 1)) if bundles > 1 else math.inf
    low, middle, high = np.quantile(resampled, ndtr([-reach, 0, reach]))
    # Their noise also drives agents apart, so the interval must hold as well when centred on the rating.
    drift = middle - rating
    return min(low, low - drift), max(high, high - drift)


def _firth_fit(wins: Array) -> tuple[Array, Array]:
    """The log strengths under Jeffreys' prior, and the imagined wins that amount to that prior (Firth, 1993).

    Each side of a pair gets half the pair's *leverage*: how far its own games, and not those against others,
    settle the gap between the two. A fixed number for every pair would outweigh lopsided pairs' real games.
    """
    strengths = np.zeros(len(wins))
    for _ in range(MOST_STEPS):
        information = _information(wins, strengths)
        covariance = np.linalg.inv(_curvature(information))
        variances = covariance.diagonal()
        imagined = information * (variances[:, None] + variances - 2 * covariance) / 2
        before, strengths = strengths, _fit(wins + imagined, strengths)
        if np.ptp(strengths - before) < TOLERANCE:
            break
    return strengths, imagined


def _fit(wins: Array, strengths: Array) -> Array:
    """The likeliest log strengths, by Newton's method from those given. `wins[a, b]` is a's over b."""
    for _ in range(MOST_STEPS):
        upsets = wins * _win_chances(strengths).T
        slope = upsets.sum(axis=1) - upsets.sum(axis=0)
        step = np.linalg.solve(_curvature(_information(wins, strengths)), slope)
        if (length := np.ptp(step)) < TOLERANCE:
            return strengths + step
        strengths = strengths + step * math.log1p(length) / length  # a long step would overshoot
    return strengths


def _win_chances(strengths: Array) -> Array:
    """The row's against the column's."""
    return np.exp(-np.logaddexp(0, strengths - strengths[:, None]))


def _information(wins: Array, strengths: Array) -> Array:
    """Fisher's, that each pair's games hold about the gap between the two."""
    chances = _win_chances(strengths)
    return (wins + wins.T) * chances * chances.T


def _curvature(information: Array) -> Array:
    """Of the log likelihood. Games tell only of gaps, so the added 1 holds the strengths' mean in place."""
    return np.diag(information.sum(axis=1)) - information + 1
