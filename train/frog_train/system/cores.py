"""How many cores a run takes when it is not told."""

import os
import sys

from frog_envs.engine.threads import thread_count

WIDE = 256
# OpenMP reads these once, as torch loads it. The first is GNU's, and the second LLVM's and Intel's.
_SHORT_WAITS = {"GOMP_SPINCOUNT": "1000", "KMP_BLOCKTIME": "0"}


def shorten_torch_waits() -> None:
    """Left alone, torch's threads spin for milliseconds as they wait, and crawl if a core is taken."""
    if "torch" not in sys.modules and "OMP_WAIT_POLICY" not in os.environ:
        for name, value in _SHORT_WAITS.items():
            os.environ.setdefault(name, value)


def torch_threads(threads: int, network: str, algorithm: str, width: int) -> int:
    """How many of a run's threads share each of torch's operations."""
    if network.startswith("python:"):
        return max(threads // 2, 1) if algorithm == "sarsa" else threads  # it plays and learns at once
    return threads if width >= WIDE else 1  # a narrow one gains nothing, and a busy core would halve it


def default_threads(network: str, algorithm: str, width: int) -> int:
    """All the cores, unless torch would share its work among them and might be slower for it.

    It is so if torch was loaded with long waits, and for a user's network: two threads make a small GRU
    nearly twice as slow.
    """
    if network.startswith("python:"):
        return thread_count(2 if algorithm == "sarsa" else 1)
    waits_briefly = _SHORT_WAITS.keys() <= os.environ.keys() or (
        os.environ.get("OMP_WAIT_POLICY", "").lower() == "passive"
    )
    return thread_count(None) if width < WIDE or waits_briefly else 1
