"""Digests all that goes into a compiled function, so that any edit that matters gives another digest.

Numba itself notices edits only in a function's own file. This follows the names that the code reads, into
other files and notebook cells too.
"""

import dis
import hashlib
import inspect
import sys
from enum import EnumType
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba.extending import is_jitted

_LIBRARIES = frozenset(("numba", "numpy", *sys.stdlib_module_names)) - {"__main__"}
_known: dict[FunctionType, str] = {}  # kept, because numba too reads a function's globals only once


def fingerprint(function: Any) -> str:
    """The digest of a function's code, with the functions and constants that it uses."""
    if function not in _known:
        _known[function] = "recursive"
        names = names_in(function.__code__)
        parts = [
            function.__module__,
            _of_code(function.__code__),
            _of_value(function.__defaults__, names),
            *(f"{name}={_of_value(value, names)}" for name, value in _values_read(function).items()),
        ]
        _known[function] = digest(*parts)
    return _known[function]


@cache
def callees(function: Any) -> frozenset[Any]:
    """The compiled functions that a function names, in its own scope or as members of a module."""
    values, names = list(_values_read(function).values()), names_in(function.__code__)
    for value in values:  # which grows
        if isinstance(value, ModuleType) and not is_library(value):
            members = (vars(value)[name] for name in names if name in vars(value))
            values += [each for each in members if not any(each is known for known in values)]
    return frozenset(filter(is_jitted, values))


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def names_in(code: CodeType) -> list[str]:
    """The globals and attributes that the code reads."""
    inner = (name for each in code.co_consts if isinstance(each, CodeType) for name in names_in(each))
    return sorted({*code.co_names, *inner})


def is_library(value: Any) -> bool:
    """Whether a module, class or function is part of Python, NumPy or numba, which nobody edits."""
    name = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", None) or ""
    return name.partition(".")[0] in _LIBRARIES


def _values_read(function: Any) -> dict[str, Any]:
    """The globals and closure cells that a function reads, by name."""
    code, scope = function.__code__, function.__globals__
    cells = zip(code.co_freevars, function.__closure__ or (), strict=True)
    read = {name: scope[name] for name in _globals_in(code) if name in scope}
    return read | {name: cell.cell_contents for name, cell in cells}


@cache
def _globals_in(code: CodeType) -> list[str]:
    own = (each.argval for each in dis.get_instructions(code) if each.opname == "LOAD_GLOBAL")
    inner = (name for each in code.co_consts if isinstance(each, CodeType) for name in _globals_in(each))
    return sorted({*own, *inner})


def _of_code(code: CodeType) -> str:
    constants = [_of_code(each) if isinstance(each, CodeType) else repr(each) for each in code.co_consts]
    return digest(code.co_name, code.co_argcount, code.co_code, code.co_names, constants)


def _of_value(value: Any, names: list[str], within: tuple[ModuleType, ...] = ()) -> str:
    if is_jitted(value):
        return digest(fingerprint(value.py_func), sorted(value.targetoptions.items()))
    if isinstance(value, ModuleType) and not is_library(value) and value not in within:
        members = vars(value)
        return digest(
            *((name, _of_value(members[name], names, (*within, value))) for name in names if name in members)
        )
    if isinstance(value, np.ndarray):
        return digest(value.dtype, value.shape, value.tobytes())
    if isinstance(value, tuple):
        return digest(getattr(value, "_fields", ()), *(_of_value(each, names, within) for each in value))
    if isinstance(value, EnumType):
        return repr(list(value))
    function = inspect.unwrap(value) if callable(value) else value
    if isinstance(function, FunctionType) and not is_library(function):
        # Numba runs other code in its place, which stands in the same file.
        return digest(fingerprint(function), _of_file(function.__code__.co_filename))
    if callable(value) or isinstance(value, ModuleType):
        return f"{getattr(value, '__name__', type(value))} {getattr(value, '_fields', '')}"
    return repr(value)


@cache
def _of_file(name: str) -> str:
    try:
        return digest(Path(name).read_bytes())
    except OSError:
        return name
