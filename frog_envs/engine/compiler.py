"""Compiles functions with numba, and loads code that serves every game once for each."""

import contextlib
import importlib.util
import sys
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

import filelock
import numba
from numba.core.caching import FunctionCache
from numba.core.compiler_lock import global_compiler_lock

from frog_envs.engine.cache import cache_folder, numba_config

F = TypeVar("F", bound=Callable[..., Any])

_LONGEST_WAIT = 120  # seconds; a stopped process that holds the lock must not stall the others for good
_loading = threading.RLock()
_held: set[Path] = set()
_unlockable: set[Path] = set()  # waited for in vain once, which is not worth repeating for each function


def compiled(function: F) -> F:
    """Compile on first call. The function cannot allocate: its caller passes any arrays that it needs."""
    # Without numba's runtime, arrays are passed with no atomic reference counting.
    return _compile(function, _nrt=False, forceinline=True)


def compiled_apart(function: F) -> F:
    """Like `compiled`, but not copied into its callers: for a large function with several of them."""
    return _compile(function, _nrt=False)


def compiled_parallel(function: F) -> F:
    """Like `compiled`, with `prange` loops spread over threads. Call it through `threads.spread`."""
    return _compile(function, parallel=True)


def specialise(module_name: str, game: str, **modules: ModuleType) -> Any:
    """Load a module again for one game, with `modules` among its globals.

    Each copy has its own name, so that no two games share a symbol or a cache file.
    """
    name = f"{module_name}__{game}"
    with _loading:
        if name not in sys.modules:
            original = importlib.util.find_spec(module_name)
            assert original is not None
            spec = importlib.util.spec_from_file_location(name, original.origin)
            assert spec is not None and spec.loader is not None
            module = importlib.util.module_from_spec(spec)
            vars(module).update(modules, __game__=game)
            spec.loader.exec_module(module)
            sys.modules[name] = module
        return sys.modules[name]


def _compile(function: F, **options: Any) -> F:
    if numba_config.DISABLE_JIT:
        return function
    if game := function.__globals__.get("__game__"):
        function.__qualname__ += f"__{game}"
    options.update(nogil=True, error_model="numpy", no_cfunc_wrapper=True)
    dispatcher: Any = numba.njit(**options)(function)
    folder = cache_folder(function.__module__.partition(".")[0])
    if folder is None:
        dispatcher.compile = _uncached(dispatcher.compile)
        return cast(F, dispatcher)
    users_folder, numba_config.CACHE_DIR = numba_config.CACHE_DIR, str(folder)
    try:
        dispatcher._cache = _ForgivingCache(function)
    finally:
        numba_config.CACHE_DIR = users_folder
    dispatcher.compile = _one_process_at_a_time(dispatcher.compile, folder)
    return cast(F, dispatcher)


class _ForgivingCache(FunctionCache):
    """A damaged entry or a full disk costs a compilation, not a crash."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            found = super().load_overload(sig, target_context)
        except Exception:
            found = None
            with contextlib.suppress(OSError):
                self.flush()
        if found is None:
            _announce("compiling; later runs reuse the result")
        return found

    def save_overload(self, sig: Any, data: Any) -> None:
        with contextlib.suppress(OSError):
            super().save_overload(sig, data)


def _uncached(compile_: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def announced(signature: Any) -> Any:
        _announce("compiling; set FROG_CACHE_DIR to a writable folder to keep the result")
        return compile_(signature)

    return announced


def _one_process_at_a_time(compile_: Callable[[Any], Any], folder: Path) -> Callable[[Any], Any]:
    """Numba's cache index is not safe against two writers, and the second may as well reuse the work."""

    def locked(signature: Any) -> Any:
        with global_compiler_lock, contextlib.ExitStack() as stack:
            if folder not in _held and folder not in _unlockable:
                _held.add(folder)
                stack.callback(_held.discard, folder)
                try:
                    stack.enter_context(filelock.FileLock(folder / "lock", timeout=_LONGEST_WAIT))
                except (OSError, NotImplementedError):  # the second is a file system without locks
                    _unlockable.add(folder)
            return compile_(signature)

    return locked


@cache
def _announce(message: str) -> None:
    print(f"frog-envs: {message}", file=sys.stderr, flush=True)
