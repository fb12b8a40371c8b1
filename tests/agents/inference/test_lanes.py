import numpy as np
import pytest

import frog_agents
import frog_envs
from envs_support import run_python
from frog_agents.inference.lanes import LANES, count, greater, lesser, load, nonzero, store, union, where
from frog_envs.engine.compiler import compiled


@compiled
def everything(rows, number, results):
    a, b = load(rows[0]), load(rows[1])
    for index, lanes in enumerate(
        (a & b, (a | number) ^ b, number - a + b, a * b, ~a, count(a), where(a & 1, b, -3))
    ):
        store(results[index], lanes)
    store(results[7], lesser(a - 50, b - 50) + greater(a - 50, number))
    store(results[8], (a - 50 < b - 50) * 4 + (a == b) * 2 + (number != a))
    store(results[9], a / (b + 1))
    store(results[10], number)
    return union(a & 0b10110)


@pytest.mark.parametrize("dtype", [np.int16, np.int64])
def test_compiled_lanes_give_what_numpy_does(dtype):
    rows = np.random.default_rng(0).integers(100, size=(2, LANES)).astype(dtype)
    rows[:, 0] = 7
    found, wanted = np.zeros((2, 11, LANES), np.float32)
    assert everything(rows, 7, found) == everything.py_func(rows, 7, wanted) == 0b10110
    np.testing.assert_allclose(found, wanted, rtol=1e-6)


@compiled
def nonzero_of(row):
    return nonzero(load(row))


@pytest.mark.parametrize("row", [np.int16([3, 0, -1, 0]), np.float32([0.5, -0.0, np.nan, 0])])
def test_nonzero_has_a_bit_for_each_lane(row):
    row = np.tile(row, LANES // 4)
    row[-1] = 1
    assert nonzero_of(row) == nonzero_of.py_func(row) == 0xD5555555


OPINIONS = """
import json, numpy as np, frog_agents, frog_envs
game = frog_envs.load("flip_over_frog")
rows = np.load("rows.npz")
print(json.dumps(frog_agents.load("pretrained", game).move_values(rows["seen"], rows["masks"]).tolist()))
"""


@pytest.mark.parametrize("variables", [{"NUMBA_DISABLE_JIT": 1}, {"NUMBA_CPU_NAME": "generic"}])
def test_ratings_are_the_same_uncompiled_and_on_the_plainest_processor(variables, tmp_path):
    game = frog_envs.load("flip_over_frog")
    batch, agent = frog_envs.Batch(game, 6, 0), frog_agents.load("pretrained", game, 0)
    for turn in range(34):
        batch.step(
            agent.act_batch(batch.observations, batch.masks), where=turn < np.array([0, 9, 20, 29, 32, 34])
        )
    np.savez(tmp_path / "rows.npz", seen=batch.observations, masks=batch.masks)
    ratings, _ = run_python(OPINIONS, tmp_path, **variables)
    np.testing.assert_allclose(ratings, agent.move_values(batch.observations, batch.masks), atol=2e-5)
