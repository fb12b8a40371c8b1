import numpy as np
import pytest

from frog_agents.inference.dense import (
    LINEAR,
    RELU,
    Layer,
    aligned_zeros,
    apply,
    apply_to_lanes,
    padded,
    stack,
)
from frog_agents.inference.lanes import LANES

UNITS = 37


def through(function, matrix, bias, inputs, floor):
    """The layer's result, with NaN in all the room that it must not read."""
    (rows, count), (planes, _) = inputs.shape, stack([(matrix, bias)])
    room = np.full((LANES, padded(count)), np.nan, np.float32)
    room[:rows, :count] = inputs
    given = room.T.copy() if function is apply_to_lanes else room
    start, out = aligned_zeros(2, LANES, padded(UNITS))
    layer = Layer(planes[0], planes[0, -1], count, UNITS, floor)
    function(layer, given, start, out, rows, np.zeros(count, np.int64))
    return out[:rows, :UNITS]


@pytest.mark.parametrize("function", [apply, apply_to_lanes])
@pytest.mark.parametrize("rows", [1, 7, LANES])
@pytest.mark.parametrize("count", [1, 32, 70])
def test_skipping_inputs_changes_no_row(function, rows, count):
    rng = np.random.default_rng(rows)
    matrix, bias = rng.normal(size=(count, UNITS)), rng.normal(size=UNITS)
    inputs = rng.normal(size=(rows, count)) * (rng.random((rows, count)) < 0.1)
    inputs[-1, -1] = -2
    found = through(function, matrix, bias, inputs, RELU)
    np.testing.assert_allclose(found, np.maximum(inputs @ matrix + bias, 0), atol=1e-5)
    alone = [through(function, matrix, bias, row[None], RELU)[0] for row in inputs]
    np.testing.assert_array_equal(found, alone)


@pytest.mark.parametrize("function", [apply, apply_to_lanes])
def test_zeros_give_the_bias_and_a_nan_is_not_skipped(function):
    matrix, bias = np.ones((2, UNITS)), np.arange(UNITS) - 5.0
    np.testing.assert_array_equal(through(function, matrix, bias, np.zeros((1, 2)), LINEAR), [bias])
    found = through(function, matrix, bias, np.array([[0, np.nan], [0, 0]]), LINEAR)
    assert np.isnan(found[0]).all() and (found[1] == bias).all()
