"""The folders of runs, sweeps and tournaments: making them, locking them and adding to their logs."""

import contextlib
import errno
from collections.abc import Iterator
from pathlib import Path

import filelock

from frog_envs import FrogError, files
from frog_envs.errors import trying_to
from frog_envs.files import PARTIAL

LOCK_NAME = ".lock"
MARKER_NAME = ".lock.owner"  # stands in for the lock on a file system that has none
_NO_LOCKS = (errno.ENOSYS, errno.ENOLCK, errno.ENOTSUP, errno.EOPNOTSUPP)


def append_whole(path: Path, content: bytes) -> None:
    """Append all of `content` or none of it."""
    with trying_to(f"write {path}"), path.open("ab", buffering=0) as file:
        files.append_whole(file, content)


@contextlib.contextmanager
def sole_use(folder: Path) -> Iterator[None]:
    """Keep other users of this function out of a folder, in this process and in others."""
    with contextlib.ExitStack() as held:
        with trying_to(f"write in {folder}"):
            # A marker counts even where locks work: another machine may mount the folder without them.
            if not _lock(folder, held) or (folder / MARKER_NAME).exists():
                _mark(folder, held)
        for left in folder.glob(f".*{PARTIAL}"):  # by a writer that was killed
            with contextlib.suppress(OSError):
                left.unlink()
        yield


def _lock(folder: Path, held: contextlib.ExitStack) -> bool:
    """Take the system's lock, which ends with its process. False if the file system has none."""
    try:
        held.enter_context(
            filelock.FileLock(folder / LOCK_NAME, timeout=0, thread_local=False, fallback_to_soft=False)
        )
    except filelock.Timeout:
        raise FrogError(f"{folder} is in use by another process; wait for it to end, or stop it") from None
    except OSError as error:
        if error.errno not in _NO_LOCKS:
            raise
        return False
    return True


def _mark(folder: Path, held: contextlib.ExitStack) -> None:
    """Lock by making a file. One left by a dead process is cleared, if that ran on this machine."""
    marker = filelock.SoftFileLock(folder / MARKER_NAME, thread_local=False)
    try:
        held.enter_context(marker.acquire(timeout=0.2))  # clearing takes one attempt, and marking a second
    except filelock.Timeout:
        raise FrogError(
            f"{folder} is in use by another process, perhaps on another machine; "
            f"if that has ended, delete the lock file {folder / MARKER_NAME}"
        ) from None


def is_vacant(folder: Path) -> bool:
    """Whether a folder is missing, or holds only what a process killed at its start leaves."""
    if not folder.is_dir():
        return not folder.exists()
    return all(
        file.name in (LOCK_NAME, MARKER_NAME) or file.name.endswith(PARTIAL) for file in folder.iterdir()
    )


def new_folder(parent: Path, stem: str) -> Path:
    """Make the first of `stem-1`, `stem-2`, ... that does not exist."""
    parent.mkdir(parents=True, exist_ok=True)
    number = 1
    while True:
        with contextlib.suppress(FileExistsError):
            (parent / f"{stem}-{number}").mkdir()
            return parent / f"{stem}-{number}"
        number += 1
