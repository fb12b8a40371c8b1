"""What the compiled networks share: reading weights, scratch space, and threads."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple, Protocol, Self

import numba
import numpy as np

from frog_agents.belief.recalling import impossible
from frog_envs import FrogError, Game
from frog_envs.engine.cache import numba_config
from frog_envs.engine.compiler import compiled_apart
from frog_envs.engine.structs import Array
from frog_envs.engine.threads import thread_count

LEAST_TEMPERATURE = 1e-4
PARTS_PER_THREAD = 6  # so that a thread on a busy core leaves its share to the others
NO_LABELS = np.zeros(0, np.int64)
DONE, IMPOSSIBLE, NOT_FINITE = range(3)  # how a kernel ends


class NotFiniteError(FrogError):
    """A network gave NaN or infinity, which would pass for a move and stall a search."""

    @classmethod
    def of(cls, network: str = "the network", outputs: str = "outputs") -> Self:
        return cls(f"{network} gave {outputs} that are not finite")


class Opinion(NamedTuple):
    """What a network says, by row. What it does not give has no columns."""

    probabilities: Array
    values: Array
    ratings: Array  # each action's expected return
    beliefs: Array  # the probability of each class of hidden worlds, as the game's `Belief` numbers them
    memory: Array  # for that seat's next turn

    @classmethod
    def empty(cls, masks: Array, rates_moves: bool, world_classes: int = 0, memory_size: int = 0) -> Self:
        rows, actions = masks.shape
        return cls(
            np.empty((rows, actions), np.float32),
            np.empty(rows, np.float32),
            np.empty((rows, actions * rates_moves), np.float32),
            np.empty((rows, world_classes), np.float32),
            np.empty((rows, memory_size), np.float32),
        )


class Runner(Protocol):
    """Runs a network, in compiled code or in torch."""

    def opinion(
        self,
        observations: Array,
        masks: Array,
        memory: Array | None = None,
        labels: Array | None = None,
        rng: np.random.Generator | None = None,
    ) -> Opinion:
        """`rng` seeds whatever the network draws.

        `labels` are for training: each row's true class of hidden worlds. The ratings and values, but not
        the probabilities, are then those of hindsight.
        """


class Weights:
    """Hands out a network's arrays, each checked against the shape that it must have."""

    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self.left = dict(arrays)

    def take(self, name: str, *shape: int) -> Array:
        if name not in self.left:
            raise FrogError(f"it has no {name}")
        array = self.left.pop(name)
        if array.shape != shape:
            raise FrogError(f"{name} has the shape {array.shape}, not {shape}")
        return array.astype(np.float32)

    def layer(self, name: str, inputs: int, units: int, upright_bias: bool = False) -> tuple[Array, Array]:
        """A layer's matrix, by input and unit, and its bias."""
        bias = self.take(f"{name}.bias", units, *[1] * upright_bias)
        return self.take(f"{name}.weight", units, inputs).T, bias.ravel()


class CompiledNetwork(ABC):
    """A `Runner`: a built-in network's weights, laid out for its kernel. Threads may share one."""

    kernel: Any  # takes the model, a scratch space, observations, masks, labels and the `Opinion` to fill
    model: Any
    rates_moves = False
    world_classes = 0
    rows_per_thread: int  # fewer take less time than starting a thread does

    def __init__(self, game: Game) -> None:
        self.game = game
        self._idle: list[Any] = []  # scratch spaces, of which each running call holds one

    def opinion(
        self,
        observations: Array,
        masks: Array,
        memory: Array | None = None,
        labels: Array | None = None,
        rng: np.random.Generator | None = None,
    ) -> Opinion:
        found = Opinion.empty(masks, self.rates_moves, self.world_classes)
        inputs = (
            np.ascontiguousarray(observations, np.float32),
            np.ascontiguousarray(masks, np.int8),
            NO_LABELS if labels is None else np.ascontiguousarray(labels, np.int64),
        )
        in_threads(self._fill, len(masks) // self.rows_per_thread, *inputs, *found)
        return found

    def _fill(self, observations: Array, masks: Array, labels: Array, *outputs: Array) -> None:
        try:
            scratch = self._idle.pop()
        except IndexError:
            scratch = self._new_scratch()
        ending = self._entry(self.model, scratch, observations, masks, labels, Opinion(*outputs))
        self._idle.append(scratch)
        if ending != DONE:
            raise impossible(self.game) if ending == IMPOSSIBLE else NotFiniteError.of()

    @cached_property
    def _entry(self) -> Callable[..., int]:
        """The kernel for `opinion`'s types. Numba would take as long to find them as to rate some moves."""
        if numba_config.DISABLE_JIT:
            return self.kernel
        masks = np.zeros((0, 0), np.int8)
        rows = masks.astype(np.float32), masks, NO_LABELS, Opinion.empty(masks, self.rates_moves)
        self._idle.append(scratch := self._new_scratch())
        return self.kernel.compile(tuple(map(numba.typeof, (self.model, scratch, *rows))))

    @abstractmethod
    def _new_scratch(self) -> Any: ...


def in_threads(function: Callable[..., None], most: int, *arrays: Array) -> None:
    """Share the arrays' rows among threads. Plain ones serve, as kernels hold no GIL, and survive a fork."""
    if most < 2 or (threads := min(thread_count(None), most, len(arrays[0]))) < 2:
        function(*arrays)
        return
    parts = min(most, PARTS_PER_THREAD * threads, len(arrays[0]))
    waiting = deque(pairwise(len(arrays[0]) * part // parts for part in range(parts + 1)))

    def work() -> None:
        while True:
            try:
                first, stop = waiting.popleft()
            except IndexError:
                return
            function(*(array[first:stop] for array in arrays))

    with ThreadPoolExecutor(threads - 1) as pool:
        started = [pool.submit(work) for _ in range(threads - 1)]
        work()
        for each in started:
            each.result()


@compiled_apart
def softmax(logits: Array, mask: Array, scale: float, probabilities: Array) -> None:
    """Of `logits * scale`, over the actions that the mask allows."""
    most, total = np.float32(-np.inf), 0.0
    for action in range(mask.size):
        if mask[action]:
            most = max(most, logits[action])
    for action in range(mask.size):
        probabilities[action] = 0
        if mask[action]:
            lead = np.float32((logits[action] - most) * scale)
            if not lead < -80:  # arithmetic on smaller numbers than that is slow
                probabilities[action] = np.exp(lead)
                total += probabilities[action]
    share = np.float32(1 / total if total else 0)
    for action in range(mask.size):
        probabilities[action] *= share
