"""Dense residual layers in compiled code: `mlp`, and the race's own network."""

from typing import Any

import numpy as np

from frog_agents.inference.compiled import DONE, NOT_FINITE, CompiledNetwork, Opinion, Weights, softmax
from frog_agents.inference.dense import LINEAR, RELU, Layers, aligned_zeros, apply, layer_at, padded, stack
from frog_envs import Game
from frog_envs.engine.compiler import compiled
from frog_envs.engine.structs import Array

ROWS_AT_ONCE = 24
MULTIPLY_ADDS_PER_THREAD = 10**7


class CompiledMlp(CompiledNetwork):
    upright_bias = False

    def __init__(self, game: Game, weights: Weights, width: int, depth: int) -> None:
        super().__init__(game)
        hidden = [weights.layer(f"layers.{at}", width, width, self.upright_bias) for at in range(depth - 1)]
        matrices, biases = zip(
            weights.layer("action_out", width, game.num_actions, self.upright_bias),
            weights.layer("value_out", width, 1, self.upright_bias),
            strict=True,
        )
        heads = np.hstack(matrices), np.hstack(biases)
        self.kernel = evaluate
        self.model = stack([self._first_layer(weights, width), *hidden, heads])
        self.rows_per_thread = MULTIPLY_ADDS_PER_THREAD // int(self.model.shapes.prod(1).sum()) + 1

    def _first_layer(self, weights: Weights, width: int) -> tuple[Array, Array]:
        return weights.layer("first", self.game.observation_size, width)

    def _new_scratch(self) -> tuple[Array, Array]:
        widest = padded(self.model.shapes.max())
        return aligned_zeros(3, ROWS_AT_ONCE, widest), np.zeros(widest, np.int64)


@compiled
def evaluate(layers: Layers, scratch: Any, seen: Array, masks: Array, labels: Array, found: Opinion) -> int:
    (work, live), probabilities, values = scratch, found.probabilities, found.values
    zeros, hidden, out, last = work[0], work[1], work[2], len(layers.planes) - 1
    for first in range(0, len(seen), ROWS_AT_ONCE):
        rows = min(ROWS_AT_ONCE, len(seen) - first)
        for row in range(rows):
            source, target = seen[first + row], out[row]
            for index in range(source.size):
                target[index] = source[index]
        apply(layer_at(layers, 0, RELU), out, zeros, hidden, rows, live)
        for at in range(1, last):
            apply(layer_at(layers, at, RELU), hidden, zeros, out, rows, live)
            for row in range(rows):
                for unit in range(layers.shapes[at, 1]):
                    hidden[row, unit] += out[row, unit]
        apply(layer_at(layers, last, LINEAR), hidden, zeros, out, rows, live)
        for row in range(rows):
            softmax(out[row], masks[first + row], 1.0, probabilities[first + row])
            values[first + row] = out[row, masks.shape[1]]
            if not np.isfinite(values[first + row] + probabilities[first + row, 0]):  # a NaN fills its row
                return NOT_FINITE
    return DONE
