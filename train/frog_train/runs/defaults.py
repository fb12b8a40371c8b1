"""The defaults that depend on the game, the algorithm and the network."""

import re
from collections.abc import Mapping
from typing import Any

from frog_agents.core.game_agents import AFTERSTATE, OWN, agents_of
from frog_envs import Game
from frog_train.runs.settings import USERS_NETWORK, TrainSettings, plain_word

# Each algorithm's changes to the defaults below, which a game may change again.
ALGORITHMS: dict[str, dict[str, Any]] = {
    "sarsa": {},
    # Without a magnet, bluffs settle only with much entropy, and small steps on fresh games.
    "ppo": {
        "depth": 3,
        "games": 256,
        "rollout": 8,
        "batch_size": 1024,
        "learning_rate": 0.003,
        "gae_lambda": 1.0,
        "entropy": 0.2,
        "final_entropy": 0.04,
    },
    "maskable_ppo": {
        "width": 128,
        "games": 256,
        "rollout": 32,
        "epochs": 2,
        "learning_rate": 0.002,
        "gae_lambda": 0.7,
        "entropy": 0.03,
        "snapshots": 3,
        "snapshot_steps": 100_000,
    },
}
# Further changes for self-play by `ppo` on `mlp`, in a game with no defaults of its own. Tuned for exact
# exploitability on Leduc poker and Liar's Dice.
EQUILIBRIUM_DEFAULTS: dict[str, Any] = {
    "games": 1024,
    "rollout": 32,
    "batch_size": 8000,
    "learning_rate": 0.01,
    "entropy": 0.08,
    "final_entropy": 0.0,
    "value_weight": 2.0,
    "magnet_weight": 0.7,
    "barrier_weight": 0.015,
    "balance": 0.5,
    "averaging": 0.15,
}
# Further changes for `sarsa` on an AfterstateNetwork. Rating every move of a step costs far more than
# learning from the one that was made, so each step is learnt from several times.
AFTERSTATE_DEFAULTS: dict[str, Any] = {
    "width": 96,
    "games": 256,
    "batch_size": 1024,
    "epochs": 4,
    "gae_lambda": 0.4,
    "entropy": 0.03,
    "final_entropy": 0.002,
}


def defaults_for(game: Game, settings: Mapping[str, Any]) -> dict[str, Any]:
    """A game's `TRAINING_DEFAULTS` holds settings, and tables of them for an algorithm or a network."""
    agents = agents_of(game)
    given = agents.training_defaults
    tables = {key: value for key, value in given.items() if key not in TrainSettings.model_fields}
    common = {key: value for key, value in given.items() if key not in tables}
    usual = common.get("network") or (OWN if OWN in agents.networks else "mlp")
    network, algorithm = (str(plain_word(settings.get(key, ""))) for key in ("network", "algorithm"))
    if not algorithm and network == AFTERSTATE:
        algorithm = "sarsa"
    algorithm = algorithm or (common.get("algorithm", "ppo") if network in ("", usual) else "ppo")
    network = network or tables.get(algorithm, {}).get("network", usual)
    reads_afterstates = algorithm == "sarsa" and (network == AFTERSTATE or network.startswith("python:"))
    plays_itself = settings.get("pool_share") != 1  # an attack does not, and a magnet would only slow it
    seeks_equilibrium = (algorithm, network) == ("ppo", "mlp") and plays_itself and not given
    inputs = {"network_options": {"inputs": "features" if agents.move_features else "observation"}}
    return {
        "baseline": agents.baseline,
        **ALGORITHMS.get(algorithm, {}),
        **(EQUILIBRIUM_DEFAULTS if seeks_equilibrium else {}),
        **common,
        **tables.get(algorithm, {}),
        **(AFTERSTATE_DEFAULTS | tables.get(AFTERSTATE, {}) if reads_afterstates else {}),
        **(inputs if network == AFTERSTATE else {}),
        **tables.get(network, {}),
        "algorithm": algorithm,
        "network": network,
    }


def with_algorithm(settings: Mapping[str, Any], objects: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """A user's AfterstateNetwork implies `sarsa`. It is imported, so give no stored settings."""
    network = plain_word(settings.get("network"))
    if "algorithm" not in settings and isinstance(network, str) and re.fullmatch(USERS_NETWORK, network):
        from frog_agents.networks.building import reads_afterstates  # loads torch

        if reads_afterstates(network, (objects or {}).get(network)):
            return {**settings, "algorithm": "sarsa"}
    return dict(settings)
