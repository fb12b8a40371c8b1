"""Where compiled code is kept between runs."""

import hashlib
import os
import re
import sys
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

import numba

numba_config: Any = numba.config  # its settings are made at run time, where mypy cannot see them

_PROJECT_IMPORT = re.compile(r"^from (frog_[\w.]+) import (\([^)]*\)|.*)", re.MULTILINE)


@cache
def cache_folder(package: str) -> Path | None:
    """A writable folder for a package's compiled code, or None where there is none.

    Numba notices edits only in a function's own file, so the folder is named for all that it draws on.
    """
    digest = hashlib.sha256(f"{numba.__version__} {numba_config.BOUNDSCHECK}".encode())
    for source in sorted(compiled_sources({package, "frog_envs"})):
        digest.update(source.read_bytes())
    try:
        # Absolute, because the program may change its working folder before it compiles.
        folder = _cache_root().expanduser().absolute() / f"{package}-{digest.hexdigest()[:16]}"
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except (OSError, RuntimeError):  # RuntimeError: the user has no home folder
        return None
    return folder


def compiled_sources(packages: set[str]) -> set[Path]:
    """The packages' files that hold compiled code, and the project's files that those import."""
    waiting = [
        file
        for package in packages
        for file in _root_of(package).rglob("*.py")
        if b"\n@compiled" in file.read_bytes()
    ]
    found: set[Path] = set()
    while waiting:
        file = waiting.pop()
        if file not in found:
            found.add(file)
            for module, names in _PROJECT_IMPORT.findall(file.read_text(encoding="utf-8")):
                waiting += _files_of(module, re.findall(r"\w+", names))
    return found


def _files_of(module: str, names: list[str]) -> list[Path]:
    package, *parts = module.split(".")
    base = _root_of(package).joinpath(*parts)
    candidates = [base.with_suffix(".py"), *(base / f"{name}.py" for name in names)]
    return [file for file in candidates if file.is_file()]


def _root_of(package: str) -> Path:
    return Path(sys.modules[package].__path__[0])


def _cache_root() -> Path:
    if chosen := os.environ.get("FROG_CACHE_DIR"):
        return Path(chosen)
    shared = (os.environ.get(name) for name in ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "LOCALAPPDATA"))
    return Path(next(filter(None, shared), None) or Path.home() / ".cache") / "frog-envs"
