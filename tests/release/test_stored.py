"""What users stored with the releases still opens, and goes on as it would have."""

import copyreg
import io
import json
import pickle
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import torch
from sb3_contrib import MaskablePPO

import frog_agents
import frog_pickles
import frog_train
from frog_pickles import homes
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


class Watching(pickle.Unpickler):
    def find_class(self, module, name):
        self.named.add(f"{module}:{name}")
        return super().find_class(module, name)


@pytest.mark.parametrize("name", pickles.SECOND)
def test_pickles_of_every_age_go_on_as_the_same_object_made_today_does(name, monkeypatch):
    monkeypatch.chdir(HERE.parent)
    made = pickles.SECOND[name]()
    pickler = pickle.Pickler(content := io.BytesIO())
    pickler.dispatch_table = {  # once Dask is imported, tblib takes over the pickling of every exception
        kind: reduce for kind, reduce in copyreg.dispatch_table.items() if not issubclass(kind, Exception)
    }
    pickler.dump(made)
    loader = Watching(io.BytesIO(content.getvalue()))
    loader.named = set()
    copies = {"today": loader.load()}
    for release in ["8dae804", "5e2803f"] if name in pickles.FIRST else ["8dae804"]:
        with zipfile.ZipFile(HERE / "stored" / release / "pickles.zip") as archive:
            copies[release] = pickle.loads(archive.read(name))
    expected = pickles.goes_on(made)
    for age, copy in copies.items():
        assert pickles.goes_on(copy) == expected, age
    ours = {each for each in loader.named if each.startswith("frog_")}
    assert ours and ours <= {"frog_pickles:new", "frog_pickles:call", "frog_agents:BoardPolicy"}


def test_an_sb3_model_names_its_policy_by_its_public_path():
    assert b"frog_agents\nBoardPolicy" in pickle.dumps(frog_agents.BoardPolicy, protocol=2)


def test_every_name_in_the_table_is_where_it_says():
    for module, entries in homes.HOMES.items():
        for entry in entries.split():
            assert frog_pickles.find(entry.split("=")[0]).__module__ == module, entry


def test_a_process_that_has_imported_nothing_opens_an_old_pickle():
    with zipfile.ZipFile(HERE / "stored" / "5e2803f" / "pickles.zip") as archive:
        old = archive.read("evaluation")
    program = "import pickle, sys; print(pickle.load(sys.stdin.buffer).games)"
    assert subprocess.check_output([sys.executable, "-c", program], input=old).strip() == b"4"
