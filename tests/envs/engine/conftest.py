import importlib
import sys
import textwrap

import pytest

from frog_envs.engine import cache, progress

KERNELS = """
from frog_envs.engine.compiler import compiled
from frog_toy.constants import STEP

@compiled
def stepped(number):
    return number + STEP

@compiled
def doubled(number):
    return 2 * number
"""


def forget_toy():
    for module in [module for module in sys.modules if module.startswith("frog_toy")]:
        del sys.modules[module]
    cache.cache_folder.cache_clear()
    progress.announce.cache_clear()


@pytest.fixture
def load_toy(tmp_path, monkeypatch):
    """Imports the tiny package as a new process would, with any more code given added to it."""
    (tmp_path / "frog_toy").mkdir()
    for name, source in {"__init__": "", "constants": "STEP = 1", "kernels": KERNELS}.items():
        (tmp_path / "frog_toy" / f"{name}.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setenv("FROG_CACHE_DIR", str(tmp_path / "cache"))

    def load(more=None):
        if more:
            (tmp_path / "frog_toy" / "kernels.py").write_text(KERNELS + textwrap.dedent(more))
        forget_toy()
        return importlib.import_module("frog_toy.kernels")

    yield load
    forget_toy()
