import pickle
import threading

import numpy as np
import pytest
import torch

import frog_agents
import frog_envs
import frog_train
from frog_agents.networks.export import to_onnx
from frog_envs import FrogError
from frog_train.runs.recipe import recipe_from
from frog_train.runs.request import requested_recipe
from frog_train.selfplay.sarsa import Sarsa
from network_support import Gru, ObservingRater, Rater
from training_support import briefly, weights

FROG, RACE = frog_envs.load("flip_over_frog"), frog_envs.load("mosquito_race")


@pytest.fixture(autouse=True)
def unmeasured(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("frog_train.selfplay.calls.with_results", lambda run: run)


def test_it_learns_by_sarsa_and_is_an_agent_like_any_other():
    run = frog_train.train(FROG, network=Rater, steps=25_000, threads=1, evaluations=0)
    assert run.recipe.train.algorithm == "sarsa"
    assert frog_train.evaluate(FROG, run.out, "random", games=200, seed=0).low > 0.7
    agent, batch = run.agent(0), frog_envs.Batch(FROG, 4, 0)
    seen = batch.observations, batch.masks
    rows, actions, inputs = frog_agents.afterstates(FROG, *seen, "features")
    rated = agent.network(torch.from_numpy(inputs)).detach().numpy()
    assert agent.move_values(*seen)[rows, actions] == pytest.approx(rated, abs=1e-6)
    assert np.array_equal(pickle.loads(pickle.dumps(agent)).probabilities(*seen), agent.probabilities(*seen))
    assert batch.masks[range(4), frog_agents.load(f"search:8:{run.out}", FROG).act_batch(*seen)].all()
    assert frog_train.resume(run.out, steps=200).steps >= run.steps + 200


def test_playing_waits_for_the_update_of_a_network_with_dropout():
    class Dropping(Rater):
        def forward(self, afterstates):
            return super().forward(torch.dropout(afterstates, 0.1, self.training))

    for network, overlaps in ((Rater, True), (Dropping, False)):
        assert (
            Sarsa(requested_recipe(FROG, None, None, briefly(network=network, threads=2))).overlaps
            == overlaps
        )


def test_an_extra_loss_may_ask_a_teacher_though_there_are_two_threads():
    teacher = frog_agents.load(Rater(FROG), FROG)

    def distil(network, minibatch):
        assert threading.current_thread() is threading.main_thread()  # or the next line would hang
        taught = teacher.move_values(minibatch.observations.numpy(), minibatch.masks.numpy())
        wanted = torch.as_tensor(taught).gather(1, minibatch.actions[:, None])[:, 0]
        return {"gap": (minibatch.ratings - wanted).square().mean()}

    run = frog_train.train(FROG, **briefly(network=Rater, threads=2, steps=300, extra_loss=distil))
    assert run.metrics[-1]["gap"] > 0


def test_the_class_that_is_given_chooses_the_algorithm_though_another_has_its_name():
    classes = [type("Twin", (base,), {}) for base in (Rater, Gru)]
    recipes = [requested_recipe(FROG, None, None, {"network": each}) for each in classes]
    assert [each.train.algorithm for each in recipes] == ["sarsa", "ppo"]


def test_a_run_with_a_pool_and_two_threads_repeats():
    pool = {"opponents": [Rater(FROG)], "snapshots": 1, "snapshot_steps": 200}
    settings = briefly(network=ObservingRater, augment=True, threads=2, steps=600, epochs=1, **pool)
    first, second = (frog_train.train(FROG, **settings) for _ in range(2))
    assert weights(first.out) == weights(second.out)


def test_the_built_in_one_reads_features_where_a_game_has_them(liars_dice):
    for game, inputs in ((RACE, "features"), (liars_dice, "observation")):
        run = frog_train.train(game, **briefly(network="afterstate", steps=500))
        assert (run.recipe.train.algorithm, run.agent().network.inputs) == ("sarsa", inputs)


def test_only_a_request_imports_a_class_to_choose_the_algorithm():
    named = {"network": "python:network_support:Rater"}
    assert requested_recipe(FROG, None, None, named).train.algorithm == "sarsa"
    assert requested_recipe(FROG, None, None, named | {"algorithm": "ppo"}).train.algorithm == "ppo"
    assert recipe_from({"game": FROG.name, "train": named}).train.algorithm == "ppo"


@pytest.mark.parametrize(
    ("members", "problem"),
    [
        ({"forward": lambda self, rows: self.body(rows)}, r"returns of shape \(\d+, 1\) for \d+ rows"),
        ({"forward": lambda self, rows: (rows, rows)}, "must return one tensor, not tuple"),
        ({"forward": lambda self, rows: self.body(rows - rows.mean(0))[:, 0]}, "depend on the other rows"),
        ({"forward": lambda self, rows: self.body(rows)[:, 0] / 0}, "returns that are not finite"),
        ({"forward": lambda self, rows: self.body(rows[:, 1:])}, r"forward\(afterstates\) raised"),
        ({"memory_size": 4}, "can have no memory"),
        ({"inputs": "board"}, "inputs must be"),
    ],
)
def test_a_fault_is_named_before_training(members, problem):
    with pytest.raises(FrogError, match=problem):
        frog_train.train(FROG, **briefly(network=type("Faulty", (Rater,), members)))


def test_moves_that_leave_one_observation_get_a_warning():
    with pytest.warns(UserWarning, match="cannot tell moves apart: in mosquito_race"):
        frog_agents.load(ObservingRater(RACE), RACE)


def test_export_says_why_it_cannot_hold_compiled_rules():
    with pytest.raises(FrogError, match="compiled rules, which ONNX cannot hold"):
        to_onnx(ObservingRater(FROG), FROG)
