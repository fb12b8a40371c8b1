"""`frog_train.train` and `resume`, their metrics, and runs that have moved."""

import shutil
import signal
import time
import types
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from tensorboard.backend.event_processing.plugin_event_accumulator import EventAccumulator

import frog_envs
import frog_train
from frog_envs import FrogError
from frog_train.runs import run_folder
from frog_train.runs.metrics import read_metrics
from frog_train.runs.recipe import recipe_from
from frog_train.selfplay import loop
from network_support import Plain
from training_support import briefly, recipe_file, weights

RACE = frog_envs.load("mosquito_race")
pytestmark = pytest.mark.usefixtures("short_finals")


class FirstLegal:
    calls = 0

    def act(self, observation):
        self.calls += 1
        return observation["action_mask"].argmax()


def test_a_run_from_python_with_a_local_class_off_the_main_thread(tmp_path):
    class Local(Plain):
        pass

    lines, config = [], recipe_file(tmp_path, rules={"miss": 0.1}, width=None, depth=None)
    arguments = {"config": config, "rules": {"players": 3}, "network": Local, "on_metrics": lines.append}
    with ThreadPoolExecutor(1) as pool, warnings.catch_warnings(action="ignore"):
        run = pool.submit(frog_train.train, steps=1000, **arguments).result()
        more = pool.submit(frog_train.resume, run.out, steps="5e2", on_metrics=lines.append).result()
    assert run.recipe.game == frog_envs.load("mosquito_race", players=3, miss=0.1)
    assert lines == more.metrics == read_metrics(run.out) and lines[-1]["steps"] == more.steps >= 1500
    assert isinstance(more.agent().network, Local)
    stored = run_folder.read_results(run.out)
    assert {name: each.win_rate for name, each in more.results.items()} == {
        name: stored[name].win_rate for name in ("random", "greedy")
    }


def test_agent_objects_serve_as_names_do_and_are_asked_for_again():
    opponent, baseline = FirstLegal(), FirstLegal()
    run = frog_train.train(RACE, **briefly(opponents=["random", opponent], baseline=baseline, pool_share=1))
    assert opponent.calls > 300 and baseline.calls > 100
    with pytest.raises(FrogError, match=r"object:FirstLegal.*give it again"):
        frog_train.resume(run.out, steps=100)
    assert (
        frog_train.resume(run.out, steps=9, opponents=["random", opponent], baseline=baseline).steps
        > run.steps
    )
    assert weights(frog_train.train(RACE, **briefly(start_from=run.agent(), steps=1)).out) == weights(run.out)


def test_a_text_agent_that_forfeits_loses_that_game_of_training():
    mute = types.SimpleNamespace(act_text=lambda prompt: "?")
    run = frog_train.train(
        RACE, **briefly(opponents=[mute], pool_share=1, games=4, steps=300, learning_rate=0.05)
    )
    start = RACE.new_state()
    assert run.agent().assess(start.observe(0))[1] > 0.5


def test_losses_come_at_every_update_and_win_rates_evenly_spaced(monkeypatch):
    lines = frog_train.train(RACE, **briefly(steps=512 * 12, evaluations=4)).metrics
    assert [line["steps"] for line in lines] == [512 * update for update in range(1, 13)]
    assert [line["steps"] for line in lines if "win_rate" in line] == [512 * 3, 512 * 6, 512 * 9, 512 * 12]
    assert all(line["steps_per_second"] > 0 and "value_loss" in line for line in lines)
    monkeypatch.setattr(loop, "MOST_LINES", 4)
    assert len(frog_train.train(RACE, **briefly(steps=512 * 12)).metrics) <= 5


def test_measuring_and_callbacks_are_not_charged_to_the_budget(monkeypatch):
    now = [0.0]

    def tick(seconds):
        now[0] += seconds
        return now[0]

    class Slow(FirstLegal):
        def act(self, observation):
            tick(1000)
            return super().act(observation)

    monkeypatch.setattr(loop, "time", types.SimpleNamespace(perf_counter=lambda: tick(10)))
    settings = briefly(steps=None, minutes=1, baseline=Slow(), baseline_games=2, evaluations=20)
    run = frog_train.train(RACE, on_metrics=lambda line: tick(1000), **settings)
    assert (run.steps, run.seconds, sum("win_rate" in line for line in run.metrics)) == (6 * 512, 60, 6)


def test_tensorboard_has_real_dates_follows_a_resume_and_forgets_lost_steps():
    began = time.time()
    run = frog_train.train(RACE, out="run", **briefly())
    shutil.copytree("run", "early")
    watching = EventAccumulator("run/tensorboard").Reload()
    frog_train.resume("run", steps=2000)
    watching.Reload()
    for name in ("state.safetensors", "policy.safetensors"):  # as if the later checkpoints were lost
        shutil.copy(Path("early", name), "run")
    assert run_folder.read_results(run.out) == {}
    lines = frog_train.resume("run", steps=700).metrics
    events = watching.Reload().Tensors("value_loss")
    assert [event.step for event in events] == [line["steps"] for line in lines]
    assert all(began <= event.wall_time <= time.time() for event in events)


@pytest.mark.parametrize(
    ("interruption", "error"),
    [
        (lambda line: 1 / 0, ZeroDivisionError),
        (lambda line: signal.raise_signal(signal.SIGINT), KeyboardInterrupt),
    ],
)
def test_an_interruption_reaches_the_caller_once_the_run_is_saved(interruption, error):
    with pytest.raises(error):
        frog_train.train(RACE, out="run", on_metrics=interruption, **briefly(steps=10**6))
    assert run_folder.read_state(Path("run")).counters.steps == 512


@pytest.mark.parametrize(
    ("game", "settings", "warning"),
    [
        ("flip_over_frog", {"clip_range": 0.2}, "clip_range is ignored by the algorithm sarsa"),
        ("mosquito_race", {"algorithm": "maskable_ppo", "kl_weight": 1}, "kl_weight is ignored"),
        ("mosquito_race", {"network": Plain, "width": 9}, "width is ignored by a network of your own"),
    ],
)
def test_a_setting_without_effect_gets_one_warning(game, settings, warning):
    with pytest.warns(UserWarning, match=warning) as caught:
        run = frog_train.train(game, **briefly(steps=1, **settings))
    assert [each.filename for each in caught] == [__file__]
    with warnings.catch_warnings(action="error"):
        frog_train.resume(run.out, steps=1)


@pytest.mark.parametrize("junk", ["", "{", "[1]", '{"steps": NaN, "seconds": 1}', '{"steps": "9"}', "\0\0\0"])
def test_a_broken_line_of_metrics_is_skipped_with_a_warning(junk):
    run = frog_train.train(RACE, **briefly(steps=1000))
    first, second = (run.out / "metrics.jsonl").read_text().splitlines()
    (run.out / "metrics.jsonl").write_text(f"{first}\n{junk}\n{second}")
    with pytest.warns(UserWarning, match="skipped line 2"):
        assert frog_train.resume(run.out, steps=100).metrics[:-1] == run.metrics


def test_a_run_that_moves_with_its_opponent_or_without_it_resumes():
    teacher = frog_train.train(RACE, out="old/agents/teacher", **briefly(steps=1)).out
    agents = {"opponents": [teacher], "baseline": f"argmax:{teacher}/policy.safetensors"}
    frog_train.train(RACE, out="old/runs/pupil", **briefly(steps=1, **agents))
    Path("old").rename("new")
    with pytest.warns(UserWarning, match="is gone; the run goes on with .*new/agents/teacher"):
        frog_train.resume("new/runs/pupil", steps=1)
    Path("new/runs/pupil").rename("alone")
    assert frog_train.resume("alone", steps=1).recipe.train.opponents == (
        str(Path.cwd() / "new/agents/teacher"),
    )
    shutil.rmtree("new")
    with pytest.raises(FrogError, match="no trained agent at"):  # its own policy must not stand in
        frog_train.resume("alone", steps=1)


def test_a_release_run_keeps_its_settings_whatever_becomes_the_default(monkeypatch):
    from frog_agents.games import flip_over_frog

    monkeypatch.setitem(flip_over_frog.TRAINING_DEFAULTS, "sarsa", {"network": "cells", "kl_weight": 1.0})
    assert recipe_from({"game": "flip_over_frog"}).train.network == "cells"
    settings = run_folder.read_settings(
        Path(__file__).parents[2] / "data/formats/run-v1-flip_over_frog"
    ).train
    assert (settings.algorithm, settings.network, settings.kl_weight) == ("sarsa", "own", 0)
    assert (settings.network_options, settings.hindsight, settings.threads) == ({}, False, 1)
