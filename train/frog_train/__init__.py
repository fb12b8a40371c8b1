"""Self-play training and evaluation. Each name is imported on first use, so that `frog --help` is quick."""

import importlib
from typing import TYPE_CHECKING, Any

import frog_pickles  # noqa: F401  (it serves the modules that old pickles name)

if TYPE_CHECKING:
    from frog_agents.gym.sb3 import make_sb3_vec_env
    from frog_agents.solving.solution import Solution
    from frog_train.attacks.best_response import Attack, Exploitation, exploit
    from frog_train.measure.evaluation import evaluate
    from frog_train.measure.exact import ExactResult
    from frog_train.measure.figures import Evaluation
    from frog_train.measure.solving import solve
    from frog_train.measure.standings import Standings
    from frog_train.measure.tournament import tournament
    from frog_train.selfplay.advantages import seat_advantages
    from frog_train.selfplay.calls import resume, train
    from frog_train.selfplay.outcome import Run

__all__ = [
    "Attack",
    "Evaluation",
    "ExactResult",
    "Exploitation",
    "Run",
    "Solution",
    "Standings",
    "evaluate",
    "exploit",
    "make_sb3_vec_env",
    "resume",
    "seat_advantages",
    "solve",
    "tournament",
    "train",
]

_HOMES = {
    "Attack": "frog_train.attacks.best_response",
    "Evaluation": "frog_train.measure.figures",
    "ExactResult": "frog_train.measure.exact",
    "Exploitation": "frog_train.attacks.best_response",
    "Run": "frog_train.selfplay.outcome",
    "Solution": "frog_agents.solving.solution",
    "Standings": "frog_train.measure.standings",
    "evaluate": "frog_train.measure.evaluation",
    "exploit": "frog_train.attacks.best_response",
    "make_sb3_vec_env": "frog_agents.gym.sb3",
    "resume": "frog_train.selfplay.calls",
    "seat_advantages": "frog_train.selfplay.advantages",
    "solve": "frog_train.measure.solving",
    "tournament": "frog_train.measure.tournament",
    "train": "frog_train.selfplay.calls",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    if name in ("train", "resume", "exploit"):
        importlib.import_module("frog_train.system.cores").shorten_torch_waits()
    return getattr(importlib.import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
