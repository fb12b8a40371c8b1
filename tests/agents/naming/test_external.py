import subprocess
import sys
import uuid
import warnings

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecNormalize

import frog_agents
import frog_envs
from frog_envs import FrogError
from frog_train import evaluate, make_sb3_vec_env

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
    probabilities = agent.probabilities(batch.observations, batch.masks)
    likeliest = model.predict(batch.observations, action_masks=batch.masks, deterministic=True)[0]
    assert np.array_equal(probabilities.argmax(axis=1), likeliest)
    assert not probabilities[batch.masks == 0].any()
    drawn = agent.act_batch(batch.observations[[0] * 4000], batch.masks[[0] * 4000])
    assert np.bincount(drawn, minlength=game.num_actions) / 4000 == pytest.approx(probabilities[0], abs=0.03)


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


def test_a_live_model_or_policy_is_an_agent_and_follows_its_weights(game, saved):
    model, batch = MaskablePPO.load(saved[1]), frog_envs.Batch(game, 5, seed=0)
    from_file = evaluate(game, f"sb3:{saved[1]}", games=8).mean_score
    assert [evaluate(game, live, games=8).mean_score for live in (model, model.policy)] == [from_file] * 2
    assert gymnasium.make("FlipOverFrog-v0", opponent=model, seat=1).reset()[1]["action_mask"].any()
    agent = frog_agents.load(model, game)
    model.policy.set_training_mode(True)
    torch.nn.init.zeros_(model.policy.action_net.weight)
    uniform = batch.masks / batch.masks.sum(axis=1, keepdims=True)
    assert agent.probabilities(batch.observations, batch.masks) == pytest.approx(uniform)
    assert model.policy.training
    with pytest.raises(FrogError, match="rescaled"):
        agent.act_batch(batch.observations * np.nan, batch.masks)
    with pytest.raises(FrogError, match="PPO cannot heed an action mask"):
        frog_agents.load(PPO("MlpPolicy", "FlipOverFrog-v0"), game)


def trained_under_vec_normalize(folder, keys=False, **options):
    envs = VecNormalize(make_sb3_vec_env("mosquito_race", 4, seed=0, mask_in_observation=keys), **options)
    model = MaskablePPO("MultiInputPolicy" if keys else "MlpPolicy", envs, n_steps=16, n_epochs=1, seed=0)
    torch.nn.init.normal_(model.learn(64).policy.action_net.weight)
    envs.training = False
    model.save(folder / "model"), envs.save(folder / "statistics.pkl")
    return model, envs


@pytest.mark.parametrize("keys", [False, ("obs", "mask")])
def test_a_model_plays_through_its_vec_normalize_or_warns(tmp_path, keys):
    model, envs = trained_under_vec_normalize(tmp_path, keys)
    race, name = envs.unwrapped.game, f"sb3:{tmp_path}/model"
    normalised, masks = envs.reset(), envs.unwrapped.action_masks()
    raw = envs.get_original_obs()["obs"] if keys else envs.get_original_obs()
    expected = model.policy.get_distribution(
        model.policy.obs_to_tensor(normalised)[0], masks
    ).distribution.probs
    with warnings.catch_warnings(action="error"):
        agents = [
            frog_agents.load(each, race) for each in (model, f"{name}:vecnormalize={tmp_path}/statistics.pkl")
        ]
    for agent in agents:
        assert agent.probabilities(raw, masks) == pytest.approx(expected.detach().numpy(), abs=1e-6)
    for lacking in (name, MaskablePPO.load(tmp_path / "model")):
        with pytest.warns(UserWarning, match="normalised observations.*VecNormalize.save"):
            assert frog_agents.load(lacking, race).probabilities(raw, masks) != pytest.approx(
                expected.detach().numpy(), abs=0.01
            )
    for file, message in (
        ("none", "no VecNormalize statistics at"),
        ("model.zip", "is not what VecNormalize"),
    ):
        with pytest.raises(FrogError, match=message):
            frog_agents.load(f"{name}:vecnormalize={tmp_path / file}", race)


def test_scaled_rewards_alone_need_no_statistics(tmp_path):
    race = trained_under_vec_normalize(tmp_path, norm_obs=False)[1].unwrapped.game
    with warnings.catch_warnings(action="error"):
        assert frog_agents.load(f"sb3:{tmp_path}/model", race).normalizer is None


def test_importing_loads_no_torch():
    code = "import sys, frog_agents.naming.external; assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
