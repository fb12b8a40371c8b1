"""Self-play training and evaluation. Each name is imported on first use, so that `frog --help` is quick."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from frog_train.evaluation import Evaluation, evaluate
    from frog_train.sb3_vec_env import make_sb3_vec_env

__all__ = ["Evaluation", "evaluate", "make_sb3_vec_env"]

_HOMES = {"Evaluation": "evaluation", "evaluate": "evaluation", "make_sb3_vec_env": "sb3_vec_env"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
