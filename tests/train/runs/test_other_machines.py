"""A run that was begun on another machine, and the advice that its user is given."""

import shlex

import pytest

import frog_envs
from frog_agents.networks.pretrained import train_command
from frog_envs import printing
from frog_train.runs import run_folder
from frog_train.runs.moving import with_agents_found
from training_support import small_recipe


@pytest.mark.parametrize(
    "old", ["C:\\Users\\me\\agents\\a", "D:/agents/a", "\\\\host\\share\\agents\\a", "/x/agents/a"]
)
def test_an_opponent_is_found_whichever_system_wrote_its_path(tmp_path, old):
    new = tmp_path.resolve() / "agents" / "a"
    new.mkdir(parents=True)
    with pytest.warns(UserWarning, match="is gone"):
        found = with_agents_found(small_recipe(opponents=[old, f"search:5:{old}"]), tmp_path / "run")
    assert found.train.opponents == (str(new), f"search:5:{new}")


def test_the_advice_to_resume_and_to_change_the_device_can_be_followed(frog, tmp_path):
    run = tmp_path / "my run"
    run.mkdir()
    run_folder.write_settings(run, small_recipe(device="cuda:99"))
    advice = frog("train", "mosquito_race", "--out", run)[2].partition("go on with: frog ")[2]
    status, _, error = frog(*shlex.split(advice))
    assert status == 2 and "use 'auto' or 'cpu'" in error
    assert frog(*shlex.split(advice), "--device", "abacus")[0] == 2
    assert run_folder.read_settings(run).train.device == "cuda:99"
    assert frog(*shlex.split(advice), "--device", "cpu", "--threads", 1)[0] == 0
    assert run_folder.read_settings(run).train.device == "cpu"


def test_commands_are_quoted_for_cmd_on_windows(monkeypatch):
    monkeypatch.setattr(printing, "IS_WINDOWS", True)
    command = printing.command_line("frog", "runs\\one", "C:\\my runs\\a&b", "%PATH%")
    assert command == 'frog runs\\one "C:\\my runs\\a&b" ^%PATH^%'
    game = frog_envs.load("mosquito_race", boxes=[1, 2, 6])
    assert train_command(game) == 'frog train mosquito_race --rule "boxes=[1, 2, 6]"'
