"""Makes the runs and the SB3 models that 8dae804 stored, and says what they play."""

import shutil
from pathlib import Path

from sb3_contrib import MaskablePPO

import frog_agents
import frog_envs
import frog_train
from release.seeded import opinion
from release.users_networks import Plain, Recurrent

SMALL = {"steps": 256, "games": 16, "rollout": 8, "batch_size": 64, "evaluations": 0, "threads": 1}
BUILT_IN = SMALL | {"width": 4, "depth": 2}
RUNS = {
    "sarsa": ("flip_over_frog", BUILT_IN),
    "cells": ("flip_over_frog", BUILT_IN | {"algorithm": "ppo", "rules": {"size": 3, "colours": 2}}),
    "race": ("mosquito_race", BUILT_IN | {"snapshots": 1, "snapshot_steps": 100, "opponents": ["greedy"]}),
    "maskable": ("mosquito_race", BUILT_IN | {"algorithm": "maskable_ppo", "network": "mlp", "snapshots": 1}),
    "plain": ("mosquito_race", SMALL | {"network": Plain, "network_options": {"units": 5}}),
    "recurrent": ("mosquito_race", SMALL | {"network": Recurrent}),
}


def game_of(run):
    name, settings = RUNS[run]
    return frog_envs.load(name, **settings.get("rules", {}))


def store():
    """In the current folder."""
    for run, (name, settings) in RUNS.items():
        frog_train.train(name, out=run, **settings)
        shutil.rmtree(f"{run}/tensorboard")
        Path(run, ".lock").unlink(missing_ok=True)
    envs = frog_train.make_sb3_vec_env(game_of("cells"), 4, seed=0)
    # That release took `net_arch`, and made nothing of it.
    arguments = {"width": 4, "net_arch": [7], "rules": game_of("cells").rules}
    model = MaskablePPO(
        frog_agents.BoardPolicy, envs, n_steps=8, batch_size=32, policy_kwargs=arguments, seed=0
    )
    model.learn(32).save("board_model", exclude=["lr_schedule", "clip_range"])
    model.policy.save("board_policy.pth")


def opinions():
    """Of the samples in the current folder."""
    agents = {run: (run, game_of(run)) for run in RUNS} | {"model": ("sb3:board_model", game_of("cells"))}
    return {key: opinion(frog_agents.load(name, game), game) for key, (name, game) in agents.items()}
