"""Fixed-size NumPy records, each declared once as a Protocol so that mypy checks compiled code."""

from functools import cache
from typing import Annotated, Any, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

CHANCE = -1
OVER = -2
NOBODY = -1
MAX_PLAYERS = 4

Array = NDArray[Any]
Int = Annotated[int, np.int64]


@cache
def dtype_of(protocol: type) -> np.dtype[Any]:
    """A field is `Annotated[T, scalar type, *shape]`, or another such Protocol."""
    fields: list[Any] = []
    for name, hint in get_type_hints(protocol, include_extras=True).items():
        if get_origin(hint) is Annotated:
            _, scalar, *shape = get_args(hint)
            fields.append((name, scalar, tuple(shape)))
        else:
            fields.append((name, dtype_of(hint)))
    # np.record gives attribute access, so the same code also runs uncompiled.
    return np.dtype((np.record, np.dtype(fields, align=True)))


def new_records(protocol: type, count: int = 1) -> Array:
    return np.zeros(count, dtype_of(protocol))
