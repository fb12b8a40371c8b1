"""Finds out before training whether a user's network can be trained, saved and opened again."""

import copy
from contextlib import suppress

import numpy as np
import safetensors.numpy
import torch

from frog_agents.inference.compiled import NotFiniteError
from frog_agents.networks import checkpoint
from frog_agents.networks.building import load_weights, new_network, weights_of
from frog_agents.networks.contract import admit, blaming, plays_alike, trial_rows
from frog_agents.networks.isolation import isolated
from frog_agents.networks.network import Network, is_built_in, label
from frog_envs import FrogError, Game

NUDGE = 0.02  # about what a few gradient steps move a weight by


def rehearse(network: Network, game: Game, seed: int, device: torch.device) -> None:
    """Train, save and open a second network built as this one was, so that the real run is not affected."""
    if is_built_in(type(network)):
        return admit(network, game)
    with isolated(seed, device):
        double = new_network(game, network.architecture, seed, type(network)).to(device)
        admit(double, game)
        with blaming(f"{label(network)}: a gradient step"):
            _mimic_training(double, game, device)
        with blaming(f"{label(network)}: saving and opening it"):
            opened = _saved_and_opened(double, game).to(device)
        with suppress(NotFiniteError):  # the nudge is blind, and training may never go that way
            admit(double, game)
            if plays_alike(double, double, game) and not plays_alike(double, opened, game):
                raise FrogError(
                    f"{label(network)} gives other outputs once it is saved and opened again: a tensor that "
                    "is random, or that training changes, must be a parameter or go through register_buffer, "
                    "and a list of layers must be an nn.ModuleList"
                )


def draws_at_random(network: Network, device: torch.device) -> bool:
    """Whether it does so in training, as dropout does."""
    if is_built_in(type(network)):
        return False
    with isolated(0, device):
        double = copy.deepcopy(network)
        _mimic_training(double, network.game, device)
        rows = [torch.tensor(each, device=device) for each in trial_rows(network.game, network.memory_size)]
        first, second = (double.train().masked(*rows)[1] for _ in range(2))
    return not first.allclose(second)


def _mimic_training(network: Network, game: Game, device: torch.device) -> None:
    """Every weight moves, since a layer that starts at zero hides the faults of those before it."""
    rows = (torch.tensor(each, device=device) for each in trial_rows(game, network.memory_size))
    network.train()
    logits, values, *_ = network.masked(*rows)
    (logits.softmax(1).square().sum() + values.sum()).backward()
    with torch.no_grad():
        for weight in network.parameters():
            if weight.requires_grad:
                weight.add_(NUDGE * torch.randn_like(weight))
    network.eval()


def _saved_and_opened(network: Network, game: Game) -> Network:
    weights = safetensors.numpy.load(checkpoint.to_bytes(game, network.architecture, weights_of(network)))
    if spoilt := [name for name, array in weights.items() if np.isnan(array).any()]:
        raise FrogError(f"{label(network)} cannot be saved: its {', '.join(spoilt)} holds NaN")
    opened = new_network(game, network.architecture, 0, type(network))
    load_weights(opened, weights)
    return opened
