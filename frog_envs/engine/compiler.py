"""Compiles functions with numba, and loads code that serves every game once for each."""

import importlib.util
import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core.typing.templates import infer_global
from numba.extending import is_jitted

from frog_envs.engine.cache import cache_folder, numba_config
from frog_envs.engine.dispatch import CompiledFunction

F = TypeVar("F", bound=Callable[..., Any])


def compiled(function: F) -> F:
    """Compile on first call. The function cannot allocate: its caller passes any arrays that it needs."""
    # Without numba's runtime, arrays are passed with no atomic reference counting.
    return compile_with(function, _nrt=False, forceinline=True)


def compiled_apart(function: F) -> F:
    """Like `compiled`, but not copied into its callers: for a large function with several of them."""
    return compile_with(function, _nrt=False)


def compiled_parallel(function: F) -> F:
    """Like `compiled`, with `prange` loops spread over threads. Call it through `threads.spread`."""
    return compile_with(function, parallel=True)


def compiled_instead_of(plain: Callable[..., Any]) -> Callable[[F], F]:
    """Compiled code calls the marked function wherever Python would call `plain`, in the same file."""

    def mark(function: F) -> F:
        function = compiled(function)
        if is_jitted(function):
            infer_global(plain, numba.types.Dispatcher(function))
        return function

    return mark


def compile_with(function: F, **options: Any) -> F:
    if numba_config.DISABLE_JIT:
        return function
    if function.__globals__.get("__check_bounds__") and not options.get("parallel"):
        options.update(boundscheck=True, forceinline=False)
    options.update(nopython=True, nogil=True, error_model="numpy", no_cfunc_wrapper=True)
    cache_folder()  # settled now, before the program can change its working folder
    return cast(F, CompiledFunction(function, {}, options))


def specialise(module_name: str, label: str, **modules: Any) -> Any:
    """Load a module again for one game, with `modules` among its globals."""
    original = importlib.util.find_spec(module_name)
    assert original is not None
    spec = importlib.util.spec_from_file_location(f"{module_name}__{label}", original.origin)
    assert spec is not None and spec.loader is not None
    module = importlib.util.module_from_spec(spec)
    vars(module).update(modules)
    spec.loader.exec_module(module)
    sys.modules[spec.name] = module  # numba looks it up by name when it loads cached code
    return module
