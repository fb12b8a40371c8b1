import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import tomli_w

import frog_envs
from frog_agents.games import flip_over_frog
from frog_train import evaluate
from frog_train.runs import run_folder
from frog_train.runs.metrics import read_metrics
from frog_train.sweeps.runner import Sweep
from frog_train.sweeps.sweep_file import read_plan
from frog_train.system.files import sole_use
from frog_train.system.user_text import read_toml
from scale_support import FORMATS, has_ended, wait_for, write_sweep
from training_support import contents

CONFIG = Path(__file__).parents[3] / "configs" / "sweep_learning_rate.toml"


def stamps(pattern="runs/s/*/*"):
    return {path: path.stat().st_mtime_ns for path in Path().glob(pattern)}


def is_finished(folder):
    counters = run_folder.read_state(folder).counters
    budget = run_folder.read_settings(folder).train
    return counters.seconds >= 60 * budget.minutes if budget.minutes else counters.steps >= budget.steps


def runs_of(out):
    return [run for point in json.loads(out)["ranking"] for run in point["runs"]]


def test_the_shipped_sweep_runs_ranks_and_is_not_run_twice(quick_frog):
    assert quick_frog("sweep", CONFIG, "--dry-run")[1].startswith("12 runs") and not Path("runs").exists()
    tables = read_toml(CONFIG)
    tables["train"] |= {
        "games": 16,
        "rollout": 16,
        "width": 8,
        "depth": 1,
        "evaluations": 1,
        "baseline_games": 8,
    }
    tables["sweep"] |= {"games": 48, "seeds": 2}
    Path("s.toml").write_text(tomli_w.dumps(tables))
    status, out, _ = quick_frog("sweep", "s.toml", "--steps", 256, "--json")
    ranking = json.loads(out)["ranking"]
    rates = [point["win_rate"] for point in ranking]
    assert status == 0 and len(rates) == 4 and rates == sorted(rates, reverse=True)
    best, run = ranking[0], ranking[0]["runs"][1]
    assert best["low"] < best["win_rate"] < best["high"]
    folder = Path("runs/s", run["folder"])
    settings = run_folder.read_settings(folder).train
    assert {"learning_rate": settings.learning_rate, "entropy": settings.entropy} == best["values"]
    assert settings.seed == run["seed"] == 1 and is_finished(folder)
    measured = evaluate(frog_envs.load(tables["game"]), str(folder), "greedy", games=48, seed=1)
    assert (measured.win_rate, measured.low, 1) == (run["win_rate"], run["low"], run["deal_seed"])
    before = stamps()
    status, out, err = quick_frog("sweep", "s.toml", "--steps", 256)
    assert (
        status == 0 and "8 of 8 runs are finished" in err and f"{rates[0]:.3f}" in out and stamps() == before
    )
    assert quick_frog("report", "runs")[0] == 0 and "Learning curves" in Path("report.html").read_text()


def test_a_changed_file_reuses_only_what_is_the_same(quick_frog):
    def sweep(**changes):
        status, out, err = quick_frog("sweep", write_sweep(Path("s.toml"), **changes), "--json")
        assert status == 0
        return runs_of(out), err

    (first,), _ = sweep()
    before, folder = stamps(), Path("runs/s", first["folder"])
    (longer,), err = sweep(train="steps = 768")
    assert longer["folder"] != first["folder"] and "1 run(s) of other settings" in err
    assert sweep(sweep="seeds = 2")[0][0] == first and before.items() <= stamps().items()
    policy = (folder / "policy.safetensors").read_bytes()
    (measured,), _ = sweep(opponent="expert")
    assert (folder / "policy.safetensors").read_bytes() == policy
    assert (
        measured["win_rate"]
        == evaluate(frog_envs.load("flip_over_frog"), str(folder), "expert", games=24).win_rate
    )


def test_failed_runs_do_not_stop_the_rest(quick_frog):
    file = write_sweep(Path("s.toml"), "baseline = ['python:scale_support:Raises', 'random']", "seeds = 3")
    _, _, _, damaged, _, edited = (Path("runs/s", run.name) for run in read_plan(file).runs)
    status, out, err = quick_frog("sweep", file, "--json")
    assert status == 1 and err.count("KeyError('lost')") == 3
    assert [run["status"] for run in runs_of(out)] == ["finished"] * 3 + ["failed"] * 3
    (damaged / run_folder.STATE).write_bytes(b"torn")
    settings = edited / run_folder.SETTINGS
    settings.write_text(settings.read_text().replace("steps = 512", "steps = 9999"))
    for folder in (damaged, edited):
        (folder / "evaluation.json").unlink()
    status, out, err = quick_frog("sweep", file, "--json")
    assert status == 1 and "truncated" in err and "changed outside the sweep" in err
    assert [run["status"] for run in runs_of(out)] == ["finished"] + ["failed"] * 5
    assert (damaged / run_folder.STATE).read_bytes() == b"torn" and "9999" in settings.read_text()


def test_a_folder_of_other_files_or_in_use_is_refused(quick_frog):
    file = write_sweep(Path("s.toml"))
    assert "holds no sweep.json" in quick_frog("sweep", file, "--out", ".")[2]
    Path("busy").mkdir()
    with sole_use(Path("busy")):
        assert "in use by another process" in quick_frog("sweep", file, "--out", "busy")[2]


def test_a_sweep_of_the_first_release_goes_on_as_it_began(quick_frog, monkeypatch):
    """The sample has a finished run, one that was stopped, and one that had not begun."""
    monkeypatch.setitem(flip_over_frog.TRAINING_DEFAULTS, "entropy", 0.5)
    shutil.copytree(FORMATS / "sweep-v1-folder", "out")
    folders = sorted(Path("out").glob("*-seed*"))
    finished, stopped = contents(folders[0]), read_metrics(folders[1])
    settings = read_toml(folders[1] / run_folder.SETTINGS)["train"]
    shutil.rmtree(folders[2])
    text = (FORMATS / "sweep-v1-folder.toml").read_text()
    Path("s.toml").write_text(text.replace("[train]", "[train]\nevaluations = 0"))  # only to be quick
    status, out, err = quick_frog("sweep", "s.toml", "--out", "out", "--json")
    assert status == 0 and "1 of 3 runs are finished already" in err
    assert [Path("out", run["folder"]) for run in runs_of(out)] == folders == sorted(Path("out").glob("*-*"))
    assert contents(folders[0]) == finished and read_metrics(folders[1])[:1] == stopped
    for seed in (1, 2):
        now = read_toml(folders[seed] / run_folder.SETTINGS)["train"]
        assert is_finished(folders[seed]) and (settings | {"seed": seed}).items() <= now.items()
    fresh = Sweep(read_plan(FORMATS / "sweep-v1-folder.toml"), Path("fresh"))
    assert fresh.plan.runs[0].recipe.train.entropy == 0.5


def test_algorithms_and_networks_are_swept(quick_frog):
    file = write_sweep(Path("s.toml"), "algorithm = ['ppo', 'maskable_ppo']\nnetwork = ['cells']")
    status, out, err = quick_frog("sweep", file, "--json")
    trained = [run_folder.read_settings(Path("runs/s", run["folder"])).train for run in runs_of(out)]
    assert (status, err) == (0, "")
    assert {(each.algorithm, each.network) for each in trained} == {
        ("ppo", "cells"),
        ("maskable_ppo", "cells"),
    }


def test_a_run_in_training_refuses_a_newcomer_and_tensorboard_follows_it(quick_frog, worker):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    plan = read_plan(write_sweep(Path("s.toml"), train="steps = 2048\ncheckpoint_seconds = 1e-6"))
    folder, refusals = Path("out", plan.runs[0].name), []
    viewer, seen = EventAccumulator(str(folder / "tensorboard")), []

    def look(done):
        refusals.append(quick_frog("train", "--resume", folder))
        if "value_loss" in viewer.Reload().Tags()["scalars"]:
            seen.append(viewer.Scalars("value_loss")[-1].step)

    sweep = Sweep(plan, Path("out"))
    sweep.run(worker, on_progress=look)
    assert sweep.scores and all(status == 2 and "in use" in err for status, _, err in refusals)
    assert seen[0] < seen[-1] == read_metrics(folder)[-1]["steps"]
    with sole_use(folder):
        pass


def start(*words):
    command = [sys.executable, "-m", "frog_train", *map(str, words), "--workers", "1"]
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, process_group=0
    )


def test_ctrl_c_saves_and_the_same_command_goes_on(quick_frog):
    file = write_sweep(Path("s.toml"), train="minutes = 0.06\ncheckpoint_seconds = 1e6")
    folder = Path("runs/s", read_plan(file).runs[0].name)
    with start("sweep", file) as client:
        wait_for(lambda: client.poll() is not None or (folder / "policy.safetensors").exists())
        (child,) = psutil.Process(client.pid).children()
        os.killpg(client.pid, signal.SIGINT)  # as a terminal does
        _, err = client.communicate()
    assert client.returncode == 130 and "stopped early" in err and "Traceback" not in err and has_ended(child)
    # No checkpoint was due, so only the stop can have saved these steps.
    stopped, lines = run_folder.read_state(folder).counters, read_metrics(folder)
    assert stopped.steps > 0 and not is_finished(folder)
    status, out, _ = quick_frog("sweep", file, "--json")
    assert status == 0 and runs_of(out)[0]["status"] == "finished" and is_finished(folder)
    assert lines and read_metrics(folder)[: len(lines)] == lines


def test_a_killed_client_leaves_no_worker_and_no_scratch_folder(tmp_path):
    record = tmp_path / "games.jsonl"
    with start("tournament", "flip_over_frog", "expert", "--games", "1e6", "--record", record) as client:
        wait_for(lambda: client.poll() is not None or (record.exists() and record.stat().st_size))
        (child,) = psutil.Process(client.pid).children()
        scratch = Path(child.cmdline()[-1])
        assert scratch.is_dir()
        client.kill()
    wait_for(lambda: has_ended(child))
    assert not scratch.exists()
