"""Reads and writes files whole, though the disk may fill and other processes may be using them."""

import contextlib
import hashlib
import io
import os
import stat
import sys
import time
import uuid
from collections.abc import Iterator
from pathlib import Path

import safer

from frog_envs.errors import FrogError, trying_to

IS_WINDOWS = sys.platform == "win32"
PARTIAL = ".partial"  # ends the name of a file that is still being written
RETRY_PAUSES = (0.01, 0.05, 0.2, 0.5, *[1.0] * 10)  # seconds


def read_whole(path: Path, limit: int) -> bytes:
    """A file of at most `limit` bytes. It may be a pipe, whose size cannot be asked."""
    with trying_to(f"read {path}"), path.open("rb") as file:
        content = file.read(limit + 1)
    if len(content) > limit:
        raise FrogError(f"{path} is larger than the limit of {limit >> 20} MiB")
    return content


def write_atomically(path: Path, content: bytes, wait_for_disk: bool = True) -> None:
    """A crash or a full disk leaves the old content or the new. So does a power cut, if it waits."""
    for pause in (*RETRY_PAUSES, None):
        try:
            if path.is_symlink():  # safer would overwrite what it points to, such as another run's policy
                path.unlink()
            with safer.open(path, "wb", temp_file=_partial_in(path.parent)) as file:
                file.write(content)
                file.flush()
                if wait_for_disk:
                    os.fsync(file.fileno())  # type: ignore[attr-defined]
            return
        except OSError as error:
            # Windows refuses the renaming for as long as a reader, or a virus scanner, has either file open.
            if pause is None or not (isinstance(error, PermissionError) and error.filename2):
                raise FrogError(f"cannot write {path}: {error.strerror or error}") from None
            time.sleep(pause)


def write_with_checksum(path: Path, payload: bytes) -> None:
    """For a cache, where a file that is lost or cannot be written costs only the next run's time."""
    with contextlib.suppress(OSError, FrogError):
        path.parent.mkdir(exist_ok=True)
        write_atomically(path, hashlib.sha256(payload).digest() + payload, wait_for_disk=False)


def read_if_intact(path: Path) -> bytes | None:
    """What `write_with_checksum` was given, or None if the file is missing or damaged."""
    with contextlib.suppress(OSError):
        content = path.read_bytes()
        if content[:32] == hashlib.sha256(content[32:]).digest():
            return content[32:]
    return None


def require_writable(folder: Path) -> None:
    """Raise the OSError that making a file there would. On Windows, `tempfile` would retry for hours."""
    probe = _partial_in(folder)
    probe.touch(exist_ok=False)
    with contextlib.suppress(OSError):  # a virus scanner may have it open
        probe.unlink()


def _partial_in(folder: Path) -> Path:
    return folder / f".{uuid.uuid4().hex}{PARTIAL}"  # two writers must not share one


def append_whole(file: io.FileIO, content: bytes) -> None:
    """Write all of `content` to an unbuffered file in append mode, or take back the part that fitted."""
    written = 0
    try:
        while written < len(content):
            written += file.write(content[written:])
    except BaseException:
        with contextlib.suppress(OSError):
            found = os.fstat(file.fileno())
            # Never past what another writer has added since.
            if written and stat.S_ISREG(found.st_mode) and found.st_size == file.tell():
                file.truncate(found.st_size - written)
        raise


@contextlib.contextmanager
def turn_to_write(file: io.FileIO) -> Iterator[None]:
    """Wait for other writers, where there are locks. On Windows and NFS, appending alone is not atomic."""
    import filelock  # here, as it would slow every start

    with contextlib.ExitStack() as held:
        with contextlib.suppress(OSError):
            if IS_WINDOWS:  # where a lock on the file itself would make its readers fail
                held.enter_context(filelock.FileLock(f"{os.path.realpath(file.name)}.lock", timeout=10))
            else:
                filelock.lock_descriptor(file.fileno(), poll_interval=0.002)
                held.callback(filelock.unlock_descriptor, file.fileno())
        yield
