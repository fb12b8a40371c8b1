"""Says that code is being compiled: once in any log, and step by step in a terminal or to whoever asks."""

import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from types import FunctionType
from typing import NamedTuple

TRANSLATED, OPTIMISED = 0.7, 0.85  # the shares of a usual compilation's time that have passed by then
_BAR = 16


class Compilation(NamedTuple):
    """How far one function that Python has called is from running. A command may compile several in turn."""

    function: str
    step: str
    fraction: float

    def __str__(self) -> str:
        return f"compiling {self.function}: {self.step}"


Display = Callable[[Compilation | None], None]

# Numba compiles under one lock, so a process has at most one compilation.
_current: Compilation | None = None
_translated: Callable[[], float] = float
_displays: list[Display] = []


def compilation() -> Compilation | None:
    """What this process is compiling, if anything. Any thread may ask, and it never waits."""
    return _current


@contextmanager
def shown_by(display: Display) -> Iterator[None]:
    """Give each step to `display`, and None at the end, in place of drawing it in the terminal."""
    _displays.append(display)
    try:
        yield
    finally:
        _displays.remove(display)


@contextmanager
def compiling(function: FunctionType, work_left: Callable[[], int], is_kept: bool) -> Iterator[None]:
    global _translated
    if _current:  # within another's compilation
        yield
        return
    unkept = "set FROG_CACHE_DIR to a writable folder to keep the result"
    announce(f"compiling; {'later runs reuse the result' if is_kept else unkept}")
    work = work_left()
    _translated = lambda: 1 - work_left() / work  # noqa: E731
    try:
        _show(Compilation(_name_of(function), "translating", 0.0))
        yield
    finally:
        _show(None)


def note_part(function: FunctionType) -> None:
    if _current:
        report(f"translated {_name_of(function)}", TRANSLATED * _translated())


def report(step: str, fraction: float) -> None:
    if _current:
        _show(Compilation(_current.function, step, max(fraction, _current.fraction)))


@cache
def announce(message: str) -> None:
    print(f"frog-envs: {message}", file=sys.stderr, flush=True)


def _name_of(function: FunctionType) -> str:
    module = function.__module__.rpartition(".")[2]
    return f"{module.partition('__')[0] or module}.{function.__name__}"  # less the label of `specialise`


def _show(state: Compilation | None) -> None:
    global _current
    _current = state
    (_displays[-1] if _displays else _draw)(state)


def _draw(state: Compilation | None) -> None:
    if not (sys.stderr and sys.stderr.isatty()):
        return
    width = shutil.get_terminal_size().columns - 1
    line = f"[{'#' * round(state.fraction * _BAR):{_BAR}}] {state.fraction:4.0%} {state}" if state else ""
    print(f"\r{line:{width}.{width}}", end="\r", file=sys.stderr, flush=True)
