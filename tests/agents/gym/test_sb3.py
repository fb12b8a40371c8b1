import multiprocessing

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium.utils.env_checker import data_equivalence
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv

import frog_envs
from frog_agents.gym.sb3 import make_sb3_vec_env
from gym_support import IDS, First, Last, finished_history, legal_actions

FLIP = IDS["flip_over_frog"]
BRIEF = {"n_steps": 64, "batch_size": 64, "n_epochs": 1, "seed": 0}


@pytest.mark.filterwarnings("ignore:Illegal move made")
def test_sb3_accepts_the_single_view():
    check_env(gymnasium.make(FLIP))


@pytest.mark.parametrize("name", IDS)
def test_stock_maskable_ppo_trains_on_the_id_alone(name):
    model = MaskablePPO("MlpPolicy", IDS[name], **BRIEF).learn(128)
    assert min(episode["l"] for episode in model.ep_info_buffer) > 5  # no forfeits


@pytest.mark.parametrize("start_method", multiprocessing.get_all_start_methods())
def test_and_in_subprocesses(start_method):
    envs = make_vec_env(
        FLIP,
        env_kwargs={"opponent": "greedy", "on_illegal": "raise"},
        vec_env_cls=SubprocVecEnv,
        vec_env_kwargs={"start_method": start_method},
    )
    try:
        assert MaskablePPO("MlpPolicy", envs, **BRIEF).learn(64).ep_info_buffer
    finally:
        envs.close()


@pytest.mark.parametrize("name", IDS)
def test_the_vec_env_matches_dummy_vec_env(name):
    pool = [First(), Last()]
    native = make_sb3_vec_env(frog_envs.load(name, players=3), 3, pool, seed=5).unwrapped
    dummy = DummyVecEnv([lambda: gymnasium.make(IDS[name], players=3, opponent=pool)] * 3)
    dummy.seed(5)
    for envs in (native, dummy):
        envs.set_options([{}, {"moves": finished_history(name, players=3)[0][:20]}, {}])
    assert np.array_equal(native.reset(), dummy.reset())
    rng, endings = np.random.default_rng(0), 0
    for _ in range(70):
        assert np.array_equal(get_action_masks(native), get_action_masks(dummy))
        actions = legal_actions(native.action_masks(), rng)
        results = [envs.step(actions) for envs in (native, dummy)]
        assert data_equivalence(*((*result[:3], tuple(result[3])) for result in results), exact=True)
        assert data_equivalence(tuple(native.reset_infos), tuple(dummy.reset_infos))
        endings += results[0][2].sum()
    assert endings > 3
    assert native.get_attr("seat", [2, 0]) == dummy.get_attr("seat", [2, 0])
    assert np.array_equal(native.get_attr("action_masks", 1)[0](), dummy.get_attr("action_masks", 1)[0]())
    assert not native.has_attr("nothing")


def test_stock_maskable_ppo_learns_on_the_vec_env():
    torch.set_num_threads(1)  # more would spin beside the other tests
    envs = make_sb3_vec_env("mosquito_race", 256, seed=0, on_illegal="raise")
    model = MaskablePPO(
        "MlpPolicy", envs, n_steps=32, batch_size=1024, n_epochs=2, learning_rate=5e-3, seed=0
    )
    model.learn(80_000)
    assert model.ep_info_buffer
    assert evaluate_policy(model, envs, n_eval_episodes=1024)[0] > 0.15
