import json
import shlex
import shutil
import struct
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

import frog_agents
import frog_envs
from frog_agents.networks import checkpoint, pretrained
from frog_envs import FrogError
from frog_play.opponents import default_opponent
from frog_train import evaluate
from frog_train.runs.metrics import read_metrics
from frog_train.runs.recipe import read_recipe
from frog_train.runs.run_folder import read_results
from frog_train.selfplay.training import resume

ROOT = Path(__file__).parents[3]
SAMPLES = ROOT / "tests" / "data" / "formats"
RACE = frog_envs.load("mosquito_race")
SHIPPED = [(name, {"players": players}) for name in frog_envs.GAMES for players in (2, 3, 4)] + [
    ("flip_over_frog", {"tiles": "rotating"})
]


def rewritten(tmp_path, weights=None, **changes):
    facts, arrays = checkpoint.unpack(pretrained.file_for(RACE), checkpoint.FORMAT, 1)
    path = tmp_path / "policy.safetensors"
    safetensors.numpy.save_file(arrays | (weights or {}), path, {"frog": json.dumps(facts | changes)})
    return path


@pytest.mark.parametrize(("name", "rules"), SHIPPED)
def test_each_shipped_agent_is_small_has_a_recipe_and_beats_random(name, rules):
    game = frog_envs.load(name, **rules)
    file = pretrained.file_for(game)
    assert file.stat().st_size < 10**6
    recipe = read_recipe(ROOT / "configs" / f"{file.stem}.toml")
    assert recipe.game == game
    assert checkpoint.read(file).network == (
        "own",
        {"width": recipe.train.width, "depth": recipe.train.depth, **recipe.train.network_options},
    )
    assert evaluate(game, "pretrained", games=600).low > 1 / game.players + 0.1


@pytest.mark.parametrize(
    ("name", "rules"),
    [
        (
            "flip_over_frog",
            {"players": 3, "memory": False, "tiles": [{"name": "ell", "arrows": ["N", "E"], "count": 6}]},
        ),
        ("mosquito_race", {"deck": {"fish": 1}, "boxes": [2, 4], "swap": "any", "miss": 0.1}),
    ],
)
def test_other_rules_get_the_command_that_trains_for_them(frog, tmp_path, name, rules):
    game = frog_envs.load(name, **rules)
    with pytest.raises(FrogError, match="make one with: frog train") as caught:
        frog_agents.load("pretrained", game)
    command = shlex.split(str(caught.value).partition("make one with: frog ")[2])
    assert frog(*command, "--steps", 1, "--threads", 1, "--out", tmp_path)[0] == 0
    assert checkpoint.read(tmp_path / checkpoint.FILE_NAME).game == game


@pytest.mark.parametrize("name", frog_envs.GAMES)
def test_a_version_1_run_opens_plays_as_it_did_and_resumes(tmp_path, name):
    run = shutil.copytree(SAMPLES / f"run-v1-{name}", tmp_path / "run")
    stored = json.loads((SAMPLES / f"run-v1-{name}.json").read_text())
    state = read_recipe(run / "settings.toml").game.new_state()
    for move in stored["moves"]:
        state.play(move)
    odds, value = frog_agents.load(run, state.game).assess(state.observe(state.player))
    assert odds[odds > 0] == pytest.approx(stored["probabilities"], abs=1e-4)
    assert value == pytest.approx(stored["value"], abs=1e-4)
    lines, policy = read_metrics(run), (run / checkpoint.FILE_NAME).read_bytes()
    assert resume(run).steps == lines[-1]["steps"]
    assert (run / checkpoint.FILE_NAME).read_bytes() == policy
    assert resume(run, steps=500).steps >= lines[-1]["steps"] + 500
    assert read_metrics(run)[: len(lines)] == lines


def test_a_version_2_policy_and_a_runs_results_open():
    saved = checkpoint.read(SAMPLES / "run-v1-policy-v2" / checkpoint.FILE_NAME)
    assert saved.network == ("mlp", {"width": 4, "depth": 1})
    stored = read_results(saved.path.parent)["greedy"]
    again = evaluate(saved.game, saved.path, "greedy", games=stored.games)
    assert again.win_rate == pytest.approx(stored.win_rate, abs=0.01)


def test_a_version_1_recipe_opens():
    recipe = read_recipe(SAMPLES / "recipe-v1.toml")
    assert recipe.game == frog_envs.load("mosquito_race", players=3, deck={"fish": 4})
    assert (recipe.train.steps, recipe.train.opponents, recipe.train.entropy) == (10**6, ("greedy",), 0.05)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"format": "other"}, "not a frog-policy checkpoint"),
        ({"format_version": 3}, "newer than 2"),
        ({"format_version": "1"}, "damaged"),
        ({"env_version": 1}, "no version 1 of mosquito_race"),
        ({"rules": {"players": 99}}, "players=99"),
        ({"rules": 3}, "damaged"),
        ({"network": {"width": 10**9, "depth": 2}}, "width must be"),
        ({"network": {"width": 1024, "depth": 16}}, "too few weights"),
        ({"network": {"width": 3, "depth": 1}}, "do not fit its network"),
        ({"weights": {"first.bias": np.full(1, np.nan, np.float32)}}, "not finite"),
    ],
)
def test_a_foreign_newer_or_absurd_checkpoint_is_refused(tmp_path, changes, cause):
    with pytest.raises(FrogError, match=cause):
        frog_agents.load(rewritten(tmp_path, **changes), RACE)


def test_a_truncated_file_or_one_that_claims_terabytes_is_refused(tmp_path):
    whole = pretrained.file_for(RACE).read_bytes()
    header = json.dumps({"w": {"dtype": "F32", "shape": [10**12], "data_offsets": [0, 4 * 10**12]}}).encode()
    for content in (
        b"",
        whole[:5],
        whole[:100],
        whole[:-1],
        b"PK\3\4" * 9,
        struct.pack("<Q", len(header)) + header,
    ):
        (tmp_path / "policy.safetensors").write_bytes(content)
        with pytest.raises(FrogError, match="truncated, damaged or not a safetensors file"):
            frog_agents.load(tmp_path, RACE)


def test_a_checkpoint_that_cannot_fit_names_the_difference():
    file = pretrained.file_for(RACE)
    with pytest.raises(FrogError, match="plays mosquito_race_v0, not flip_over_frog"):
        frog_agents.load(file, frog_envs.load("flip_over_frog"))
    with pytest.raises(FrogError, match="players=2, not 3"):
        frog_agents.load(file, frog_envs.load("mosquito_race", players=3))
    assert evaluate(frog_envs.load("mosquito_race", miss=0.1), str(file), games=2).games == 2


def test_a_trained_agent_brings_its_rules_and_a_built_in_name_wins_over_a_folder(frog, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("greedy").mkdir()
    shutil.copy(pretrained.file_for(frog_envs.load("mosquito_race", players=3)), "greedy/policy.safetensors")
    for words, players in ((["greedy"], 2), (["./greedy"], 3), (["random", "search:4:./greedy"], 3)):
        assert (
            json.loads(frog("eval", "mosquito_race", *words, "--games", 3, "--json")[1])["rules"]["players"]
            == players
        )
    assert "players=3, not 2" in frog("eval", "mosquito_race", "./greedy", "--players", 2)[2]


def test_a_policy_samples_and_argmax_takes_the_likeliest():
    game = frog_envs.load("flip_over_frog")
    batch = frog_envs.Batch(game, 1, 0)
    rows = (batch.observations.repeat(4000, 0), batch.masks.repeat(4000, 0))
    agent = frog_agents.load("pretrained", game, 0)
    odds = agent.probabilities(batch.observations, batch.masks)[0]
    assert odds[batch.masks[0] == 0].sum() == 0
    assert np.bincount(agent.act_batch(*rows), minlength=len(odds)) / 4000 == pytest.approx(odds, abs=0.03)
    assert odds[frog_agents.load("argmax:pretrained", game).act_batch(*rows)] == pytest.approx(
        odds.max(), abs=1e-5
    )


def test_pretrained_plays_other_rules_that_it_fits_with_a_warning():
    game = frog_envs.load("flip_over_frog", rematches=0)
    with pytest.warns(UserWarning, match=r"with rematches=\d+, not 0.*frog train flip_over_frog --rule"):
        agent = frog_agents.load("pretrained", game, 0)
    assert evaluate(game, agent, "random", games=40).win_rate > 0.8
    assert default_opponent(game) == "expert"
