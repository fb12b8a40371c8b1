"""What every kind of stored file shares: a format version, and text in the encoding it was saved in."""

import json
from typing import Any

from frog_envs.errors import FrogError, shown


def require_version(subject: object, version: Any, newest: int) -> int:
    """`version`, if this release reads it. `subject` begins the error: a path, or "the record"."""
    if type(version) is not int or version < 1:
        raise FrogError(
            f"{subject} is damaged: its format version must be a whole number from 1, not {shown(version)}"
        )
    if version > newest:
        raise FrogError(
            f"{subject} has format version {shown(version)}, newer than {newest}: upgrade frog-envs"
        )
    return version


def encoding_of(start: bytes) -> str:
    """Which of UTF-8, UTF-16 and UTF-32 a text is in, with or without a byte-order mark."""
    return json.detect_encoding(start if any(start[:4]) else b"")  # zeros are what a crash leaves
