"""Resuming, and surviving signals and full disks. The trainers that are stopped are real processes."""

import json
import signal
import subprocess
import sys
import time

import pytest

import frog_agents
from frog_envs import FrogError
from frog_train.runs import run_folder
from frog_train.runs.metrics import read_metrics
from frog_train.selfplay.ppo import PPO
from frog_train.selfplay.training import resume, train
from frog_train.system.files import append_whole
from training_support import contents, recipe_file, small_recipe, weights

POOL = {"opponents": ["greedy"], "snapshots": 2, "snapshot_steps": 600}


@pytest.fixture
def trainer(tmp_path):
    """Starts `frog train` on a long run in tmp_path/run, and waits until it has saved some steps."""
    started = []

    def start():
        recipe = recipe_file(tmp_path, steps=10**9, evaluations=10**6, checkpoint_seconds=0.01, **POOL)
        command = [sys.executable, "-m", "frog_train", "train", "--config", recipe, "--out", tmp_path / "run"]
        started.append(
            process := subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        )
        deadline = time.monotonic() + 300
        while steps_saved(tmp_path / "run") < 2000:
            assert process.poll() is None, process.communicate()
            assert time.monotonic() < deadline
            time.sleep(0.05)
        return process

    yield start
    for process in started:
        process.kill()
        process.communicate()


def steps_saved(folder):
    saved = run_folder.read_state(folder)
    return saved.counters.steps if saved else 0


def assert_goes_on(folder):
    frog_agents.load(folder, small_recipe().game)
    before = steps_saved(folder)
    assert before + 1000 <= resume(folder, steps=1000).steps < before + 1100
    steps = [json.loads(line)["steps"] for line in (folder / "metrics.jsonl").read_text().splitlines()]
    assert steps == sorted(set(steps))
    assert steps[-1] == steps_saved(folder)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_and_exits(trainer, tmp_path, number):
    process = trainer()
    process.send_signal(number)
    text, error = process.communicate(timeout=120)
    assert process.returncode == 128 + number
    assert f"{steps_saved(tmp_path / 'run'):,} steps" in text
    assert "--resume" in error
    assert_goes_on(tmp_path / "run")


def test_a_second_trainer_is_refused_but_a_killed_one_leaves_no_lock(trainer, frog, tmp_path):
    process = trainer()
    status, _, error = frog("train", "--resume", tmp_path / "run")
    assert (status, "in use by another process" in error) == (2, True)
    process.kill()
    process.wait()
    assert_goes_on(tmp_path / "run")


@pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")
def test_a_full_disk_keeps_the_last_checkpoint(trainer, tmp_path):
    import resource

    process = trainer()
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (4096, 4096))  # writes now fail part-way
    _, error = process.communicate(timeout=120)
    assert process.returncode == 2
    assert "cannot write" in error.splitlines()[-1]
    assert not list((tmp_path / "run").glob("*.partial"))
    assert_goes_on(tmp_path / "run")


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on file size")
def test_a_line_that_does_not_fit_is_not_written_at_all(tmp_path):
    append_whole(tmp_path / "log", b"first\n")
    script = (
        "import pathlib, resource, sys; from frog_train.system.files import append_whole;"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10));"
        "append_whole(pathlib.Path(sys.argv[1]), b'second line')"
    )
    done = subprocess.run([sys.executable, "-c", script, tmp_path / "log"], capture_output=True, text=True)
    assert "cannot write" in done.stderr
    assert (tmp_path / "log").read_bytes() == b"first\n"


def test_everything_is_restored(tmp_path):
    recipe = small_recipe(**POOL)
    run = train(recipe, tmp_path)
    saved = run_folder.read_state(tmp_path)
    learner = PPO(recipe, saved)
    again = learner.state(run.seconds)
    assert again.counters == saved.counters
    assert (saved.counters.steps, saved.counters.snapshots_taken) == (run.steps, 2)
    assert {name.split("/")[0] for name in saved.arrays} == {"network", "optimiser", "snapshot0", "snapshot1"}
    assert {name: each.tobytes() for name, each in again.arrays.items()} == {
        name: each.tobytes() for name, each in saved.arrays.items()
    }
    assert learner.actor.pool_size == 3
    fresh = PPO(recipe)
    assert learner.actor.batch._generators.tobytes() != fresh.actor.batch._generators.tobytes()


def test_budgets_count_on_and_a_finished_schedule_is_stretched(frog, tmp_path):
    first = train(small_recipe(learning_rate=0.01), tmp_path)
    finished = weights(tmp_path)
    assert resume(tmp_path).steps == first.steps
    assert weights(tmp_path) == finished
    lines = len(read_metrics(tmp_path))
    total = json.loads(frog("train", "--resume", tmp_path, "--steps", 3 * first.steps, "--json")[1])
    assert 4 * first.steps <= total["steps"] < 4 * first.steps + 32
    assert read_metrics(tmp_path)[lines]["learning_rate"] == pytest.approx(0.0075)
    assert resume(tmp_path, minutes=0.005).seconds >= total["seconds"] + 0.3


def test_lines_after_the_checkpoint_and_a_torn_one_are_dropped(tmp_path):
    train(small_recipe(), tmp_path)
    with (tmp_path / "metrics.jsonl").open("a") as file:
        file.write('{"steps": 2900, "seconds": 9.0}\n{"steps": 29')
    assert_goes_on(tmp_path)
    assert 2900 not in [line["steps"] for line in read_metrics(tmp_path)]


def test_a_run_killed_before_its_first_checkpoint_starts_again(tmp_path):
    run_folder.write_settings(tmp_path, small_recipe())
    assert resume(tmp_path).steps >= 2000


def test_a_run_that_cannot_be_resumed_is_left_as_it_is(frog, tmp_path):
    train(small_recipe(), tmp_path)
    before = contents(tmp_path)
    for words, cause in (
        (["--players", 3], "--players does not go with --resume"),
        (["flip_over_frog"], "is a run of mosquito_race"),
        (["--steps", 0], "steps=0"),
        (["--minutes", "nan"], "minutes=nan"),
    ):
        status, _, error = frog("train", "--resume", tmp_path, *words)
        assert (status, cause in error) == (2, True), error
    assert contents(tmp_path) == before
    (tmp_path / "settings.toml").write_text(small_recipe(width=9).to_toml())
    with pytest.raises(FrogError, match="does not fit its settings"):
        resume(tmp_path)
    (tmp_path / "state.safetensors").unlink()
    with pytest.raises(FrogError, match="there is no checkpoint"):
        resume(tmp_path)
    assert (tmp_path / "policy.safetensors").read_bytes() == before[tmp_path / "policy.safetensors"]
    assert "no such folder" in frog("train", "--resume", tmp_path / "missing")[2]
