"""A compiled function: it finds the code for each call, in memory, in the cache or by compiling."""

from functools import cached_property
from typing import Any

from numba import types
from numba.core import typing
from numba.core.errors import NumbaError
from numba.core.registry import CPUDispatcher

from frog_envs.engine import progress
from frog_envs.engine.cache import CodeCache, cache_is_writable
from frog_envs.engine.compile_errors import explaining_failures, noting_failures
from frog_envs.engine.fingerprint import callees
from frog_envs.engine.linking import EntryCompiler, PartCompiler
from frog_envs.engine.shortcuts import less_upkeep

_Dispatcher: Any = CPUDispatcher  # whose type stubs lack most of it


class _Cached(_Dispatcher):
    pipeline: Any

    def __init__(self, py_func: Any, locals: Any, targetoptions: dict[str, Any]) -> None:
        super().__init__(py_func, locals, targetoptions, self.pipeline)
        self._cache = CodeCache(py_func, targetoptions, self.pipeline)
        self._compile_anew, self._compiler.compile = self._compiler.compile, self._compile

    def _compile(self, args: Any, return_type: Any) -> Any:
        with noting_failures(self.py_func), less_upkeep():
            return self._compile_anew(args, return_type)


class _Parts(_Cached):
    """A function's forms for compiled callers."""

    pipeline = PartCompiler

    def add_overload(self, cres: Any) -> None:
        self.overloads[cres.signature.args] = cres
        progress.note_part(self.py_func)


class CompiledFunction(_Cached):
    """Python calls an entry, and compiled code a part, as `linking` defines them."""

    pipeline = EntryCompiler

    @cached_property
    def parts(self) -> Any:
        # Numba can tie up a recursion only between functions that have machine code.
        is_recursive = self in _reached_from(self, lambda function: True)
        return None if is_recursive else _Parts(self.py_func, self.locals, self.targetoptions)

    def get_call_template(self, args: Any, kws: Any) -> Any:
        """Numba asks this of each call in compiled code."""
        if self.parts is None:
            return super().get_call_template(args, kws)
        parameters, given = self.fold_argument_types(args, kws)
        kinds = tuple(map(_without_constants, given))
        try:
            self.parts.compile(kinds)
        except NumbaError:  # it may need a constant, as to index a mixed tuple
            if kinds == tuple(given):
                raise
            self.parts.compile(kinds := tuple(given))
        signatures = [self.parts.overloads[kinds].signature]
        return typing.make_concrete_template(self.__name__, self.__name__, signatures), parameters, given, {}

    def get_overload(self, sig: Any) -> Any:
        return super().get_overload(sig) if self.parts is None else self.parts.get_overload(sig)

    def _compile_for_args(self, *args: Any, **kws: Any) -> Any:
        with explaining_failures(self.py_func):
            return super()._compile_for_args(*args, **kws)

    def _compile(self, args: Any, return_type: Any) -> Any:
        with progress.compiling(self.py_func, self._work_left, is_kept=cache_is_writable()):
            return super()._compile(args, return_type)

    def _work_left(self) -> int:
        """The size of the functions that are still to be translated for this one."""
        waiting = _reached_from(self, lambda each: not getattr(vars(each).get("parts"), "overloads", None))
        return sum(len(each.py_func.__code__.co_code) for each in {self, *waiting})


def _reached_from(function: Any, is_wanted: Any) -> set[Any]:
    """The compiled functions that one calls, directly or not, through those that are wanted."""
    reached, waiting = set[Any](), [function]
    while waiting:
        found = [each for each in callees(waiting.pop().py_func) - reached if is_wanted(each)]
        reached.update(found)
        waiting += found
    return reached


def _without_constants(kind: Any) -> Any:
    """Numba gives each constant a type of its own, and would compile a function again for each."""
    if isinstance(kind, types.IntegerLiteral | types.BooleanLiteral):
        return kind.literal_type
    if type(kind) in (types.Tuple, types.UniTuple):
        return types.BaseTuple.from_types([_without_constants(each) for each in kind])
    return kind
