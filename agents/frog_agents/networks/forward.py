"""Runs a network in torch, on NumPy arrays. `rng` seeds whatever the network draws."""

import numpy as np
import torch

from frog_agents.inference.compiled import NO_SECRETS, NotFiniteError, Opinion
from frog_agents.networks.isolation import playing
from frog_agents.networks.network import MASKED, MoveRater, Network, is_built_in, label
from frog_envs.engine.structs import Array

ROWS_AT_ONCE = 512  # bounds the memory of a call, and keeps its work in the processor's cache


def forward(
    network: Network,
    observations: Array,
    masks: Array,
    *memory: Array,
    rng: np.random.Generator | None = None,
) -> tuple[Array, ...]:
    """The network's action probabilities and values, and its new memory if it was given one."""
    shapes = (masks.shape, len(masks), *(each.shape for each in memory))
    results = tuple(np.empty(shape, np.float32) for shape in shapes)
    with playing(network, rng) as device:
        for first in range(0, len(masks), ROWS_AT_ONCE):
            rows = slice(first, first + ROWS_AT_ONCE)
            seen, legal, *earlier = (
                torch.from_numpy(each[rows]).to(device) for each in (observations, masks, *memory)
            )
            logits, *others = network.masked(seen, legal, *earlier)
            if not is_built_in(type(network)) and (legal.any(1) & (logits.amax(1) <= MASKED)).any():
                raise NotFiniteError.of(label(network), "logits")  # it has ruled out every legal action
            for result, output in zip(results, (logits.softmax(1), *others), strict=True):
                result[rows] = output.float().cpu().numpy()
    _require_finite(network, *results)
    return results


def torch_opinion(
    network: Network,
    observations: Array,
    masks: Array,
    secrets: Array = NO_SECRETS,
    rng: np.random.Generator | None = None,
) -> Opinion:
    """It holds no guesses."""
    nothing = np.empty((len(masks), 0), np.float32)
    if not isinstance(network, MoveRater):
        probabilities, values = forward(network, observations, masks, rng=rng)
        return Opinion(probabilities, values, nothing, nothing)
    with playing(network, rng) as device:
        seen, legal = (torch.from_numpy(each).to(device) for each in (observations, masks))
        ratings = network.ratings(seen, legal)
        logits, expected = network.from_ratings(ratings, legal)
        if len(secrets):
            ratings = network.ratings(seen, legal, torch.from_numpy(secrets).to(device))
            expected = (logits.softmax(1) * ratings).sum(1)
        probabilities, values, rated = (each.cpu().numpy() for each in (logits.softmax(1), expected, ratings))
    _require_finite(network, probabilities, values)
    return Opinion(probabilities, values, rated, nothing)


def _require_finite(network: Network, probabilities: Array, *others: Array) -> None:
    # A softmax spreads a NaN over its row, so one column tells.
    for name, output in zip(("logits", "values", "memories"), (probabilities[:, 0], *others), strict=False):
        if not np.isfinite(output).all():
            raise NotFiniteError.of(label(network), name)
