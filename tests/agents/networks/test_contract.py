"""What the library relies on in a user's network at play, however it arrives."""

import random
import threading

import numpy as np
import pytest
import torch
from torch import nn

import frog_agents
import frog_envs
from frog_agents.networks import checkpoint, isolation, pretrained
from frog_agents.networks.building import class_name, new_network, weights_of
from frog_agents.networks.contract import trial_rows
from frog_agents.search.guided import SearchAgent
from frog_envs import FrogError
from frog_play.review.judge import Judge
from frog_train import evaluate
from network_support import Gru, Noisy, Plain, Zoo, float64_default, generator_states, giving

RACE, FROG = frog_envs.load("mosquito_race"), frog_envs.load("flip_over_frog")


def stored(network, folder):
    architecture = checkpoint.Architecture(class_name(type(network)), {})
    path = folder / checkpoint.FILE_NAME
    path.write_bytes(checkpoint.to_bytes(network.game, architecture, weights_of(network)))
    return path


class Centred(Plain):
    def forward(self, observations):
        return super().forward(observations - observations.mean(0))


class Drifting(Plain):
    def __init__(self, game):
        super().__init__(game)
        self.register_buffer("mean", torch.zeros(game.observation_size))

    def forward(self, observations):
        self.mean.lerp_(observations.mean(0), 0.5)
        return super().forward(observations - self.mean)


@pytest.mark.parametrize(
    ("network", "cause"),
    [
        (giving(lambda a, v: (a * torch.nan, v)), "logits that are not finite"),
        (giving(lambda a, v: (a - torch.inf, v)), "logits that are not finite"),
        (giving(lambda a, v: (a, v / 0)), "values that are not finite"),
        (giving(lambda a, v: (a[:, :1], v)), "logits of shape"),
        (giving(lambda a, v: (a, v.mean())), "values of shape"),
        (giving(lambda a, v: (a.view(7, -1), v)), "Wrong: forward"),
        (giving(lambda a, v: (a.softmax(0), v)), "depend on the other rows"),
        (giving(lambda a, v: (a, v + len(v))), "depend on the other rows"),
        (giving(lambda a, v: (a + torch.randn_like(a), v - v.mean())), "depend on the other rows"),
        (Drifting, "changes its own mean"),
        (lambda game: Plain(game).double(), r"call \.float\(\)"),
    ],
)
def test_an_unsound_live_network_is_refused_and_left_as_it_was(network, cause):
    torch.manual_seed(0)
    network = network(RACE)
    before = weights_of(network)
    with pytest.raises(FrogError, match=cause):
        frog_agents.load(network, RACE)
    np.testing.assert_equal(weights_of(network), before)


@pytest.mark.parametrize(
    "outputs",
    [
        lambda a, v: (a.squeeze(), v.squeeze()),
        lambda a, v: (a.double(), v.double()),
        lambda a, v: (a.bfloat16(), v.bfloat16()),
    ],
)
def test_a_harmless_habit_is_let_in(outputs):
    network = giving(outputs)(RACE).requires_grad_(False)
    assert evaluate(RACE, network, games=2).games == 2


def test_a_stored_network_that_mixes_rows_opens_with_a_warning(tmp_path):
    with pytest.warns(UserWarning, match="depend on the other rows"):
        assert evaluate(RACE, stored(Centred(RACE), tmp_path), games=2).games == 2


def test_a_generator_that_no_seed_reaches_gets_a_warning():
    own = torch.Generator()
    with pytest.warns(UserWarning, match="may not repeat"):
        frog_agents.load(giving(lambda a, v: (a + torch.randn(a.shape, generator=own), v))(RACE), RACE)


@pytest.mark.parametrize("kind", [Plain, Gru])
def test_outputs_are_checked_at_every_move(kind):
    network = kind(RACE)
    agent = frog_agents.load(network, RACE)
    network.critic.bias.data.fill_(torch.nan)
    with pytest.raises(FrogError, match="values that are not finite"):
        evaluate(RACE, agent, games=2)


@pytest.mark.parametrize("game", [RACE, FROG], ids=str)
def test_finite_weights_that_overflow_stop_a_policy_a_search_and_a_judge(game, tmp_path):
    saved, path = checkpoint.read(pretrained.file_for(game)), tmp_path / checkpoint.FILE_NAME
    huge = {name: each * np.float32(1e20) for name, each in saved.weights.items()}
    path.write_bytes(checkpoint.to_bytes(game, saved.network, huge))
    for name in (path, f"search:2:{path}"):
        with pytest.raises(FrogError, match="not finite"):
            frog_agents.load(name, game).act_batch(*trial_rows(game, 0))
    with pytest.raises(FrogError, match="not finite"):
        Judge(game, str(path))


def test_a_live_network_plays_in_evaluation_mode_and_keeps_its_own_modes():
    network, rows = Zoo(RACE), trial_rows(RACE, 0)
    agent = frog_agents.load(network, RACE)
    network.norm.eval()
    modes, before = [each.training for each in network.modules()], weights_of(network)
    found = agent.probabilities(*rows)
    assert [each.training for each in network.modules()] == modes
    np.testing.assert_equal(weights_of(network), before)
    network.eval()
    np.testing.assert_equal(agent.probabilities(*rows), found)


def test_a_network_may_edit_what_it_is_given():
    class Editing(Gru):
        def forward(self, observations, memory):
            return super().forward(observations.sub_(0.5), memory.add_(1))

    given = [each.copy() for each in trial_rows(RACE, Gru.memory_size)]
    frog_agents.load(Editing(RACE), RACE).act_with_memory(*given)
    assert given[0].min() == 0 and not given[2].any()


@pytest.mark.parametrize("agent", [lambda network: network, lambda network: SearchAgent(RACE, 0, network, 2)])
def test_a_seed_covers_a_networks_noise_and_leaves_the_users_generators(agent):
    agent, rows, found = frog_agents.load(agent(Noisy(RACE)), RACE), trial_rows(RACE, 0), []
    for seed in (0, 0, 1):
        agent.reset(seed)
        torch.rand(1), np.random.rand(), random.random()
        before = generator_states()
        found.append([agent.act_batch(*rows).tolist(), *(agent.values(*rows).tolist() for _ in range(2))])
        assert generator_states() == before
    assert found[0] == found[1] != found[2] and found[0][1] != found[0][2]


@pytest.mark.parametrize("setting", [float64_default, torch.inference_mode])
def test_a_policy_opens_and_plays_alike_under_torchs_global_settings(setting, tmp_path):
    path, rows = stored(Noisy(RACE), tmp_path), trial_rows(RACE, 0)
    with setting():
        found = frog_agents.load(path, RACE, 0).probabilities(*rows)
    np.testing.assert_equal(found, frog_agents.load(path, RACE, 0).probabilities(*rows))


def test_a_thread_waits_while_another_has_the_turn():
    agent, order = frog_agents.load(Plain(RACE), RACE), []
    agent.network.register_forward_hook(lambda *_: order.append("second"))
    second = threading.Thread(target=agent.values, args=trial_rows(RACE, 0))
    with isolation.isolated():
        second.start()
        second.join(0.1)
        order.append("first")
    second.join()
    assert order == ["first", "second"]


def test_the_generator_of_a_simulated_mps_device_is_seeded_and_put_back(monkeypatch):
    generator = torch.Generator().manual_seed(5)
    monkeypatch.setattr(torch.mps, "_get_default_mps_generator", lambda: generator)
    monkeypatch.setattr(torch._C, "_has_mps", True)
    with isolation.isolated(7, torch.device("mps")):
        assert generator.initial_seed() == 7
    assert generator.initial_seed() == 5


@pytest.mark.parametrize("rules", [{"hand": 2}, {"memory": False}], ids=str)
def test_a_policy_that_solves_deals_plays_under_rules_that_cannot_be_solved(rules):
    game, path = FROG.with_rules(**rules), pretrained.file_for(FROG, 2)
    agent, rows = frog_agents.load(path, game), trial_rows(game, 0)
    assert evaluate(game, agent, "random", games=200).low > 0.55
    live = frog_agents.load(frog_agents.load(path, FROG).network, game)
    np.testing.assert_equal(live.values(*rows), agent.values(*rows))
    assert agent.network.game == game


def test_refitting_keeps_every_other_count_in_its_place(tmp_path):
    """Before a deal's end, `memory` changes only what can be solved."""
    options = checkpoint.Architecture("own", {"width": 8, "depth": 2, "lookahead": True})
    batch, games = frog_envs.Batch(FROG, 4, 0), (FROG, FROG.with_rules(memory=False))
    for trained in games:
        path = tmp_path / checkpoint.FILE_NAME
        path.write_bytes(checkpoint.to_bytes(trained, options, weights_of(new_network(trained, options))))
        found = [frog_agents.load(path, game).move_values(batch.observations, batch.masks) for game in games]
        np.testing.assert_allclose(*found, atol=1e-6)


def test_a_class_whose_shape_follows_the_rules_names_them(tmp_path):
    class ByHand(Plain):
        def __init__(self, game):
            super().__init__(game)
            self.spare = nn.Linear(game.options.hand, 1)

    with pytest.raises(FrogError, match="was trained with hand=3, not 2"):
        frog_agents.load(stored(ByHand(FROG), tmp_path), FROG.with_rules(hand=2))
