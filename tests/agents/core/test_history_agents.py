"""Agents with perfect recall."""

import numpy as np
import pytest

import frog_train
from frog_agents import AgentError
from frog_agents.core.player import Player
from frog_agents.gym.single import LearnerEnv
from frog_agents.gym.vector import LearnerVectorEnv


class Candid:
    def __init__(self, reply=None):
        self.seen, self.reply = set(), reply

    def act_history(self, history):
        self.seen.add(tuple(history))
        return self.reply or ("bet" if "deal king" in history else "pass")

    def move_probabilities(self, history):
        return self.reply


def test_it_is_told_all_that_its_seat_has_seen_and_no_more(kuhn_poker):
    agent = Candid()
    frog_train.evaluate(kuhn_poker, agent, "random", games=300)
    assert len(agent.seen) == 11  # of the 12 information sets; it never passes a king
    assert ("deal jack", "deal ?", "pass", "bet") in agent.seen
    assert all(history.count("deal ?") == 1 for history in agent.seen)


def test_it_is_an_opponent_in_the_views_which_pay_the_payoff(kuhn_poker):
    env, rewards = LearnerEnv(kuhn_poker, opponent=Candid(), seat=0), set()
    for seed in range(20):
        env.reset(seed=seed)
        rewards.add(env.step(1)[1])
    envs = LearnerVectorEnv(kuhn_poker, 20, opponent=Candid(), seat=0)
    envs.reset(seed=0)
    assert rewards == set(envs.step(np.ones(20, int))[1]) == {1, -2}


def test_an_illegal_move_stops_the_match(kuhn_poker):
    with pytest.raises(AgentError, match="moved illegally: 'raise'") as caught:
        frog_train.evaluate(kuhn_poker, Candid("raise"), games=2)
    assert len(caught.value.history) == 2


def test_its_probabilities_are_checked(kuhn_poker):
    def probabilities(given):
        return Player(Candid(given), kuhn_poker, "candid").move_probabilities(["deal ?"], ["pass", "bet"])

    assert probabilities({"bet": 1, "raise": 0}).tolist() == [0, 1]
    for given, problem in [
        ({"bet": 0.5}, "sum to 0.5"),
        ({"raise": 1}, "no legal move"),
        ({"bet": 2, "pass": -1}, "a dict of probabilities"),
        ({"bet": np.nan}, "a dict of probabilities"),
        ([0.5, 0.5], "a dict of probabilities"),
    ]:
        with pytest.raises(AgentError, match=problem):
            probabilities(given)
