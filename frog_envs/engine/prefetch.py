"""Asks the processor for memory ahead of its use."""

from typing import Any

from llvmlite import ir
from numba import types

from frog_envs.engine.compiler import compiled_instead_of
from frog_envs.engine.structs import Array, intrinsic

_CACHE_LINE = 64


def prepare_to_write(rows: Array, row: int) -> None:
    """A hint with no effect on any result. The row need not exist."""


@intrinsic
def _prefetch(typing_context: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        pointer, flag = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, flag, flag, flag])
        prefetch = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
        # For writing, into the nearest cache, as data.
        builder.call(prefetch, [builder.inttoptr(values[0], pointer), flag(1), flag(3), flag(1)])

    return types.void(types.int64), generate


@compiled_instead_of(prepare_to_write)
def _line_by_line(rows: Array, row: int) -> None:
    start = int(rows.ctypes.data) + row * rows.strides[0]
    for offset in range(0, rows.strides[0], _CACHE_LINE):
        _prefetch(start + offset)
