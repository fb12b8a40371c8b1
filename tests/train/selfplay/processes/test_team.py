"""The arithmetic of a team, whose members are threads here."""

import signal
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

from frog_train.selfplay.processes.joining import _connected
from training_support import small_recipe


@pytest.fixture
def in_three(tmp_path):
    def run(function):
        with ThreadPoolExecutor(3) as threads:
            return list(threads.map(lambda rank: function(_connected(tmp_path, rank, 3)), range(3)))

    return run


def test_the_gradient_is_that_of_all_the_rows_together(in_three):
    rows = torch.arange(14.0).reshape(7, 2)
    parts = [rows[:5], rows[5:], rows[:0]]

    def gradients(team):
        used, rare, unused = (torch.ones(2, requires_grad=True) for _ in range(3))
        if len(part := parts[team.rank]):
            (part @ (used * rare if team.rank else used)).square().mean().backward()
        team.average_gradients([used, rare, unused], len(part))
        return used.grad, rare.grad, unused.grad

    by_row = 2 * rows.sum(1, keepdim=True) * rows
    for used, rare, unused in in_three(gradients):
        assert torch.allclose(used, by_row.mean(0)) and torch.allclose(rare, by_row[5:].sum(0) / 7)
        assert unused is None


def test_all_agree_on_figures_signals_and_tensors(in_three):
    values = np.arange(10, dtype=np.float32) ** 2

    def agreed(team):
        tensors = [
            torch.tensor([team.leads]),
            torch.tensor(team.rank + 5),
            torch.full((2, 3), team.rank + 0.5).T,
        ]
        team.copy_leaders(tensors)
        signals = [signal.SIGTERM] * (team.rank == 2)
        return (
            team.mean_and_deviation(np.split(values, [7, 10])[team.rank]),
            (team.agrees_to_stop([]), team.agrees_to_stop(signals), signals),
            [each.sum().item() for each in tensors],
            team.total(team.share_of(small_recipe(games=32).train).games),
        )

    for moments, stops, sums, games in in_three(agreed):
        assert moments == pytest.approx((values.mean(), values.std()))
        assert (stops, sums, games) == ((False, True, [signal.SIGTERM]), [1, 5, 3.0], 32)


def test_each_process_draws_numbers_of_its_own(in_three):
    assert len(set(in_three(lambda team: team.own_generator(np.random.default_rng(0)).random()))) == 3
