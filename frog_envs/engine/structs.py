"""Structs: fixed-size NumPy records, each declared once as a Protocol so that mypy checks compiled code."""

from functools import cache
from typing import Annotated, Any, get_args, get_origin, get_type_hints

import numpy as np
from numba import extending, types
from numba.core import cgutils
from numpy.typing import NDArray

from frog_envs.engine.compiler import compiled_instead_of
from frog_envs.errors import FrogError

CHANCE = -1
OVER = -2
NOBODY = -1
MAX_PLAYERS = 4
_PLAIN = {int: np.int64, float: np.float64, bool: np.bool_}

Array = NDArray[Any]
Int = Annotated[int, np.int64]

# Numba's type stubs count an intrinsic's typing context as an argument.
intrinsic: Any = extending.intrinsic


@cache
def dtype_of(protocol: type) -> np.dtype[Any]:
    """A field is an int, float or bool, `Annotated[T, scalar type, *shape]`, or another such Protocol."""
    fields: list[Any] = []
    for name, hint in get_type_hints(protocol, include_extras=True).items():
        if get_origin(hint) is Annotated:
            _, scalar, *shape = get_args(hint)
            fields.append((name, scalar, tuple(shape)))
        elif hint in _PLAIN:
            fields.append((name, _PLAIN[hint]))
        elif get_origin(hint) is None and getattr(hint, "__annotations__", None):
            fields.append((name, dtype_of(hint)))
        else:
            raise FrogError(
                f"the field {name} of {protocol.__name__} must be an int, a float, a bool, "
                "or an array of fixed size such as Annotated[Array, np.int8, 4]"
            )
    return struct_dtype(fields)


def struct_dtype(fields: list[Any]) -> np.dtype[Any]:
    """A dtype whose fields Python reads as attributes, as compiled code does."""
    names = {field[0] for field in fields}
    for name in names & {"dtype", "tobytes"}:
        raise FrogError(f"no field or rule option may be named {name}, which the engine needs of NumPy")
    scalar = FieldsFirst if any(hasattr(np.record, name) for name in names) else np.record
    return np.dtype((scalar, np.dtype(fields, align=True)))


class FieldsFirst(np.void):  # type: ignore[misc]
    """Stands in for `np.record`, whose own members would hide a field named `round` or `size`."""

    def __getattribute__(self, name: str) -> Any:
        is_field = name in super().__getattribute__("dtype").fields
        return self[name] if is_field else super().__getattribute__(name)

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value


def new_structs(protocol: type, count: int = 1) -> Array:
    return np.zeros(count, dtype_of(protocol))


def clear(struct: Any) -> None:
    """Set every field to 0."""
    for name, zeros in zip(struct.dtype.names, np.zeros((), struct.dtype).item(), strict=True):
        struct[name] = zeros


@intrinsic
def _zero_bytes(typing_context: Any, struct: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        cgutils.memset(builder, values[0], context.get_constant(types.intp, struct.size), 0)

    return types.void(struct), generate


@compiled_instead_of(clear)
def _clear_at_once(struct: Any) -> None:
    _zero_bytes(struct)
