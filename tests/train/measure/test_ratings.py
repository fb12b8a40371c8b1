import itertools

import numpy as np
import pytest

from frog_train.measure import ratings
from frog_train.measure.ratings import ELO, rate

ELOS = np.array([100.0, 0.0, 350.0, -120.0])


def simulated(elos, games, players, rng):
    strength = 10 ** (elos / 400)
    pairs = itertools.combinations if players == 2 else itertools.permutations
    return {
        (a, b): (rng.random(games) < strength[a] / (strength[a] + (players - 1) * strength[b])).astype(float)
        for a, b in pairs(range(len(elos)), 2)
    }


@pytest.mark.parametrize("players", [2, 4])
def test_known_strengths_are_recovered(players):
    rng, strength = np.random.default_rng(1), 10 ** (ELOS / 400)
    shares = {
        (a, b): (rng.random(12_000) < strength[a] / (strength[a] + (players - 1) * strength[b])).astype(float)
        for a, b in itertools.permutations(range(4), 2)
    }
    rating, low, high = rate(shares, players, anchor=1, seed=0).T
    assert rating == pytest.approx(ELOS, abs=10)
    assert (low <= ELOS).all() and (high >= ELOS).all() and (high - low < 25).all()
    assert rating[1] == low[1] == high[1] == 0


def test_a_large_short_tournament_does_not_shrink_its_ratings(monkeypatch):
    monkeypatch.setattr(ratings, "RESAMPLES", 1)
    rng, elos = np.random.default_rng(0), np.linspace(0, 1000, 32)
    best = [rate(simulated(elos, 48, 2, rng), 2, anchor=0, seed=0)[-1, 0] for _ in range(40)]
    assert np.mean(best) == pytest.approx(1000, abs=10)


@pytest.mark.parametrize(("elos", "players"), [(np.linspace(0, 1000, 16), 2), (np.repeat([0, 800], 3), 4)])
def test_intervals_cover_the_true_ratings_in_short_tournaments(elos, players, monkeypatch):
    monkeypatch.setattr(ratings, "RESAMPLES", 100)
    rng = np.random.default_rng(0)
    rated = np.array([rate(simulated(elos, 48, players, rng), players, 0, seed) for seed in range(40)])
    covered = (rated[..., 1] <= elos) & (elos <= rated[..., 2])
    assert covered[:, 1:].mean() > 0.9


def test_two_agents_get_half_a_win_each():
    assert rate({(0, 1): np.ones(10)}, 2, anchor=1, seed=0)[0, 0] == pytest.approx(ELO * np.log(10.5 / 0.5))


def test_the_interval_follows_deals_and_not_games():
    wins = (np.random.default_rng(0).random(2000) < 0.5).astype(float)
    widths = [np.ptp(rate({(0, 1): each}, 2, 1, 0)[0]) for each in (wins, wins[:1000].repeat(2))]
    assert widths[0] == pytest.approx(2 * 1.96 * 173.7 * 2 / 2000**0.5, rel=0.15)
    assert widths[1] / widths[0] == pytest.approx(2**0.5, rel=0.15)


@pytest.mark.parametrize(("agents", "games"), [(5, 1), (5, 2400), (64, 600)])
def test_agents_that_never_win_get_finite_ratings_and_open_intervals(agents, games, monkeypatch):
    monkeypatch.setattr(ratings, "RESAMPLES", 20)
    shares = dict.fromkeys(itertools.combinations(range(agents), 2), np.ones(games))
    rated = rate(shares, 2, anchor=agents - 1, seed=0)
    assert np.isfinite(rated).all()
    assert (np.diff(rated[:, 0]) < 0).all()
    assert (rated[:-1, 2] - rated[:-1, 1] > 200).all()
