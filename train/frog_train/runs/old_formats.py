"""What older run folders and sweeps meant by what they left unsaid, so that they go on as they began.

These values are history: they must not follow today's defaults.
"""

from collections.abc import Mapping
from typing import Any

from frog_agents.core.game_agents import agents_of
from frog_agents.naming.spec import AgentSpec
from frog_train.runs.recipe import Recipe, recipe_for

PLAIN_PRETRAINED = 1  # the edition that a stored `pretrained` means; any later one is stored with its number
# What a run did whose settings.toml lacks these.
_NO_MAGNET = {"magnet_weight": 0.0, "barrier_weight": 0.0, "balance": 0.0, "averaging": 0.0}
MISSING_SETTINGS = {
    "network": "own",
    "network_options": {},
    "kl_weight": 0.0,
    "hindsight": False,
    **_NO_MAGNET,
}
MISSING_BASELINE_GAMES = 480

# The defaults with which version 0.1 filled in a sweep's runs.
_COMMON = {
    "seed": 0,
    "device": "auto",
    "threads": 1,
    "width": 64,
    "depth": 2,
    "games": 512,
    "rollout": 16,
    "batch_size": 512,
    "epochs": 1,
    "learning_rate": 0.01,
    "gae_lambda": 0.3,
    "clip_range": 0.2,
    "entropy": 0.05,
    "final_entropy": 0.005,
    "value_weight": 0.5,
    "max_grad_norm": 0.5,
    "opponents": [],
    "snapshots": 0,
    "snapshot_steps": 1_000_000,
    "pool_share": 0.25,
    "baseline": "greedy",
}
_RACE = {
    "width": 96,
    "depth": 3,
    "games": 2048,
    "batch_size": 2048,
    "learning_rate": 0.005,
    "gae_lambda": 0.65,
    "entropy": 0.01,
    "final_entropy": 0.0005,
}
_MLP = {
    "games": 256,
    "rollout": 8,
    "batch_size": 1024,
    "learning_rate": 0.003,
    "entropy": 0.2,
    "final_entropy": 0.04,
    "value_weight": 0.5,
}
_DEFAULTS = {"flip_over_frog_v0": _COMMON, "mosquito_race_v0": _COMMON | _RACE}
_ALGORITHMS = {"flip_over_frog_v0": "sarsa", "mosquito_race_v0": "ppo"}
_WITHOUT_DEFAULT = ("steps", "minutes", "start_from")
_NOT_IN_NAMES = ("checkpoint_seconds", "keep_steps", "evaluations", "baseline_games")


def sweep_recipe(today: Recipe, given: Mapping[str, Any]) -> Recipe | None:
    """What a sweep's `given` settings meant, or None if they ask for something that did not exist."""
    game = today.game
    if game.id not in _DEFAULTS:
        return None
    fixed = {"algorithm": _ALGORITHMS[game.id], **MISSING_SETTINGS}
    for name in given.keys() - {*_COMMON, *_WITHOUT_DEFAULT, *_NOT_IN_NAMES}:
        if name not in fixed or getattr(today.train, name) != fixed[name]:
            return None
    return recipe_for(game, _DEFAULTS[game.id] | fixed | dict(given))


def users_sweep_recipe(today: Recipe, given: Mapping[str, Any]) -> Recipe | None:
    """What they meant for a user's network in the race, before it had defaults of its own in minutes."""
    train = today.train
    is_users = train.network.startswith("python:") and train.algorithm == "ppo"
    if today.game.id != "mosquito_race_v0" or not (is_users and train.minutes):
        return None
    old = {name: (_COMMON | _RACE)[name] for name in ("games", "rollout", "batch_size", "learning_rate")}
    return recipe_for(today.game, {"threads": 1, **old, **given})


def mlp_sweep_recipe(today: Recipe, given: Mapping[str, Any]) -> Recipe | None:
    """What they meant for `ppo` on `mlp` in a game with no defaults of its own, before it had a magnet."""
    if (today.train.algorithm, today.train.network) != ("ppo", "mlp") or agents_of(
        today.game
    ).training_defaults:
        return None
    return recipe_for(today.game, {"threads": 1, **_MLP, **_NO_MAGNET, **given})


def started_in(edition: int, today: Recipe, given: Mapping[str, Any]) -> Recipe:
    """With `start_from` as it was given, if it would now mean a later edition than this one."""
    is_later = today.train.start_from and AgentSpec.parse(today.train.start_from).edition > edition
    return today.with_settings(start_from=given["start_from"]) if is_later else today


def sweep_tables(recipe: Recipe) -> dict[str, Any]:
    """What the folder of a sweep's run was named for."""
    train = recipe.to_tables()["train"]
    kept = {name: train[name] for name in (*_COMMON, *_WITHOUT_DEFAULT) if name in train}
    return {"format_version": 1, "game": recipe.game.name, "rules": recipe.game.stored_rules, "train": kept}
