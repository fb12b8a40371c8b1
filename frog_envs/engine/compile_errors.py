"""Turns numba's report, which runs to pages, into one line that points to the author's own."""

import dis
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from frog_envs.errors import FrogError

_failures = threading.local()


class CompileError(FrogError):
    """A function is written in Python that numba cannot compile."""


@contextmanager
def noting_failures(function: Any) -> Iterator[None]:
    """Around one function's compilation. It only notes, since numba may try again with other types."""
    try:
        yield
    except Exception as error:
        vars(_failures).setdefault("innermost", _worded(function, error))
        raise


@contextmanager
def explaining_failures(function: Any) -> Iterator[None]:
    """Around a call from Python: if it cannot be compiled, raise a `CompileError`."""
    vars(_failures).clear()
    try:
        yield
    except Exception as error:
        raise CompileError(getattr(_failures, "innermost", _worded(function, error))) from error


def _worded(function: Any, error: Exception) -> str:
    code, report = function.__code__, re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    said = (each.strip() for each in report.splitlines())
    cause = next((each for each in said if each and not each.startswith("Failed in ")), repr(error))
    if isinstance(error, KeyError):
        cause = f"the struct has no field {cause}"
    elif "NRT required" in report or "Only accept returning of array" in report:
        cause = "compiled code cannot make arrays, lists or text; keep what you need in the position"
    lines = re.findall(rf'{re.escape(code.co_filename)}(?:", line | \()(\d+)', report)
    quoted = re.findall(r"'(\w+)'", cause)
    uses = (
        each.positions.lineno
        for each in dis.get_instructions(code)
        if each.argval in quoted and each.positions
    )
    line = getattr(getattr(error, "loc", None), "line", None) or next(iter(lines), None) or next(uses, None)
    return (
        f"{code.co_filename}, line {line or code.co_firstlineno} does not compile: {cause[:400].rstrip(':')}"
    )
