import errno
import os
import subprocess
import sys
from pathlib import Path

import filelock
import pytest

from files_support import files_limited_to
from frog_envs import FrogError
from frog_envs.files import write_atomically
from frog_train.system.files import MARKER_NAME, append_whole, is_vacant, sole_use


@pytest.fixture(params=[errno.ENOSYS, errno.ENOLCK])
def no_flock(request, monkeypatch):
    def refuse(*_):
        raise OSError(request.param, os.strerror(request.param))

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", refuse)


def marker_of(folder, pid, host=None):
    """The lines of a real marker, with another owner."""
    with filelock.SoftFileLock(folder / MARKER_NAME):
        _, own_host, *rest = (folder / MARKER_NAME).read_text().split("\n")
    (folder / MARKER_NAME).write_text("\n".join([str(pid), host or own_host, *rest]))


def test_without_locks_a_folder_still_has_one_user(no_flock, tmp_path):
    (tmp_path / ".lock").write_text("1\nanother-host\n")  # as the first release could leave it
    for _ in range(2):
        with sole_use(tmp_path):
            assert is_vacant(tmp_path)
            with pytest.raises(FrogError, match="in use by another process"), sole_use(tmp_path):
                pass


def test_a_dead_owner_on_this_machine_blocks_nothing(no_flock, tmp_path):
    with subprocess.Popen([sys.executable, "-S", "-c", ""]) as dead:
        dead.wait()
    marker_of(tmp_path, dead.pid)
    with sole_use(tmp_path):
        assert (tmp_path / MARKER_NAME).read_text().split()[0] == str(os.getpid())


def test_another_machines_marker_is_named_with_the_way_to_clear_it(tmp_path):
    marker_of(tmp_path, 1, "another-host")
    with pytest.raises(FrogError, match="delete the lock file") as refusal, sole_use(tmp_path):
        pass
    Path(str(refusal.value).partition("delete the lock file ")[2]).unlink()
    with sole_use(tmp_path):
        pass


@pytest.mark.parametrize("write", [write_atomically, append_whole])
def test_a_full_disk_leaves_the_old_content(write, tmp_path):
    path = tmp_path / "file"
    path.write_bytes(b"old")
    with files_limited_to(10), pytest.raises(FrogError, match="cannot write"):
        write(path, bytes(20))
    assert path.read_bytes() == b"old" and list(tmp_path.iterdir()) == [path]
