"""What a network is: the class that users subclass, and the kind that rates moves."""

import functools
import inspect
import json
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from frog_agents.inference.compiled import LEAST_TEMPERATURE
from frog_agents.networks.checkpoint import Architecture
from frog_envs import FrogError, Game
from frog_envs.engine.structs import Array
from frog_pickles import portable

MASKED = -1e9  # finite, so that probability times log-probability is 0 and not NaN
OUTPUTS = ("logits", "values", "memory")


def _noting_keywords(init: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(init)
    def init_and_note(self: "Network", *arguments: Any, **keywords: Any) -> None:
        init(self, *arguments, **keywords)
        _, *names = inspect.signature(init).parameters
        given = dict(zip(names, arguments, strict=False)) | keywords
        options = {name: value for name, value in given.items() if not isinstance(value, Game)}
        try:
            self.made_with = json.dumps(options, allow_nan=False)
        except (TypeError, ValueError):
            self.made_with = ""

    return init_and_note


@portable
class Network(nn.Module):
    """The base of every trainable network. Subclass it, and give it to `frog_train.train` as `network=`.

    `forward(observations)` takes float32 of shape (rows, observation_size). It returns the logits, of shape
    (rows, num_actions), and the return that the seat to move expects, of shape (rows,). The library applies
    the action mask.

    A network with memory sets `memory_size`, and has `forward(observations, memory)`, which returns the new
    memory as a third value. Each seat of each game has a memory of its own, which starts at zero and is
    renewed on each of that seat's turns.

    Args:
        game: The game to play. A subclass takes its `network_options` as further keywords.

    Attributes:
        game: The game that it was made for.
        fields: Each field's slice of an observation.
        memory_size: The numbers that a seat carries from one turn to its next.
    """

    memory_size: int = 0
    architecture: Architecture  # set by `new_network`
    made_with = "{}"  # its constructor's keywords as JSON, so that one built by hand can be built again

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        if "__init__" in vars(cls):
            cls.__init__ = _noting_keywords(cls.__init__)  # type: ignore[method-assign]

    def __init__(self, game: Game) -> None:
        super().__init__()
        self.game, self.fields = game, game.observation_fields

    def constant(self, name: str, value: Any) -> None:
        """Keep a table that follows from the rules: it moves with the network, and is not stored.

        Args:
            name: The attribute that will hold it, as a float32 tensor.
            value: An array, a tensor or nested lists.
        """
        self.register_buffer(name, torch.as_tensor(value, dtype=torch.float32).clone(), persistent=False)

    def masked(self, observations: Tensor, masks: Tensor, *memory: Tensor) -> tuple[Tensor, ...]:
        """What `forward` gives, with the logits of illegal actions pushed out of reach."""
        inputs = [observations, *memory]
        if is_built_in(type(self)):
            logits, *others = self(*inputs)
        else:  # it gets copies, which it may edit
            shapes = [masks.shape, masks.shape[:1], *(each.shape for each in memory)]
            logits, *others = require_shapes(self, self(*(each.clone() for each in inputs)), shapes)
        return torch.where(masks != 0, logits, MASKED), *others


class MoveRater(Network):
    """A network that rates each legal move by the return that it expects from it.

    Its logits are the ratings over `temperature`. Of all policies, that one has the most expected return
    plus `temperature` times its entropy.
    """

    temperature: Tensor
    world_classes = 0  # of hidden worlds, if it learns to tell them apart

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self.register_buffer("temperature", torch.tensor(0.05))

    def rate(
        self, observations: Tensor, rows: Tensor, actions: Tensor, labels: Tensor | None = None
    ) -> Tensor:
        """The expected return of each `actions[i]` in `observations[rows[i]]`.

        With each observation's label, it is the return in hindsight: given that class of hidden worlds.
        """
        raise NotImplementedError

    def labels(self, positions: Array) -> Array:
        """Each position's true class of hidden worlds, which only training may know."""
        return np.zeros(len(positions), np.int64)

    def rate_played(
        self, observations: Tensor, actions: Tensor, labels: Tensor, hindsight: bool
    ) -> tuple[Tensor, dict[str, Tensor]]:
        """For a gradient step: the rating of each row's action, and any loss terms of its own."""
        return self.rate(observations, torch.arange(len(actions), device=actions.device), actions), {}

    def ratings(self, observations: Tensor, masks: Tensor, labels: Tensor | None = None) -> Tensor:
        """By row and action, with 0 for an illegal one."""
        rows, actions = masks.nonzero().unbind(1)
        rated = self.rate(observations, rows, actions, labels)
        return rated.new_zeros(masks.shape).index_put_((rows, actions), rated)

    def logits(self, ratings: Tensor, masks: Tensor) -> Tensor:
        return torch.where(masks != 0, ratings / self.temperature.clamp(min=LEAST_TEMPERATURE), MASKED)

    def ratings_and_logits(self, observations: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
        ratings = self.ratings(observations, masks)
        return ratings, self.logits(ratings, masks)

    def masked(self, observations: Tensor, masks: Tensor, *memory: Tensor) -> tuple[Tensor, ...]:
        ratings, logits = self.ratings_and_logits(observations, masks)
        return logits, (logits.softmax(1) * ratings).sum(1)


def is_built_in(network_class: type) -> bool:
    return network_class.__module__.startswith("frog_agents.")


def label(network: nn.Module) -> str:
    """What errors call it."""
    return f"network {type(network).__qualname__}"


def require_shapes(network: Network, outputs: Any, shapes: Sequence[tuple[int, ...]]) -> list[Tensor]:
    """What `forward` gave, if that is tensors of these shapes. A single row may have been squeezed."""
    names, is_several = OUTPUTS[: len(shapes)], isinstance(outputs, tuple | list)
    if not is_several or len(outputs) != len(shapes):
        found = f"{len(outputs)} values" if is_several else type(outputs).__name__
        raise FrogError(f"{label(network)}: forward must return ({', '.join(names)}), not {found}")
    checked = []
    for name, output, shape in zip(names, outputs, shapes, strict=True):
        if not isinstance(output, Tensor):
            found = type(output).__name__
            raise FrogError(f"{label(network)}: forward must give its {name} as a tensor, not {found}")
        if output.shape == shape:
            checked.append(output)
        elif shape[0] == 1 and output.shape == shape[1:]:
            checked.append(output[None])
        else:
            raise FrogError(
                f"{label(network)}: forward gave {name} of shape {tuple(output.shape)} for {shape[0]} rows; "
                f"it must be {tuple(shape)}"
            )
    return checked


def dense(inputs: int, outputs: int, gain: float = 1.0) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    nn.init.normal_(layer.weight, std=gain / math.sqrt(inputs))
    nn.init.zeros_(layer.bias)
    return layer
