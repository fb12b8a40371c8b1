"""The probes again, with what 8dae804 added."""

import importlib
import inspect
import pkgutil

import frog_agents
import frog_envs
from release import interface, outputs, seeded

MODULES = (
    "frog_envs frog_envs.authoring frog_envs.checking frog_envs.records frog_envs.openspiel "
    "frog_agents frog_agents.luck frog_play.guides frog_train"
)
DOCUMENTED = {
    "frog_envs.drawing.svg": "rect text group",
    "frog_envs.drawing.raster": "rasterise",
    "frog_envs.rewards": "forfeit_rewards",
    "frog_play.samples": "sample_picture",
    "frog_agents.gym.single": "LearnerEnv LearnerEnv.set_opponent",
    "frog_agents.gym.vector": "LearnerVectorEnv LearnerVectorEnv.set_attr",
    "frog_envs": "Game.with_rules Game.rules_text Game.witnesses Game.reveals Game.draw State.prompt "
    "State.parse_move Batch.observe Batch.global_states Batch.state",
    "frog_agents": "Network.constant",
    "frog_agents.luck": "ValueFunction.win_chances",
    "frog_play.guides": "Guide.choice",
    "frog_train": "Run.agent Evaluation.as_dict",
}
CONSTRUCTED = (*interface.CONSTRUCTED, "Network", "BoardPolicy", "Choice", "LearnerEnv", "LearnerVectorEnv")
COMMANDS = f"{interface.COMMANDS} check review"
COMMAND_LINES = outputs.COMMAND_LINES | {
    "eval --precision": "eval mosquito_race greedy random --precision 0.2",
    "review": "review games.jsonl --judge greedy",
}


def names():
    """By "module:name", as `pkgutil.resolve_name` takes it."""
    listed = [f"{each}:{name}" for each in MODULES.split() for name in importlib.import_module(each).__all__]
    listed += [f"{module}:{name}" for module, names in DOCUMENTED.items() for name in names.split()]
    return {name: _arguments(pkgutil.resolve_name(name)) for name in listed}


def _arguments(thing):
    is_called = inspect.isfunction(thing) or getattr(thing, "__name__", "") in CONSTRUCTED
    return interface.arguments(thing, CONSTRUCTED) if is_called else None


def flags():
    return interface.flags(COMMANDS)


def json_keys():
    return outputs.json_keys(COMMAND_LINES)


def routes():
    def further(call, room, record):
        file = call("POST /api/files", content=record, headers={"content-type": "application/json"})
        call("GET /api/files/{id}", file["id"])
        number = call("GET /api/games/{id}/review", room)["moves"][0]["number"]
        call("GET /api/games/{id}/review/{number}", room, number)

    return outputs.routes(further)


def probabilities():
    return seeded.probabilities("pretrained@2")


def values():
    """What `pretrained@2` expects in four positions, and from their middle moves where it rates moves."""
    found = {}
    for name in frog_envs.GAMES:
        batch = frog_envs.Batch(frog_envs.load(name), 4, seed=7, skip_forced=True)
        for _ in range(9):
            batch.step(seeded.middle(batch.masks))
        agent, rows = frog_agents.load("pretrained@2", batch.game), (batch.observations, batch.masks)
        ratings = agent.move_values(*rows)
        rated = [] if ratings is None else ratings[range(4), seeded.middle(batch.masks)]
        found[name] = [round(float(each), 4) for each in (*agent.values(*rows), *rated)]
    return found
