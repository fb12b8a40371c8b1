import errno
import os

import pytest

from frog_envs import FrogError, files
from frog_envs.files import write_atomically


def test_replacing_waits_for_a_reader_as_windows_needs(tmp_path, monkeypatch):
    path, replace, refusals = tmp_path / "policy", os.replace, [3]

    def while_open(new, old):
        refusals[0] -= 1
        if refusals[0] >= 0:
            raise PermissionError(errno.EACCES, "Access is denied", new, None, old)
        replace(new, old)

    monkeypatch.setattr(os, "replace", while_open)
    monkeypatch.setattr(files, "RETRY_PAUSES", [0] * 5)
    write_atomically(path, b"first")
    refusals[0] = 100
    with pytest.raises(FrogError, match="Access is denied"):
        write_atomically(path, b"second")
    assert path.read_bytes() == b"first" and list(tmp_path.iterdir()) == [path]


def test_a_link_is_replaced_and_what_it_named_is_kept(tmp_path):
    original, link = tmp_path / "original", tmp_path / "link"
    original.write_bytes(b"old")
    link.symlink_to(original)
    write_atomically(link, b"new")
    assert (original.read_bytes(), link.read_bytes()) == (b"old", b"new")


def test_a_new_file_has_the_usual_permissions(tmp_path):
    (tmp_path / "plain").touch()
    write_atomically(tmp_path / "whole", b"")
    assert (tmp_path / "whole").stat().st_mode == (tmp_path / "plain").stat().st_mode
