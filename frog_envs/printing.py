"""Makes a user's text safe to show, or to paste into a shell."""

import os
import shlex
import sys
from typing import TextIO

IS_WINDOWS = sys.platform == "win32"


def printable(text: str, limit: int | None = None) -> str:
    """`text` with control characters written as escapes. Past `limit` characters, it loses its middle."""
    safe = "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)
    if limit is None or len(safe) <= limit:
        return safe
    head = limit // 2
    return f"{safe[:head]}…{safe[len(safe) - (limit - head - 1) :]}"


def printable_on(stream: TextIO, text: str) -> str:
    """With escapes for control characters, and for those that the stream cannot encode."""
    encoding = getattr(stream, "encoding", None) or "utf-8"
    return printable(text).encode(encoding, "backslashreplace").decode(encoding)


def command_line(*words: str | os.PathLike[str]) -> str:
    """A command to paste into a shell, which on Windows is cmd.exe."""
    if IS_WINDOWS:
        import mslex  # installed only there

        return mslex.join([os.fspath(word) for word in words])
    return " ".join(_quoted_for_bash(os.fspath(word)) for word in words)


def _quoted_for_bash(word: str) -> str:
    """Quote a word so that it names the same file, even if the terminal cannot show it."""
    if printable_on(sys.stdout, word) == word:
        return shlex.quote(word)
    plain = set(range(32, 127)) - set(b"'\\")
    spelt = (chr(byte) if byte in plain else f"\\x{byte:02x}" for byte in os.fsencode(word))
    return f"$'{''.join(spelt)}'"
