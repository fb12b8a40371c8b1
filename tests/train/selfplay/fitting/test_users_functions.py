"""The settings `extra_loss` and `optimizer`."""

import numpy as np
import pytest
import torch

import frog_train
from frog_envs import FrogError
from frog_train.runs import run_folder
from frog_train.runs.request import requested_recipe
from frog_train.selfplay.ppo import PPO
from training_support import briefly, weights

pytestmark = pytest.mark.usefixtures("short_finals")
ALGORITHMS = [("mosquito_race", "ppo"), ("mosquito_race", "maskable_ppo"), ("flip_over_frog", "sarsa")]


def train(game="mosquito_race", **settings):
    return frog_train.train(game, width=8, **briefly(**{"evaluations": 0, "steps": 1500} | settings))


def pull_values_up(network, minibatch):
    values = minibatch.ratings if hasattr(minibatch, "ratings") else minibatch.values
    assert len(minibatch.observations) == len(minibatch.masks) == len(minibatch.actions) == len(values)
    assert values.shape == minibatch.returns.shape
    return {"pull": 50 * (values - 1).square().mean(), "mean_value": values.detach().mean()}


def two_groups(parameters):
    return torch.optim.AdamW([{"params": parameters[:1], "lr": 0.02}, {"params": parameters[1:]}], lr=0.0)


@pytest.mark.parametrize(("game", "algorithm"), ALGORITHMS)
def test_extra_terms_are_learnt_from_and_logged(game, algorithm):
    run = train(game, algorithm=algorithm, extra_loss=pull_values_up, batch_size=32, learning_rate=0.02)
    first, last = run.metrics[0], run.metrics[-1]
    assert last["mean_value"] > max(first["mean_value"], 0.7)
    assert last["pull"] < first["pull"]


@pytest.mark.parametrize(("game", "algorithm"), ALGORITHMS)
def test_an_optimizers_groups_follow_the_schedule_from_their_own_rates(game, algorithm):
    made = []
    run = train(
        game,
        algorithm=algorithm,
        keep_steps=1,
        optimizer=lambda each: made.append(two_groups(each)) or made[0],
    )
    rates = [line["learning_rate"] for line in run.metrics]
    assert rates[0] == 0.02 > 2 * rates[-1]
    assert [group["lr"] for group in made[0].param_groups] == pytest.approx([rates[-1], 0])
    first, last = weights(run.out, min(run.checkpoints.items())[1]), weights(run.out)
    assert len({name for name in first if first[name] != last[name]} - {"temperature"}) == 1


@pytest.mark.parametrize("kind", [torch.optim.NAdam, torch.optim.Adafactor, torch.optim.SGD])
def test_an_optimizers_state_comes_back_whole(kind):
    run = train(optimizer=kind, steps=600)
    saved = run_folder.read_state(run.out)
    again = PPO(run.recipe, saved).state(0).arrays
    assert again.keys() == saved.arrays.keys()
    assert all(np.array_equal(again[name], each) for name, each in saved.arrays.items())


def test_functions_are_given_again_to_resume_unless_they_were_named():
    run = train(extra_loss=pull_values_up, optimizer=f"python:{__name__}:two_groups", steps=600)
    with pytest.raises(FrogError, match=r"resume\(folder, extra_loss=\.\.\.\)"):
        frog_train.resume(run.out, steps=600)
    with pytest.raises(FrogError, match="was AdamW, and now is SGD"):
        frog_train.resume(run.out, steps=600, extra_loss=pull_values_up, optimizer=torch.optim.SGD)
    assert "pull" in frog_train.resume(run.out, steps=600, extra_loss=pull_values_up).metrics[-1]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"extra_loss": lambda network, batch: batch.values.mean()}, "must give a dict"),
        ({"extra_loss": lambda network, batch: {"a": batch.values}}, "take its mean"),
        ({"extra_loss": lambda network, batch: {"a": 1.0}}, "as a tensor"),
        ({"extra_loss": lambda network, batch: {"steps": batch.values.mean()}}, "built-in metric"),
        ({"extra_loss": lambda network, batch: {"a": batch.values.mean() / 0}}, "'a' the value"),
        ({"extra_loss": lambda network, batch: batch.obs}, "a minibatch has .*observations"),
        ({"extra_loss": "my_loss"}, "python:MODULE:NAME"),
        ({"extra_loss": "python:math:pi"}, "has no function pi"),
        ({"optimizer": torch.optim.SGD([torch.ones(1, requires_grad=True)])}, "in Python a function"),
        ({"optimizer": lambda parameters: None}, "must give a torch.optim.Optimizer"),
        (
            {"optimizer": lambda _: torch.optim.SGD([torch.ones(1, requires_grad=True)])},
            "holds weights other",
        ),
        ({"optimizer": torch.optim.LBFGS}, "needs a closure"),
    ],
)
def test_a_faulty_function_is_named(settings, cause):
    with pytest.raises(FrogError, match=cause):
        train(**settings)


def test_a_function_that_fails_at_once_leaves_the_folder_free_but_a_later_failure_keeps_the_run():
    for faulty in ({"extra_loss": lambda network, batch: None}, {"optimizer": torch.optim.SparseAdam}):
        with pytest.raises(FrogError, match=r"must give a dict|dense gradients"):
            train(out="run", **faulty)
    lines = []
    with pytest.raises(FrogError, match="must give a dict"):
        train(out="run", on_metrics=lines.append, extra_loss=lambda network, batch: None if lines else {})
    assert frog_train.resume("run", steps=100, extra_loss=pull_values_up).steps >= 100


def test_a_learning_rate_beside_an_optimizer_gets_a_warning():
    with pytest.warns(UserWarning, match="learning_rate is ignored by an optimizer"):
        requested_recipe("mosquito_race", None, None, {"optimizer": two_groups, "learning_rate": 0.1})
