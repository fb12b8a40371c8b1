"""Sets of small numbers held as the bits of one integer."""

from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

from frog_envs.engine.compiler import compiled
from frog_envs.engine.record import Array

LANES = 16

# Numba's type stubs count an intrinsic's typing context as an argument, and lack the `_nrt` option.
intrinsic: Any = extending.intrinsic
overload: Any = extending.overload


def count(members: int) -> int:
    return int(members).bit_count()


@intrinsic
def _population(typing_context: Any, members: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, signature, values: builder.ctpop(values[0])


@overload(count)
def _count_in_one_instruction(members: Any) -> Any:
    def implementation(members: Any) -> Any:
        return _population(members)

    return implementation


def mark(members: int, array: Array, start: int) -> None:
    """Set `array[start + member]` to 1 for each member."""
    array[[start + number for number in range(64) if int(members) >> number & 1]] = 1


@intrinsic
def _store_ones(typing_context: Any, members: Any, array: Any, start: Any) -> Any:
    """`mark` for the first LANES numbers as one masked store. A loop made observations 3 times as slow."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        lanes = ir.VectorType(context.get_data_type(array.dtype), LANES)
        first = builder.gep(context.make_array(array)(context, builder, values[1]).data, [values[2]])
        mask = builder.bitcast(
            builder.trunc(values[0], ir.IntType(LANES)), ir.VectorType(ir.IntType(1), LANES)
        )
        arguments = [lanes([1] * LANES), builder.bitcast(first, lanes.as_pointer()), cgutils.int32_t(1), mask]
        name = f"llvm.masked.store.v{LANES}{lanes.element.intrinsic_name}.p0"
        kind = ir.FunctionType(ir.VoidType(), [argument.type for argument in arguments])
        builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)

    return (types.void(types.int64, array, types.int64), generate) if array.layout == "C" else None


@overload(mark, jit_options={"_nrt": False, "forceinline": True})
def _mark_by_lanes(members: Any, array: Any, start: Any) -> Any:
    def implementation(members: Any, array: Any, start: Any) -> Any:
        _store_ones(members, array, start)
        while members >> LANES:
            members, start = members >> LANES, start + LANES
            _store_ones(members, array, start)

    return implementation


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
    """The member with `index` smaller ones."""
    number = 0
    for width in (32, 16, 8, 4, 2, 1):  # a binary search with no branch to mispredict
        smaller = count(members & ((1 << (number + width)) - 1))
        number += width * (smaller <= index)
    return number
