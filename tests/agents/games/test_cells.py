import gymnasium
import pytest
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger

import frog_agents
import frog_envs
import frog_train
from frog_agents.games.flip_over_frog import board_policy
from frog_agents.games.flip_over_frog.cells import CellNetwork, Layout
from frog_envs import FrogError

ELL = [{"name": name, "arrows": ["N", "E"], "count": 3} for name in "abcd"]


@pytest.mark.parametrize("rules", [{}, {"tiles": "rotating", "players": 3}])
def test_the_logits_of_a_cell_depend_on_that_cell_and_its_neighbours(rules):
    game = frog_envs.load("flip_over_frog", **rules)
    network = CellNetwork(game, 16, 2)
    network.cells.context_to_cell.weight.data.zero_()
    observations = torch.zeros(2, game.observation_size)
    observations[1, game.observation_fields["face_down"].start + 16 + 1] = 1  # the second colour, on b1
    logits = network(observations)[0]
    changed = {
        game.move_names()[action].split()[1] for action in (logits[0] - logits[1]).abs().gt(1e-6).nonzero()
    }
    assert changed == {"a1", "b1", "c1", "a2", "b2", "c2"}


@pytest.mark.parametrize(
    "rules",
    [
        *({"players": players, "tiles": tiles} for players in (2, 3, 4) for tiles in ("classic", "rotating")),
        {"size": 6, "tiles": ELL},
        {"size": 2, "colours": 2, "snakes": 0, "memory": False},
    ],
)
def test_the_board_is_known_from_the_spaces(rules):
    game = frog_envs.load("flip_over_frog", **rules)
    spaces = gymnasium.spaces.Box(0, 1, (game.observation_size,)), gymnasium.spaces.Discrete(game.num_actions)
    assert board_policy._layout(*spaces, None) == board_policy._layout(*spaces, rules) == Layout.of(game)


def test_stock_maskable_ppo_trains_saves_and_loads_a_board_policy(tmp_path):
    env = gymnasium.make("frog_envs:FlipOverFrog-v0")
    model = MaskablePPO(
        frog_agents.BoardPolicy, env, n_steps=64, n_epochs=1, policy_kwargs={"width": 8}, seed=0
    )
    model.set_logger(Logger(None, []))
    before = [weight.clone() for weight in model.policy.parameters()]
    model.learn(64).save(tmp_path / "model")
    assert not any(map(torch.equal, before, model.policy.parameters()))
    loaded = MaskablePPO.load(tmp_path / "model")
    scores = {
        frog_train.evaluate("flip_over_frog", agent, games=20).mean_score
        for agent in (model, loaded, f"sb3:{tmp_path}/model")
    }
    assert len(scores) == 1
    with pytest.raises(FrogError, match="BoardPolicy is for Flip Over Frog"):
        MaskablePPO(frog_agents.BoardPolicy, gymnasium.make("frog_envs:MosquitoRace-v0"))


def board_model(**policy_kwargs):
    env = gymnasium.make("frog_envs:FlipOverFrog-v0")
    return MaskablePPO(frog_agents.BoardPolicy, env, policy_kwargs=policy_kwargs, seed=0)


def values_of(policy):
    return policy.predict_values(torch.linspace(0, 1, policy.observation_space.shape[0])[None])


def test_a_board_policy_follows_net_arch_and_activation_fn(tmp_path):
    model = board_model(net_arch=[12, 7], activation_fn=torch.nn.Tanh)
    assert [layer.weight.shape for layer in model.policy.mlp_extractor.network.layers] == [(7, 12)]
    assert values_of(model.policy) != values_of(board_model(net_arch=[12, 7]).policy)
    model.save(tmp_path / "model")
    assert values_of(MaskablePPO.load(tmp_path / "model").policy) == values_of(model.policy)


@pytest.mark.filterwarnings("ignore:BoardPolicy")
@pytest.mark.parametrize("net_arch", [None, [32, 32], [9], [], {"pi": [8], "vf": [4]}])
def test_a_model_stored_with_arguments_that_had_no_effect_keeps_its_outputs(tmp_path, net_arch):
    model = board_model()
    model.policy_kwargs = {"net_arch": net_arch, "activation_fn": torch.nn.Tanh}
    expected = values_of(model.policy)
    for _ in range(2):
        model.save(tmp_path / "model")
        model = MaskablePPO.load(tmp_path / "model")
        assert values_of(model.policy) == expected
    assert model.policy.optimizer.param_groups[0]["params"][0] is next(model.policy.parameters())


@pytest.mark.parametrize("net_arch", [[], {"pi": [8], "vf": [4]}])
def test_a_net_arch_that_cannot_be_followed_is_warned_of(net_arch):
    with pytest.warns(UserWarning, match="ignore"):
        board_model(net_arch=net_arch)
