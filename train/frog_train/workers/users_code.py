"""Carries a user's own game, networks and agent factories to workers, which may never have seen them."""

import contextlib
import importlib.machinery
import io
import pickle
import sys
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import cloudpickle
from numba.extending import is_jitted

from frog_agents.core.game_agents import PLAIN_PARTS
from frog_envs import FrogError, Game, registry
from frog_envs.errors import shown
from frog_envs.importing import import_users

_MAIN = "__main__"  # a script or a notebook, which no other process can import
_SCRIPTS = {_MAIN, "__mp_main__"}  # the second is its name in a worker that `multiprocessing` spawned


@dataclass(frozen=True)
class UsersCode:
    """Made by `gather` in the client."""

    sources: tuple[tuple[str, bytes], ...] = ()  # of the modules that are one file
    imports: tuple[str, ...] = ()
    definitions: bytes = pickle.dumps(({}, []))  # what `__main__` needs, and `classes`
    classes: tuple[type, ...] = field(default=(), compare=False)  # the game's and the networks'


def pack_task(code: UsersCode, task: Any) -> bytes:
    """The code, and then the task, which only refers to the code's classes.

    Each unpickling of a class by value leaves an empty second class of that name, which a search could find.
    """

    class Referring(_Pickler):
        def persistent_id(self, value: Any) -> int | None:
            return next((place for place, each in enumerate(code.classes) if each is value), None)

    content = io.BytesIO()
    pickle.dump(replace(code, classes=()), content)
    return content.getvalue() + _by_value(task, Referring)


def open_task(packed: bytes) -> Any:
    """In a worker: the task, with its code installed."""

    class Resolving(pickle.Unpickler):
        def persistent_load(self, place: int) -> type:
            return classes[place]

    content = io.BytesIO(packed)
    classes = _install(pickle.load(content))
    return Resolving(content).load()


def gather(game: Game, networks: Iterable[type] = (), factories: Iterable[str] = ()) -> UsersCode:
    """All that is the user's in a game, in network classes and in `MODULE:NAME`s of `python:` agents."""
    networks, factories, main = list(networks), list(factories), vars(sys.modules[_MAIN])
    homes = _homes_of(game)
    members = _members_in_main(game) if _SCRIPTS & homes else {}
    for module, _, name in (each.partition(":") for each in factories):
        if module in _SCRIPTS and (first := name.partition(".")[0]) in main:
            members[first] = main[first]
    modules = {
        *homes,
        *(base.__module__ for each in networks for base in each.__mro__),
        *(each.partition(":")[0] for each in factories),
    }
    classes = (*([type(game)] if homes else []), *networks)
    return UsersCode(
        tuple((name, source) for name in sorted(modules) if (source := _source_of(name))),
        tuple(sorted(homes - _SCRIPTS)),
        _by_value((members, classes), _Pickler),
        classes,
    )


def _homes_of(game: Game) -> set[str]:
    """The user's modules that define a game."""
    names = {each.__module__ for each in type(game).__mro__} | {each.__name__ for each in game.modules}
    return {
        name
        for name in (*names, game.agents or "builtins")
        if name.partition(".")[0] not in ("builtins", "frog_envs", "frog_agents")
    }


def _members_in_main(game: Game) -> dict[str, Any]:
    """The parts of a game that is defined in a script. Its class does not refer to them, so they go too."""
    main = vars(sys.modules[_MAIN])
    members = {name: each for name, each in main.items() if is_jitted(each) or name in PLAIN_PARTS}
    members |= {"Setup": main["Setup"]} if "Setup" in main else {}
    # From the game itself, since a notebook may have run the cell again since.
    own = {"Options": type(game.options), "Position": game.engine.Position}
    return members | own | dict(game.engine.code.functions)


def _source_of(module: str) -> bytes | None:
    if not module.isidentifier() or module in _SCRIPTS or module in sys.stdlib_module_names:
        return None
    spec = getattr(sys.modules.get(module), "__spec__", None) or importlib.machinery.PathFinder.find_spec(
        module, [*sys.path, str(Path.cwd())]
    )
    if spec is None or spec.submodule_search_locations is not None or not str(spec.origin).endswith(".py"):
        return None
    with contextlib.suppress(OSError):
        return Path(str(spec.origin)).read_bytes()
    return None


@cache
def _install(code: UsersCode) -> list[type]:
    """Make the code this process's own. The cache keeps its classes alive, to be found by name."""
    for name, source in code.sources:
        # The worker's own file is better where it is the same: it lies beside whatever else it opens.
        if _source_of(name) != source:
            folder = tempfile.mkdtemp()  # within the worker's scratch folder
            Path(folder, f"{name}.py").write_bytes(source)
            sys.path.insert(0, folder)
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        for name in code.imports:
            import_users(name)
        members, classes = pickle.loads(code.definitions)
    except (FrogError, ImportError) as error:
        raise FrogError(f"a worker cannot load your code, so install it there: {error}") from None
    vars(sys.modules[_MAIN]).update(members)
    for each in classes:
        if issubclass(each, Game):
            with contextlib.suppress(FrogError):  # a subclass that kept a built-in game's name
                registry.add(f"{each.name}_v{each.version}", each)
    return classes


def _by_value(value: Any, pickler: "type[_Pickler]") -> bytes:
    """A pickle that holds the very code of any class or function that a worker could not import."""
    content = io.BytesIO()
    if (script := sys.modules[_MAIN]).__name__ in _SCRIPTS - {_MAIN}:
        cloudpickle.register_pickle_by_value(script)
    try:
        pickler(content).dump(value)
    except (pickle.PicklingError, TypeError, AttributeError, ValueError) as error:
        raise FrogError(
            f"your code cannot be sent to a worker ({shown(error, 300)}); move it into a module of its own"
        ) from None
    return content.getvalue()


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """Numba would copy a compiled function, and lose its cache, even where it can be imported."""
        if is_jitted(value) and (module := value.py_func.__module__) not in _SCRIPTS:
            name = value.py_func.__name__
            if getattr(sys.modules.get(module), name, None) is value:
                return resolve_name, (f"{module}:{name}",)
        return super().reducer_override(value)
