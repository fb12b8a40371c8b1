"""The processes that train one network together, and all that they say to each other.

Each plays its share of the games and learns from those alone. Their gradients are averaged, so a run learns
as it would in one process. The leader, rank 0, keeps the clock and writes the folder.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor

from frog_envs import FrogError
from frog_envs.engine.structs import Array
from frog_train.runs.settings import TrainSettings

LEADER = 0


class LostProcessError(FrogError):
    """Another process of the team has ended, or does not answer."""

    cause = "another process of this run has ended, or does not answer"
    advice = ""

    def __str__(self) -> str:
        return self.cause + self.advice


class Team:
    """Every process must make the same calls in the same order. A team of one changes nothing.

    Attributes:
        rank: This process's number, of `size`.
        local_rank: Its number on its machine, of `local_size`.
    """

    def __init__(self, group: Any = None, local_rank: int = 0, local_size: int = 1) -> None:
        self._group, self.local_rank, self.local_size = group, local_rank, local_size
        self.rank: int = LEADER if group is None else group.rank()
        self.size: int = 1 if group is None else group.size()
        self.leads = self.rank == LEADER

    def leave(self) -> None:
        """A group's sockets close with it, which tells any process that still waits."""
        self._group = None

    def share_of(self, settings: TrainSettings) -> TrainSettings:
        """The settings with this process's part of the games and cores."""
        games = len(range(self.rank, settings.games, self.size))
        threads = max(settings.threads // self.local_size, 1)
        return settings.model_copy(update={"games": games, "threads": threads})

    def own_generator(self, leaders: np.random.Generator) -> np.random.Generator:
        return leaders if self.leads else np.random.default_rng([int(leaders.integers(2**63)), self.rank])

    def own_device(self, device: torch.device) -> torch.device:
        """Unless the settings name one GPU, a machine's processes take its GPUs in turn."""
        if self.size == 1 or device.type != "cuda" or device.index is not None:
            return device
        return torch.device("cuda", self.local_rank % torch.cuda.device_count())

    def total(self, numbers: Any) -> Any:
        """The sum over the processes, of a number or an array."""
        if self.size == 1:
            return numbers
        summed = torch.from_numpy(np.array(numbers))
        with _noticing_loss():
            self._group.allreduce([summed]).wait()
        return summed.numpy() if summed.ndim else summed.item()

    def leaders(self, number: float) -> float:
        return self.total(number * self.leads)

    def mean_and_deviation(self, values: Array) -> tuple[float, float]:
        """Of all the processes' values. With none, both are 0."""
        if self.size == 1 and len(values):
            return values.mean(), values.std()
        values = values.astype(np.float64)
        count, total, squares = map(float, self.total([len(values), values.sum(), np.square(values).sum()]))
        mean = total / max(count, 1)
        return mean, math.sqrt(max(squares / max(count, 1) - mean**2, 0))

    def agrees_to_stop(self, signals: list[int]) -> bool:
        """Whether any process has had a signal. It is then among the `signals` of all."""
        first = np.zeros(self.size, np.int64)
        first[self.rank] = signals[0] if signals else 0
        number = int(self.total(first).max())
        if number and not signals:
            signals.append(number)
        return bool(number)

    @torch.no_grad()
    def average_gradients(self, weights: Sequence[Tensor], rows: int) -> None:
        """In one all-reduce, with each process counted by the `rows` of its minibatch.

        A weight that no process used keeps no gradient, so that the optimiser leaves it alone.
        """
        if self.size == 1:
            return
        weights = [weight for weight in weights if weight.requires_grad]
        shares = torch.tensor([1.0, *(weight.grad is not None for weight in weights)], dtype=torch.float32)
        gradients = [torch.zeros_like(weight) if weight.grad is None else weight.grad for weight in weights]
        flat = torch.cat([shares.to(weights[0].device), *(each.flatten() for each in gradients)]).mul_(rows)
        with _noticing_loss():
            self._group.allreduce([flat]).wait()
        all_rows, *users = flat[: len(shares)].tolist()
        means = flat[len(shares) :].div_(max(all_rows, 1)).split([each.numel() for each in gradients])
        for weight, gradient, mean, is_used in zip(weights, gradients, means, users, strict=True):
            weight.grad = gradient.copy_(mean.view_as(gradient)) if is_used else None

    @torch.no_grad()
    def copy_leaders(self, tensors: Iterable[Tensor]) -> None:
        """Batch norm's statistics would drift apart, as would weights on processors that round otherwise."""
        if self.size == 1:
            return
        tensors = list(tensors)
        flat = torch.cat([each.reshape(-1).view(torch.uint8) for each in tensors])
        self._broadcast(flat)
        if not self.leads:
            for tensor, content in zip(tensors, flat.split([each.nbytes for each in tensors]), strict=True):
                tensor.copy_(content.clone().view(tensor.dtype).view_as(tensor))  # a clone is aligned

    def leaders_bytes(self, content: bytes = b"") -> bytes:
        if self.size == 1:
            return content
        array = np.zeros(int(self.leaders(len(content))), np.uint8)
        array[: len(content)] = np.frombuffer(content, np.uint8)
        self._broadcast(torch.from_numpy(array))
        return array.tobytes()

    def _broadcast(self, tensor: Tensor) -> None:
        with _noticing_loss():
            self._group.broadcast(tensor, LEADER).wait()


ALONE = Team()


@contextmanager
def _noticing_loss() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:  # all that Gloo raises
        raise LostProcessError from error
