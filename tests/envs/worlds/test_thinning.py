import numpy as np
import pytest

from frog_envs.worlds.thinning import thinned


def test_thinning_keeps_the_large_weights_and_the_others_on_average():
    weights, rng = np.array([0.05, 0.5, 0, 0.02, 0.13, 0.1, 0.2]), np.random.default_rng(0)
    tries = np.array([thinned(weights, 3, rng) for _ in range(2000)])
    assert (np.count_nonzero(tries, axis=1) <= 3).all() and (tries[:, 1] == 0.5).all()
    assert tries.sum(axis=1) == pytest.approx(1)
    assert tries.mean(axis=0) == pytest.approx(weights, abs=0.01)


def test_thinning_does_not_beat_against_a_regular_list():
    kept = thinned(np.ones(9000), 1000, np.random.default_rng(0))
    assert kept.reshape(-1, 9).sum(axis=0) == pytest.approx(1000, rel=0.3)
