"""Agents' knowledge of Flip Over Frog."""

from typing import Any

from frog_agents.core.game_agents import OWN, SCRIPT_NAMES, GameAgents, MoveFeatures
from frog_agents.games.flip_over_frog import belief, scripts
from frog_agents.games.flip_over_frog.features.layout import feature_names

TRAINING_DEFAULTS: dict[str, Any] = {
    "network": "own",
    "algorithm": "sarsa",
    "ppo": {
        "network": "cells",
        "games": 512,
        "rollout": 16,
        "batch_size": 512,
        "epochs": 1,
        "learning_rate": 0.01,
        "gae_lambda": 0.15,
        "entropy": 0.01,
        "final_entropy": 0.0,
    },
    "maskable_ppo": {"network": "cells"},
    "own": {"network_options": {"lookahead": True}},
    "cells": {"width": 32, "depth": 2},
}

AGENTS = GameAgents(
    belief=belief,
    checks_observations=True,
    scripts=scripts,
    script_names=SCRIPT_NAMES,
    move_features=MoveFeatures(feature_names, describer=f"{__name__}.features.describer:FeatureDescriber"),
    networks={OWN: f"{__name__}.network:FrogNetwork", "cells": f"{__name__}.cells:CellNetwork"},
    compiled_network=f"{__name__}.inference:CompiledFrogNetwork",
    concealing_option="discretion",
    master=f"{__name__}.master.agent:Master",
    training_defaults=TRAINING_DEFAULTS,
)
