"""Numba's compiler, arranged so that only a function that Python calls is turned into machine code.

Such a function is an *entry*. One that compiled code calls is a *part*: it stays LLVM code, with no wrapper
for Python, and is optimised within each entry that uses it.
"""

from typing import Any

from llvmlite import binding
from numba.core.codegen import JITCodeLibrary, RuntimeLinker
from numba.core.compiler import CompileResult, compile_result
from numba.core.runtime import rtsys

from frog_envs.engine import progress
from frog_envs.engine.shortcuts import QuickCompiler


class _Entry(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        progress.report("optimising", progress.TRANSLATED)
        super()._optimize_final_module()
        progress.report("making machine code", progress.OPTIMISED)


class EntryCompiler(QuickCompiler):
    def compile_extra(self, func: Any) -> Any:
        self.state.library = _Entry(self.state.targetctx.codegen(), func.__qualname__)
        self.state.library.enable_object_caching()
        entry = super().compile_extra(func)
        for environment in entry._find_referenced_environments():  # noqa: SLF001  (a part's `print` needs it)
            entry.codegen.set_env(environment.env_name, environment)
        return entry

    @staticmethod
    def pack(entry: Any) -> Any:
        return entry._reduce()  # noqa: SLF001

    @staticmethod
    def unpack(target_context: Any, packed: Any) -> Any:
        # Loading all that numba needs to compile takes longer than the rest of a start.
        rtsys.initialize(target_context)
        (_, _, (machine_code, _)), *_ = packed
        if b"_numba_hashsecret" in machine_code:  # the one symbol that is defined only by that loading
            target_context.refresh()
        return CompileResult._rebuild(target_context, *packed)  # noqa: SLF001


class _Part(JITCodeLibrary):
    is_optimised_alone = False

    def finalize(self) -> None:
        # Numba numbers its helpers anew in each process, so those in two cached parts could share a symbol.
        helpers = (each for each in set(self._linking_libraries) if not isinstance(each, _Part))
        names = {function.name for each in helpers for function in each.get_defined_functions()}
        self._helpers = {name for name in names if name.startswith("_ZN")}
        super().finalize()

    def _optimize_final_module(self) -> None:
        if self.is_optimised_alone:
            super()._optimize_final_module()
        for function in self.get_defined_functions():
            if function.name in self._helpers:
                function.linkage = "internal"

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True


class PartCompiler(QuickCompiler):
    def compile_extra(self, func: Any) -> Any:
        state = self.state
        state.flags.no_compile = state.flags.no_cpython_wrapper = True
        state.library = library = _Part(state.targetctx.codegen(), func.__qualname__)
        # The order of a sum that may be reordered must not depend on who calls it.
        library.is_optimised_alone = bool(state.flags.fastmath)
        part = super().compile_extra(func)
        library.finalize()
        state.targetctx.insert_user_function(library, part.fndesc, [library])
        return _as_part(part.target_context, library, part.fndesc, part.signature, [part.environment])

    @staticmethod
    def pack(part: Any) -> Any:
        part.fndesc.typemap = part.fndesc.calltypes = None
        bitcode = part.library._final_module.as_bitcode()  # noqa: SLF001
        return bitcode, part.fndesc, part.signature, part._find_referenced_environments()  # noqa: SLF001

    @staticmethod
    def unpack(target_context: Any, packed: Any) -> Any:
        bitcode, description, *rest = packed
        library = _Part(target_context.codegen(), description.qualname)
        library._final_module, library._finalized = binding.parse_bitcode(bitcode), True  # noqa: SLF001
        return _as_part(target_context, library, description, *rest)


def _as_part(target_context: Any, library: _Part, description: Any, signature: Any, environments: Any) -> Any:
    """Only what its callers need. They find it by its library, as it has no function for Python."""
    return compile_result(
        target_context=target_context,
        entry_point=library,
        library=library,
        fndesc=description,
        signature=signature,
        referenced_envs=environments,
    )


def holds_in_other_processes(library: Any) -> bool:
    """False for code with an address in it, or a recursion that numba ties up only as it compiles."""
    names = (each.name for each in library._final_module.global_variables)  # noqa: SLF001
    return not library.has_dynamic_globals and not any(
        name.startswith(RuntimeLinker.PREFIX) for name in names
    )
