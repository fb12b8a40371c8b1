import numpy as np
import pytest
import torch

import frog_agents
import frog_envs
import frog_train
from frog_envs import FrogError
from frog_train.runs.request import requested_recipe
from frog_train.selfplay.fitting.memory import replay
from frog_train.selfplay.ppo import PPO
from network_support import Gru, Plain
from recall_game import Recall
from training_support import briefly

RACE = frog_envs.load("mosquito_race", players=3)
pytestmark = pytest.mark.usefixtures("short_finals")


class Tally(Plain):
    """Its memory, which it gives as its value, adds up a mark of every observation that reaches it."""

    memory_size = 1

    def forward(self, observations, memory):
        memory = memory + observations.sum(1, keepdim=True)
        return super().forward(observations)[0], memory[:, 0], memory


def test_a_network_with_memory_learns_what_one_without_cannot(tmp_path):
    game, rates = Recall({}), {}
    for network in (Gru, Plain):
        settings = briefly(
            steps=40_000, games=64, rollout=8, batch_size=256, learning_rate=0.03, entropy=0.02
        )
        run = frog_train.train(game, network=network, out=tmp_path / network.__name__, **settings)
        rates[network] = frog_train.evaluate(game, run.out, "random", games=2400).win_rate
    # One who always names the coin wins half of the games against `random`, and ties the rest.
    assert rates == pytest.approx({Gru: 0.75, Plain: 0.5}, abs=0.03)


@pytest.mark.parametrize("pool", [{}, {"opponents": ["random"], "pool_share": 0.5}])
def test_no_memory_reaches_another_seat_or_game_in_training(pool):
    learner = PPO(requested_recipe(RACE, None, None, briefly(network=Tally, games=6, steps=10**6, **pool)))
    rollout, own, ended = learner.actor.rollout, np.zeros((6, 3)), 0
    for _ in range(16):
        learner.collect(lambda: False)
        steps, games = np.nonzero(rollout.seats[:-1] >= 0)
        for step, game in np.ndindex(rollout.dones.shape):
            if (seat := rollout.seats[step, game]) >= 0:
                own[game, seat] += rollout.observations[step, game].sum()
                assert rollout.values[step, game] == pytest.approx(own[game, seat], rel=1e-4)
            if rollout.dones[step, game]:
                own[game], ended = 0, ended + 1
        replayed = replay(learner.network, rollout, torch.from_numpy(steps * 6 + games))[1].detach().numpy()
        assert replayed == pytest.approx(rollout.values[steps, games], rel=1e-4)
    assert ended >= 6


def test_an_agent_with_memory_plays_alike_alone_and_in_a_batch(tmp_path):
    run = frog_train.train(RACE, network=Gru, out=tmp_path, **briefly(snapshots=1, snapshot_steps=500))
    agent = frog_agents.load(f"argmax:{tmp_path}", RACE)

    class Alone:  # gets an instance for each seat and game
        def __init__(self):
            self.inner = frog_agents.load(f"argmax:{tmp_path}", RACE)

        def reset(self, seed):
            self.inner.reset(seed)

        def act(self, observation):
            expected = self.inner.assess(observation)[0].argmax()
            assert self.inner.act(observation) == expected
            return expected

    batched, alone = (frog_train.evaluate(RACE, each, each, games=6) for each in (agent, Alone()))
    assert (batched.mean_score, batched.mean_moves) == (alone.mean_score, alone.mean_moves)
    assert frog_train.resume(tmp_path, steps=500).steps >= run.steps + 500
    found = frog_train.exploit(
        RACE, run.agent(), warm=True, games=6, search_games=0, steps=300, out=tmp_path / "attack"
    )
    assert [attack.name for attack in found.attacks] == ["warm learner"]
    for refused in (
        lambda: frog_agents.load(f"search:20:{tmp_path}", RACE),
        lambda: frog_train.train(RACE, network=Gru, algorithm="maskable_ppo"),
    ):
        with pytest.raises(FrogError, match="with memory"):
            refused()
