"""An episode that is over before the learner's first turn is paid by its first step, in every view."""

import numpy as np
import pytest

from frog_agents.gym.sb3 import make_sb3_vec_env
from frog_agents.gym.single import LearnerEnv
from frog_agents.gym.vector import LearnerVectorEnv
from quirky_game import STAY, quirky

GAMES = 40


def first_steps_of_single_views():
    env = LearnerEnv(quirky(), "random", seat=1)
    for seed in range(GAMES):
        _, info = env.reset(seed=seed)
        _, reward, terminated, _, _ = env.step(STAY)
        assert terminated
        yield bool(info["action_mask"].any()), reward


def test_chance_or_an_opponent_may_end_the_game_first():
    assert set(first_steps_of_single_views()) == {(False, -1), (False, 1), (True, 1)}


@pytest.mark.parametrize("view", ["gymnasium", "sb3"])
def test_the_vector_views_pay_for_a_natural_as_the_single_one_does(view):
    if view == "sb3":
        envs = make_sb3_vec_env(quirky(), GAMES, "greedy", seed=0, seat=1)
        envs.reset()
    else:
        envs = LearnerVectorEnv(quirky(), GAMES, opponent="greedy", seat=1)
        envs.reset(seed=0)
    _, rewards, ended, *_ = envs.step(np.full(GAMES, STAY))
    assert ended.all()
    assert rewards.tolist() == [reward for _, reward in first_steps_of_single_views()]
