"""Games, networks and agents that a worker process cannot simply import."""

import json
import subprocess
import sys
from operator import attrgetter
from pathlib import Path
from types import ModuleType

import pytest

import frog_envs
from frog_envs import FrogError
from frog_envs.records import read_records
from frog_train.workers.pool import spread
from frog_train.workers.users_code import UsersCode, gather

DICE = (Path(__file__).parents[3] / "examples" / "liars_dice" / "liars_dice.py").read_text()
NETWORK = """
import torch
import frog_agents

class Tiny(frog_agents.Network):
    def __init__(self, game, Hidden):
        super().__init__(game)
        self.first = torch.nn.Linear(game.observation_size, Hidden)
        self.last = torch.nn.Linear(Hidden, game.num_actions + 1)

    def forward(self, observations):
        outputs = self.last(self.first(observations).relu())
        return outputs[:, 1:], outputs[:, 0]
"""
SWEEP = """
game = "liars_dice"
[train]
steps = 256
games = 16
evaluations = 0
network = "python:{module}:Tiny"
[grid]
network_options.Hidden = [3]
[sweep]
seeds = 1
games = 12
"""
# As in a notebook, there is no `if __name__ == "__main__"`, and no file that a worker could import.
CELL = """
import concurrent.futures, glob, frog_envs, frog_train, frog_train.cli

class Caller:
    def __init__(self, game, seed):
        self.call = game.num_actions - 1

    def act(self, observation):
        return self.call if observation["action_mask"][self.call] else 0

assert frog_train.cli.main(["sweep", "sweep.toml", "--out", "out", "--workers", "1", "--json"]) == 0
game = frog_envs.load("liars_dice")
agents = {"trained": glob.glob("out/*-seed0")[0], "named": "python:__main__:Caller", "live": Caller(game, 0)}
with concurrent.futures.ThreadPoolExecutor() as thread:
    print(thread.submit(frog_train.tournament, game, agents, games=60, workers=1).result().to_json())
"""


def test_a_game_a_network_and_an_agent_from_a_notebook(tmp_path):
    (tmp_path / "sweep.toml").write_text(SWEEP.format(module="__main__"))
    done = subprocess.run(
        [sys.executable, "-c", DICE + NETWORK + CELL], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    sweep, result = map(json.loads, done.stdout.splitlines())
    assert sweep["opponent"] == "random" and sweep["ranking"][0]["values"] == {"network_options.Hidden": 3}
    _, named, live, _ = result["win_matrix"]
    # The same agent on a worker and in the client, on the same deals.
    assert (named[0], named[3]) == (live[0], live[3]) and named[2] == 0.5


def test_modules_in_the_current_folder_reach_a_worker_that_was_started_elsewhere(
    quick_frog, worker, liars_dice, monkeypatch
):
    list(spread(worker, abs, [0]))
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("tiny_network.py").write_text(NETWORK)
    Path("s.toml").write_text(SWEEP.format(module="tiny_network"))
    assert quick_frog("sweep", "s.toml")[0] == 0
    (run,) = Path("runs/s").glob("*-seed0")
    words = ("tournament", "liars_dice", run, "--games", 12, "--record", "games.jsonl")
    assert quick_frog(*words, "--import", "tiny_network")[0] == 0
    assert {record.game for record in read_records("games.jsonl")} == {liars_dice}
    status, _, err = quick_frog("tournament", "liars_dice", "greedy")
    assert status == 2 and "lacks a compiled function greedy" in err


def test_a_policy_does_not_get_its_network_imported_for_a_tournament(quick_frog):
    from frog_agents.networks import checkpoint

    Path("their_network.py").write_text("open('imported', 'w')")
    network = checkpoint.Architecture("python:their_network:Net", {})
    Path("theirs.safetensors").write_bytes(checkpoint.to_bytes(frog_envs.load("mosquito_race"), network, {}))
    status, _, err = quick_frog("tournament", "mosquito_race", "theirs.safetensors")
    assert status == 2 and "--import their_network" in err and not Path("imported").exists()


def test_a_registered_version_is_known_by_name_on_a_worker(worker, liars_dice):
    class Second(type(liars_dice)):
        version = 1

    Second.__module__ = "liars_dice"  # as if made by a function there, so that nothing can import it
    found = "__import__('frog_envs').load('liars_dice_v1').id"
    assert list(spread(worker, eval, [found], code=gather(Second({})))) == [(0, "liars_dice_v1")]


def test_a_class_from_a_spawned_script_is_sent_whole(worker, monkeypatch):
    script = ModuleType("__mp_main__")
    exec("class Mine: answer = 42", vars(script))
    for name in ("__main__", "__mp_main__"):
        monkeypatch.setitem(sys.modules, name, script)
    code = gather(frog_envs.load("mosquito_race"), [script.Mine])
    assert list(spread(worker, attrgetter("answer"), [script.Mine], code=code)) == [(0, 42)]


def test_code_that_a_worker_lacks_is_named(worker):
    ((_, error),) = spread(worker, abs, [0], code=UsersCode(imports=("their_package.game",)))
    assert isinstance(error, FrogError) and "install it there: no module their_package.game" in str(error)


def test_a_workers_warning_is_given_here_once(worker):
    with pytest.warns(UserWarning, match="careful") as heard:
        list(
            spread(worker, eval, ["__import__('warnings').warn_explicit('careful', UserWarning, 'x', 1)"] * 3)
        )
    assert len(heard) == 1
