"""A recipe: the game, its rules and the learner's settings."""

import operator
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import tomli_w

import frog_envs
from frog_agents.core.game_agents import OWN
from frog_envs import FrogError, Game
from frog_envs.errors import prefixed, shown, unknown
from frog_envs.formats import require_version
from frog_envs.importing import import_users
from frog_envs.registry import game_names
from frog_envs.rewards import is_margin
from frog_envs.validation import validated
from frog_pickles import portable
from frog_train.runs.circumstances import suited_defaults
from frog_train.runs.defaults import defaults_for
from frog_train.runs.settings import OBJECT, TrainSettings
from frog_train.runs.starting import settings_from_start
from frog_train.system.cores import default_threads
from frog_train.system.user_text import read_toml

FORMAT_VERSION = 1
DEFAULT_MINUTES = 5.0
DEFAULT_IMITATE_STEPS = 1_000_000


@portable
@dataclass(frozen=True)
class Recipe:
    game: Game
    train: TrainSettings
    objects: Mapping[str, Any] = field(default_factory=dict, compare=False)  # by their names in the settings
    typed_names: Mapping[str, str] | None = field(default=None, compare=False)  # of renamed opponents

    def agent(self, name: str) -> Any:
        """The object that a name in the settings stands for, or else the name itself."""
        if name.startswith(OBJECT) and name not in self.objects:
            raise FrogError(
                f"the run's agent {name!r} was a Python object, which its folder cannot hold; "
                "give it again, as in frog_train.resume(folder, opponents=[...], baseline=..., imitate=...)"
            )
        return self.objects.get(name, name)

    def function(self, setting: str) -> Callable[..., Any] | None:
        """One of `FUNCTIONS`. A recipe is the user's own instruction, so its module is imported."""
        name = getattr(self.train, setting)
        if name is None or name in self.objects:
            return self.objects.get(name)
        if name.startswith(OBJECT):
            raise FrogError(
                f"the run's {setting} was a Python function, which its folder cannot hold; "
                f"give it again, as in frog_train.resume(folder, {setting}=...)"
            )
        _, module_name, attribute = name.split(":")
        with prefixed(f"{setting} {name!r}: "):
            module = import_users(module_name)
            with suppress(AttributeError):
                if callable(found := operator.attrgetter(attribute)(module)):
                    return found
            raise FrogError(f"module {module_name} has no function {attribute}")

    def typed_name(self, opponent: str) -> str:
        """What the user called an opponent, before its path was made full or its edition pinned."""
        return (self.typed_names or {}).get(opponent, opponent.removeprefix(OBJECT))

    def with_settings(self, **changes: Any) -> Self:
        """The changes are not checked."""
        return replace(self, train=self.train.model_copy(update=changes))

    def with_agents(self, rename: Callable[[str], str]) -> Self:
        """The recipe with another name for each agent in it."""
        train, baseline = self.train, rename(self.train.baseline)
        pairs = [(rename(old), old) for old in train.opponents]
        opponents: Any = tuple(new for new, _ in pairs)
        if isinstance(weights := train.opponents, dict):  # two spellings may become one name
            opponents = {name: sum(weights[old] for new, old in pairs if new == name) for name in opponents}
        return replace(self, typed_names={new: self.typed_name(old) for new, old in pairs}).with_settings(
            baseline=baseline,
            opponents=opponents,
            start_from=train.start_from and rename(train.start_from),
            imitate=train.imitate and rename(train.imitate),
        )

    def to_tables(self) -> dict[str, Any]:
        """Every setting as plain data, from which `recipe_from` gives this recipe again."""
        train = self.train.model_dump(mode="json", exclude_none=True)
        return {
            "format_version": FORMAT_VERSION,
            "game": self.game.id,
            "rules": self.game.rules,
            "train": train,
        }

    def to_toml(self) -> str:
        return tomli_w.dumps(self.to_tables())


def read_recipe(path: Path, defaults: Mapping[str, Any] | None = None) -> Recipe:
    tables = read_toml(path)
    try:
        check_tables(tables)
        return recipe_from(tables | {"train": {**(defaults or {}), **tables.get("train", {})}})
    except FrogError as error:
        raise FrogError(f"{path}: {error}") from None


def recipe_from(tables: Mapping[str, Any]) -> Recipe:
    check_tables(tables)
    if "game" not in tables:
        raise FrogError(f"no game is named; choose from {', '.join(game_names())}")
    return recipe_for(frog_envs.load(tables["game"], **tables.get("rules", {})), tables.get("train", {}))


def recipe_for(game: Game, settings: Mapping[str, Any]) -> Recipe:
    usual = defaults_for(game, settings)
    train = usual | suited_defaults(game, usual, settings) | dict(settings)
    train |= settings_from_start(game, settings, train["network"])
    if "steps" not in train and "minutes" not in train:
        train["minutes"] = DEFAULT_MINUTES
    if train.get("imitate"):
        train.setdefault("imitate_steps", DEFAULT_IMITATE_STEPS)
    checked = validated(TrainSettings, train, "[train] setting")
    is_margin(checked.reward, game)  # which refuses it beside payoffs
    checked.require_sharing(checked.processes or 1)
    if checked.augment and len(game.symmetries) == 1:
        raise FrogError(
            f"augment needs symmetries, and {game.name} has none; "
            "a game of your own lists them in other_symmetries"
        )
    if "threads" not in checked.model_fields_set:
        threads = default_threads(checked.network, checked.algorithm, checked.width)
        checked = checked.model_copy(update={"threads": threads})
    return Recipe(game, checked)


def _ignored_settings(recipe: Recipe) -> dict[str, str]:
    """The settings that have no effect on this recipe, each with what ignores it."""
    settings = recipe.train
    only_ppo = ("kl_weight", "magnet_weight", "barrier_weight", "balance")
    unused = {
        "sarsa": ("clip_range", *only_ppo),
        "ppo": ("hindsight",),
        "maskable_ppo": ("hindsight", *only_ppo, "pool_share"),
    }
    ignored = dict.fromkeys(unused[settings.algorithm], f"the algorithm {settings.algorithm}")
    if settings.algorithm == "sarsa" and settings.network != OWN:
        ignored["hindsight"] = "a network that makes no guess at the secrets"
    if not settings.evaluations:
        ignored["track_exploitability"] = "a run with no evaluations"
    if settings.network.startswith("python:"):
        ignored |= dict.fromkeys(("width", "depth"), "a network of your own, which takes network_options")
    if not settings.imitate:
        ignored |= dict.fromkeys(("imitate_steps", "imitate_player"), "a run with nothing to imitate")
    if settings.optimizer:
        ignored["learning_rate"] = "an optimizer of your own, which starts at its own lr"
    if not (settings.opponents or settings.snapshots):
        ignored["pool_sampling"] = "a run with no opponents or snapshots"
    if not settings.snapshots:
        ignored["snapshot_weight"] = "a run with no snapshots"
    return ignored


def warn_of_ignored(recipes: Sequence[Recipe], fixed: Iterable[str], varied: Sequence[str] = ()) -> None:
    """A fixed setting is of use if any run reads it. One that a sweep varies must be read by all."""
    ignored = [_ignored_settings(recipe) for recipe in recipes]
    for name in dict.fromkeys([*varied, *fixed]):
        ignorers = [each[name] for each in ignored if name in each]
        if ignorers and (name in varied or len(ignorers) == len(recipes)):
            who = " and ".join(dict.fromkeys(ignorers))
            waste = ", so those runs differ in nothing that counts" if name in varied else ""
            warnings.warn(f"{name} is ignored by {who}{waste}", stacklevel=4)


def check_tables(tables: Mapping[str, Any]) -> None:
    """Refuse a newer format, an unknown key at the top, and a table that is none."""
    require_version("the recipe", tables.get("format_version", FORMAT_VERSION), FORMAT_VERSION)
    known = ("format_version", "game", "rules", "train")
    for key, value in tables.items():
        if key in TrainSettings.model_fields:
            raise FrogError(f"the key {key!r} belongs under [train]")
        if key not in known:
            raise unknown("key", key, known)
        if key in ("rules", "train") and not isinstance(value, dict):
            raise FrogError(f"{key} must be a table, written [{key}], not {shown(value)}")


def with_budget(train: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """`train` with `changes` on top. A budget among them replaces one of either kind."""
    replaced = ("steps", "minutes") if changes.keys() & {"steps", "minutes"} else ()
    return {name: value for name, value in train.items() if name not in replaced} | dict(changes)
