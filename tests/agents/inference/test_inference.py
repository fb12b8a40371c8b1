import copy
import pickle

import numpy as np
import pytest
import torch

import frog_agents
import frog_envs
from frog_agents.core.lineup import Lineup
from frog_agents.games.flip_over_frog.belief import class_of
from frog_agents.inference import compiled
from frog_agents.naming.players import load_players
from frog_agents.networks.building import new_network
from frog_agents.networks.checkpoint import Architecture
from frog_agents.networks.compiling import compiled_from_torch
from frog_agents.networks.torch_runner import TorchRunner


def positions(game, games=7, turns=30):
    batch, agent, seen = frog_envs.Batch(game, games, 0), frog_agents.load("random", game, 0), []
    for _ in range(turns):
        seen.append((batch.observations.copy(), batch.masks.copy()))
        batch.step(agent.act_batch(batch.observations, batch.masks))
    return tuple(map(np.concatenate, zip(*seen, strict=True)))


def shaken(game, name, width, depth, **options):
    network = new_network(game, Architecture(name, {"width": width, "depth": depth, **options}))
    generator = torch.Generator().manual_seed(0)
    for weight in network.parameters():  # a new network's biases are all 0
        weight.data += torch.randn(weight.shape, generator=generator) * 0.1
    return network


@pytest.mark.parametrize(
    ("game", "rules", "name", "width", "depth"),
    [
        ("flip_over_frog", {}, "own", 64, 3),
        ("flip_over_frog", {"players": 3}, "own", 33, 4),
        ("flip_over_frog", {"players": 4, "memory": False}, "own", 5, 1),
        ("flip_over_frog", {"tiles": "rotating", "size": 5}, "own", 70, 2),
        ("flip_over_frog", {"colours": 2, "size": 3}, "own", 1, 2),
        ("flip_over_frog", {}, "mlp", 40, 2),
        ("mosquito_race", {}, "own", 96, 3),
        ("mosquito_race", {"players": 4}, "own", 7, 1),
    ],
)
def test_compiled_inference_equals_torch(game, rules, name, width, depth):
    game = frog_envs.load(game, **rules)
    network, rows = shaken(game, name, width, depth), positions(game)
    found, wanted = compiled_from_torch(network).opinion(*rows), TorchRunner(network).opinion(*rows)
    np.testing.assert_allclose(found.probabilities, wanted.probabilities, atol=5e-5)
    np.testing.assert_allclose(found.values, wanted.values, atol=2e-5)
    np.testing.assert_allclose(found.ratings, wanted.ratings, atol=1e-5)
    if found.beliefs.size:
        guesses = network.guess(torch.from_numpy(rows[0])).softmax(1).detach()
        np.testing.assert_allclose(found.beliefs, guesses, atol=1e-5)


@pytest.mark.parametrize("rules", [{}, {"players": 3, "tiles": "rotating"}, {"players": 4, "memory": False}])
def test_lookahead_and_hindsight_equal_torch_and_hindsight_changes_no_move(rules):
    game = frog_envs.load("flip_over_frog", **rules)
    network, rows = shaken(game, "own", 20, 2, lookahead=True), positions(game, 5, 36)
    fast = compiled_from_torch(network)
    plain = fast.opinion(*rows)
    told = [np.full(len(rows[0]), label) for label in range(fast.world_classes)]
    for labels in (None, told[-1]):
        found, wanted = fast.opinion(*rows, labels=labels), TorchRunner(network).opinion(*rows, labels=labels)
        np.testing.assert_allclose(found.ratings, wanted.ratings, atol=2e-5)
        np.testing.assert_allclose(found.values, wanted.values, atol=1e-4)
        assert np.array_equal(found.probabilities, plain.probabilities)
    by_class = np.stack([fast.opinion(*rows, labels=labels).ratings for labels in told], 2)
    assert (np.ptp(by_class, axis=2).max() > 0.01) == (game.players < 4)  # four leave no colour out
    np.testing.assert_allclose((by_class * plain.beliefs[:, None]).sum(2), plain.ratings, atol=1e-5)


@pytest.mark.parametrize("name", ["flip_over_frog", "mosquito_race"])
def test_neither_threads_nor_other_rows_change_a_result(name, monkeypatch):
    game = frog_envs.load(name)
    agent, (observations, masks) = frog_agents.load("pretrained", game), positions(game)
    alone = [agent.probabilities([seen], [mask])[0] for seen, mask in zip(observations, masks, strict=True)]
    monkeypatch.setattr(compiled, "thread_count", lambda _: 4)
    agent.policy.compiled().rows_per_thread = 5
    assert np.array_equal(agent.probabilities(observations, masks), alone)


def test_an_agent_follows_its_network_and_survives_copying():
    game = frog_envs.load("flip_over_frog")
    agent, rows = frog_agents.load("pretrained", game), positions(game, 2, 3)
    before = agent.values(*rows)
    for twin in (copy.deepcopy(agent), pickle.loads(pickle.dumps(agent))):
        assert np.array_equal(twin.values(rows[0][::-1], rows[1][::-1]), before[::-1])
    bias = agent.network.chance_out.bias
    assert np.array_equal(agent.values(*rows), before)
    bias.data += 1
    assert (agent.values(*rows) > before).all()


@pytest.mark.parametrize("players", [2, 3, 4])
def test_both_forms_number_the_secrets_alike(players):
    game = frog_envs.load("flip_over_frog", players=players)
    batch = frog_envs.Batch(game, 40, 0)
    batch.step(batch.masks.argmax(1))
    found = [class_of(game.engine.setup, position, position["player"]) for position in batch.positions]
    assert found == shaken(game, "own", 2, 1).labels(batch.positions).tolist()


@pytest.mark.parametrize(("agent", "wanted"), [("greedy", 2), ("pretrained", 1)])
def test_a_batch_leaves_the_other_cores_to_a_seated_network(agent, wanted, monkeypatch):
    used = []
    monkeypatch.setattr("frog_envs.batch.thread_count", lambda _: 2)
    monkeypatch.setattr(
        "frog_envs.batch.spread", lambda _, __, threads, rows, *work: used.append(threads) or rows
    )
    batch = frog_envs.Batch(frog_envs.load("flip_over_frog"), 512, 0)
    Lineup(batch, load_players([agent], batch.game))
    batch.step(batch.masks.argmax(1))
    assert used == [wanted]
