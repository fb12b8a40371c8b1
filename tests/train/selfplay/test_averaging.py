"""The moving averages behind `averaging` and `magnet_weight`, and the runs that get them by default."""

from itertools import pairwise
from math import exp

import pytest
import torch

from frog_train.attacks.best_response import exploit
from frog_train.runs import run_folder
from frog_train.runs.recipe import recipe_for
from frog_train.selfplay.fitting.averaging import MovingAverage
from frog_train.selfplay.ppo import PPO
from frog_train.selfplay.training import resume, train
from frog_train.sweeps.sweep_file import read_plan
from training_support import contents, small_recipe, weights

SETTINGS = ("magnet_weight", "barrier_weight", "balance", "averaging")


def owned_by(owner, folder):
    arrays, prefix = weights(folder, run_folder.STATE), f"{owner}/"
    return {name.removeprefix(prefix): each for name, each in arrays.items() if name.startswith(prefix)}


@pytest.mark.parametrize("marks", [(0, 0.5, 1), (0, 0.1, 0.5, 0.6, 0.9, 1)])
def test_an_average_depends_on_the_budget_and_not_on_the_updates(marks):
    network = torch.nn.BatchNorm1d(1)
    average = MovingAverage(network, 0.25)
    for before, after in pairwise(marks):
        network.weight.data[:] = network.running_mean[:] = 10 if after > 0.5 else 0
        average.update(before, after)
    assert average.network.weight.item() == pytest.approx(10 / (1 + exp(-2)))
    assert average.network.running_mean.item() == 10


def test_averaging_changes_the_saved_policy_and_not_the_learning(tmp_path):
    last, averaged = (train(small_recipe(averaging=each), tmp_path / str(each)).out for each in (0, 0.5))
    assert (
        weights(last) == owned_by("network", averaged) != weights(averaged) == owned_by("average", averaged)
    )


def test_a_resumed_run_has_its_averages(tmp_path):
    run = train(small_recipe(averaging=0.5, magnet_weight=1), tmp_path)
    saved, before = run_folder.read_state(tmp_path), contents(tmp_path)
    restored = PPO(run.recipe, saved).state(0).arrays
    assert all((restored[name] == each).all() for name, each in saved.arrays.items())
    assert len({str(owned_by(owner, tmp_path)) for owner in ("network", "magnet", "average")}) == 3
    resume(tmp_path)
    assert contents(tmp_path) == before


def test_imitation_is_not_averaged(tmp_path):
    train(small_recipe(averaging=0.5, imitate="random", imitate_steps=200, steps=0), tmp_path)
    assert weights(tmp_path) == owned_by("network", tmp_path)


def test_they_are_for_new_self_play_in_a_game_without_defaults(kuhn_poker, tmp_path):
    new = recipe_for(kuhn_poker, {})
    lines = [line for line in new.to_toml().splitlines() if not line.startswith(SETTINGS)]
    (tmp_path / run_folder.SETTINGS).write_text("\n".join(lines))
    attack = exploit(kuhn_poker, "random", steps=1, games=2, evaluations=0, out=tmp_path / "attack")
    assert all(getattr(new.train, name) for name in SETTINGS)
    for other in (run_folder.read_settings(tmp_path), attack.run.recipe, small_recipe(network="mlp")):
        assert not any(getattr(other.train, name) for name in SETTINGS)


def test_a_released_sweep_of_such_a_game_keeps_its_folders(liars_dice, tmp_path):
    (tmp_path / "s.toml").write_text('game = "liars_dice"\n[train]\nsteps = 1000\n[grid]\nepochs = [1]\n')
    (point,) = read_plan(tmp_path / "s.toml").points
    assert point.fingerprint != point.legacy.fingerprint == "35c0d8a0c1d9"
