"""Keeps compiled code between runs.

A file is named for all that went into it, is written whole or not at all, and starts with a checksum. So
processes share the folder with no lock, and a damaged file costs a compilation, not a crash.
"""

import contextlib
import os
import pickle
import sys
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core.caching import NullCache
from numba.core.serialize import dumps

from frog_envs.engine.fingerprint import digest, fingerprint
from frog_envs.engine.linking import holds_in_other_processes
from frog_envs.files import read_if_intact, require_writable, write_with_checksum

numba_config: Any = numba.config  # its settings are made at run time, where mypy cannot see them

# Those of numba's settings that change the code. The processor and its features are in the key besides.
CODE_SETTINGS = (
    *("OPT", "LOOP_VECTORIZE", "SLP_VECTORIZE", "USING_SVML", "LLVM_REFPRUNE_PASS", "LLVM_REFPRUNE_FLAGS"),
    *("BOUNDSCHECK", "DEBUGINFO_DEFAULT", "EXTEND_VARIABLE_LIFETIMES", "USE_LEGACY_TYPE_SYSTEM"),
    *("DEBUG_JIT", "DEBUG_NRT", "DEBUG_NRT_STACK_LIMIT", "DEBUG_ARRAY_OPT", "DEBUG_ARRAY_OPT_RUNTIME"),
    *("PARFOR_MAX_TUPLE_SIZE", "USE_LLVM_LEGACY_PASS_MANAGER"),
)
_TOOLS = (sys.implementation.cache_tag, numba.__version__, llvmlite.__version__, np.__version__)


class CodeCache(NullCache):
    """Stands in for numba's own cache on one function, as one of `linking`'s compilers makes it."""

    def __init__(self, function: Any, options: dict[str, Any], compiler: Any) -> None:
        self._function, self._options, self._compiler = function, sorted(options.items()), compiler

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        file = self._file(sig, target_context)
        with contextlib.suppress(Exception):  # whatever is wrong with the file, compiling mends it
            if cache_folder() and (payload := read_if_intact(file)):
                return self._compiler.unpack(target_context, pickle.loads(payload))
        # Numba makes the symbol from this name. Its own numbering differs between processes, so without the
        # digest two games' cached functions could share a symbol, and one would run the other's code.
        self._function.__qualname__ = file.stem.replace("-", "__")
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        self._function.__qualname__ = self._function.__name__
        if not cache_folder() or not holds_in_other_processes(cres.library):
            return
        write_with_checksum(self._file(sig, cres.target_context), dumps(self._compiler.pack(cres)))

    def _file(self, signature: Any, target_context: Any) -> Path:
        settings = {name: getattr(numba_config, name) for name in CODE_SETTINGS if name in vars(numba_config)}
        how = (_TOOLS, settings, target_context.codegen().magic_tuple(), self._compiler.__name__)
        key = digest(how, self._options, fingerprint(self._function), str(signature))
        return (cache_folder() or Path()) / f"{self._function.__name__.strip('<>')}-{key}.nbc"


@cache
def cache_folder() -> Path | None:
    """The folder for compiled code, or None where there is none. In an image it may be only for reading."""
    try:
        # Absolute, because the program may change its working folder before it compiles.
        folder = _cache_root().expanduser().absolute() / "compiled"
        folder.mkdir(parents=True, exist_ok=True)
    except (OSError, RuntimeError):  # RuntimeError: the user has no home folder
        return None
    return folder


def cache_is_writable() -> bool:
    if folder := cache_folder():
        with contextlib.suppress(OSError):
            require_writable(folder)
            return True
    return False


def _cache_root() -> Path:
    if chosen := os.environ.get("FROG_CACHE_DIR"):
        return Path(chosen)
    shared = (os.environ.get(name) for name in ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "LOCALAPPDATA"))
    return Path(next(filter(None, shared), None) or Path.home() / ".cache") / "frog-envs"
