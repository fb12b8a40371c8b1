"""Dense layers in compiled code. A block of sums stays in LLVM vectors, which suit any processor."""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from frog_agents.inference.lanes import LANES, load, nonzero, spread
from frog_envs.engine import bits
from frog_envs.engine.compiler import compile_with, compiled, compiled_apart, compiled_instead_of
from frog_envs.engine.structs import Array, intrinsic

ROWS, UNITS = 4, LANES
RELU, LINEAR = np.float32(0), np.float32(-np.inf)


def padded(count: int, multiple: int = UNITS) -> int:
    return -(-count // multiple) * multiple


def layer_widths(width: int, depth: int) -> list[int]:
    """Of a network that rates moves."""
    return [width, *[(width + 1) // 2] * (depth - 1)]


class Layers(NamedTuple):
    """A network's layers in two arrays, so that one compilation serves any depth."""

    planes: Array  # by layer, input and unit, with the bias in the last row
    shapes: Array  # by layer: its inputs and its units


class Layer(NamedTuple):
    matrix: Array
    bias: Array
    inputs: int
    units: int
    floor: Any  # RELU or LINEAR


@compiled
def layer_at(layers: Layers, at: int, floor: Any) -> Layer:
    planes, shapes = layers
    return Layer(planes[at], planes[at, -1], shapes[at, 0], shapes[at, 1], floor)


def stack(layers: list[tuple[Array, Array]]) -> Layers:
    """Each is a matrix, by input and unit, and a bias."""
    shapes = np.array([matrix.shape for matrix, _ in layers], np.int64)
    planes = aligned_zeros(len(layers), shapes[:, 0].max() + 1, padded(shapes[:, 1].max()))
    for plane, (matrix, bias) in zip(planes, layers, strict=True):
        plane[: len(matrix), : len(bias)], plane[-1, : len(bias)] = matrix, bias
    return Layers(planes, shapes)


def aligned_zeros(*shape: int) -> Array:
    """Float32 zeros that start on a cache line, so that no vector straddles two."""
    size = int(np.prod(shape))
    room = np.zeros(size + 16, np.float32)
    return room[-room.ctypes.data % 64 // 4 :][:size].reshape(shape)


def block(layer: Layer, live: Array, inputs: Array, start: Array, out: Array, place: tuple[int, int]) -> None:
    """`apply` for the ROWS rows and UNITS units from `place` on, and the inputs that `live` lists."""
    rows, units = slice(place[0], place[0] + ROWS), slice(place[1], place[1] + UNITS)
    sums = start[rows, units] + layer.bias[units] + inputs[rows, live] @ layer.matrix[live, units]
    out[rows, units] = np.maximum(sums, layer.floor)


@intrinsic
def _block(
    typing_context: Any,
    matrix: Any,
    live: Any,
    bias: Any,
    inputs: Any,
    start: Any,
    out: Any,
    place: Any,
    floor: Any,
) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        # Eight sums in flight keep the multipliers busy, and twice that would not fit in AVX2's registers.
        size = UNITS if "+avx512f" in context.codegen().magic_tuple()[2] else UNITS // 2
        row, unit = cgutils.unpack_tuple(builder, values[6])
        for offset in range(0, UNITS, size):
            generate_part(
                context, builder, signature, values, row, builder.add(unit, unit.type(offset)), size
            )

    def generate_part(
        context: Any, builder: Any, signature: Any, values: Any, row: Any, unit: Any, size: int
    ) -> None:
        vector = ir.VectorType(ir.FloatType(), size)
        rows = [builder.add(row, row.type(offset)) for offset in range(ROWS)]

        def address(argument: int, *index: Any) -> Any:
            kind = signature.args[argument]
            array = context.make_array(kind)(context, builder, values[argument])
            return cgutils.get_item_pointer(context, builder, kind, array, index)

        def units(argument: int, *index: Any) -> Any:
            return builder.bitcast(address(argument, *index, unit), vector.as_pointer())

        multiply_add = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(vector, [vector] * 3), f"llvm.fmuladd.v{size}f32"
        )
        biases = builder.load(units(2), align=4)
        sums = [
            cgutils.alloca_once_value(builder, builder.fadd(biases, builder.load(units(4, each), align=4)))
            for each in rows
        ]
        listed = context.make_array(live)(context, builder, values[1]).nitems
        with cgutils.for_range(builder, listed) as loop:
            index = builder.load(address(1, loop.index))
            weights = builder.load(units(0, index), align=4)
            for each, total in zip(rows, sums, strict=True):
                factor = spread(builder, builder.load(address(3, each, index)), size)
                builder.store(builder.call(multiply_add, [factor, weights, builder.load(total)]), total)
        least = spread(builder, values[7], size)
        for each, total in zip(rows, sums, strict=True):
            result = builder.load(total)  # a NaN stays one, as in torch
            result = builder.select(builder.fcmp_ordered("<", result, least), least, result)
            builder.store(result, units(5, each), align=4)

    if all(each.layout == "C" and each.dtype == types.float32 for each in (matrix, bias, start, out)):
        place = types.UniTuple(types.int64, 2)
        return types.void(matrix, live, bias, inputs, start, out, place, types.float32), generate
    return None


@compiled_instead_of(block)
def _block_in_vectors(layer: Any, live: Any, inputs: Any, start: Any, out: Any, place: Any) -> None:
    _block(layer.matrix, live, layer.bias, inputs, start, out, place, layer.floor)


@compiled_apart
def apply(layer: Layer, inputs: Array, start: Array, out: Array, rows: int, live: Array) -> None:
    """`out = max(start + bias + inputs @ matrix, floor)`. The arrays must have room for whole blocks.

    Inputs that are 0 in every row are skipped, and `live` is room to list the others. That changes no sum,
    so a row's result does not depend on the other rows, and neither batching nor threads change it.
    """
    listed = 0
    for first in range(0, layer.inputs, LANES):
        found = 0
        for row in range(rows):
            found |= nonzero(load(inputs[row, first : first + LANES]))
        found &= (1 << min(int(layer.inputs) - first, LANES)) - 1
        while found:
            live[listed] = first + bits.lowest(found)
            listed, found = listed + 1, bits.without_lowest(found)
    _blocks(layer, live[:listed], inputs, start, out, rows)


@compiled_apart
def apply_to_lanes(layer: Layer, inputs: Array, start: Array, out: Array, rows: int, live: Array) -> None:
    """`apply` for inputs that lie the other way round, each with a lane for every row."""
    listed = 0
    for index in range(layer.inputs):
        live[listed] = index
        listed += nonzero(load(inputs[index])) & (1 << rows) - 1 != 0
    _blocks(layer, live[:listed], inputs.T, start, out, rows)


@compiled
def _blocks(layer: Layer, live: Array, inputs: Array, start: Array, out: Array, rows: int) -> None:
    for unit in range(0, layer.units, UNITS):
        for row in range(0, rows, ROWS):
            block(layer, live, inputs, start, out, (row, unit))


def _dot(first: Array, second: Array, count: int) -> float:
    total = np.float32(0)
    for index in range(count):
        total += first[index] * second[index]
    return total  # type: ignore[return-value]


dot = compile_with(_dot, _nrt=False, fastmath={"reassoc"})  # which lets it sum in vectors
