"""What users stored with the releases still opens, and goes on as it would have."""

import json
import pickle
import shutil
import zipfile
from pathlib import Path

import pytest
import torch
from sb3_contrib import MaskablePPO

import frog_agents
import frog_train
from release import pickles, seeded, stored

HERE = Path(__file__).parent
SAMPLES = HERE / "stored" / "8dae804"
OPINIONS = json.loads((HERE / "expected" / "8dae804" / "opinions.json").read_text())


def test_runs_and_models_play_as_they_did(monkeypatch):
    monkeypatch.chdir(SAMPLES)
    assert stored.opinions() == {key: pytest.approx(row, abs=2e-5) for key, row in OPINIONS.items()}


@pytest.mark.parametrize("name", stored.RUNS)
def test_a_run_resumes_from_its_own_weights(name, tmp_path):
    folder = shutil.copytree(SAMPLES / name, tmp_path / name)
    before = [json.loads(line) for line in (folder / "metrics.jsonl").read_text().splitlines()]
    run = frog_train.resume(folder, steps=64)
    assert run.steps >= before[-1]["steps"] + 64 and run.metrics[: len(before)] == before
    found = seeded.opinion(run.agent(), run.recipe.game)
    assert found != OPINIONS[name] and found == pytest.approx(OPINIONS[name], abs=0.1)


@pytest.mark.filterwarnings("ignore:.*net_arch")
def test_sb3_itself_opens_a_board_policy():
    game = stored.game_of("cells")
    envs = frog_train.make_sb3_vec_env(game, 4, seed=0)
    model = MaskablePPO.load(SAMPLES / "board_model", envs)
    for each in (model, frog_agents.BoardPolicy.load(SAMPLES / "board_policy.pth", "cpu")):
        assert seeded.opinion(frog_agents.load(each, game), game) == pytest.approx(
            OPINIONS["model"], abs=2e-5
        )
    weights = torch.nn.utils.parameters_to_vector(model.policy.parameters())
    assert not weights.equal(torch.nn.utils.parameters_to_vector(model.learn(32).policy.parameters()))


@pytest.mark.parametrize(("release", "name"), [("8dae804", name) for name in pickles.SECOND])
def test_a_pickle_goes_on_as_the_same_object_made_today_does(release, name, monkeypatch):
    monkeypatch.chdir(HERE.parent)
    with zipfile.ZipFile(HERE / "stored" / release / "pickles.zip") as archive:
        old = pickle.loads(archive.read(name))
    assert pickles.goes_on(old) == pickles.goes_on(pickles.SECOND[name]())
