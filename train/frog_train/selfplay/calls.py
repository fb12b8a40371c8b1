"""`frog_train.train` and `frog_train.resume`."""

import os
import signal
from collections.abc import Callable, Collection, Mapping
from typing import Any

from frog_agents.core.agent import AgentLike
from frog_envs import FrogError, Game
from frog_train.runs import run_folder
from frog_train.runs.request import as_path, requested_recipe
from frog_train.runs.settings import OBJECT
from frog_train.selfplay import training
from frog_train.selfplay.loop import Status
from frog_train.selfplay.outcome import Run, with_results
from frog_train.selfplay.processes.joining import torchrun_team
from frog_train.selfplay.stages import OnStatus, follow
from frog_train.system.launcher import is_torchrun_follower

OnMetrics = Callable[[dict[str, float]], object]


def train(
    game: Game | str | None = None,
    *,
    config: str | os.PathLike[str] | None = None,
    rules: Mapping[str, Any] | None = None,
    out: str | os.PathLike[str] | None = None,
    on_metrics: OnMetrics | None = None,
    **settings: Any,
) -> Run:
    """Train an agent by self-play, and measure it against `random` and `greedy`.

    Ctrl-C saves the run, and then raises `KeyboardInterrupt` as usual.

    Args:
        game: A game or its name. It may be left to `config`.
        config: A TOML recipe, which the other arguments override.
        rules: Rule options, such as `{"players": 3}`.
        out: A new or empty folder for the run; by default a new one under `runs/`.
        on_metrics: Called with each line of metrics as it is logged. Its time is not charged to the budget.
            If it raises, the run is saved first.
        **settings: Any `[train]` setting, such as `minutes`, `steps`, `algorithm` or `learning_rate`.
            `network` may be a `Network` subclass. `opponents`, `baseline`, `start_from` and `imitate` take
            agent objects as well as names, and `extra_loss` and `optimizer` take functions.

    Returns:
        The finished run.
    """
    if is_torchrun_follower():
        return honouring_signal(follow(torchrun_team()))
    recipe = requested_recipe(game, config, rules, settings)
    run = training.train(recipe, None if out is None else as_path("out", out), passing_metrics(on_metrics))
    return with_results(honouring_signal(run))


def resume(
    folder: str | os.PathLike[str],
    *,
    minutes: float | None = None,
    steps: int | None = None,
    on_metrics: OnMetrics | None = None,
    opponents: Collection[AgentLike] = (),
    baseline: AgentLike | None = None,
    imitate: AgentLike | None = None,
    extra_loss: Callable[..., Any] | None = None,
    optimizer: Callable[..., Any] | None = None,
    device: str | None = None,
    threads: int | None = None,
    processes: int | None = None,
) -> Run:
    """Go on with a run, under the settings that it started with.

    Args:
        folder: The run's folder.
        minutes: Train for so many more minutes. With no budget, it goes on to the end of its own.
        steps: Train for so many more steps.
        on_metrics: As for `train`.
        opponents: The run's `opponents` again, if any were objects: a folder can store only names.
        baseline: Its `baseline` again, if that was an object.
        imitate: The agent to `imitate` again, if that was an object and the imitation is unfinished.
        extra_loss: Its `extra_loss` again, if that was a function and not a name.
        optimizer: Its `optimizer` again, likewise.
        device: Another device, as on another machine. The run keeps it.
        threads: Another number of cores, likewise.
        processes: Another number of processes, likewise.

    Returns:
        The finished run.
    """
    if is_torchrun_follower():
        return honouring_signal(follow(torchrun_team()))
    path = as_path("folder", folder)
    stored = run_folder.read_settings(path).train
    if opponents and len(opponents) != len(stored.opponents):
        raise FrogError(f"the run has {len(stored.opponents)} opponents, and {len(opponents)} were given")
    given = dict(zip(stored.opponents, opponents, strict=False))
    given |= {} if baseline is None else {stored.baseline: baseline}
    if imitate is not None:
        if stored.imitate is None:
            raise FrogError("the run imitates nobody; to begin with imitation, start a run with start_from")
        given[stored.imitate] = imitate
    for name, agent in given.items():
        if not name.startswith(OBJECT) and not isinstance(agent, str | os.PathLike):
            raise FrogError(f"the run keeps its agent {name!r}; only one that was an object is given again")
    objects = {name: agent for name, agent in given.items() if name.startswith(OBJECT)}
    for setting, function in (("extra_loss", extra_loss), ("optimizer", optimizer)):
        name = getattr(stored, setting)
        if callable(function) and name:
            objects[name] = function
        elif function not in (None, name):
            raise FrogError(
                f"{setting} must be the run's own function" if name else f"the run has no {setting}"
            )
    asked = {"device": device, "threads": threads, "processes": processes}
    hardware = {name: each for name, each in asked.items() if each is not None}
    run = training.resume(path, steps, minutes, passing_metrics(on_metrics), objects, hardware)
    return with_results(honouring_signal(run))


def passing_metrics(on_metrics: OnMetrics | None) -> OnStatus:
    if not (on_metrics is None or callable(on_metrics)):
        raise FrogError("on_metrics must be a function of one line of metrics")

    def on_status(status: Status) -> None:
        if on_metrics is not None and status.metrics:
            on_metrics(status.metrics)

    return on_status


def honouring_signal(run: Run) -> Run:
    """A signal was held back while the run saved. It now does what it would have done."""
    if run.signal:
        signal.raise_signal(run.signal)
    return run
