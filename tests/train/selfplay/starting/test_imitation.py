import math
import signal

import numpy as np
import pytest
import torch
from torch import nn

import frog_agents
import frog_envs
import frog_train
from frog_envs import FrogError
from frog_envs.records import Record, RecordWriter
from frog_train.runs import run_folder
from frog_train.selfplay import training
from training_support import briefly, recipe_file, small_recipe, weights

pytestmark = pytest.mark.usefixtures("short_finals")
RACE = frog_envs.load("mosquito_race")


class Aims:
    def __init__(self, box):
        self.action = box - 1

    def act_batch(self, observations, masks):
        return np.where(masks[:, self.action], self.action, masks.argmax(1))

    def act(self, observation):
        return self.act_batch(None, observation["action_mask"][None])[0]


class Recurrent(frog_agents.Network):
    def __init__(self, game, units=4):
        super().__init__(game)
        self.memory_size, self.cell = units, nn.GRUCell(game.observation_size, units)
        self.heads = nn.Linear(units, game.num_actions + 1)

    def forward(self, observations, memory):
        memory = self.cell(observations, memory)
        outputs = self.heads(memory)
        return outputs[:, 1:], outputs[:, 0], memory


def write_games(path):
    """Ann always aims at box 2, and Bo at box 4. The last game is unfinished."""
    rng = np.random.default_rng(0)
    with RecordWriter(path) as writer:
        for number in range(6):
            state = RACE.new_state()
            while not state.is_over:
                state.play(Aims(2 + 2 * state.player).act(state.observe(state.player)))
                state.play_chance(rng)
            writer.write(Record(RACE, ["Ann", "Bo"], state.history[: 9 if number == 5 else None]))


def train(game=RACE, **settings):
    usual = {"steps": 0, "imitate_steps": 2000, "batch_size": 32, "learning_rate": 0.05}
    return frog_train.train(game, **briefly(**usual | settings))


def first_aim(run):
    return run.agent().assess(RACE.new_state().observe(0))[0]


@pytest.mark.parametrize("settings", [{"width": 8}, {"algorithm": "maskable_ppo", "width": 8}])
def test_a_run_of_no_steps_only_imitates(settings):
    run = train(imitate=Aims(3), **settings)
    assert (run.steps, first_aim(run)[2] > 0.9, run.metrics[-1]["agreement"] > 0.9) == (2000, True, True)
    assert "win_rate" in run.metrics[-1]
    assert not any("policy_loss" in line for line in run.metrics)


@pytest.mark.parametrize(
    ("player", "action", "settings"), [("Ann", 1, {"width": 8}), ("Bo", 3, {"network": Recurrent})]
)
def test_one_players_moves_are_learnt_from_a_file(player, action, settings):
    write_games("games.jsonl")
    run = train(imitate="games.jsonl", imitate_player=player, imitate_steps=1200, **settings)
    assert first_aim(run)[action] > 0.7
    assert all(math.isfinite(line["value_loss"]) for line in run.metrics)


def test_a_network_that_rates_moves_imitates_too():
    run = train("flip_over_frog", imitate="greedy", width=8, learning_rate=0.01, batch_size=100)
    assert run.metrics[-1]["imitation_loss"] < 0.9 * run.metrics[0]["imitation_loss"]


def test_self_play_follows_with_its_whole_budget_and_schedule_across_stops(tmp_path):
    def stop_at(steps):
        return lambda status: status.steps >= steps and signal.raise_signal(signal.SIGINT)

    write_games("games.jsonl")
    recipe = small_recipe(imitate="games.jsonl", imitate_steps=3000, steps=2000, learning_rate=0.01)
    assert 1000 <= training.train(recipe, tmp_path / "run", stop_at(1000)).steps < 1300
    assert training.resume(tmp_path / "run", on_status=stop_at(3000)).steps == 3000
    (tmp_path / "games.jsonl").unlink()  # it has served
    run = training.resume(tmp_path / "run")
    imitation, self_play = (
        [line for line in run.metrics if key in line] for key in ("imitation_loss", "policy_loss")
    )
    assert [*imitation, *self_play] == run.metrics
    assert imitation[-1]["learning_rate"] < 0.001 < self_play[0]["learning_rate"] == 0.01
    assert 5000 <= run.steps < 5032
    assert run.steps + 500 <= training.resume(run.out, steps=500).steps < run.steps + 532


def test_minutes_count_from_the_end_of_imitation():
    run = train(imitate="greedy", width=8, steps=None, minutes=0.001)
    assert run.seconds >= run_folder.read_state(run.out).counters.imitation_seconds + 0.06 > 0.06


def test_an_object_is_given_again_only_while_it_is_imitated():
    def fail(line):
        raise KeyError

    with pytest.raises(KeyError):
        train(imitate=Aims(3), width=8, out="run", on_metrics=fail)
    with pytest.raises(FrogError, match="imitate="):
        frog_train.resume("run")
    assert frog_train.resume("run", imitate=Aims(3)).steps == 2000
    assert frog_train.resume("run", steps=100).steps >= 2100


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--imitate", "gmes.jsonl"], "cannot read gmes.jsonl"),
        (["--imitate", "exprt"], "did you mean 'expert'"),
        (["--imitate", "recipe.toml"], "line 1: not a game record"),
        (["--imitate", "games.jsonl", "--players", 3], "holds games of"),
        (["--imitate", "games.jsonl", "--imitate-player", "ann"], "choose from Ann, Bo"),
        (["--imitate", "greedy", "--imitate-player", "Ann"], "is for a record file"),
        (["--steps", 0], "only imitates"),
    ],
)
def test_a_mistake_leaves_no_folder(frog, tmp_path, words, cause):
    write_games("games.jsonl")
    status, _, error = frog("train", "--config", recipe_file(tmp_path), "--out", "run", *words)
    assert (status, cause in error, (tmp_path / "run").exists()) == (2, True, False), error


@pytest.mark.parametrize("is_saved", [False, True])
def test_a_run_starts_from_a_network_trained_elsewhere_as_it_is(is_saved):
    network = Recurrent(RACE, 3)
    start = frog_agents.save_policy(network, "mine.safetensors") if is_saved else network
    run = frog_train.train(RACE, start_from=start, **briefly(steps=40, learning_rate=1e-9))
    assert run.recipe.train.network_options == {"units": 3}
    assert torch.allclose(run.agent().network.heads.weight, network.heads.weight, atol=1e-6)


def test_a_sweep_carries_records_functions_and_the_pools_names(quick_frog, tmp_path):
    write_games("My Games.jsonl")
    train(imitate="greedy", imitate_steps=1, width=8, out="Old-Run")
    (tmp_path / "swept_terms.py").write_text("def size(network, batch): return {'size': batch.values.mean()}")
    (tmp_path / "sweep.toml").write_text(
        """game = "mosquito_race"
        [train]
        steps = 1500
        games = 16
        width = 8
        evaluations = 0
        pool_share = 1
        keep_steps = 1000
        imitate = "My Games.jsonl"
        imitate_steps = 100
        extra_loss = "python:swept_terms:size"
        [grid]
        opponents.Old-Run = [2]
        [sweep]
        seeds = 1
        games = 12"""
    )
    status, _, error = quick_frog("sweep", "sweep.toml", "--out", "swept")
    assert status == 0, error
    (folder,) = (tmp_path / "swept").glob("*-seed0")
    run = frog_train.resume(folder)
    assert {"size", "imitation_loss"} <= run.metrics[0].keys()
    assert {"size", "win_rate/Old-Run"} <= run.metrics[-1].keys()
    assert weights(folder, *run.checkpoints.values()) != weights(folder)
