import numpy as np
import pytest

from frog_train.measure.intervals import Z
from frog_train.sweeps.results import PointResult, RunResult

ERROR = 0.01  # of one evaluation


def across(rates, deal_seeds):
    runs = [
        RunResult(
            folder="run",
            seed=seed,
            status="finished",
            deal_seed=deals,
            win_rate=rate,
            low=rate - Z * ERROR,
            high=rate + Z * ERROR,
        )
        for seed, (rate, deals) in enumerate(zip(rates, deal_seeds, strict=True))
    ]
    point = PointResult.of({}, [*runs, RunResult(folder="run", seed=99, status="unfinished")])
    return point.win_rate, point.low, point.high


def test_intervals_across_seeds():
    assert across([0.5, 0.6, 0.7], range(3)) == pytest.approx((0.6, 0.3516, 0.8484), abs=1e-4)
    assert across([0.6, 0.6, 0.6], range(3)) == pytest.approx((0.6, 0.5752, 0.6248), abs=1e-4)
    assert across([0.6], [0]) == (0.6, None, None)
    assert across([], []) == (None, None, None)


@pytest.mark.parametrize("training_spread", [0, 0.01, 0.05])
@pytest.mark.parametrize("deal_seeds", [range(3), range(10), [0] * 10, [0] * 7 + [7, 8, 9]])
def test_intervals_cover_the_true_mean_whichever_runs_share_their_deals(deal_seeds, training_spread):
    """The worst case: an evaluation's error is all in its deals."""
    rng, covered = np.random.default_rng(0), []
    for _ in range(600):
        rates = rng.normal(0.6, training_spread, len(deal_seeds)) + rng.normal(0, ERROR, 10)[list(deal_seeds)]
        _, low, high = across(rates, deal_seeds)
        covered.append(low <= 0.6 <= high)
    assert np.mean(covered) > 0.93
