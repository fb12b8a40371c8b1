import numpy as np
import pytest
import torch

import frog_agents
import frog_envs
from frog_agents.core.steps import take, views
from frog_agents.games.flip_over_frog.discretion import discreet_probabilities
from frog_agents.games.flip_over_frog.discretion_tensors import DiscretionTensors
from frog_agents.networks.building import new_network
from frog_agents.networks.checkpoint import Architecture
from frog_agents.networks.compiling import compiled_from_torch
from frog_agents.networks.torch_runner import TorchRunner
from frog_envs import FrogError


def by_colour(ratings, rounds, temperature=0.01):
    shares = np.empty(np.shape(ratings), np.float32)
    for colour in range(len(shares)):
        own_first = np.pad(np.roll(np.float32(ratings), -colour, 0), [(0, 0), (0, 1)])
        discreet_probabilities(own_first, 1 / temperature, rounds, shares[colour])
    return shares


def batches(game, games=4, turns=36):
    batch, agent = frog_envs.Batch(game, games, 0), frog_agents.load("random", game, 0)
    for _ in range(turns):
        yield batch
        batch.step(agent.act_batch(batch.observations, batch.masks))


def test_one_round_is_the_softmax_of_the_own_ratings():
    ratings = [[0.02, 0.0, 0.01], [0.0, 0.5, 0.0]]
    np.testing.assert_allclose(by_colour(ratings, 1), (torch.tensor(ratings) * 100).softmax(1), atol=1e-6)


def test_colours_share_a_move_that_costs_little_and_part_for_one_that_wins():
    # Each colour has a favourite move, and the third is nearly as good for both.
    slight, decisive = [[0.1, -0.1, 0.07], [-0.1, 0.1, 0.07]], [[1, -1, 0], [-1, 1, 0]]
    assert by_colour(slight, 1).argmax(1).tolist() == [0, 1]
    assert by_colour(slight, 40)[:, 2].min() > 0.99
    assert by_colour(decisive, 40).diagonal().min() > 0.99


@pytest.mark.parametrize("rules", [{}, {"players": 3, "colours": 3, "tiles": "rotating", "memory": False}])
def test_a_supposed_colour_sees_what_the_engine_would_show_it(rules):
    game = frog_envs.load("flip_over_frog", **rules)
    tensors, colours = DiscretionTensors(game, 5), game.options.colours
    for batch in batches(game):
        rows = np.arange(batch.size).repeat(colours)
        positions = take(batch.positions, rows)
        movers = np.arange(len(rows)), positions["player"]
        positions["colour"][movers] = (positions["colour"][movers] + np.arange(len(rows))) % colours
        supposed = tensors.supposed(torch.tensor(batch.observations), torch.tensor(batch.masks))
        for found, wanted in zip(supposed, views(game, positions, positions["player"]), strict=True):
            assert np.array_equal(found, wanted)


@pytest.mark.parametrize("rules", [{"head_start": 1}, {"players": 3, "colours": 3, "tiles": "rotating"}])
def test_compiled_discretion_equals_torch_and_changes_no_rating(rules):
    game, options = frog_envs.load("flip_over_frog", **rules), {"width": 12, "depth": 2, "lookahead": True}
    plain, discreet = (new_network(game, Architecture("own", options | {"discretion": n})) for n in (1, 20))
    for network in (plain, discreet):
        network.temperature.fill_(0.002)
    changes = []
    for batch in batches(game, games=2):
        rows = batch.observations, batch.masks
        found, wanted = compiled_from_torch(discreet).opinion(*rows), TorchRunner(discreet).opinion(*rows)
        np.testing.assert_allclose(found.probabilities, wanted.probabilities, atol=1e-4)
        np.testing.assert_allclose(found.values, wanted.values, atol=1e-5)
        candid = compiled_from_torch(plain).opinion(*rows)
        assert np.array_equal(found.ratings, candid.ratings) and np.array_equal(found.beliefs, candid.beliefs)
        changes.append(np.abs(found.probabilities - candid.probabilities).max())
    assert max(changes) > 0.1 and min(changes) == 0  # the last tiles are played candidly


@pytest.mark.parametrize("discretion", [0, 2.5, True, "much", 10**6])
def test_discretion_is_a_number_of_rounds(discretion):
    options = {"width": 4, "depth": 1, "discretion": discretion}
    with pytest.raises(FrogError, match="discretion"):
        new_network(frog_envs.load("flip_over_frog"), Architecture("own", options))
