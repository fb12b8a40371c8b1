"""Each term of each loss, and the optimiser's step, against values worked by hand."""

from math import log
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from frog_agents.networks.network import MASKED
from frog_train.runs.settings import TrainSettings
from frog_train.selfplay.fitting.fitter import Minibatch
from frog_train.selfplay.fitting.optimisers import MuonAndAdam
from frog_train.selfplay.ppo import PPO
from frog_train.selfplay.sarsa import Sarsa
from training_support import small_recipe

# The policy gave 1/2 to each of two legal actions, and now gives 3/4 and 1/4. So ratios are 1.5 and 0.5.
ENTROPY = -(0.75 * log(0.75) + 0.25 * log(0.25))
KL = 0.75 * log(1.5) + 0.25 * log(0.5)


def ppo(actions, advantages, entropy_weight=0.0, progress=0.0, **settings):
    rows = len(actions)
    logits = torch.tensor([[log(3), 0, MASKED]] * rows, requires_grad=True)
    old, values, returns = torch.tensor([[0.5, 0.5, 0]] * rows), torch.full((rows,), 0.4), torch.ones(rows)
    network = SimpleNamespace(memory_size=0, masked=lambda *_: (logits, values))
    even = torch.tensor([[0, 0, MASKED]] * rows)
    magnet = SimpleNamespace(memory_size=0, masked=lambda *_: (even, values))
    learner = PPO.__new__(PPO)
    learner.network, learner.averages = network, {"magnet": SimpleNamespace(network=magnet)}
    learner.settings, learner.entropy_weight = TrainSettings(**settings), entropy_weight
    learner.progress = progress
    targets = {"probabilities": old, "advantages": torch.tensor(advantages), "returns": returns}
    minibatch = Minibatch(observations=None, masks=old > 0, actions=torch.tensor(actions), **targets)
    loss, figures = PPO.loss(learner, minibatch)
    loss.backward()
    return loss.item(), {name: value.item() for name, value in figures.items()}, logits.grad[0].tolist()


@pytest.mark.parametrize(
    ("action", "advantage", "policy_loss", "slope"),
    [
        (0, 2.0, -2 * 1.2, 0),  # a good move has risen enough
        (0, -2.0, 2 * 1.5, 2 * 1.5 * 0.25),  # a bad move has risen: all of that counts
        (1, 2.0, -2 * 0.5, 2 * 0.5 * 0.75),  # a good move has fallen: all of that counts
        (1, -2.0, 2 * 0.8, 0),  # a bad move has fallen enough
    ],
)
def test_clipping_stops_only_what_has_gone_far_enough(action, advantage, policy_loss, slope):
    _, figures, gradient = ppo([action], [advantage], clip_range=0.2)
    assert figures["policy_loss"] == pytest.approx(policy_loss)
    assert gradient == pytest.approx([slope, -slope, 0], abs=1e-6)


def test_ppos_terms_and_their_signs():
    loss, figures, _ = ppo([0, 1], [2.0, 1.0], 0.1, value_weight=0.5, kl_weight=3, clip_range=0.2)
    assert figures == pytest.approx(
        {
            "policy_loss": -(2 * 1.2 + 0.5) / 2,
            "value_loss": 0.36,
            "entropy": ENTROPY,
            "approx_kl": (0.5 - log(1.5) - 0.5 - log(0.5)) / 2,
            "clip_fraction": 1,
            "kl": KL,
        },
        abs=1e-6,
    )
    assert loss == pytest.approx(-1.45 + 0.5 * 0.36 - 0.1 * ENTROPY + 3 * KL, abs=1e-6)


@pytest.mark.parametrize("pull", [{"entropy_weight": 1.0}, {"kl_weight": 1.0}])
def test_entropy_and_the_kl_term_pull_back_towards_even(pull):
    slope = 0.75 * 0.25 * log(3)
    assert ppo([0], [0.0], **pull)[2] == pytest.approx([slope, -slope, 0], abs=1e-6)


@pytest.mark.parametrize(
    ("setting", "name", "value"),
    [("magnet_weight", "magnet_kl", log(4 / 3) / 2), ("barrier_weight", "barrier", log(16 / 3) / 2)],
)
def test_the_magnet_and_the_barrier_pull_by_the_gap_in_probability(setting, name, value):
    loss, figures, gradient = ppo([0], [0.0], value_weight=0, **{setting: 2})
    assert (figures[name], loss) == pytest.approx((value, 2 * value))
    assert gradient == pytest.approx([2 * 0.25, -2 * 0.25, 0], abs=1e-6)


def test_the_barrier_fades_over_the_run():
    start, end = (ppo([0], [0.0], progress=each, value_weight=0, barrier_weight=1)[0] for each in (0, 1))
    assert end == pytest.approx(0.15 * start)


def test_balance_weighs_a_repeated_row_less_and_asks_the_network_once():
    observations, masks = (
        torch.tensor([[0.0], [1], [1], [1], [1], [1]]),
        torch.tensor([[1, 1]] * 5 + [[1, 0]]),
    )
    asked, learner = [], PPO.__new__(PPO)

    def masked(rows, masks):
        asked.append(len(rows))
        return torch.zeros(masks.shape), rows[:, 0]

    learner.network, learner.entropy_weight = SimpleNamespace(memory_size=0, masked=masked), 0
    learner.settings = TrainSettings(balance=0.5)
    targets = {
        "probabilities": torch.full((6, 2), 0.5),
        "advantages": torch.eye(6)[0],
        "returns": torch.zeros(6),
    }
    minibatch = Minibatch(observations=observations, masks=masks, actions=torch.zeros(6).long(), **targets)
    figures = learner.loss(minibatch)[1]
    # The rows weigh 1, four times 1/2, and 1.
    assert (figures["policy_loss"], figures["value_loss"]) == pytest.approx((-1 / 4, 3 / 4))
    assert asked == [3] and minibatch.values.tolist() == [0, 1, 1, 1, 1, 1]


def test_sarsas_terms():
    ratings, returns = torch.tensor([0.5, -0.5]), torch.tensor([1.0, 0.5])
    guess, secrets = torch.tensor([[log(3), 0]] * 2), torch.tensor([0, 1])
    terms = {"guess_loss": torch.nn.functional.cross_entropy(guess, secrets)}
    network = SimpleNamespace(rate_played=lambda *_: (ratings, terms))
    learner = SimpleNamespace(network=network, settings=TrainSettings(value_weight=0.2))
    loss, figures = Sarsa.loss(
        learner, Minibatch(observations=None, actions=None, labels=None, returns=returns)
    )
    guess_loss = -(log(0.75) + log(0.25)) / 2
    assert [each.item() for each in figures.values()] == pytest.approx([(0.25 + 1) / 2, guess_loss])
    assert loss.item() == pytest.approx(0.2 * 0.625 + guess_loss)


@pytest.mark.parametrize(("game", "algorithm"), [("flip_over_frog", Sarsa), ("mosquito_race", PPO)])
def test_a_seats_last_decision_has_the_games_result_as_its_target(game, algorithm):
    learner = algorithm(small_recipe(game, games=4, rollout=128))
    rollout = learner.collect(lambda: False)
    *_, returns, known = learner.estimate(rollout)
    ends = rollout.dones.nonzero()
    assert len(ends[0]) >= 4 and known[ends].all()
    assert returns[ends] == pytest.approx(rollout.rewards[(*ends, rollout.seats[ends])], abs=1e-6)


def test_ppo_is_given_the_policy_that_played_and_standardised_advantages():
    learner, given = PPO(small_recipe()), []  # its learning rate is 0 outside an iteration
    learner.loss = lambda minibatch: given.append(minibatch) or PPO.loss(learner, minibatch)
    rollout = learner.collect(lambda: False)
    _, returns, known = learner.estimate(rollout)
    learner.update(rollout)
    (minibatch,) = given
    logits, _ = learner.network.masked(minibatch.observations, minibatch.masks)
    assert logits.softmax(1).detach().numpy() == pytest.approx(minibatch.probabilities.numpy(), abs=1e-5)
    advantages = minibatch.advantages
    assert (advantages.mean().item(), advantages.std(correction=0).item()) == pytest.approx((0, 1), abs=1e-4)
    assert np.array_equal(np.sort(minibatch.returns), np.sort(returns[known]))


@pytest.mark.parametrize("shape", [(2, 4), (2, 1, 2, 2)])
def test_muon_steps_alike_along_strong_and_weak_directions(shape):
    network = torch.nn.ModuleDict({"hidden": torch.nn.Module(), "value_out": torch.nn.Linear(1, 1)})
    network.hidden.weight = weight = torch.nn.Parameter(torch.zeros(shape))
    weight.grad = torch.tensor([[10.0, 0, 0, 0], [0, -1, 0, 0]]).reshape(shape)
    optimiser = MuonAndAdam(network)
    optimiser.param_groups[0]["lr"] = 0.5
    optimiser.step()
    step = weight.detach().reshape(2, 4) / (0.5 * 0.2 * 4**0.5)
    assert step.numpy() == pytest.approx(np.array([[-1, 0, 0, 0], [0, 1, 0, 0]]), abs=0.35)
