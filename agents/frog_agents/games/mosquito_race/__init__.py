"""Agents' knowledge of Mosquito Race."""

from typing import Any

from frog_agents.core.game_agents import OWN, SCRIPT_NAMES, GameAgents, MoveFeatures
from frog_agents.games.mosquito_race import belief, features, scripts

# The race is mostly luck, so it needs many games to a minibatch.
TRAINING_DEFAULTS: dict[str, Any] = {
    "network": "own",
    "width": 96,
    "depth": 3,
    "ppo": {
        "games": 2048,
        "rollout": 16,
        "batch_size": 2048,
        "epochs": 1,
        "learning_rate": 0.005,
        "gae_lambda": 0.65,
        "entropy": 0.01,
        "final_entropy": 0.0005,
    },
    # A user's network may be many times as slow, and in minutes would take too few gradient steps.
    "users_network_in_minutes": {"games": 1024, "rollout": 8, "batch_size": 1024, "learning_rate": 0.02},
    # Every process repeats the optimiser's work, so each needs a minibatch that is worth it.
    "own_network_in_processes": {"batch_size": 4096, "learning_rate": 0.007},
    "maskable_ppo": {"games": 1024, "batch_size": 1024, "entropy": 0.01, "final_entropy": 0.0005},
}

AGENTS = GameAgents(
    belief=belief,
    checks_observations=True,
    scripts=scripts,
    script_names=SCRIPT_NAMES,
    is_expert_untried=scripts.is_untried,
    move_features=MoveFeatures(features.move_feature_names, features.move_features),
    networks={OWN: f"{__name__}.network:RaceNetwork"},
    compiled_network=f"{__name__}.inference:CompiledRaceNetwork",
    training_defaults=TRAINING_DEFAULTS,
)
