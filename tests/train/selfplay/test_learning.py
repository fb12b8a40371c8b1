import json
import math

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import frog_agents
import frog_envs
from frog_agents.networks.building import weights_of
from frog_envs import FrogError
from frog_train import evaluate
from frog_train.runs.metrics import read_metrics
from frog_train.runs.recipe import read_recipe, recipe_from
from frog_train.runs.run_folder import read_results
from frog_train.selfplay.ppo import PPO
from frog_train.selfplay.starting.first_network import untrained_network
from frog_train.selfplay.training import resume, train
from training_support import contents, recipe_file, small_recipe, weights


@pytest.mark.parametrize(
    ("game", "steps", "floor"), [("flip_over_frog", 100_000, 0.75), ("mosquito_race", 400_000, 0.58)]
)
def test_a_short_seeded_run_learns(tmp_path, game, steps, floor):
    recipe = recipe_from(
        {"game": game, "train": {"steps": steps, "threads": 1, "games": 256, "evaluations": 0}}
    )
    train(recipe, tmp_path)
    assert evaluate(recipe.game, str(tmp_path), "random", games=1200).low > floor


@pytest.mark.parametrize(
    ("game", "rules"),
    [
        ("flip_over_frog", {"players": 4, "tiles": "rotating", "memory": False}),
        ("flip_over_frog", {"size": 2, "colours": 2, "snakes": 0, "hand": 1}),
        (
            "flip_over_frog",
            {"size": 6, "players": 3, "tiles": [{"name": n, "arrows": ["N"], "count": 8} for n in "abcd"]},
        ),
        ("mosquito_race", {"players": 4, "swap": "any", "track": [3] * 60}),
        # Nobody ever has a choice here.
        (
            "mosquito_race",
            {"aiming": False, "deck": dict.fromkeys(["steal", "swap", "back", "again", "release"], 0)},
        ),
    ],
)
def test_any_rules_train_and_the_policy_then_plays(tmp_path, game, rules):
    recipe = small_recipe(game, rules, steps=600)
    assert 600 <= train(recipe, tmp_path).steps < 600 + recipe.train.games
    untrained = weights_of(untrained_network(recipe))
    agent, batch = frog_agents.load(tmp_path, recipe.game), frog_envs.Batch(recipe.game, 4, 0)
    trained = weights_of(agent.network)
    assert all(np.isfinite(each).all() for each in trained.values())
    assert any((trained[name] != untrained[name]).any() for name in trained if name != "temperature")
    probabilities = agent.probabilities(batch.observations, batch.masks)
    assert (probabilities * batch.masks).sum(1) == pytest.approx(1, abs=1e-5)
    searched = frog_agents.load(f"search:20:{tmp_path}", recipe.game).act_batch(
        batch.observations, batch.masks
    )
    assert batch.masks[range(4), searched].all()


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("game", frog_envs.GAMES)
def test_the_same_seed_gives_the_same_weights(tmp_path, game, threads):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        train(
            small_recipe(
                game, seed=seed, threads=threads, opponents=["greedy"], snapshots=2, snapshot_steps=500
            ),
            tmp_path / name,
        )
    assert weights(tmp_path / "a") == weights(tmp_path / "b") != weights(tmp_path / "c")


@pytest.mark.parametrize("settings", [{"batch_size": 1, "steps": 60}, {"steps": 1}, {"steps": 3}])
@pytest.mark.parametrize("game", frog_envs.GAMES)
def test_a_minibatch_of_one_gives_no_nan(tmp_path, game, settings):
    train(small_recipe(game, games=1, **settings), tmp_path)
    assert all(np.isfinite(np.frombuffer(raw, np.float32)).all() for raw in weights(tmp_path).values())
    assert all(math.isfinite(value) for line in read_metrics(tmp_path) for value in line.values())


def test_frozen_opponents_stay_frozen_while_the_learner_trains(tmp_path):
    train(small_recipe(), tmp_path)
    learner = PPO(small_recipe(opponents=[str(tmp_path)], snapshots=1, pool_share=1.0))
    networks = [learner.network, *(agent.network for agent in learner.actor.lineup.agents)]
    before = [weights_of(network) for network in networks]
    learner.pool.snapshots_taken = 1
    for _ in range(6):
        with learner.iteration(0):
            learner.update(learner.collect(lambda: False))
    same = [
        all((old[name] == new).all() for name, new in weights_of(each).items())
        for old, each in zip(before, networks, strict=True)
    ]
    assert same == [False, True, True]
    assert set(np.unique(learner.actor.lineup.seating)) == {-1, 0, 1}
    assert ((learner.actor.lineup.seating == -1).sum(axis=1) == 1).all()


def test_schedules_run_from_their_first_values_to_their_last(tmp_path):
    train(small_recipe(steps=10_000, entropy=0.2, final_entropy=0.1, learning_rate=0.01), tmp_path)
    first, *_, last = read_metrics(tmp_path)
    assert (first["entropy_weight"], first["learning_rate"]) == (0.2, 0.01)
    assert last["entropy_weight"] == pytest.approx(0.1, abs=0.01)
    assert last["learning_rate"] < 0.001


@pytest.mark.parametrize("temperature", [0.5, 0])
def test_a_sarsa_policy_ends_as_mixed_as_final_entropy_says(tmp_path, temperature):
    recipe = small_recipe("flip_over_frog", entropy=temperature, final_entropy=temperature)
    train(recipe, tmp_path)
    agent, batch = frog_agents.load(tmp_path, recipe.game), frog_envs.Batch(recipe.game, 1, 0)
    probabilities, legal = agent.probabilities(batch.observations, batch.masks)[0], batch.masks[0] == 1
    ratings = agent.network.ratings(*map(torch.from_numpy, (batch.observations, batch.masks)))[0].detach()
    expected = (ratings[legal] / max(temperature, 1e-4)).softmax(0)
    assert probabilities[legal] == pytest.approx(expected.numpy(), abs=1e-3)


@pytest.mark.parametrize("game", frog_envs.GAMES)
def test_diverged_weights_never_replace_good_ones(tmp_path, game):
    train(small_recipe(game), tmp_path)
    good = weights(tmp_path)
    settings = tmp_path / "settings.toml"
    settings.write_text(small_recipe(game, learning_rate=1e6, depth=2, checkpoint_seconds=1e-6).to_toml())
    with pytest.raises(FrogError, match=r"diverged.*learning_rate"):
        resume(tmp_path, steps=100_000)
    assert weights(tmp_path) == good


def test_the_run_folder_holds_settings_metrics_and_no_pickle(frog, tmp_path):
    out = tmp_path / "my rún"
    status, text, _ = frog("train", "--config", recipe_file(tmp_path), "--players", 3, "--out", out, "--json")
    printed = json.loads(text)
    assert (status, printed["out"], list(printed["against"])) == (0, str(out), ["random", "greedy"])
    assert read_recipe(out / "settings.toml") == small_recipe(rules={"players": 3})
    lines = read_metrics(out)
    assert lines[-1]["steps"] == printed["steps"]
    events = EventAccumulator(str(out / "tensorboard")).Reload().Scalars("win_rate")
    assert [event.step for event in events] == [line["steps"] for line in lines]
    assert [event.value for event in events] == pytest.approx([line["win_rate"] for line in lines])
    suffixes = {"", ".toml", ".json", ".jsonl", ".safetensors", ".000001"}
    assert {path.suffix for path in contents(out)} <= suffixes
    assert read_results(out)["greedy"].win_rate == printed["against"]["greedy"]["win_rate"]


def test_people_see_both_win_rates_and_runs_get_new_folders(frog, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for number in (1, 2):
        status, text, _ = frog(
            "train", "Mosquito-Race", "--config", recipe_file(tmp_path), "--minutes", 0.002
        )
        assert status == 0
        assert f"mosquito_race-{number}" in text
        assert [line.split()[0] for line in text.splitlines()[-2:]] == ["random", "greedy"]


def test_out_never_overwrites(frog, tmp_path):
    train(small_recipe(), tmp_path / "run")
    (tmp_path / "notes.txt").write_text("mine")
    before = contents(tmp_path)
    for out in (tmp_path / "run", tmp_path, tmp_path / "notes.txt"):
        status, _, error = frog("train", "mosquito_race", "--steps", 10, "--out", out)
        assert (status, "already exists" in error) == (2, True)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"opponents": ["gredy"]}, "did you mean 'greedy'"),
        ({"baseline": "ismcts:0"}, "N in ismcts:N"),
        ({"device": "cuda:99"}, "not available"),
        ({"start_from": "greedy"}, "start_from must be"),
        ({"start_from": "pretrained"}, "needs width = 96 and depth = 3"),
        ({"games": 2**16, "rollout": 2**16}, "too many steps in a rollout"),
    ],
)
def test_a_bad_recipe_leaves_no_folder(tmp_path, settings, cause):
    with pytest.raises(FrogError, match=cause):
        train(small_recipe(**settings), tmp_path / "run")
    assert not (tmp_path / "run").exists()
