"""The built-in networks, called as torch modules."""

import numpy as np
import pytest
import torch

import frog_envs
from frog_agents.games.flip_over_frog.features.feature_tensors import MOST_NUMBERS
from frog_agents.games.flip_over_frog.network import Counts
from frog_agents.networks.afterstate_network import MOVES_AT_ONCE
from frog_agents.networks.building import new_network
from frog_agents.networks.checkpoint import Architecture


@pytest.mark.parametrize(
    ("game", "rules", "name"),
    [
        *((game, {}, name) for game in ("flip_over_frog", "mosquito_race") for name in ("own", "mlp")),
        ("flip_over_frog", {}, "cells"),
        ("flip_over_frog", {"players": 3, "tiles": "rotating", "hand": 1, "snakes": 8}, "own"),
    ],
)
def test_forward_gives_what_the_network_plays_by(game, rules, name):
    game, random = frog_envs.load(game, **rules), np.random.default_rng(0)
    network = new_network(game, Architecture(name, {"width": 16, "depth": 2}), 0)
    batch = frog_envs.Batch(game, 16, seed=0, threads=1)
    for _ in range(40):
        observations, masks = torch.tensor(batch.observations), torch.tensor(batch.masks) != 0
        (logits, values), played_by = network(observations), network.masked(observations, masks)
        assert torch.equal(logits[masks], played_by[0][masks]) and torch.equal(values, played_by[1])
        batch.step((random.random(batch.masks.shape) + batch.masks).argmax(1))


def test_a_large_board_is_described_in_smaller_parts_on_a_gpu():
    assert Counts(frog_envs.load("flip_over_frog"), True).tensors.most_moves >= MOVES_AT_ONCE
    game, sizes = frog_envs.load("flip_over_frog", size=6, tiles="rotating"), []
    describer = Counts(game, True).to("meta")  # a device that knows shapes, and allocates nothing
    replies, answers = (getattr(describer.tensors.counts.replies, name) for name in ("placed", "reach"))
    describer.tensors.forward = lambda observations, rows, actions: sizes.append(len(rows))
    moves = torch.zeros(5000, dtype=torch.int64, device="meta")
    list(describer.in_parts(torch.zeros(1, game.observation_size, device="meta"), moves, moves))
    assert sum(sizes) == 5000
    assert (
        MOST_NUMBERS / 2 < max(sizes) * len(replies) * game.options.colours * answers.shape[1] <= MOST_NUMBERS
    )
