"""Keeps a network apart from what its process shares: torch's settings and the global generators."""

import os
import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import numpy as np
import torch
from torch import nn

from frog_agents.networks.network import is_built_in
from frog_envs.engine.threads import is_forked

CPU = torch.device("cpu")
GPUS = ("cuda", "mps")

# Threads take turns: they share the generators and the default dtype, and MPS crashes if two submit work.
_turn = threading.RLock()


def _free_turn() -> None:
    """A forked child lacks the thread that may have had the turn."""
    global _turn
    _turn = threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_free_turn)


@contextmanager
def isolated(
    seed: int | None = None,
    device: torch.device = CPU,
    dtype: torch.dtype = torch.float32,
    gradients: bool = True,
) -> Iterator[None]:
    """Torch's usual settings and, with a `seed`, seeded generators. The caller's are then put back."""
    seeding = nullcontext() if seed is None else _seeded(seed, device)
    with _turn, torch.inference_mode(False), torch.set_grad_enabled(gradients), seeding:
        before = torch.get_default_dtype()
        torch.set_default_dtype(dtype)
        try:
            yield
        finally:
            torch.set_default_dtype(before)


@contextmanager
def _seeded(seed: int, device: torch.device) -> Iterator[None]:
    """`torch.manual_seed` would also seed the devices that are not in use."""
    pythons, torchs = random.getstate(), torch.default_generator.get_state()
    random.seed(seed)
    torch.default_generator.manual_seed(seed)
    try:
        with seeded_numpy(seed), _seeded_gpu(seed, device) if device.type in GPUS else nullcontext():
            yield
    finally:
        random.setstate(pythons)
        torch.default_generator.set_state(torchs)


@contextmanager
def seeded_numpy(seed: int) -> Iterator[None]:
    before: Any = np.random.get_state(legacy=False)
    if before["bit_generator"] == "MT19937":  # NumPy reads a list back twenty times as fast as an array
        before["state"]["key"] = before["state"]["key"].tolist()
    np.random.seed(seed % 2**32)
    try:
        yield
    finally:
        np.random.set_state(before)


@contextmanager
def _seeded_gpu(seed: int, device: torch.device) -> Iterator[None]:
    with torch.random.fork_rng([device], device_type=device.type):
        if device.type == "cuda":
            with torch.cuda.device(device):
                torch.cuda.manual_seed(seed)
        else:
            torch.mps.manual_seed(seed)
        yield


@contextmanager
def playing(network: nn.Module, rng: np.random.Generator | None) -> Iterator[torch.device]:
    """Evaluation mode and no gradients, for a while. It gives the network's device.

    What the network draws is seeded by a child of `rng`, which leaves `rng`'s own draws as they are.
    Without one, the caller has done the seeding.
    """
    if is_forked():
        torch.set_num_threads(1)  # the parent's threads are gone, and torch would wait for them for ever
    weight = next(network.parameters(), None)
    device, dtype = CPU if weight is None else weight.device, torch.get_default_dtype()
    if is_built_in(type(network)) and device == CPU and dtype == torch.float32:
        with torch.inference_mode():  # it has no modes, draws nothing and keeps nothing
            yield device
        return
    seed = None if rng is None else int(rng.spawn(1)[0].integers(2**63))
    is_made_for_default = weight is not None and weight.dtype == dtype == torch.float64
    # Not inference mode: a table that the network made there, and kept, could not be trained with.
    with isolated(seed, device, dtype if is_made_for_default else torch.float32, gradients=False):
        modes = {layer: layer.training for layer in network.modules()}
        if not any(modes.values()):
            yield device
            return
        network.eval()
        try:
            yield device
        finally:
            network.train(modes[network])
            for layer, mode in modes.items():
                layer.training = mode
