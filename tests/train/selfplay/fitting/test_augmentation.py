import numpy as np
import pytest
import torch
from torch import nn

import frog_agents
import frog_envs
from frog_envs import FrogError
from frog_train.runs.request import requested_recipe
from frog_train.selfplay.fitting.augmentation import Augmenter
from frog_train.selfplay.fitting.memory import replay
from frog_train.selfplay.ppo import PPO
from frog_train.selfplay.training import train
from training_support import briefly, small_recipe, weights

FROG = frog_envs.load("flip_over_frog")


class Sums(frog_agents.Network):
    """Its value is the sum, over its seat's turns, of a figure that tells the symmetries apart."""

    memory_size = 1

    def __init__(self, game):
        super().__init__(game)
        self.logits = nn.Linear(game.observation_size, game.num_actions)

    def forward(self, observations, memory):
        memory = memory + observations @ torch.linspace(0, 0.01, observations.shape[1])[:, None]
        return self.logits(observations), memory[:, 0], memory


def test_an_observation_its_mask_and_its_move_take_the_same_symmetry():
    batch = frog_envs.Batch(FROG, 48, 0)
    for _ in range(6):
        batch.step(batch.masks.argmax(1))
    actions = batch.masks.argmax(1)
    columns = {"observations": batch.observations, "masks": batch.masks, "actions": actions}
    columns["probabilities"] = np.eye(FROG.num_actions)[actions]
    tensors = {name: torch.from_numpy(each) for name, each in columns.items()}
    found = Augmenter(Sums(FROG), np.random.default_rng(0)).transformed(tensors, np.arange(48))
    for row, (order, action_order) in enumerate(FROG.symmetries):
        assert found["observations"][row].tolist() == batch.observations[row, order].tolist()
        assert found["masks"][row].tolist() == batch.masks[row, action_order].tolist()
        assert action_order[found["actions"][row]] == actions[row]
        assert found["probabilities"][row, found["actions"][row]] == 1


def test_a_memory_meets_one_symmetry_through_a_whole_game():
    learner = PPO(requested_recipe(FROG, None, None, briefly(network=Sums, augment=True, games=4, rollout=8)))
    orders = np.array([order for order, _ in FROG.symmetries])
    fitting, own, ended, changed = np.ones((4, 48), bool), np.zeros((4, 2)), 0, 0
    for _ in range(12):
        rollout = learner.collect(lambda: False)
        played = rollout.observations.copy()
        learner.fitter.augmenter.transform_games(rollout)
        changed += (played != rollout.observations).any(2).sum()
        values = replay(learner.network, rollout, torch.arange(32))[1].reshape(8, 4)
        for step, game in np.ndindex(8, 4):
            seen, seat = rollout.observations[step, game], rollout.seats[step, game]
            fitting[game] &= (played[step, game][orders] == seen).all(1)
            own[game, seat] += seen @ np.linspace(0, 0.01, len(seen))
            assert fitting[game].any()
            assert values[step, game].item() == pytest.approx(own[game, seat], rel=1e-4)
            if rollout.dones[step, game]:
                fitting[game], own[game], ended = True, 0, ended + 1
    assert ended >= 4
    assert changed > 300


@pytest.mark.parametrize("algorithm", ["ppo", "maskable_ppo"])
def test_augment_changes_what_is_learnt_and_repeats(tmp_path, algorithm):
    for name, augment in (("plain", False), ("a", True), ("b", True)):
        settings = {"algorithm": algorithm, "network": "mlp", "steps": 500, "evaluations": 0}
        train(small_recipe("flip_over_frog", augment=augment, **settings), tmp_path / name)
    assert weights(tmp_path / "a") == weights(tmp_path / "b") != weights(tmp_path / "plain")


@pytest.mark.parametrize(
    ("game", "cause"), [("mosquito_race", "mosquito_race has none"), ("flip_over_frog", "network own")]
)
def test_augment_is_refused_where_it_can_do_nothing(tmp_path, game, cause):
    with pytest.raises(FrogError, match=cause):
        train(small_recipe(game, augment=True), tmp_path)
