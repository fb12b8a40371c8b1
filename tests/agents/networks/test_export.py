import json
import logging
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

import frog_agents
import frog_envs
from frog_agents.networks import checkpoint
from network_support import Gru, giving
from scale_support import write_policy

WITHOUT_TORCH = """
import sys
sys.modules["torch"] = None
import numpy as np, onnxruntime
session, given = onnxruntime.InferenceSession("policy.onnx"), dict(np.load("given.npz"))
probabilities, values = session.run(["probabilities", "value"], given)
alone = session.run(["probabilities"], {name: rows[:1] for name, rows in given.items()})[0]
np.savez("found.npz", probabilities=probabilities, values=values, alone=alone)
print(session.get_modelmeta().custom_metadata_map["frog"])
"""


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("name", "rules", "options"),
    [
        ("flip_over_frog", {"players": 4, "tiles": "rotating"}, {}),
        ("flip_over_frog", {"head_start": 1}, {"lookahead": True, "discretion": 3}),
        ("mosquito_race", {"players": 2}, {}),
    ],
)
def test_onnxruntime_gives_the_policys_probabilities(frog, caplog, name, rules, options):
    pytest.importorskip("onnxscript")
    from frog_agents.networks.contract import positions

    game = frog_envs.load(name, **rules)
    policy = write_policy(Path("p.safetensors"), game, **options)
    assert frog("export", name, policy, "policy.onnx")[::2] == (0, "")
    # Outside pytest, a logged warning would reach standard error.
    assert [record.message for record in caplog.records if record.levelno >= logging.WARNING] == []
    observations, masks = positions(game, seed=1)
    np.savez("given.npz", observation=observations, action_mask=masks)
    env = os.environ | {"ORT_DISABLE_TELEMETRY": "1"}
    facts = json.loads(subprocess.check_output([sys.executable, "-c", WITHOUT_TORCH], env=env))
    assert facts == {
        "format": "frog-onnx",
        "format_version": 1,
        "game": name,
        "env_version": 0,
        "rules": game.rules,
    }
    agent, found = frog_agents.load(policy, game), dict(np.load("found.npz"))
    expected = agent.probabilities(observations, masks)
    assert len(expected) == 1000 and np.abs(expected - masks / masks.sum(1, keepdims=True)).max() > 0.05
    assert np.abs(found["probabilities"] - expected).max() < 1e-4
    assert np.abs(found["alone"] - expected[:1]).max() < 1e-4
    assert not found["probabilities"][masks == 0].any()
    value = agent.assess({"observation": observations[500], "action_mask": masks[500]})[1]
    assert found["values"].shape == (1000,) and found["values"][500] == pytest.approx(value, abs=1e-4)
    assert b"network.py" not in Path("policy.onnx").read_bytes()


def test_mistakes_are_named_and_no_file_is_lost(frog, monkeypatch):
    policy = write_policy(Path("p.safetensors"), frog_envs.load("mosquito_race"))
    Path("mine.onnx").write_text("mine")
    monkeypatch.setitem(sys.modules, "onnx", None)
    for words, cause in [
        (["greedy", "a.onnx"], "only a trained policy"),
        ([policy, "a.onnx", "--players", 3], "does not fit"),
        ([policy, "mine.onnx"], "--force"),
        ([policy, policy, "--force"], "the policy itself"),
        ([policy, "."], "is a folder"),
        ([policy, "mine.onnx", "--force"], "pip install '.[onnx]'"),
    ]:
        status, _, err = frog("export", "mosquito_race", *words)
        assert status == 2 and cause in err
    assert Path("mine.onnx").read_text() == "mine"


def test_an_outside_games_network_with_memory_is_exported_with_it(quick_frog, liars_dice):
    pytest.importorskip("onnxscript")
    import onnxruntime

    from frog_agents.networks.building import class_name, weights_of

    game = frog_envs.load("liars_dice")
    content = checkpoint.to_bytes(game, checkpoint.Architecture(class_name(Gru), {}), weights_of(Gru(game)))
    Path("p.safetensors").write_bytes(content)
    assert quick_frog("export", "liars_dice", "p.safetensors", "policy.onnx")[::2] == (0, "")
    session, agent = onnxruntime.InferenceSession("policy.onnx"), frog_agents.load("p.safetensors", game)
    state, memory = game.new_state(), np.zeros((1, Gru.memory_size), np.float32)
    state.play_chance(np.random.default_rng(0))
    for moves in (["bid 1-1", "bid 1-2"], ["bid 1-4", "bid 2-1"], []):
        seen = state.observe(0)
        given = {name: array[None] for name, array in seen.items()} | {"memory": memory}
        probabilities, memory = session.run(["probabilities", "next_memory"], given)
        assert probabilities[0] == pytest.approx(agent.assess(seen)[0], abs=1e-5)
        agent.act(seen)
        for move in moves:
            state.play(move)


@pytest.mark.parametrize(
    ("outputs", "cause"),
    [
        (lambda a, v: (a.view(len(a), -1), v), r"batch of 1.*not len\(x\)"),
        (lambda a, v: (a, v + torch.randn_like(v)), "differs from the policy.*in its value"),
    ],
)
def test_a_model_that_is_not_the_network_for_every_batch_is_refused(outputs, cause):
    pytest.importorskip("onnxscript")
    from frog_agents.networks.export import to_onnx

    game = frog_envs.load("mosquito_race")
    with pytest.raises(frog_envs.FrogError, match=cause):
        to_onnx(giving(outputs)(game).eval(), game)


@pytest.fixture
def quick_frog(frog, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    return frog
