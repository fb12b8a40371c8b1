"""Tournaments of the policies that runs kept."""

import csv
import shutil
from pathlib import Path

import pytest

from frog_envs import FrogError
from frog_train.measure.entrants import entrants_for
from frog_train.measure.standings import Standings
from frog_train.selfplay.training import train
from training_support import small_recipe


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return train(small_recipe(steps=2500, keep_steps=1000, evaluations=0), tmp_path_factory.mktemp("run"))


def test_runs_are_rated_by_steps_and_cross_played(quick_frog, run):
    for name in ("a", "=b"):
        shutil.copytree(run.out, name)
    words = ("mosquito_race", "a", "=b", "--checkpoints", "--games", 20, "--out", "t", "--csv", "t.csv")
    status, out, _ = quick_frog("tournament", *words)
    result, steps = Standings.read("t/tournament.json"), [*run.checkpoints, run.steps]
    assert status == 0 and "Cross-play" in out and len(steps) == 3
    assert {name: list(rated) for name, rated in result.ratings_by_steps().items()} == {
        "a": steps,
        "=b": steps,
    }
    assert result.cross_play() == (
        [f"a at {run.steps:,}", f"=b at {run.steps:,}"],
        [[None, result.win_matrix[2][5]], [result.win_matrix[5][2], None]],
    )
    rows = list(csv.DictReader(Path("t.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [float(row["rating"]) for row in rows] == [each.rating for each in result.ratings]
    assert {row["run"] for row in rows} == {"a", "'=b", ""}
    last = next(row for row in result.rows() if row["agent"] == result.agents[2])
    assert (last["steps"], last["v random"]) == (run.steps, result.win_matrix[2][6])
    assert quick_frog("report", "t")[0] == 0
    assert all(title in Path("report.html").read_text() for title in ("Rating over training", "Cross-play"))


def test_too_many_policies_are_thinned_evenly(run, tmp_path):
    shutil.copytree(run.out, tmp_path, dirs_exist_ok=True)
    for steps in range(1, 201):
        (tmp_path / "checkpoints" / f"{steps}.safetensors").touch()
    with pytest.warns(UserWarning, match="at most 62 policies"):
        *kept, greedy, anchor = entrants_for({"mine": tmp_path, "rival": "greedy"}, checkpoints=True)
    assert (len(kept), kept[0].name, kept[-1].steps) == (62, "mine at 1", run.steps)
    assert (greedy.name, anchor.name) == ("rival", "random")
    shutil.rmtree(tmp_path / "checkpoints")
    with pytest.raises(FrogError, match="keep_steps"):
        entrants_for([tmp_path, "greedy"], checkpoints=True)
