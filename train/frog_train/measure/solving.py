"""Solves a game: walks its tree, and iterates until a limit is reached."""

import math
import os
import signal
import time
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any

from frog_agents.solving.cfr import Cfr
from frog_agents.solving.ledger import MARGIN, RETURN
from frog_agents.solving.passes import Passes
from frog_agents.solving.solution import Measurement, Solution, is_solution
from frog_agents.solving.walking import walk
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

OnStatus = Callable[[float, str], None]  # gets the share that is done, and a note


def solve(
    game: Game | str,
    target: float = DEFAULT_TARGET,
    iterations: int | None = None,
    minutes: float | None = None,
    out: str | os.PathLike[str] | None = None,
    on_progress: Callable[[dict[str, Any]], object] | None = None,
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

    def shares(self, iterations: int, seconds: float, curve: list[Measurement]) -> dict[str, float]:
        """How far it is towards each limit, which is reached at 1."""
        shares = {"target": 0.0}
        if self.target and curve:
            first, last = curve[0]["exploitability"], curve[-1]["exploitability"]
            if last <= self.target:
                shares["target"] = math.inf
            elif first > last:
                shares["target"] = math.log(first / last) / math.log(first / self.target)
        shares["iterations"] = iterations / (self.iterations or math.inf)
        shares["minutes"] = seconds / 60 / (self.minutes or math.inf)
        return shares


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

    def run(self, on_status: OnStatus, on_measurement: Callable[[Any], object] | None = None) -> Solution:
        started, game, limits = time.monotonic(), self._game, self._limits
        tree = walk(game, self._worth, lambda done, estimate: on_status(0, walking_note(done, estimate)))
        converges = game.players == 1 or (game.players == 2 and tree.is_zero_sum)
        if not (converges or limits.iterations or limits.minutes):
            limits = Limits(limits.target, ITERATIONS_WITHOUT_PROMISE, None)
        with Passes(tree, self._threads) as passes, stop_requests() as signals:
            cfr, curve = Cfr(passes), list[Measurement]()
            stopped_by: Any = None
            while not stopped_by:
                cfr.iterate()
                seconds = time.monotonic() - started
                shares = limits.shares(cfr.iterations, seconds, curve)
                is_last = bool(signals) or max(shares.values()) >= 1
                if is_last or not curve or cfr.iterations >= curve[-1]["iterations"] * _MEASURING_GROWTH:
                    found = passes.appraise(cfr.average)
                    curve.append(
                        Measurement(
                            iterations=cfr.iterations,
                            seconds=seconds,
                            exploitability=found.exploitability,
                            nash_conv=found.nash_conv,
                        )
                    )
                    if on_measurement:
                        on_measurement(dict(curve[-1]))
                    shares = limits.shares(cfr.iterations, seconds, curve)
                    reached = (name for name, share in shares.items() if share >= 1)
                    stopped_by = next(reached, "signal" if signals else None)
                note = f"iteration {cfr.iterations:,}, exploitability {found.exploitability:.2e}"
                on_status(min(max(shares.values()), 1), note)
            average = cfr.average
            del cfr  # its tables make room for the solution's
            solution = Solution(
                game=game.name,
                env_version=game.version,
                rules=game.rules,
                reward=self._reward,
                values=found.values,
                exploitability=found.exploitability,
                nash_conv=found.nash_conv,
                histories=tree.histories,
                information_sets=len(tree.sets),
                iterations=curve[-1]["iterations"],
                seconds=time.monotonic() - started,
                converges=converges,
                stopped_by=stopped_by,
                curve=curve,
                sets=tree.sets,
                policy=tree.sets.normalised(average),
            )
            if self._out:
                solution.save(self._out)
        self.signal = signals[-1] if signals else 0
        return solution


def walking_note(histories: int, estimate: float) -> str:
    return f"walked {histories:,} of about {max(estimate, histories):.2g} histories"


def _require_place(file: Path) -> None:
    with trying_to(f"write {file}"):
        if file.exists() and not is_solution(file):
            raise FrogError(f"{file} already exists and is not a solution; name another file")
        file.parent.mkdir(parents=True, exist_ok=True)
        require_writable(file.parent)
