"""Runs a network in torch, on NumPy arrays."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from frog_agents.inference.compiled import NotFiniteError, Opinion
from frog_agents.networks.isolation import playing
from frog_agents.networks.network import MASKED, MoveRater, Network, is_built_in, label
from frog_envs.engine.structs import Array

ROWS_AT_ONCE = 512  # bounds the memory of a call, and keeps its work in the processor's cache


class TorchRunner:
    """A `Runner` for any network, on any device. Its opinions hold no beliefs."""

    def __init__(self, network: Network) -> None:
        self.network = network

    def opinion(
        self,
        observations: Array,
        masks: Array,
        memory: Array | None = None,
        labels: Array | None = None,
        rng: np.random.Generator | None = None,
    ) -> Opinion:
        network = self.network
        found = Opinion.empty(masks, isinstance(network, MoveRater), memory_size=network.memory_size)
        with playing(network, rng) as device:
            for first in range(0, len(masks), ROWS_AT_ONCE):
                rows = slice(first, first + ROWS_AT_ONCE)
                inputs: Any = (
                    None if each is None else torch.from_numpy(each[rows]).to(device)
                    for each in (observations, masks, memory, labels)
                )
                for name, output in self._outputs(*inputs).items():
                    getattr(found, name)[rows] = output.float().cpu().numpy()
        self._require_finite(found)
        return found

    def _outputs(
        self, observations: Tensor, masks: Tensor, memory: Tensor | None, labels: Tensor | None
    ) -> dict[str, Tensor]:
        network = self.network
        if isinstance(network, MoveRater):
            ratings, logits = network.ratings_and_logits(observations, masks)
            probabilities = logits.softmax(1)
            if labels is not None and network.world_classes:
                ratings = network.ratings(observations, masks, labels)
            values = (probabilities * ratings).sum(1)
            return {"probabilities": probabilities, "values": values, "ratings": ratings}
        remembered = [memory] if memory is not None and network.memory_size else []
        logits, *others = network.masked(observations, masks, *remembered)
        if not is_built_in(type(network)) and _rules_out_every_move(logits, masks):
            raise NotFiniteError.of(label(network), "logits")
        return dict(zip(("probabilities", "values", "memory"), (logits.softmax(1), *others), strict=False))

    def _require_finite(self, found: Opinion) -> None:
        # A softmax spreads a NaN over its row, so one column tells.
        outputs = {"returns": found.ratings, "logits": found.probabilities[:, 0]}
        outputs |= {"values": found.values, "memories": found.memory}
        for name, output in outputs.items():
            if output.size and not np.isfinite(output).all():
                raise NotFiniteError.of(label(self.network), name)


def _rules_out_every_move(logits: Tensor, masks: Tensor) -> bool:
    best = logits.amax(1)
    return best.min().item() <= MASKED and bool((masks.any(1) & (best <= MASKED)).any())
