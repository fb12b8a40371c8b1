"""Users' networks and the built-in ones, trained under each algorithm."""

import importlib.metadata
import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO

import frog_agents
import frog_envs
import frog_train
from frog_agents.networks import building, checkpoint
from frog_envs import FrogError
from frog_train.runs import run_folder
from frog_train.selfplay.maskable_ppo import StockMaskablePPO
from frog_train.selfplay.starting.first_network import untrained_network
from network_support import Plain, Zoo, giving
from training_support import briefly, weights

RACE = frog_envs.load("mosquito_race")
pytestmark = pytest.mark.usefixtures("short_finals")


@pytest.mark.parametrize("algorithm", ["ppo", "maskable_ppo"])
def test_any_layer_trains_repeats_and_resumes(algorithm):
    before = torch.get_rng_state(), np.random.get_state()[1].copy()
    for out in "ab":
        run = frog_train.train(RACE, network=Zoo, algorithm=algorithm, out=out, **briefly(steps=1000))
    assert weights(Path("a")) == weights(Path("b"))
    assert torch.equal(before[0], torch.get_rng_state()) and (before[1] == np.random.get_state()[1]).all()
    trained = run.agent().network
    untrained = building.new_network(RACE, trained.architecture, 0, Zoo).state_dict()
    same = {name.split(".")[0] for name, each in trained.state_dict().items() if each.equal(untrained[name])}
    assert same == {"unused", "frozen", "causal"}
    assert frog_train.resume("a", steps=500).steps >= run.steps + 500


@pytest.mark.parametrize(
    ("game", "rules", "asked", "chosen"),
    [
        ("flip_over_frog", {}, {"network": "cells"}, ("ppo", "cells")),
        ("flip_over_frog", {"tiles": "rotating", "size": 3}, {"algorithm": "PPO"}, ("ppo", "cells")),
        ("flip_over_frog", {}, {"network": "mlp", "kl_weight": 0.5}, ("ppo", "mlp")),
        ("flip_over_frog", {}, {"algorithm": "ppo", "network": "own"}, ("ppo", "own")),
        ("flip_over_frog", {"players": 3}, {"algorithm": "maskable_ppo"}, ("maskable_ppo", "cells")),
        ("mosquito_race", {}, {"algorithm": "maskable-ppo"}, ("maskable_ppo", "own")),
    ],
)
def test_each_built_in_pairing_gives_an_agent_like_any_other(game, rules, asked, chosen):
    run = frog_train.train(game, rules=rules, **briefly(steps=500, **asked))
    assert (run.recipe.train.algorithm, run.recipe.train.network) == chosen
    assert {"policy_loss", "value_loss", "entropy", "approx_kl", "win_rate"} <= run.metrics[-1].keys()
    game, network = run.recipe.game, run.agent().network
    batch = frog_envs.Batch(game, 8, 0)
    seen = batch.observations, batch.masks
    expected = network.masked(*map(torch.from_numpy, seen))[0].softmax(1).detach().numpy()
    assert frog_agents.load(run.out, game).probabilities(*seen) == pytest.approx(expected, abs=1e-3)
    likeliest = frog_agents.load(f"argmax:{run.out}", game).act_batch(*seen)
    assert expected[range(8), likeliest] == pytest.approx(expected.max(1), abs=1e-3)
    assert batch.masks[range(8), frog_agents.load(f"search:8:{run.out}", game).act_batch(*seen)].all()
    untrained = untrained_network(run.recipe).state_dict()
    assert any(not each.equal(untrained[name]) for name, each in network.named_parameters())


def test_maskable_ppo_is_stock_plays_frozen_copies_and_keeps_all_its_state(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    run = frog_train.train(RACE, algorithm="maskable_ppo", **briefly(snapshots=2, snapshot_steps=1000))
    assert not list(tmp_path.glob("SB3-*")) and not list(run.out.glob("*.zip"))
    saved = run_folder.read_state(run.out)
    learner = StockMaskablePPO(run.recipe, saved)
    assert type(learner.model) is MaskablePPO
    again = learner.state(run.seconds).arrays
    assert again.keys() == saved.arrays.keys() and any("exp_avg" in name for name in again)
    assert all((again[name] == saved.arrays[name]).all() for name in again)
    first = [again[f"{owner}/first.weight"].tobytes() for owner in ("network", "snapshot0", "snapshot1")]
    assert len(set(first)) == 3
    assert [agent.network for agent in learner.model.env.get_attr("opponent")[0]] == learner.pool.snapshots


def test_options_reach_the_network_when_it_is_trained_loaded_resumed_and_warmed():
    run = frog_train.train(RACE, network=Plain, network_options={"Units": 5}, **briefly())
    assert checkpoint.read(run.out / "policy.safetensors").network == (
        "python:network_support:Plain",
        {"Units": 5},
    )
    assert frog_train.resume(run.out, steps=100).agent().network.body.out_features == 5
    brief = {"steps": 1, "games": 2, "search_games": 0, "evaluations": 0}
    found = frog_train.exploit(RACE, run.out, warm=True, learning_rate=1e-30, **brief)
    assert weights(found.run.out) == weights(run.out)


def test_a_run_keeps_its_class_when_another_takes_the_name():
    first = giving(lambda logits, values: (logits, values))
    run = frog_train.train(RACE, network=first, **briefly(steps=1))
    second = giving(lambda logits, values: (-logits, values))
    assert type(run.agent().network) is first is not second


def test_batch_normalisation_survives_a_rollout_of_one_game():
    assert frog_train.train(RACE, network=Zoo, **briefly(games=1, batch_size=1, steps=12)).steps == 12


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"network": giving(lambda a, v: (a, v[:, None]))}, r"values of shape \(7, 1\).*must be \(7,\)"),
        ({"network": giving(lambda a, v: (a[:, 1:], v))}, "logits of shape"),
        ({"network": giving(lambda a, v: a)}, r"must return \(logits, values\), not Tensor"),
        ({"network": giving(lambda a, v: (a.double(), v))}, "float32"),
        ({"network": giving(lambda a, v: (a / 0, v))}, "not finite"),
        ({"network": giving(lambda a, v: 1 / 0)}, "raised ZeroDivisionError"),
        ({"network": Plain(RACE)}, "give the class"),
        ({"network": torch.nn.Linear}, "subclass of frog_agents.Network"),
        ({"network": Plain, "network_options": {"heads": 2}}, "unexpected keyword argument 'heads'"),
        ({"network": Plain, "network_options": {"Units": object()}}, "only numbers"),
        ({"network": Plain, "algorithm": "sarsa"}, "rates moves"),
        ({"network": "cells"}, "mosquito_race has no network 'cells'"),
        ({"network": "python:network_support:Lost"}, "has no Lost"),
        ({"algorithm": "dqn"}, "'sarsa', 'ppo' or 'maskable_ppo'"),
        ({"algorithm": "maskable_ppo", "snapshots": 0}, "somebody to play"),
    ],
)
def test_a_mistake_is_named_before_training(settings, cause):
    with pytest.raises(FrogError, match=cause):
        frog_train.train(RACE, **briefly(**settings))
    assert not Path("runs").exists()


def test_a_checkpoint_imports_nothing_until_the_user_or_an_entry_point_does(frog, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path, str(Path.cwd())])
    network = Plain(RACE)
    for module in ("asked_for", "installed"):
        Path(f"{module}.py").write_text("import network_support\nclass Net(network_support.Plain): pass\n")
        architecture = checkpoint.Architecture(f"python:{module}:Net", {})
        Path(f"{module}.safetensors").write_bytes(
            checkpoint.to_bytes(RACE, architecture, building.weights_of(network))
        )
        with pytest.raises(FrogError, match=f"--import {module}"):
            frog_agents.load(f"{module}.safetensors", RACE)
        assert module not in sys.modules
    assert frog("eval", RACE.name, "asked_for.safetensors", "--games", 2, "--import", "asked_for")[0] == 0
    point = importlib.metadata.EntryPoint("net", "installed:Net", building.ENTRY_POINTS)
    monkeypatch.setattr(importlib.metadata, "entry_points", lambda group: [point] * (group == point.group))
    assert type(frog_agents.load("installed.safetensors", RACE).network).__module__ == "installed"


def test_an_outside_game_with_no_scripts_or_network_trains_and_is_attacked(frog, liars_dice):
    status, text, _ = frog(
        "train", "liars_dice", "--steps", 200_000, "--evaluations", 2, "--out", "run", "--json"
    )
    assert (status, list(json.loads(text)["against"])) == (0, ["random"])
    recipe = run_folder.read_settings(Path("run"))
    assert (recipe.train.network, recipe.train.algorithm, recipe.train.baseline) == ("mlp", "ppo", "random")
    assert 'game = "liars_dice_v0"' in Path("run/settings.toml").read_text()
    assert frog_train.evaluate(recipe.game, "run").low > 0.7
    words = ("--steps", 1000, "--games", 8, "--algorithm", "maskable_ppo", "--json")
    attacks = json.loads(frog("exploit", "liars_dice", "run", *words)[1])["attacks"]
    assert [attack["name"] for attack in attacks] == ["learner", "search:200:run", "inferring search"]
