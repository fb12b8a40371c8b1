"""Networks that rate each legal move by the position that it leaves."""

import itertools
from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor, nn

from frog_agents.inference.afterstates import OBSERVATION, Describer, describer_for
from frog_agents.inference.dense import layer_widths
from frog_agents.networks.network import MoveRater, dense, label
from frog_envs import FrogError, Game
from frog_pickles import portable

MOVES_AT_ONCE = 2048  # bounds the memory of a call, and keeps its work in the processor's cache


@portable
class AfterstateInputs(nn.Module):
    """Hands a network what a `Describer` makes: from compiled code, or for a GPU and ONNX from torch."""

    def __init__(self, describer: Describer) -> None:
        super().__init__()
        self.describer, self.tensors = describer, describer.in_torch()

    def in_parts(
        self, observations: Tensor, rows: Tensor, actions: Tensor
    ) -> Iterator[tuple[Tensor, Tensor]]:
        """For some of the moves at a time: their rows, and their inputs."""
        if torch.compiler.is_compiling():  # an exported graph cannot count its parts
            yield rows, self.tensors(observations, rows, actions)
        elif self.tensors and not observations.is_cpu:
            for part, chosen in _parts(rows, actions, min(MOVES_AT_ONCE, self.tensors.most_moves)):
                yield part, self.tensors(observations, part, chosen)
        else:
            positions = self.describer.positions(_as_array(observations))
            for part, chosen in _parts(rows, actions, MOVES_AT_ONCE):
                inputs = self.describer.describe(positions, _as_array(part), _as_array(chosen))
                yield part, torch.from_numpy(inputs).to(observations.device)


def _parts(rows: Tensor, actions: Tensor, size: int) -> Iterator[tuple[Tensor, Tensor]]:
    return zip(rows.split(size), actions.split(size), strict=True)


def _as_array(tensor: Tensor) -> Any:
    return tensor.cpu().contiguous().numpy()


class AfterstateNetwork(MoveRater):
    """A network that rates each legal move by its *afterstate*: the position that the move leaves.

    `forward(afterstates)` takes float32 of shape (rows, input_size), with a row for each legal move. It
    returns the return that the mover expects after that move, of shape (rows,). The policy is a softmax of
    those, and the default algorithm is `sarsa`.

    Args:
        game: A game that can deal its secrets. A subclass takes its `network_options` as further keywords.

    Attributes:
        inputs: What describes an afterstate. "observation" is what the mover would observe there, with the
            secrets dealt at random, and "features" is the game's `move_features`. Set it on the class.
        input_size: The numbers in that description.
    """

    inputs: str = OBSERVATION

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self.afterstate_inputs = AfterstateInputs(describer_for(game, self.inputs))
        self.input_size = self.afterstate_inputs.describer.size

    def rate(
        self, observations: Tensor, rows: Tensor, actions: Tensor, labels: Tensor | None = None
    ) -> Tensor:
        parts = self.afterstate_inputs.in_parts(observations, rows, actions)
        return torch.cat([self._checked(self(inputs), part.shape[0]) for part, inputs in parts])

    def _checked(self, returns: Any, moves: int) -> Tensor:
        """A single row may have been squeezed."""
        if not isinstance(returns, Tensor):
            raise FrogError(f"{label(self)}: forward must return one tensor, not {type(returns).__name__}")
        if returns.shape == (moves,) or (returns.ndim == 0 and moves == 1):
            return returns.reshape(-1)
        raise FrogError(
            f"{label(self)}: forward gave returns of shape {tuple(returns.shape)} for {moves} rows; "
            f"it must be ({moves},)"
        )


class AfterstateMlp(AfterstateNetwork):
    """The network `afterstate`: plain dense layers."""

    def __init__(self, game: Game, width: int, depth: int, inputs: str = OBSERVATION) -> None:
        self.inputs = inputs
        super().__init__(game)
        widths = [self.input_size, *layer_widths(width, depth)]
        self.layers = nn.ModuleList(itertools.starmap(dense, itertools.pairwise(widths)))
        self.return_out = dense(widths[-1], 1, 0.1)

    def forward(self, afterstates: Tensor) -> Tensor:
        hidden = afterstates
        for layer in self.layers:
            hidden = layer(hidden).relu_()
        return self.return_out(hidden)[:, 0]
