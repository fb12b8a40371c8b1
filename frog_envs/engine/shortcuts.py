"""Work that numba's compiler can be spared, with no change to the code that results."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from types import BuiltinFunctionType, CodeType
from typing import Any, ClassVar

from llvmlite.binding import ffi
from numba import types
from numba.core import errors
from numba.core.compiler import Compiler
from numba.core.compiler_machinery import register_pass
from numba.core.typed_passes import NopythonRewrites
from numba.core.untyped_passes import InlineClosureLikes

_OBJECTS_BETWEEN_COLLECTIONS = 500_000


@contextmanager
def less_upkeep() -> Iterator[None]:
    """Around a compilation, which holds numba's lock. Each of these costs several percent of its time.

    Numba makes millions of objects for Python to collect, colours the text of thousands of errors that it
    then catches, and announces each call into LLVM to its own stopwatch.
    """
    changes: Any = (
        (vars(errors), "_termcolor_inst", _Uncoloured()),
        (vars(ffi.lib._lock), "_cblist", []),  # noqa: SLF001
    )
    thresholds, originals = gc.get_threshold(), [(scope, name, scope[name]) for scope, name, _ in changes]
    gc.set_threshold(thresholds[0] and max(thresholds[0], _OBJECTS_BETWEEN_COLLECTIONS), *thresholds[1:])
    for scope, name, value in changes:
        scope[name] = value
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
        for scope, name, value in originals:
            scope[name] = value


class _Uncoloured:
    def __getattr__(self, style: str) -> Callable[[str], str]:
        return str


class QuickCompiler(Compiler):
    def define_pipelines(self) -> Any:
        state, (pipeline,) = self.state, super().define_pipelines()
        if state.flags.nrt:  # it may make arrays, which the passes left out below would speed up
            return [pipeline]
        state.typingctx = _RememberingTypes(state.typingctx)
        pipeline._runPass = partial(_run_untraced, pipeline._analysis)  # noqa: SLF001
        code = state.func_id.code
        has_closures = "reduce" in code.co_names or any(isinstance(each, CodeType) for each in code.co_consts)
        pipeline.passes[:] = [
            (_RewritesForText if each is NopythonRewrites else each, description)
            for each, description in pipeline.passes
            if each is not InlineClosureLikes or has_closures
        ]
        return [pipeline]


def _run_untraced(analysis: Any, index: int, compiler_pass: Any, state: Any) -> None:
    """Numba would print the flags and argument types for its tracing, at each of some 25 passes."""
    compiler_pass.analysis = analysis
    for stage in (compiler_pass.run_initialization, compiler_pass.run_pass, compiler_pass.run_finalizer):
        stage(state)


@register_pass(mutates_CFG=True, analysis_only=False)
class _RewritesForText(NopythonRewrites):
    """Where no array is made, all that these rewrite is a field that is chosen by its name."""

    _name = "frog_envs_rewrites_for_text"

    def run_pass(self, state: Any) -> bool:
        has_text = any(isinstance(kind, types.StringLiteral) for kind in state.typemap.values())
        return has_text and super().run_pass(state)


class _RememberingTypes:
    """Numba's typing context. That tries dozens of rules for each `+`, however often it has met the types."""

    _known: ClassVar[dict[Any, Any]] = {}

    def __init__(self, context: Any) -> None:
        self._context = context

    def resolve_function_type(self, function: Any, args: Any, kws: Any) -> Any:
        if kws or not isinstance(function, types.Function | BuiltinFunctionType):
            return self._context.resolve_function_type(function, args, kws)
        if (key := (function, *args)) not in self._known:
            self._known[key] = self._context.resolve_function_type(function, args, kws)
        return self._known[key]

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)
