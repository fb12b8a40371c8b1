"""Work that numba's compiler can be spared, with no change to the code that results."""

from types import BuiltinFunctionType, CodeType
from typing import Any, ClassVar

from numba import types
from numba.core.compiler import Compiler
from numba.core.compiler_machinery import register_pass
from numba.core.typed_passes import NopythonRewrites
from numba.core.untyped_passes import InlineClosureLikes


class QuickCompiler(Compiler):
    def define_pipelines(self) -> Any:
        state, (pipeline,) = self.state, super().define_pipelines()
        if state.flags.nrt:  # it may make arrays, which the passes left out below would speed up
            return [pipeline]
        state.typingctx, state.args = _RememberingTypes(state.typingctx), _Unprinted(state.args)
        code = state.func_id.code
        has_closures = "reduce" in code.co_names or any(isinstance(each, CodeType) for each in code.co_consts)
        pipeline.passes[:] = [
            (_RewritesForText if each is NopythonRewrites else each, description)
            for each, description in pipeline.passes
            if each is not InlineClosureLikes or has_closures
        ]
        return [pipeline]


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


class _Unprinted(tuple[Any, ...]):
    """Argument types. Numba prints them for its tracing at every pass, which for a struct is slow."""

    def __str__(self) -> str:
        return "(...)"
