"""Settles the `device` and `threads` settings for this machine."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from frog_envs import FrogError
from frog_envs.engine.threads import limited_to, thread_count
from frog_train.runs.recipe import TrainSettings
from frog_train.system.cores import torch_takes_threads


def choose_device(name: str) -> torch.device:
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    device = torch.device(name)
    found = {"cpu": 1, "cuda": torch.cuda.device_count(), "mps": int(torch.backends.mps.is_available())}
    if (device.index or 0) >= found[device.type]:
        raise FrogError(f"device {name!r} is not available here; use 'auto' or 'cpu'")
    return device


@contextmanager
def using_threads(settings: TrainSettings) -> Iterator[None]:
    before, is_shared = torch.get_num_threads(), torch_takes_threads(settings.network, settings.width)
    torch.set_num_threads(thread_count(settings.threads) if is_shared else 1)
    try:
        with limited_to(settings.threads):
            yield
    finally:
        torch.set_num_threads(before)


@contextmanager
def using_cudnn(is_allowed: bool) -> Iterator[None]:
    """`torch.backends.cudnn.flags` would reset the caller's other flags."""
    before = torch.backends.cudnn.enabled
    torch.backends.cudnn.enabled = before and is_allowed
    try:
        yield
    finally:
        torch.backends.cudnn.enabled = before
