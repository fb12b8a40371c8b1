"""Keeps value functions between runs, beside the compiled code, and as safely as `engine.cache` does."""

import inspect
import json
import threading
from collections.abc import Callable
from pathlib import Path

import numpy as np
import safetensors.numpy

from frog_agents.luck import fitting
from frog_agents.luck.features import Scaling, features
from frog_agents.luck.values import ValueFunction
from frog_envs import Game
from frog_envs.engine.cache import cache_folder, cache_is_writable
from frog_envs.engine.fingerprint import digest, fingerprint
from frog_envs.engine.progress import announce
from frog_envs.files import read_if_intact, write_with_checksum
from frog_envs.game import require_game

METHOD = 3  # raise it when the features, the network or the fit change
_fitting = threading.Lock()
_loaded: dict[tuple[Game, Path | None], ValueFunction] = {}


def value_function(game: Game, on_progress: Callable[[float], None] | None = None) -> ValueFunction:
    """The value function for a game's rules. The first call fits it, and later ones reuse that.

    Args:
        game: From `frog_envs.load`.
        on_progress: Gets the fraction done, from 0 to 1, if this call has to fit. To give up, raise in it.
    """
    require_game(game)
    with _fitting:  # a server's threads wait for one fit
        file = file_for(game)
        if (game, file) not in _loaded:
            stored = _read(game, file) if file else None
            _loaded[game, file] = stored or _fit(game, file, on_progress or (lambda done: None))
        return _loaded[game, file]


def is_fitted(game: Game) -> bool:
    """Whether a value function is stored for a game's rules, so that `value_function` will be quick."""
    file = file_for(game)
    return file is not None and _read(game, file) is not None


def file_for(game: Game) -> Path | None:
    """Where the game's value function is kept, or None where there is no folder for it."""
    engine, folder = game.engine, cache_folder()
    code = {name: fingerprint(inspect.unwrap(each)) for name, each in engine.code.functions.items()}
    rules = (json.dumps(game.rules, sort_keys=True), engine.setups.tobytes(), engine.opening.dtype.descr)
    method = (METHOD, fitting.EFFORT, fitting.teacher(game), features(game, engine.opening).shape)
    return folder and folder.with_name("values") / f"{game.id}-{digest(code, rules, method)}.bin"


def _fit(game: Game, file: Path | None, on_progress: Callable[[float], None]) -> ValueFunction:
    later = (
        "later runs reuse it" if cache_is_writable() else "set FROG_CACHE_DIR to a writable folder to keep it"
    )
    announce(f"fitting a value function to these rules of {game.title}; {later}")
    values = fitting.fit(game, on_progress)
    if file:
        _write(values, file)
    return values


def _read(game: Game, file: Path) -> ValueFunction | None:
    if (payload := read_if_intact(file)) is None:
        return None
    arrays = safetensors.numpy.load(payload)
    scaling = Scaling(*(arrays.pop(name) for name in Scaling._fields))
    explained = arrays.pop("explained").item()
    return ValueFunction(game, scaling, [arrays[str(index)] for index in range(len(arrays))], explained)


def _write(values: ValueFunction, file: Path) -> None:
    layers = {str(index): layer for index, layer in enumerate(values.layers)}
    arrays = values.scaling._asdict() | layers | {"explained": np.array([values.explained])}
    write_with_checksum(file, safetensors.numpy.save(arrays))
