"""Reads a sweep file into a plan. docs/sweeps.md describes the format."""

import itertools
import json
import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from frog_agents.core.game_agents import agents_of
from frog_agents.naming.spec import AgentSpec
from frog_agents.networks import pretrained
from frog_envs import FrogError
from frog_envs.errors import prefixed, shown, unknown
from frog_envs.validation import validated
from frog_train.runs import old_formats
from frog_train.runs.defaults import with_algorithm
from frog_train.runs.moving import with_edition
from frog_train.runs.recipe import Recipe, check_tables, recipe_from, warn_of_ignored, with_budget
from frog_train.runs.settings import TrainSettings
from frog_train.sweeps.plan import MAX_RUNS, Point, SweepPlan, SweepSettings, label, learning_tables
from frog_train.system.record_files import is_record_file
from frog_train.system.user_text import read_toml
from frog_train.workers.parcels import Parcel, digest, pack

_KEYS = ("format_version", "game", "rules", "train", "grid", "sweep")
_NESTED = re.compile(r"(rules|network_options|opponents)(\.[^.]+){1,2}")
_SEEDS_ELSEWHERE = "a sweep sets each run's seed: give seeds under [sweep]"


def read_plan(path: Path, budget: Mapping[str, Any] | None = None) -> SweepPlan:
    """Every run's settings are checked here. `budget` replaces the file's steps or minutes."""
    tables = read_toml(path)
    with prefixed(f"{path}: "):
        return _plan_from(tables, budget or {})


def _plan_from(tables: dict[str, Any], budget: Mapping[str, Any]) -> SweepPlan:
    _check_keys(tables)
    settings = validated(SweepSettings, tables.pop("sweep", {}), "[sweep] setting")
    grid = _flattened(tables.pop("grid", {}))
    if budget and grid.keys() & {"steps", "minutes"}:
        raise FrogError(f"the grid varies the budget, so --{next(iter(budget))} cannot replace it")
    runs = math.prod(map(len, grid.values())) * len(settings.seeds)
    if runs > MAX_RUNS:
        raise FrogError(f"it asks for {runs:,} runs, and the limit is {MAX_RUNS:,}")
    tables["train"] = with_budget(tables.get("train", {}), budget)
    opponent = settings.opponent if "opponent" in settings.model_fields_set else None
    packed, points = cache(pack), dict[str, Point]()
    for combination in itertools.product(*grid.values()):
        values = dict(zip(grid, combination, strict=True))
        with prefixed(f"with {label(values)[:300]}: " if values else ""):
            point = _point(tables, values, opponent, packed)
        first = points.setdefault(point.fingerprint, point)
        if first is not point:
            raise FrogError(
                f"[grid] gives the same run twice: {label(first.values)} and {label(point.values)}"
            )
    planned = list(points.values())
    warn_of_ignored([point.recipe for point in planned], tables["train"], list(grid))
    return SweepPlan(settings.model_copy(update={"opponent": planned[0].opponent.name}), planned)


def _check_keys(tables: dict[str, Any]) -> None:
    check_tables({"format_version": tables["format_version"]} if "format_version" in tables else {})
    for key, value in tables.items():
        if key == "seed":
            raise FrogError(_SEEDS_ELSEWHERE)
        if key in SweepSettings.model_fields and key not in TrainSettings.model_fields:
            raise FrogError(f"the key {key!r} belongs under [sweep]")
        if key not in _KEYS and key not in TrainSettings.model_fields:
            raise unknown("key", key, _KEYS)
        if key in ("grid", "sweep") and not isinstance(value, dict):
            raise FrogError(f"{key} must be a table, written [{key}], not {shown(value)}")
    check_tables({key: value for key, value in tables.items() if key not in ("grid", "sweep")})
    if tables.get("train", {}).keys() & {"seed", "seeds"}:
        raise FrogError(_SEEDS_ELSEWHERE)


def _flattened(table: Mapping[str, Any], within: str = "") -> dict[str, list[Any]]:
    """The grid's lists by dotted key: `entropy`, `rules.deck.fish` or `network_options.heads`."""
    grid: dict[str, list[Any]] = {}
    for name, values in table.items():
        key = f"{within}{name}".removeprefix("train.")
        if isinstance(values, dict) and within.count(".") < 2:
            found = _flattened(values, f"{key}.")
        elif key in ("seed", "seeds"):
            raise FrogError(_SEEDS_ELSEWHERE)
        elif not _NESTED.fullmatch(key) and key not in TrainSettings.model_fields:
            hint = "a rule option is written rules.NAME"
            raise FrogError(f"{unknown('[grid] setting', key, TrainSettings.model_fields)} ({hint})")
        elif not isinstance(values, list) or not values:
            raise FrogError(f"[grid] {key} must be a list of one or more values, not {shown(values)}")
        else:
            found = {key: json.loads(json.dumps(values, default=str))}  # TOML's dates become text
        if twice := found.keys() & grid.keys():
            raise FrogError(f"[grid] gives {min(twice)} twice")
        grid |= found
    return grid


def _point(
    tables: Mapping[str, Any],
    values: dict[str, Any],
    opponent: str | None,
    packed: Callable[..., Parcel],
) -> Point:
    rules, given = tables.get("rules", {}), tables["train"]
    for key, value in values.items():
        head, *rest = key.split(".")
        if head == "rules":
            rules = _with_value(rules, rest, value)
        else:
            given = with_budget(given, {head: _with_value(given.get(head), rest, value)})
    # One thread, as the workers fill the cores.
    today = recipe_from({**tables, "rules": rules, "train": {"threads": 1, **with_algorithm(given)}})
    game, understood = today.game, today.to_tables()["train"]  # 1e6 steps are shown as 1000000
    values = {key: understood.get(key, value) for key, value in values.items()}
    opponent = opponent or agents_of(game).baseline

    def point(recipe: Recipe, tables_of: Callable[[Recipe], dict[str, Any]], edition: int = 0) -> Point:
        recipe, spec = with_edition(recipe, edition), AgentSpec.parse(opponent)
        rival = packed(str(spec.pinned(game, edition)) if edition and spec.is_shipped else opponent, game)
        agents: dict[str, Parcel] = {}

        def identity(name: str) -> str:
            is_records = name == recipe.train.imitate and is_record_file(name)
            return agents.setdefault(name, packed(name, game, is_records)).identity

        by_content = recipe.with_agents(identity)
        named_for = json.dumps([game.version, tables_of(by_content)], sort_keys=True)
        return Point(values, recipe, agents, rival, digest(named_for.encode())[:12])

    network, legacy = _users_network(today) if "network" in given else None, None
    if old := old_formats.sweep_recipe(today, given):
        legacy = point(old, old_formats.sweep_tables, old_formats.PLAIN_PRETRAINED)
    elif old := old_formats.users_sweep_recipe(today, given) or old_formats.mlp_sweep_recipe(today, given):
        legacy = replace(point(old, learning_tables), network=network)
    editions = tuple(
        replace(point(old_formats.started_in(each, today, given), learning_tables, each), network=network)
        for each in range(old_formats.PLAIN_PRETRAINED + 1, pretrained.NEWEST)
    )
    return replace(point(today, learning_tables), network=network, legacy=legacy, editions=editions)


def _with_value(table: Any, path: Sequence[str], value: Any) -> Any:
    """A copy of `table` with `value` at the end of a path of keys."""
    if not path:
        return value
    table = table if isinstance(table, dict) else {}
    return table | {path[0]: _with_value(table.get(path[0]), path[1:], value)}


def _users_network(recipe: Recipe) -> type | None:
    """The recipe's network class, if it is the user's. A name that the game lacks is refused."""
    from frog_agents.networks.building import class_for_recipe  # loads torch

    found = class_for_recipe(recipe.train.network, recipe.game)
    return found if recipe.train.network.startswith("python:") else None
