"""A moving average of a network's weights, which forgets at a rate set by the run's budget."""

import copy
import math

import torch

from frog_agents.networks.network import Network


class MovingAverage:
    """Weights that were held a share s of the budget ago count in proportion to exp(-s / `window`)."""

    def __init__(self, followed: Network, window: float) -> None:
        self.network = copy.deepcopy(followed).eval()
        self._followed, self._window = followed, window

    @torch.no_grad()
    def update(self, before: float, after: float) -> None:
        """Count the followed weights for this stretch of progress. One from 0 replaces the average."""
        share = (
            math.expm1((before - after) / self._window) / math.expm1(-after / self._window) if before else 1
        )
        for average, weight in zip(self.network.parameters(), self._followed.parameters(), strict=True):
            if weight.requires_grad:
                average.lerp_(weight, share)
        for own, buffer in zip(self.network.buffers(), self._followed.buffers(), strict=True):
            own.copy_(buffer)
