"""One run in several real processes, all on 127.0.0.1."""

import json
import os
import signal
import socket
import subprocess
import sys

import psutil
import pytest
import torch

import frog_train
from frog_envs import FrogError
from frog_train.runs import run_folder
from frog_train.selfplay.training import resume, train
from network_support import Gru
from scale_support import write_policy
from training_support import briefly, recipe_file, small_recipe, weights

# torchrun's store would listen on every interface. It takes over one that its process has already opened.
TORCHRUN = """
import socket, sys
from torch.distributed import TCPStore, run
socket.getfqdn = lambda name="": "localhost"
if listener := int(sys.argv[1]):
    port = int(sys.argv[2])
    store = TCPStore("127.0.0.1", port, 1, True, multi_tenant=True, master_listen_fd=listener)
run.main(["--nnodes=2", "--master-addr=127.0.0.1", "--master-port", *sys.argv[2:]])
"""


@pytest.fixture
def followers():
    """Gives the processes that the test has started. None may be left at its end."""
    others = set(psutil.Process().children())
    yield (started := lambda: sorted(set(psutil.Process().children()) - others, key=lambda each: each.pid))
    assert not started()


def test_two_machines_train_the_same_weights_as_two_local_processes(tmp_path, followers):
    write_policy(rival := tmp_path / "rival.safetensors", small_recipe().game)
    settings = {"network": "python:network_support:Zoo", "opponents": [str(rival)], "batch_size": 64}
    settings |= {"games": 33, "width": None, "depth": None, "evaluations": 1}
    local = train(small_recipe(processes=2, **settings), tmp_path / "local")
    assert 2000 <= local.steps < 2000 + 33 and local.metrics[-1]["steps"] == local.steps

    paths = os.pathsep.join(map(os.path.abspath, sys.path))
    env = os.environ | {"GLOO_SOCKET_IFNAME": socket.if_indextoname(1), "PYTHONPATH": paths}
    command = ["-m", "frog_train", "train", "--config", "recipe.toml", "--out", "run", "--json"]
    homes, machines = [tmp_path, tmp_path / "empty"], []
    recipe_file(tmp_path, **settings)
    homes[1].mkdir()
    with socket.create_server(("127.0.0.1", 0)) as server:
        for rank, listener in enumerate([server.fileno(), 0]):
            words = map(str, [listener, server.getsockname()[1], "--node-rank", rank, *command])
            options = {"cwd": homes[rank], "env": env, "stdout": subprocess.PIPE, "pass_fds": [listener]}
            machines.append(subprocess.Popen([sys.executable, "-c", TORCHRUN, *words], **options))
    try:
        first, second = (each.communicate(timeout=600)[0] for each in machines)
    finally:
        for each in machines:
            each.terminate()
    assert [each.returncode for each in machines] == [0, 0]
    assert json.loads(first)["steps"] == local.steps and not second and not any(homes[1].iterdir())
    assert weights(tmp_path / "run") == weights(local.out)


def test_a_dead_process_stops_the_run_which_goes_on_in_fewer(tmp_path, followers):
    listening = []

    def kill_one(status):
        if status.steps > 1000 and not listening:
            for process in [psutil.Process(), *followers()]:
                listening.append({each.laddr.ip for each in process.net_connections()})
            followers()[-1].kill()

    recipe = small_recipe(processes=3, steps=10**9, checkpoint_seconds=1e-6, evaluations=0)
    with pytest.raises(FrogError, match=r"process [23] of 3 failed: .*killed by signal 9.*--resume"):
        train(recipe, tmp_path, kill_one)
    assert listening == [{"127.0.0.1"}] * 3
    saved = run_folder.read_state(tmp_path).counters.steps
    assert saved > 1000 and resume(tmp_path, steps=500, hardware={"processes": 1}).steps >= saved + 500


def test_a_run_goes_on_in_more_processes_by_the_clock_and_ctrl_c_saves_it(tmp_path, followers):
    first = train(small_recipe("flip_over_frog", steps=500, evaluations=0, threads=4), tmp_path)

    def press(status):
        signal.raise_signal(signal.SIGINT)

    run = resume(tmp_path, minutes=10, on_status=press, hardware={"processes": 2})
    assert run.signal == signal.SIGINT and run.steps == first.steps + 32 * 16
    assert run_folder.read_state(tmp_path).counters.steps == run.steps


def test_a_notebooks_objects_reach_the_others_and_their_errors_come_back(tmp_path, followers):
    leader, lines = os.getpid(), []

    class Mine(Gru):
        pass

    class Tiring:
        moves = 0

        def act(self, observation):
            self.moves += 1
            if self.moves > 1000 and os.getpid() != leader:
                raise ValueError("worn out")
            return int(observation["action_mask"].argmax())

    settings = briefly(network=Mine, opponents=[Tiring()], pool_share=1, processes=2, steps=10**6)
    settings |= {"imitate": "greedy", "imitate_steps": 500, "pool_sampling": "hard"}
    settings["extra_loss"] = lambda network, minibatch: {"small": minibatch.values.square().mean()}
    settings["optimizer"] = lambda weights: torch.optim.SGD(weights, momentum=0.9)
    with pytest.raises(FrogError, match=r"process 2 of 2 failed: .*worn out"):
        frog_train.train("mosquito_race", out=tmp_path, on_metrics=lines.append, **settings)
    assert {"imitation_loss", "small"} <= lines[0].keys() and {"policy_loss", "small"} <= lines[-1].keys()


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["--processes", 2, "--algorithm", "maskable_ppo"], "maskable_ppo trains in one process"),
        (["--processes", 1000, "--algorithm", "ppo"], "cannot share games = 512"),
        (["--processes", 0], "processes"),
    ],
)
def test_what_cannot_be_shared_is_refused(frog, tmp_path, words, complaint):
    status, _, error = frog("train", "flip_over_frog", "--out", tmp_path / "run", *words)
    assert status == 2 and complaint in error and not (tmp_path / "run").exists()
