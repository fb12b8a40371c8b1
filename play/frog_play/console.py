"""Reads and writes the terminal, or the pipes that stand in for it."""

import contextlib
import io
import shutil
import sys
import textwrap
from collections.abc import Sequence
from functools import cache
from typing import TextIO

from frog_envs.formats import encoding_of
from frog_envs.printing import printable


def prepare() -> None:
    """Let no character in a name or an answer end the game."""
    for stream, errors in ((sys.stdin, "replace"), (sys.stdout, "backslashreplace")):
        if isinstance(stream, io.TextIOWrapper):
            with contextlib.suppress(io.UnsupportedOperation):
                stream.reconfigure(errors=errors)
    if is_interactive():
        with contextlib.suppress(ImportError):
            import readline  # noqa: F401  (importing it gives `input` line editing)


def is_interactive() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def ask(prompt: str) -> str | None:
    """A line of input, or None at the end of it."""
    try:
        if not is_interactive():
            print(prompt, end="", flush=True)  # before any wait: the other end may be waiting for it
            _read_as_sent(sys.stdin)
        answer = input(prompt if is_interactive() else "").lstrip("\ufeff").strip() if sys.stdin else None
    except EOFError:
        answer = None
    if answer is None or not is_interactive():
        print(printable((answer or "")[:200]))
    return answer


@cache
def _read_as_sent(pipe: TextIO | None) -> None:
    """Windows pipes may carry UTF-16."""
    if isinstance(pipe, io.TextIOWrapper) and isinstance(pipe.buffer, io.BufferedReader):
        with contextlib.suppress(io.UnsupportedOperation):
            pipe.reconfigure(encoding=encoding_of(pipe.buffer.peek(4)), errors="replace")


def say(paragraph: str) -> None:
    print(textwrap.fill(paragraph, _width(), break_long_words=False, break_on_hyphens=False))


def print_numbered(items: Sequence[str]) -> None:
    """Numbered from 1, down the columns."""
    cells = [f"{number:>3}  {item}" for number, item in enumerate(items, 1)]
    width = max(map(len, cells)) + 2
    rows = -(-len(cells) // max(_width() // width, 1))
    for row in range(rows):
        print("".join(cell.ljust(width) for cell in cells[row::rows]).rstrip())


def _width() -> int:
    return max(min(shutil.get_terminal_size((100, 24)).columns, 120), 20)
