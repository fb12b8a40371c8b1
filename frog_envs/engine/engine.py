"""What the engine holds of one game under its rule options."""

from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from typing import Any

import numpy as np

from frog_envs.engine.code import Code
from frog_envs.engine.structs import Array, dtype_of, new_structs, struct_dtype

_SCALARS = {bool: np.int64, int: np.int64, float: np.float64}


class Engine:
    """`game.engine`: the interface through which this project's packages run compiled code.

    Attributes:
        rules, kernels, specialise: As in `Code`.
        Position: The type of a game's struct, for `new_structs`.
        setup: The struct of the rule options. `setups` is an array of it alone, which numba takes faster.
        step_names: The name of each *step*: a move, or an outcome numbered on from the last move.
        step_of: Each name's step.
        veiled_names: What a seat that does not see each step is told of it, such as `draw ?`.
        num_moves: The first step that is an outcome.
    """

    def __init__(
        self,
        code: Code,
        structs: tuple[type | None, type],
        options: Mapping[str, Any],
        names: tuple[Sequence[str], Sequence[str]],
        fields: Mapping[str, slice],
        scale: Array,
    ) -> None:
        (declared, self.Position), (moves, outcomes) = structs, names
        self._run(code)
        self.num_moves, self.step_names = len(moves), [*moves, *outcomes]
        self.step_of = {name: step for step, name in enumerate(self.step_names)}
        self.veiled_names = [_veiled(name) if " " in name else "?" for name in moves]
        self.veiled_names += [_veiled(name) for name in outcomes]
        numbers = {name: value for name, value in options.items() if type(value) in _SCALARS}
        counts = {"moves": len(moves), "actions": len(moves), "outcomes": len(outcomes)}
        wanted = counts | ({"players": numbers["players"]} if declared else numbers)
        scalars = tuple((name, _SCALARS[type(value)]) for name, value in wanted.items())
        self.setups = np.zeros(1, _setup_dtype(declared, scalars, tuple(fields), len(scale)))
        self.setup = setup = self.setups[0]
        for name, value in (numbers | counts).items():
            if name in setup.dtype.names:
                setup[name] = value
        for name, where in fields.items():
            setup["at"][name] = where.start
        setup["scale"][: len(scale)] = 1 / scale

    def check_bounds(self) -> None:
        """From now on, run the slower code that checks every index."""
        self._run(self.code.checked)

    def _run(self, code: Code) -> None:
        self.code, self.rules, self.kernels, self.specialise = code, code.rules, code.kernels, code.specialise

    @cached_property
    def opening(self) -> Array:
        """An array that holds the position before the first step."""
        positions = new_structs(self.Position)
        self.kernels.open_game(self.setups, positions)
        return positions


def _veiled(name: str) -> str:
    return f"{name.split()[0]} ?"


@cache
def _setup_dtype(
    declared: type | None, scalars: tuple[tuple[str, Any], ...], fields: tuple[str, ...], size: int
) -> np.dtype[Any]:
    """The game's own `Setup`, with whichever of the standard members it lacks."""
    own = dtype_of(declared) if declared else np.dtype([])
    members: dict[str, Any] = {name: own[name] for name in own.names or ()}
    layout = struct_dtype([(name, np.int64) for name in fields])
    room = 1 << max(size - 1, 255).bit_length()  # rounded up, so that one compilation serves most options
    standard = (("at", layout), ("scale", (np.float32, (room,))))
    for name, kind in (*scalars, ("longest_game", np.int64), ("largest_return", np.float64), *standard):
        members.setdefault(name, kind)
    return _shared(struct_dtype(list(members.items())))


@cache
def _shared(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """Numba finds a function's code fastest when it meets the very dtype object that it has seen before."""
    return dtype
