import shutil
from pathlib import Path

import pytest

import frog_agents
import frog_envs
from frog_agents.naming.loading import name_of
from frog_agents.naming.spec import AgentSpec
from frog_envs import FrogError

RUN = Path(__file__).parents[2] / "data" / "formats" / "run-v1-mosquito_race"


@pytest.mark.parametrize(
    ("name", "spec", "spelt"),
    [
        (" Greedy", AgentSpec("greedy"), "greedy"),
        ("ISMCTS:1_000", AgentSpec("ismcts", 1000), "ismcts:1000"),
        ("Pretrained@1", AgentSpec("pretrained", edition=1), "pretrained@1"),
        ("search:8:pretrained@1", AgentSpec("search", 8, edition=1), "search:8:pretrained@1"),
        ("argmax:Pretrained", AgentSpec("argmax"), "argmax:pretrained"),
        ("search:8:C:/runs/a", AgentSpec("search", 8, ("C:/runs/a",)), "search:8:C:/runs/a"),
        ("sb3:a.zip:vecnormalize=b", AgentSpec("sb3", paths=("a.zip", "b")), "sb3:a.zip:vecnormalize=b"),
        ("python:mine:make", AgentSpec("python", factory="mine:make"), "python:mine:make"),
        ("greedy:2", AgentSpec("path", paths=("greedy:2",)), "greedy:2"),
        (Path("greedy"), AgentSpec("path", paths=("greedy",)), "./greedy"),
    ],
)
def test_a_name_is_parsed_and_spelt_again(name, spec, spelt):
    assert (AgentSpec.parse(name), str(spec)) == (spec, spelt)
    assert AgentSpec.parse(spelt).kind == spec.kind


def test_paths_can_be_replaced(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    spec = AgentSpec.parse("sb3:a:vecnormalize=b").absolute()
    assert spec.paths == (str(tmp_path / "a"), str(tmp_path / "b"))
    assert str(AgentSpec.parse("search:8:a").with_paths([Path("pretrained")])) == "search:8:./pretrained"
    assert AgentSpec.parse("search:8:pretrained").absolute().policy_file() is None
    assert name_of(Path("random")) == "./random"


@pytest.mark.parametrize(
    ("form", "kind", "advice"),
    [("{}", "zip", "unzip it"), ("sb3:{}", "zip", "unzip it"), ("argmax:{}", "gztar", "unpack it")],
)
def test_a_packed_run_is_to_be_unpacked(tmp_path, form, kind, advice):
    archive = shutil.make_archive(str(tmp_path / "run"), kind, RUN)
    with pytest.raises(FrogError, match=advice):
        frog_agents.load(form.format(archive), frog_envs.load("mosquito_race"))
