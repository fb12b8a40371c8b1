"""`Lanes`: many whole numbers on which compiled code works at once, as one LLVM vector.

Operators apply lane by lane, and a plain integer stands for itself in every lane. Comparisons give 1 or 0.
Uncompiled, lanes are a NumPy array, and the functions here are their own specification.
"""

import itertools
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

from frog_envs.engine.structs import Array

LANES = 32
Lanes = Any


def load(row: Array) -> Lanes:
    return row.copy()


def store(row: Array, lanes: Lanes | int) -> None:
    row[:] = lanes


def count(sets: Lanes) -> Lanes:
    """The members of each set, which has a bit for each."""
    return np.bitwise_count(sets).astype(sets.dtype)


def union(sets: Lanes) -> int:
    return int(np.bitwise_or.reduce(sets))


def nonzero(lanes: Lanes) -> int:
    """The set of the lanes that do not hold 0. A NaN is among them."""
    return sum(1 << int(lane) for lane in np.flatnonzero(lanes))


def lesser(first: Lanes, second: Lanes | int) -> Lanes:
    return np.minimum(first, second)


def greater(first: Lanes, second: Lanes | int) -> Lanes:
    return np.maximum(first, second)


def where(condition: Lanes, chosen: Lanes | int, otherwise: Lanes | int) -> Lanes:
    return np.where(condition, chosen, otherwise)


class LanesType(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype}, {LANES})")


@extending.register_model(LanesType)
class _Model(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, kind: LanesType) -> None:
        super().__init__(manager, kind, ir.VectorType(manager[kind.dtype].get_value_type(), LANES))


def spread(builder: Any, number: Any, size: int = LANES) -> Any:
    """A vector with this number in every lane."""
    index = ir.IntType(32)
    first = builder.insert_element(ir.VectorType(number.type, size)(ir.Undefined), number, index(0))
    return builder.shuffle_vector(first, first, ir.VectorType(index, size)(None))


def _lanewise(function: Any, arity: int, emit: Callable[..., Any], result: Any = None) -> None:
    """Compile `function` as `emit(builder, *vectors)`. Its result is like its lanes, unless given."""

    def typer(first: Any, second: Any = None, third: Any = None) -> Any:
        given = [kind for kind in (first, second, third) if kind and not isinstance(kind, types.Integer)]
        return result or given[0] if len(set(given)) == 1 and isinstance(given[0], LanesType) else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes = next(kind for kind in signature.args if isinstance(kind, LanesType))
        vectors = [
            value if kind == lanes else spread(builder, context.cast(builder, value, kind, lanes.dtype))
            for value, kind in zip(values, signature.args, strict=True)
        ]
        return emit(builder, *vectors)

    extending.type_callable(function)(lambda context: typer)
    for kinds in itertools.product((LanesType, types.Integer), repeat=arity):
        if LanesType in kinds:
            extending.lower_builtin(function, *kinds)(lower)


def _call(builder: Any, name: str, result: Any, vector: Any) -> Any:
    kind, full_name = ir.FunctionType(result, [vector.type]), f"llvm.{name}.v{LANES}{vector.type.element}"
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, full_name), [vector])


def _as_floats(builder: Any, vector: Any) -> Any:
    floats = ir.VectorType(ir.FloatType(), LANES)
    return vector if vector.type == floats else builder.sitofp(vector, floats)


def _nonzero(builder: Any, vector: Any) -> Any:
    compare = builder.fcmp_unordered if vector.type.element == ir.FloatType() else builder.icmp_signed
    return builder.zext(
        builder.bitcast(compare("!=", vector, vector.type(None)), ir.IntType(LANES)), ir.IntType(64)
    )


def _address(context: Any, builder: Any, kind: Any, row: Any) -> Any:
    vector = context.get_value_type(LanesType(kind.dtype))
    return builder.bitcast(context.make_array(kind)(context, builder, row).data, vector.as_pointer())


@extending.type_callable(load)
def _type_load(context: Any) -> Any:
    return lambda row: LanesType(row.dtype) if (row.ndim, row.layout) == (1, "C") else None


@extending.lower_builtin(load, types.Array)
def _lower_load(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.load(_address(context, builder, signature.args[0], values[0]), align=1)


@extending.type_callable(store)
def _type_store(context: Any) -> Any:
    return lambda row, lanes: types.none if (row.ndim, row.layout) == (1, "C") else None


@extending.lower_builtin(store, types.Array, types.Any)
def _lower_store(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    (row, kind), lanes = signature.args, values[1]
    if not isinstance(kind, LanesType):
        lanes = spread(builder, context.cast(builder, lanes, kind, row.dtype))
    lanes = _as_floats(builder, lanes) if row.dtype == types.float32 else lanes
    builder.store(lanes, _address(context, builder, row, values[0]), align=1)
    return context.get_dummy_value()


for _name in ("and_", "or_", "xor", "add", "sub", "mul"):
    _lanewise(getattr(operator, _name), 2, getattr(ir.IRBuilder, _name))
for _name, _sign in (("eq", "=="), ("ne", "!="), ("lt", "<")):
    _lanewise(
        getattr(operator, _name), 2, lambda b, x, y, sign=_sign: b.zext(b.icmp_signed(sign, x, y), x.type)
    )
_lanewise(operator.invert, 1, lambda b, x: b.xor(x, x.type([-1] * LANES)))
_lanewise(
    operator.truediv, 2, lambda b, x, y: b.fdiv(_as_floats(b, x), _as_floats(b, y)), LanesType(types.float32)
)
_lanewise(count, 1, lambda b, x: _call(b, "ctpop", x.type, x))
_lanewise(
    union,
    1,
    lambda b, x: b.zext(_call(b, "vector.reduce.or", x.type.element, x), ir.IntType(64)),
    types.int64,
)
_lanewise(nonzero, 1, _nonzero, types.int64)
_lanewise(lesser, 2, lambda b, x, y: b.select(b.icmp_signed("<", x, y), x, y))
_lanewise(greater, 2, lambda b, x, y: b.select(b.icmp_signed(">", x, y), x, y))
_lanewise(where, 3, lambda b, test, x, y: b.select(b.icmp_signed("!=", test, test.type(None)), x, y))
