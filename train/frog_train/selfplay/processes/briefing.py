"""What a team's leader tells the others at the start. They need none of its files, nor its script."""

import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from frog_envs import FrogError
from frog_train.runs.recipe import Recipe
from frog_train.runs.run_folder import SavedState
from frog_train.selfplay.learner import Learner
from frog_train.selfplay.processes.team import Team
from frog_train.system.stored import release
from frog_train.workers.parcels import code_for, pack, unpacked
from frog_train.workers.users_code import open_task, pack_task


def brief(learner: Learner, seconds: float) -> None:
    """Returns once every process is ready to train."""
    recipe, settings, team = learner.recipe, learner.recipe.train, learner.team
    if team.size == 1:
        return
    played = set(settings.opponents)
    for_leader = {settings.baseline, settings.start_from, settings.imitate} - played
    objects = {name: each for name, each in recipe.objects.items() if name not in for_leader}
    networks = []
    if settings.network.startswith("python:"):
        objects[settings.network] = type(learner.network)
        networks.append(type(learner.network))
    parcels = [pack(name, recipe.game) for name in played if name not in objects]
    task = (replace(recipe, objects=objects), parcels, learner.state(seconds))
    code = code_for(recipe.game, parcels, networks, settings.function_names)
    team.leaders_bytes(pickle.dumps((release(), pack_task(code, task))))
    team.total(0)


@contextmanager
def briefed(team: Team) -> Iterator[tuple[Recipe, SavedState]]:
    """The leader's recipe and state. The agents' files last as long as the block."""
    version, task = pickle.loads(team.leaders_bytes())
    if version != release():
        raise FrogError(f"this machine has frog-envs {release()}, but the first has {version}")
    recipe, parcels, saved = open_task(task)
    with unpacked(parcels) as names:
        here = {parcel.name: name for parcel, name in zip(parcels, names, strict=True)}
        yield replace(recipe, objects={**recipe.objects, **here}), saved
