"""Sets of small numbers held as the bits of one integer."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from frog_envs.engine.compiler import compiled, compiled_instead_of
from frog_envs.engine.structs import Array, intrinsic

LANES = 16
_NTH_IN_BYTE = np.array(
    [([bit for bit in range(8) if byte >> bit & 1] + [0] * 8)[:8] for byte in range(256)], np.uint8
)


def count(members: int) -> int:
    return int(members).bit_count()


@intrinsic
def _population(typing_context: Any, members: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, signature, values: builder.ctpop(values[0])


@compiled_instead_of(count)
def _count_in_one_instruction(members: int) -> int:
    return _population(members)


def mark(members: int, array: Array, start: int) -> None:
    """Set `array[start + member]` to 1 for each member. It must be 0 or 1 already."""
    array[[start + number for number in range(64) if int(members) >> number & 1]] = 1


@intrinsic
def _store_ones(typing_context: Any, members: Any, array: Any, start: Any) -> Any:
    """`mark` for the first LANES numbers at once. A loop is far slower."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        lanes = ir.VectorType(context.get_data_type(array.dtype), LANES)
        first = builder.gep(context.make_array(array)(context, builder, values[1]).data, [values[2]])
        mask = builder.bitcast(
            builder.trunc(values[0], ir.IntType(LANES)), ir.VectorType(ir.IntType(1), LANES)
        )
        raw = ir.VectorType(ir.IntType(array.dtype.bitwidth), LANES)
        ones = builder.bitcast(builder.select(mask, lanes([1] * LANES), lanes([0] * LANES)), raw)
        address = builder.bitcast(first, raw.as_pointer())
        # Selecting between old and new would be compiled to a masked store, which is slow on AMD.
        builder.store(builder.or_(builder.load(address, align=1), ones), address, align=1)

    return (types.void(types.int64, array, types.int64), generate) if array.layout == "C" else None


@compiled_instead_of(mark)
def _mark_by_lanes(members: int, array: Array, start: int) -> None:
    while start + LANES <= array.size:  # what lies past the end may be another thread's
        _store_ones(members, array, start)
        members, start = members >> LANES, start + LANES
        if not members:
            return
    while members:
        array[start + lowest(members)], members = 1, without_lowest(members)


@compiled
def has(members: int, number: int) -> int:
    """1 if the number is in the set, else 0."""
    return (members >> number) & 1


@compiled
def lowest(members: int) -> int:
    return count(~members & (members - 1))


@compiled
def without_lowest(members: int) -> int:
    return members & (members - 1)


@compiled
def nth(members: int, index: int) -> int:
    """The member with `index` smaller ones, of a set of numbers below 40."""
    shift = 0
    for bound in (8, 16, 24, 32):  # finds its byte, with no branch to mispredict
        shift += 8 * (count(members & ((1 << bound) - 1)) <= index)
    index -= count(members & ((1 << shift) - 1))
    return shift + int(_NTH_IN_BYTE[members >> shift & 0xFF, index & 7])
