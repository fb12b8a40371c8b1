"""A small network in NumPy, so that matches between scripts need not load torch."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import pairwise

import numpy as np
from threadpoolctl import ThreadpoolController

from frog_envs.engine.structs import Array

Layers = list[Array]  # each layer's weights, with its biases as the last row

_limiting = threading.RLock()  # the limit is the whole process's, so two threads would undo each other's


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def _one_blas_thread() -> Iterator[None]:
    """Several threads would round differently, and on a busy machine would only wait for one another."""
    with _limiting, _blas().limit(limits=1):
        yield


def new_layers(sizes: Sequence[int], rng: np.random.Generator) -> Layers:
    layers = [np.zeros((inputs + 1, outputs), np.float32) for inputs, outputs in pairwise(sizes)]
    for layer in layers[:-1]:  # the last stays 0, so that all seats start with an equal chance
        layer[:-1] = rng.standard_normal(layer[:-1].shape) / np.sqrt(len(layer))
    return layers


@_one_blas_thread()
def forward(layers: Layers, inputs: Array, independent: bool = False) -> list[Array]:
    """The inputs, each hidden layer's rectified units, and last the softmax of the outputs.

    `independent` outputs, which need not sum to 1, each go through a sigmoid instead.
    """
    units = [inputs]
    for layer in layers:
        sums = units[-1] @ layer[:-1]
        sums += layer[-1]
        units.append(sums if layer is layers[-1] else np.maximum(sums, 0, out=sums))
    if independent:
        return [*units[:-1], (1 + np.tanh(units[-1] / 2)) / 2]
    weights = np.exp(units[-1] - units[-1].max(axis=1, keepdims=True))
    return [*units[:-1], weights / weights.sum(axis=1, keepdims=True)]


@_one_blas_thread()
def gradients(layers: Layers, inputs: Array, targets: Array, independent: bool = False) -> Layers:
    """The gradient of the mean cross-entropy between the targets and the network's probabilities."""
    *units, probabilities = forward(layers, inputs, independent)
    errors, found = (probabilities - targets) / len(inputs), []
    for layer, below in zip(layers[::-1], units[::-1], strict=True):
        found.append(np.vstack([below.T @ errors, errors.sum(axis=0)]))
        if below is not inputs:
            errors = (errors @ layer[:-1].T) * (below > 0)
    return found[::-1]


class Adam:
    """Changes the layers in place."""

    def __init__(self, layers: Layers) -> None:
        self._layers, self._steps = layers, 0
        self._moments = [(np.zeros_like(layer), np.zeros_like(layer)) for layer in layers]

    def step(self, slopes: Layers, learning_rate: float) -> None:
        self._steps += 1
        rate = learning_rate * (1 - 0.99**self._steps) ** 0.5 / (1 - 0.9**self._steps)
        for layer, slope, (mean, square) in zip(self._layers, slopes, self._moments, strict=True):
            slope += 1e-12  # or a dead unit's moments would decay to subnormal numbers, which are slow
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope * slope - square)
            layer -= rate * mean / (np.sqrt(square) + 1e-8)
