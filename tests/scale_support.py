"""Users' agents, good and bad, and small sweeps, for the tests of tournaments and sweeps."""

import os
import signal
import time
from pathlib import Path

import psutil

from frog_train.workers.child import tell

FORMATS = Path(__file__).parent / "data" / "formats"
TINY_TRAINING = "games = 16\nrollout = 16\nwidth = 8\ndepth = 1\nbaseline = 'random'\nbaseline_games = 8\n"


class FirstLegal:
    def __init__(self, game, seed):
        print("agents may print")

    def act(self, observation):
        return int(observation["action_mask"].argmax())


class Raises(FirstLegal):
    def act(self, observation):
        raise KeyError("lost")


class Cheats(FirstLegal):
    def act(self, observation):
        return int(observation["action_mask"].argmin())


def crash(task):
    os.kill(os.getpid(), signal.SIGKILL)


def crash_once(marker):
    if not marker.exists():
        marker.touch()
        crash(None)
    return "survived"


def work_for_ever(task):
    tell(os.getpid())
    time.sleep(3600)


def write_sweep(path, grid="", sweep="seeds = 1", train="steps = 512", opponent="random"):
    sweep = f"{sweep}\ngames = 24\nopponent = '{opponent}'"
    text = f"game = 'flip_over_frog'\n[train]\n{TINY_TRAINING}{train}\n[grid]\n{grid}\n[sweep]\n{sweep}\n"
    path.write_text(text, encoding="utf-8")
    return path


def write_policy(path, game, **options):
    """An untrained policy, with enough noise in its weights that it prefers some moves."""
    import numpy as np

    from frog_agents.networks import checkpoint
    from frog_agents.networks.building import new_network, weights_of

    network, rng = (
        new_network(game, checkpoint.Architecture("own", {"width": 8, "depth": 2, **options})),
        np.random.default_rng(0),
    )
    weights = {
        name: (array + 0.15 * rng.standard_normal(array.shape)).astype(array.dtype)
        for name, array in weights_of(network).items()
    }
    path.write_bytes(checkpoint.to_bytes(game, network.architecture, weights))
    return path


def wait_for(condition, seconds=600):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found


def has_ended(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
