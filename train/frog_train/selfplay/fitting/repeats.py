"""The rows of a minibatch that repeat one another, as most do in a small game."""

import torch
from torch import Tensor

from frog_agents.search.tree import key_factors


class Repeats:
    """Groups the rows that have the same observation and mask.

    Attributes:
        examples: A row of each group.
        groups: Each row's group.
        weights: Each row's, in proportion to its group's size to the power of -`balance`. They sum to 1.
    """

    def __init__(self, observations: Tensor, masks: Tensor, balance: float) -> None:
        words = torch.cat([observations.view(torch.int32), masks.int()], 1)
        factors = torch.tensor(key_factors(words.shape[1]).view("int64"), device=words.device)
        _, self.groups, sizes = (words * factors).sum(1).unique(return_inverse=True, return_counts=True)
        rows = torch.arange(len(words), device=words.device)
        self.examples = torch.zeros_like(sizes).scatter_reduce_(0, self.groups, rows, "amax")
        weights = (sizes.float() ** -balance).index_select(0, self.groups)
        self.weights = weights / weights.sum()

    def mean(self, by_row: Tensor) -> Tensor:
        return by_row @ self.weights
