"""The recipe that a call or a command asks for: a game, a recipe file, rule options and settings on top."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from frog_agents.naming.loading import is_name, name_of
from frog_envs import FrogError, Game
from frog_envs.errors import prefixed, shown
from frog_envs.registry import game_class, game_names
from frog_train.runs.defaults import with_algorithm
from frog_train.runs.recipe import Recipe, check_tables, recipe_for, warn_of_ignored, with_budget
from frog_train.runs.run_folder import SETTINGS
from frog_train.runs.settings import FUNCTIONS, OBJECT
from frog_train.runs.starting import network_of_start
from frog_train.system.user_text import read_toml


def requested_recipe(
    game: Game | str | None,
    config: str | os.PathLike[str] | None,
    rules: Mapping[str, Any] | None,
    settings: Mapping[str, Any],
    implied: Mapping[str, Any] | None = None,
    defaults: Mapping[str, Any] | None = None,
) -> Recipe:
    """Each of these overrides those before it: `defaults`, the file's settings, `implied`, `settings`."""
    chosen = requested_game(game, config, rules)
    file = None if config is None else as_path("config", config)
    tables = read_toml(file) if file else {}
    given = {name: value for name, value in settings.items() if value is not None}
    asked = {**tables.get("train", {}), **(implied or {}), **given}
    named, objects = _with_names({**_implied_by_start(chosen, asked), **(implied or {}), **given})
    with prefixed(f"with {file}: " if file else ""):
        wanted = with_budget({**(defaults or {}), **tables.get("train", {})}, named)
        recipe = recipe_for(chosen, with_algorithm(wanted, objects))
    # A run's own settings list everything, and nobody chose them.
    written = tables.get("train", {}) if file and file.name != SETTINGS else {}
    warn_of_ignored([recipe], [*written, *given])
    return replace(recipe, objects=objects)


def requested_game(
    game: Game | str | None, config: str | os.PathLike[str] | None, rules: Mapping[str, Any] | None
) -> Game:
    """A game object brings its rules, and a name takes the file's. `rules` go on top of either."""
    file = None if config is None else as_path("config", config)
    tables = read_toml(file) if file else {}
    with prefixed(f"with {file}: " if file else ""):
        check_tables(tables)
        return _game(game, tables, rules or {})


def requested_reward(reward: str | None, config: str | os.PathLike[str] | None) -> str:
    """The one that is named, or else the recipe's, or else "win"."""
    written = read_toml(as_path("config", config)).get("train", {}) if config else {}
    return written.get("reward", "win") if reward is None else reward


def as_path(name: str, given: Any) -> Path:
    if not isinstance(given, str | os.PathLike) or not os.fspath(given):
        raise FrogError(f"{name} must be a path, not {shown(given)}")
    return Path(os.path.expanduser(given))  # noqa: PTH111  (Path.expanduser raises for an unknown user)


def with_rules(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """`base` with `changes` on top. A table, such as the deck, changes name by name."""
    tables = {
        name: base[name] | value
        for name, value in changes.items()
        if isinstance(value, dict) and isinstance(base.get(name), dict)
    }
    return {**base, **changes, **tables}


def _game(game: Game | str | None, tables: Mapping[str, Any], rules: Mapping[str, Any]) -> Game:
    if not isinstance(rules, Mapping):
        raise FrogError(f"rules must be a dict of rule options, not {shown(rules)}")
    if game is None and "game" not in tables:
        raise FrogError(f"no game is named; choose from {', '.join(game_names())}")
    if not isinstance(game, Game | str | None):
        raise FrogError(f"game must be a game or its name, not {shown(game)}")
    wanted = type(game) if isinstance(game, Game) else game_class(tables["game"] if game is None else game)
    written = game_class(tables["game"]) if "game" in tables else wanted
    if (written.name, written.version) != (wanted.name, wanted.version):
        raise FrogError(
            f"the recipe is for {written.name}_v{written.version}, not {wanted.name}_v{wanted.version}"
        )
    return wanted(with_rules(game.rules if isinstance(game, Game) else tables.get("rules", {}), rules))


def _implied_by_start(game: Game, asked: Mapping[str, Any]) -> dict[str, Any]:
    """The settings of the network in `start_from` that were left unsaid, unless another is asked for."""
    start = asked.get("start_from")
    if "network" in asked and ("network_options" in asked or asked["network"] is not type(start)):
        return {}
    return {name: value for name, value in network_of_start(game, start).items() if name not in asked}


def _with_names(settings: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The settings as plain data, with a name in place of each object, and the objects by those names."""
    named, objects = dict(settings), dict[str, Any]()

    def name_for(agent: Any) -> str:
        if is_name(agent):
            return name_of(agent)
        known = next((name for name, each in objects.items() if each is agent), None)
        name = known or f"{OBJECT}{name_of(agent)}#{len(objects) + 1}"
        objects[name] = agent
        return name

    if "opponents" in named:
        pool = named["opponents"]
        if isinstance(pool, Mapping):
            named["opponents"] = {name_for(each): weight for each, weight in pool.items()}
        else:
            named["opponents"] = [*map(name_for, pool if isinstance(pool, list | tuple) else [pool])]
    for key in FUNCTIONS:
        if callable(named.get(key)):
            objects[OBJECT + key], named[key] = named[key], OBJECT + key
    named |= {key: name_for(named[key]) for key in ("baseline", "start_from", "imitate") if key in named}
    if not isinstance(named.get("network", ""), str):
        from frog_agents.networks.building import class_name, require_network_class  # loads torch

        network_class = require_network_class(named["network"])
        named["network"] = class_name(network_class)
        objects[named["network"]] = network_class
    return named, objects
