"""Solves a game: walks its tree, and iterates until a limit is reached."""

import math
import os
import signal
import time
import warnings
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from numbers import Real
from pathlib import Path
from typing import Any

from frog_agents.solving.cfr import Cfr
from frog_agents.solving.ledger import MARGIN, RETURN
from frog_agents.solving.passes import Passes
from frog_agents.solving.sizing import estimate_size
from frog_agents.solving.solution import Measurement, Solution, is_solution
from frog_agents.solving.walking import OnStatus, Walker, walk
from frog_envs import FrogError, Game
from frog_envs.engine.threads import thread_count
from frog_envs.errors import shown, trying_to, whole_number
from frog_envs.files import require_writable
from frog_envs.rewards import is_margin
from frog_train.runs.request import as_path, requested_game, requested_reward
from frog_train.system.signals import stop_requests

DEFAULT_TARGET = 1e-4
ITERATIONS_WITHOUT_PROMISE = 10_000  # the limit, if none is given, where the target may never be reached
_MEASURING_GROWTH = 1.1  # a measurement costs about an iteration, so they grow rarer

OnMeasurement = Callable[[dict[str, Any]], object]


def solve(
    game: Game | str,
    target: float = DEFAULT_TARGET,
    iterations: int | None = None,
    minutes: float | None = None,
    out: str | os.PathLike[str] | None = None,
    on_progress: OnMeasurement | None = None,
    *,
    reward: str | None = None,
    config: str | os.PathLike[str] | None = None,
    rules: Mapping[str, Any] | None = None,
    threads: int | None = None,
) -> Solution:
    """Find an equilibrium by discounted CFR. It stops at whichever limit comes first, or at Ctrl-C.

    Args:
        game: A game or its name.
        target: The exploitability to reach, or 0 for none.
        iterations: The most iterations. If neither this nor `minutes` is given, it is 10,000 for a game in
            which convergence is not promised.
        minutes: The longest time, counted from the start of the walk.
        out: A file to store the solution in. It may replace only another solution.
        on_progress: Called with each measurement, as in `Solution.curve`.
        reward: "win" (the default), or "margin" to play for the lead in a game with scores.
        config: A TOML recipe, for its rules and reward.
        rules: Rule options.
        threads: The cores to use; by default all. The solution is the same for any number.

    Returns:
        The solution as it then stands.
    """
    if not (on_progress is None or callable(on_progress)):
        raise FrogError(f"on_progress must be a function, not {shown(on_progress)}")
    limits, file = Limits(target, iterations, minutes), None if out is None else as_path("out", out)
    solving = Solving(
        requested_game(game, config, rules), limits, requested_reward(reward, config), threads, file
    )
    solution = solving.run(lambda done, note: None, on_progress)
    if solving.signal == signal.SIGINT:
        warnings.warn(f"Ctrl-C stopped the solving after {solution.iterations:,} iterations", stacklevel=2)
    elif solving.signal:
        signal.raise_signal(solving.signal)  # it was held back while the file was written
    return solution


@dataclass(frozen=True)
class Limits:
    target: float
    iterations: int | None
    minutes: float | None

    def __post_init__(self) -> None:
        if not _is_amount(self.target):
            raise FrogError(f"target must be an exploitability of 0 or more, not {shown(self.target)}")
        if self.iterations is not None:
            whole_number("iterations", self.iterations, 1)
        if self.minutes is not None and not (_is_amount(self.minutes) and self.minutes > 0):
            raise FrogError(f"minutes must be a number above 0, not {shown(self.minutes)}")
        if not (self.target or self.iterations or self.minutes):
            raise FrogError("with a target of 0, give iterations or minutes too, or it would never stop")

    def shares(self, iterations: int, seconds: float, curve: list[Measurement]) -> dict[Any, float]:
        """How far it is towards each limit, which is reached at 1. The target's is on a log scale."""
        first, last = curve[0]["exploitability"], curve[-1]["exploitability"]
        is_nearer = 0 < self.target < last < first
        nearness = math.log(first / last) / math.log(first / self.target) if is_nearer else 0
        return {
            "target": 1 if self.target and last <= self.target else nearness,
            "iterations": iterations / (self.iterations or math.inf),
            "minutes": seconds / 60 / (self.minutes or math.inf),
        }


def _is_amount(given: Any) -> bool:
    return isinstance(given, Real) and not isinstance(given, bool) and 0 <= float(given) < math.inf


class Solving:
    """One solve. Making it checks the request, so that a mistake shows before the work.

    Attributes:
        signal: The one that stopped it, or 0.
    """

    def __init__(
        self, game: Game, limits: Limits, reward: str, threads: int | None, out: Path | None
    ) -> None:
        self._game, self._limits, self._reward, self._out = game, limits, reward, out
        self._worth = MARGIN if is_margin(reward, game) else RETURN
        self._threads, self.signal = thread_count(threads), 0
        if out:
            _require_place(out)

    def run(self, on_status: OnStatus, on_measurement: OnMeasurement | None = None) -> Solution:
        started, game, limits = time.monotonic(), self._game, self._limits
        tree = walk(game, self._worth, lambda _, note: on_status(0, note))
        converges = game.players == 1 or (game.players == 2 and tree.is_constant_sum)
        if not (converges or limits.iterations or limits.minutes):
            limits = replace(limits, iterations=ITERATIONS_WITHOUT_PROMISE)
        with Passes(tree, self._threads) as passes, stop_requests() as signals:
            course = _Course(passes, started, on_measurement)
            stopped_by = course.follow(limits, signals, on_status)
            policy = tree.sets.normalised(course.average)
            solution = Solution(
                game=game.name,
                env_version=game.version,
                rules=game.rules,
                reward=self._reward,
                values=course.latest.values,
                histories=tree.histories,
                information_sets=len(tree.sets),
                converges=converges,
                stopped_by=stopped_by,
                curve=course.curve,
                sets=tree.sets,
                policy=policy,
                **course.curve[-1],
            )
            if self._out:
                solution.save(self._out)
        self.signal = signals[-1] if signals else 0
        return solution


class _Course:
    """The iterations, and the measurements on the way.

    Attributes:
        average, latest: The plan at the last measurement, and what that found.
    """

    def __init__(self, passes: Passes, started: float, on_measurement: OnMeasurement | None) -> None:
        self._passes, self._started, self._on_measurement = passes, started, on_measurement
        self.curve: list[Measurement] = []

    def follow(self, limits: Limits, signals: list[int], on_status: OnStatus) -> Any:
        """Iterate until a limit is reached or a signal comes, and return which."""
        cfr = Cfr(self._passes)
        while True:
            cfr.iterate()
            if not self.curve or cfr.iterations >= self.curve[-1]["iterations"] * _MEASURING_GROWTH:
                self._measure(cfr)
            shares = limits.shares(cfr.iterations, time.monotonic() - self._started, self.curve)
            done = min(max(shares.values()), 1)
            on_status(done, f"iteration {cfr.iterations:,}, exploitability {self.latest.exploitability:.2e}")
            if done == 1 or signals:
                break
        if cfr.iterations > self.curve[-1]["iterations"]:
            self._measure(cfr)
        return next((name for name, share in shares.items() if share >= 1), "signal")

    def _measure(self, cfr: Cfr) -> None:
        self.average, self.latest = cfr.average, self._passes.appraise(cfr.average)
        measurement = Measurement(
            iterations=cfr.iterations,
            seconds=time.monotonic() - self._started,
            exploitability=self.latest.exploitability,
            nash_conv=self.latest.nash_conv,
        )
        self.curve.append(measurement)
        if self._on_measurement:
            self._on_measurement(dict(measurement))


def rehearse(game: Game) -> None:
    """Run all of the solver's compiled code on the start of a tree, so that the game may have any size."""
    walker = Walker(game)
    for start in (partial(estimate_size, game), walker.advance):
        with suppress(FrogError):
            start()
    passes = Passes(walker.tree(), threads=1)
    cfr = Cfr(passes)
    cfr.iterate()
    passes.appraise(cfr.average)


def _require_place(file: Path) -> None:
    with trying_to(f"write {file}"):
        if file.exists() and not is_solution(file):
            raise FrogError(f"{file} already exists and is not a solution; name another file")
        file.parent.mkdir(parents=True, exist_ok=True)
        require_writable(file.parent)
