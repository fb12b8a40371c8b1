"""Sets of small numbers held as the bits of one integer."""

from typing import Any

from numba import types
from numba.extending import intrinsic, overload

from frog_envs.engine.compiler import compiled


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
