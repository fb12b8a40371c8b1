"""Keeps users' pickles loading, wherever our code moves.

A pickle of ours names only this module, and each class by its lasting name in `homes`. The releases' pickles
name module paths, so those that are gone are served from the same table. Every package imports this one,
which therefore loads nothing more until a pickle asks for it.
"""

import copy
import copyreg
import pkgutil
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, TypeVar, cast

from frog_pickles.homes import ADDED, FORMER_MODULES, HOMES, RENAMED, UPGRADES

Class = TypeVar("Class", bound=type)

_PLACES = {
    entry.split("=")[0]: f"{module}:{entry.split('=')[-1]}"
    for module, entries in HOMES.items()
    for entry in entries.split()
}
_NAMES = {place: name for name, place in _PLACES.items() if place.startswith("frog_")}
_FORMER = {f"{package}.{name}" for package, names in FORMER_MODULES.items() for name in names.split()}


def find(name: str) -> Any:
    """What a pickle's name stands for today. It serves as a module's `__getattr__`."""
    if name not in _PLACES:
        raise AttributeError(f"this version of frog-envs has nothing that pickles call {name!r}")
    return pkgutil.resolve_name(_PLACES[name])


def new(name: str, *arguments: Any) -> Any:
    """Pickles call this for an object whose attributes follow."""
    return find(name).__new__(find(name), *arguments)


def call(name: str, *arguments: Any) -> Any:
    """Pickles call this for an object that is made afresh."""
    return find(name)(*arguments)


def portable(cls: Class) -> Class:
    """Pickle this class, and its subclasses in the table, by name. Users' subclasses are left as they are."""
    changed: Any = cls
    reduce = changed.__reduce_ex__
    restore = getattr(cls, "__setstate__", _update)

    def reduce_by_name(self: Any, protocol: int) -> tuple[Any, ...]:
        make, arguments, *rest = reduce(self, max(protocol, 2))
        if make is copyreg.__newobj__ and (name := _name_of(arguments[0])):  # type: ignore[attr-defined]
            return new, (name, *arguments[1:]), *rest
        if name := _name_of(make):
            return call, (name, *arguments), *rest
        return make, arguments, *rest

    def restore_any_layout(self: Any, state: Any) -> None:
        names = [*filter(None, map(_name_of, type(self).__mro__)), ""]  # a user's subclass has none
        name = names[0]
        if name in RENAMED:
            state = {RENAMED[name].get(key, key): value for key, value in state.items()}
        for base in ADDED.keys() & names:
            state = copy.deepcopy(ADDED[base]) | state
        for (owner, attribute), upgrade in UPGRADES.items():
            if owner == name and attribute in state:
                pkgutil.resolve_name(upgrade)(self, state)
                return
        restore(self, state)

    changed.__reduce_ex__, changed.__setstate__ = reduce_by_name, restore_any_layout
    return cls


def _update(self: Any, state: dict[str, Any]) -> None:
    vars(self).update(state)


def _name_of(thing: Any) -> str:
    return _NAMES.get(f"{getattr(thing, '__module__', '')}:{getattr(thing, '__qualname__', '')}", "")


class _FormerModules:
    """An import finder, and its own loader."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return ModuleSpec(name, cast(Any, self), is_package=True) if name in _FORMER else None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return ModuleType(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = find


# First, as an upgrade can leave an old folder behind with only its bytecode in it.
sys.meta_path.insert(0, _FormerModules())
