"""Settles the `device`, `precision` and `threads` settings for this machine."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from frog_envs import FrogError
from frog_envs.engine.threads import limited_to


def choose_device(name: str) -> torch.device:
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    device = torch.device(name)
    found = {"cpu": 1, "cuda": torch.cuda.device_count(), "mps": int(torch.backends.mps.is_available())}
    if (device.index or 0) >= found[device.type]:
        raise FrogError(f"device {name!r} is not available here; use 'auto' or 'cpu'")
    return device


def uses_bfloat16(precision: str, device: torch.device) -> bool:
    """`auto` takes bfloat16 only on a processor with instructions for it: emulated, it is far slower."""
    if precision != "auto":
        return precision == "bfloat16"
    return device.type == "cpu" and getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)()


@contextmanager
def using_threads(threads: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        with limited_to(threads):
            yield
    finally:
        torch.set_num_threads(before)
