"""Public objects in the middle of their work, as users pickle them, and what each does next.

Paths are relative to tests/.
"""

import pickle
import shutil
import tomllib
import zipfile
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import gymnasium
import numpy as np

import frog_agents
import frog_envs
import frog_train
from frog_envs.records import Record
from release.seeded import middle, opinion
from release.users_agents import Counting

FIRST_RUNS, SECOND_RUNS = "data/formats/run-v1-", "release/stored/8dae804/"
VIEW = "frog_envs:MosquitoRace-v0"


def _race():
    return frog_envs.load("mosquito_race")


def _trained_game(run):
    settings = tomllib.loads(Path(run, "settings.toml").read_text())
    return frog_envs.load(settings["game"], **settings["rules"])


def _agent(name, run=None):
    return lambda: _used(frog_agents.load(f"{name}{run or ''}", _trained_game(run) if run else _race(), 5))


def _network(run):
    return lambda: frog_agents.load(run, _trained_game(run)).network


def _view(make):
    def made():
        view = make()
        view.reset() if hasattr(view, "env_method") else view.reset(seed=3)
        return _used(view)

    return made


def _used(thing):
    goes_on(thing, 3)
    return thing


def _state():
    state = _race().new_state()
    state.play("aim 3")
    return state


def _aec():
    env = frog_envs.mosquito_race_v0.env()
    env.reset(seed=3)
    return _used(env)


def _evaluation():
    return frog_train.evaluate(_race(), "greedy", "random", games=4)


def _sb3_agent():
    return _used(frog_agents.load("sb3:release/stored/5e2803f/mlp_model", _race(), 5))


POOL = ["random", "greedy", Counting()]
FIRST = {
    **{name.partition(":")[0]: _agent(name) for name in ("random", "greedy", "expert", "ismcts:5")},
    "frog policy": _agent("", f"{FIRST_RUNS}flip_over_frog"),
    "race argmax": _agent("argmax:", f"{FIRST_RUNS}mosquito_race"),
    "frog search": lambda: frog_agents.load(
        f"search:4:{FIRST_RUNS}flip_over_frog", _trained_game(f"{FIRST_RUNS}flip_over_frog"), 5
    ),
    "sb3": _sb3_agent,
    "single view": _view(lambda: gymnasium.make(VIEW, opponent=POOL, players=3, reward="margin")),
    "vector view": _view(lambda: gymnasium.make_vec(VIEW, 3, opponent=POOL, seat=1)),
    "sb3 view": _view(lambda: frog_train.make_sb3_vec_env("mosquito_race", 3, POOL, seed=3).venv),
    "evaluation": _evaluation,
    "record": lambda: Record(_race(), ["a", "b"], ["aim 3"]),
    "error": lambda: frog_agents.AgentError("it failed", "mine", 2),
}


def _run():
    with TemporaryDirectory() as folder:
        run = frog_train.resume(shutil.copytree(f"{SECOND_RUNS}race", f"{folder}/run"))  # it is finished
    return replace(run, out=Path(f"{SECOND_RUNS}race"), _full_path=Path(f"{SECOND_RUNS}race"))


def _exploitation():
    attacks = [frog_train.Attack("learner", 0.5, 0.4, 0.6, 4)]
    return frog_train.Exploitation(0.5, 0.4, 0.6, "learner", attacks, {"learner": _evaluation()}, _run())


def _value_function():
    from frog_agents.luck import value_function

    return value_function(_race())


def _board_policy():
    return _used(frog_agents.load(f"sb3:{SECOND_RUNS}board_model", _trained_game(f"{SECOND_RUNS}cells"), 5))


SECOND = FIRST | {
    "game": _race,
    "frog game": lambda: frog_envs.load("flip_over_frog", players=3),
    "state": _state,
    "batch": lambda: _used(frog_envs.Batch(_race(), 2, 3)),
    "aec": _aec,
    **{f"{run} agent": _agent("", SECOND_RUNS + run) for run in ("sarsa", "maskable", "plain", "recurrent")},
    **{
        f"{run} network": _network(SECOND_RUNS + run)
        for run in ("sarsa", "cells", "race", "maskable", "plain")
    },
    "board policy": _board_policy,
    "view with a policy": _view(lambda: gymnasium.make_vec(VIEW, 2, opponent=f"{SECOND_RUNS}race")),
    "standings": lambda: frog_train.tournament("mosquito_race", ["greedy"], games=4, workers=1),
    "run": _run,
    "exploitation": _exploitation,
    "value function": _value_function,
}


def goes_on(thing, steps=40):
    """What it does next, or what it holds, as plain data."""
    if hasattr(thing, "act"):
        batch, actions = frog_envs.Batch(thing.game, 1, 1, skip_forced=True), []
        for _ in range(min(steps, 8)):
            actions.append(thing.act({"observation": batch.observations[0], "action_mask": batch.masks[0]}))
            batch.step(actions[-1:])
        return actions
    if hasattr(thing, "state_dict"):
        return opinion(frog_agents.load(thing, thing.game), thing.game)
    if hasattr(thing, "step"):
        return [[np.asarray(each).tolist() for each in _step(thing)] for _ in range(steps)]
    return _facts(thing)


def _step(thing):
    if isinstance(thing, frog_envs.Batch):
        thing.step(middle(thing.masks))
        return thing.observations, thing.rewards
    if hasattr(thing, "agent_iter"):
        seen, reward, ended, *_ = thing.last()
        thing.reset() if ended else thing.step(middle(seen["action_mask"]))
        return seen["observation"], reward
    if hasattr(thing, "env_method"):
        return thing.step(middle(thing.env_method("action_masks")))[:3]
    result = thing.step(middle(thing.unwrapped.action_masks()))[:3]
    if result[2] is True:
        thing.reset()
    return result


def _facts(thing):
    match type(thing).__name__:
        case "Evaluation":
            return [thing.games, thing.win_rate, thing.by_seat, thing.as_dict()["mean_score"]]
        case "Record":
            return [thing.game, thing.to_json(), thing.replay().history]
        case "AgentError":
            return [isinstance(thing, frog_agents.AgentError), str(thing), thing.agent, thing.row]
        case "State":
            return [thing.game, thing.history, thing.chances()]
        case "Standings":
            return [thing.agents, thing.win_matrix, [each.agent for each in thing.ratings]]
        case "Run":
            return [thing.steps, thing.recipe.train.width, thing.metrics, goes_on(thing.agent(5))]
        case "Exploitation":
            return [type(thing), thing.attacks, goes_on(thing.evaluations[thing.best]), thing.run.steps]
        case "ValueFunction":
            return [thing.game, thing.win_chances(_state().positions).sum().round(3)]
    assert isinstance(thing, frog_envs.Game)
    return thing


def store(makers, file):
    with zipfile.ZipFile(file, "w", zipfile.ZIP_LZMA) as archive:
        for name, make in makers.items():
            archive.writestr(name, pickle.dumps(make()))
