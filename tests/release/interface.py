"""Probes of what programs can name: functions, classes, arguments and flags."""

import argparse
import inspect
import pkgutil
from contextlib import suppress
from unittest import mock

import gymnasium

import frog_agents
import frog_envs
from frog_train.cli import main

COMMANDS = "train eval tournament exploit sweep report export play replay serve"
IMPORTS = {
    "frog_envs": "CHANCE GAMES OVER Batch FrogError Game IllegalMoveError State load",
    "frog_envs.flip_over_frog_v0": "env raw_env",
    "frog_envs.mosquito_race_v0": "env raw_env",
    "frog_envs.records": "Record RecordWriter read_records Record.to_json Record.from_json Record.replay "
    "RecordWriter.write RecordWriter.close",
    "frog_envs.openspiel": "to_openspiel",
    "frog_agents": "Agent AgentError load",
    "frog_train": "Evaluation evaluate make_sb3_vec_env",
    "frog_train.cli": "main",
}
MEMBERS = {
    "game": "name title version rules options players num_actions observation_size observation_fields "
    "observation_scale max_score new_state",
    "state": "game player is_over legal_moves chances play play_chance observe move_name action_of scores "
    "returns history history_for describe to_svg copy",
    "batch": "game size step reset player observations masks done rewards final_scores",
    "env": "reset step observe state state_space game_state render close possible_agents",
    "view": "reset step action_masks seat game render close",
    "vector": "reset step action_masks call render close",
    "script": "act act_batch reset",
    "policy": "act act_batch reset probabilities assess",
    "error": "agent history players",
}
# Only a user can make these: the others come from `load`, `new_state` and `evaluate`.
CONSTRUCTED = ("Batch", "AgentError", "Record", "RecordWriter", "Evaluation")


def arguments(thing, constructed=CONSTRUCTED):
    """A call's arguments as Python writes them, less their types. None for what is not called."""
    if not callable(thing) or (inspect.isclass(thing) and thing.__name__ not in constructed):
        return None
    signature = inspect.signature(thing)
    bare = [each.replace(annotation=each.empty) for each in signature.parameters.values()]
    return str(signature.replace(parameters=bare, return_annotation=signature.empty))


def offered():
    """Each documented name, and what it names."""
    game = frog_envs.load("mosquito_race")
    env, view = frog_envs.mosquito_race_v0.env(), gymnasium.make("frog_envs:MosquitoRace-v0")
    env.reset(seed=0)
    view.reset(seed=0)
    owners = {
        "game": game,
        "state": game.new_state(),
        "batch": frog_envs.Batch(game, 1),
        "env": env.unwrapped,
        "view": view.unwrapped,
        "vector": gymnasium.make_vec("frog_envs:MosquitoRace-v0", num_envs=2).unwrapped,
        "script": frog_agents.load("greedy", game),
        "policy": frog_agents.load("pretrained", game),
        "error": frog_agents.AgentError("failed"),
    }
    found = {
        f"{module}.{name}": pkgutil.resolve_name(f"{module}:{name}")
        for module, names in IMPORTS.items()
        for name in names.split()
    }
    return found | {
        f"{owner}.{name}": getattr(owners[owner], name)
        for owner, names in MEMBERS.items()
        for name in names.split()
    }


def names():
    # The signatures of `env` and `raw_env` hid their arguments, so `seeded` calls them instead.
    return {name: None if "_v0." in name else arguments(thing) for name, thing in offered().items()}


def defaults():
    found = {"CHANCE": frog_envs.CHANCE, "OVER": frog_envs.OVER, "GAMES": list(frog_envs.GAMES)}
    for name in frog_envs.GAMES:
        game = frog_envs.load(name)
        found[f"{name} rules"] = getattr(game, "stored_rules", game.rules)  # the releases run this too
        found[f"{name} fields"] = {key: [at.start, at.stop] for key, at in game.observation_fields.items()}
        found[f"{name} actions"] = game.num_actions
    return found


def _parser_of(command):
    with (
        mock.patch.object(argparse.ArgumentParser, "print_help", autospec=True) as shown,
        suppress(SystemExit),
    ):
        main([command, "--help"])
    return shown.call_args.args[0]


def _usage(action):
    """An argument as a usage line has it, but with no names for values, since those may change."""
    if not action.option_strings:
        return {None: "WORD", "?": "[WORD]", "+": "WORD...", "*": "[WORD...]"}[action.nargs]
    flag = action.option_strings[-1] + ("" if action.nargs == 0 else " VALUE")
    flag += "..." if isinstance(action, argparse._AppendAction) else ""
    return flag if action.required else f"[{flag}]"


def flags(commands=COMMANDS):
    return {command: [_usage(each) for each in _parser_of(command)._actions] for command in commands.split()}
