import subprocess
import sys
import uuid

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import PPO

import frog_agents
import frog_envs
from frog_envs import FrogError

SOURCE = """
class First:
    def __init__(self, game, seed):
        self.given = game, seed

    def act(self, observation):
        return observation["action_mask"].argmax()

def nothing(game, seed):
    return None

def failing(game, seed):
    raise KeyError("weights")
"""


@pytest.fixture
def game():
    return frog_envs.load("flip_over_frog")


@pytest.fixture
def module(tmp_path, monkeypatch):
    """The name of a module in the current folder, which is not on the path, as under the `frog` command."""
    name = f"mine_{uuid.uuid4().hex}"
    (tmp_path / f"{name}.py").write_text(SOURCE)
    (tmp_path / "needy.py").write_text("import not_installed")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [entry for entry in sys.path if entry])
    return name


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    model = MaskablePPO("MlpPolicy", "frog_envs:FlipOverFrog-v0", policy_kwargs={"net_arch": [8]}, seed=0)
    torch.nn.init.normal_(model.policy.action_net.weight)
    file = tmp_path_factory.mktemp("sb3") / "model.zip"
    model.save(file)
    return model, file


def test_a_factory_in_the_current_folder_gets_the_game_and_seed(game, module):
    assert frog_agents.load(f"python:{module}:First", game, 7).given == (game, 7)


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("{}", "must be python:MODULE:NAME"),
        ("./{}.py:First", "must be python:MODULE:NAME"),
        ("nowhere.deep:make", "no module nowhere.deep is installed or in the current folder"),
        ("needy:make", "importing needy raised .*not_installed"),
        ("{}:nothin", "has no 'nothin'; did you mean 'nothing'"),
        ("{}:nothing", "gave None, which has no act method"),
        ("{}:failing", r"failing\(game, seed\) raised KeyError\('weights'\)"),
    ],
)
def test_a_bad_factory_is_named(game, module, target, message):
    with pytest.raises(FrogError, match=message):
        frog_agents.load(f"python:{target.format(module)}", game)


def test_an_sb3_agent_samples_its_models_policy(game, saved):
    model, file = saved
    agent, batch = frog_agents.load(f"sb3:{file}", game, 0), frog_envs.Batch(game, 50, seed=0)
    odds = agent.probabilities(batch.observations, batch.masks)
    likeliest = model.predict(batch.observations, action_masks=batch.masks, deterministic=True)[0]
    assert np.array_equal(odds.argmax(axis=1), likeliest)
    assert not odds[batch.masks == 0].any()
    drawn = agent.act_batch(batch.observations[[0] * 4000], batch.masks[[0] * 4000])
    assert np.bincount(drawn, minlength=game.num_actions) / 4000 == pytest.approx(odds[0], abs=0.03)


def test_its_seed_repeats_and_the_callers_generators_are_left_alone(game, saved):
    batch, before = frog_envs.Batch(game, 50, seed=0), (torch.get_rng_state(), np.random.get_state()[1])
    agents = [frog_agents.load(f"sb3:{saved[1].with_suffix('')}", game, seed) for seed in (1, 1, 2)]
    one, same, other = (agent.act_batch(batch.observations, batch.masks).tolist() for agent in agents)
    assert one == same != other
    assert torch.equal(before[0], torch.get_rng_state())
    assert np.array_equal(before[1], np.random.get_state()[1])


def test_a_model_trained_on_pettingzoos_dict_loads_too(game, tmp_path):
    env = gymnasium.make("frog_envs:FlipOverFrog-v0").unwrapped
    env.observation_space = frog_envs.flip_over_frog_v0.env().observation_space("player_0")
    MaskablePPO("MultiInputPolicy", env).save(tmp_path / "dict.zip")
    batch = frog_envs.Batch(game, 5, seed=0)
    actions = frog_agents.load(f"sb3:{tmp_path}/dict.zip", game).act_batch(batch.observations, batch.masks)
    assert batch.masks[range(5), actions].all()


def test_a_bad_model_is_named(game, saved, tmp_path):
    (tmp_path / "text.zip").write_text("hello")
    PPO("MlpPolicy", "frog_envs:FlipOverFrog-v0").save(tmp_path / "plain.zip")
    for file, message in [
        ("missing.zip", "there is no such file"),
        ("text.zip", "is not a MaskablePPO model"),
        ("plain.zip", "its policy is ActorCriticPolicy"),
    ]:
        with pytest.raises(FrogError, match=message):
            frog_agents.load(f"sb3:{tmp_path / file}", game)
    with pytest.raises(FrogError, match=rf"shape \({game.observation_size},\).*players=3"):
        frog_agents.load(f"sb3:{saved[1]}", frog_envs.load("flip_over_frog", players=3))


def test_importing_loads_no_torch():
    code = "import sys, frog_agents.external; assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
