"""Who plays in a tournament, and under what names."""

import itertools
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from frog_agents.core.agent import AgentLike
from frog_agents.naming.loading import is_name, name_of
from frog_agents.naming.spec import AgentSpec
from frog_agents.networks import checkpoint
from frog_envs import FrogError
from frog_envs.errors import shown
from frog_train.measure.standings import MAX_AGENTS
from frog_train.runs import run_folder
from frog_train.runs.checkpoints import kept_policies

ANCHOR = "random"

Agents = Iterable[AgentLike] | Mapping[str, AgentLike]


class Entrant(NamedTuple):
    name: str
    agent: AgentLike
    run: str | None = None  # of which it is a checkpoint
    steps: int = 0

    @property
    def is_anchor(self) -> bool:
        return is_name(self.agent) and AgentSpec.parse(self.agent).kind == ANCHOR


def entrants_for(agents: Agents, checkpoints: bool) -> list[Entrant]:
    """The agents, each under a name of its own, and the anchor. A run may stand for its `checkpoints`."""
    if is_name(agents) or not isinstance(agents, Iterable):
        raise FrogError(f"a tournament takes a list of agents, not {shown(agents)}")
    named = agents.items() if isinstance(agents, Mapping) else ((name_of(each), each) for each in agents)
    entrants = [Entrant(str(name), agent) for name, agent in named]
    if not any(each.is_anchor for each in entrants):
        entrants.append(Entrant(ANCHOR, ANCHOR))
    if checkpoints:
        entrants = _with_checkpoints(_told_apart(entrants))
    if not 2 <= len(entrants) <= MAX_AGENTS:
        raise FrogError(
            f"a tournament takes 2 to {MAX_AGENTS} agents, {ANCHOR} included, not {len(entrants)}"
        )
    return _told_apart(entrants)


def _told_apart(entrants: Sequence[Entrant]) -> list[Entrant]:
    """With `#2`, `#3`, ... after a repeated name."""
    names, labels = [each.name for each in entrants], list[str]()
    for name in names:
        numbered = (f"{name} #{number}" for number in itertools.count(2))
        free = (label for label in numbered if label not in labels and label not in names)
        labels.append(next(free) if name in labels else name)
    return [each._replace(name=label) for each, label in zip(entrants, labels, strict=True)]


def _with_checkpoints(entrants: Sequence[Entrant]) -> list[Entrant]:
    runs = {each.name: found for each in entrants if (found := _checkpoints_of(each))}
    if all(Path(each.agent).name == checkpoint.FILE_NAME for found in runs.values() for each in found):
        raise FrogError("no agent is a run folder with kept policies; train one with keep_steps")
    if sum(len(runs.get(each.name, [each])) for each in entrants) > MAX_AGENTS:
        most = max((MAX_AGENTS - len(entrants)) // len(runs) + 1, 1)
        warnings.warn(
            f"a tournament takes {MAX_AGENTS} agents, so at most {most} policies of each run play, "
            "evenly spaced",
            stacklevel=5,
        )
        for name, found in runs.items():
            places = np.linspace(len(found) - 1, 0, most).round().astype(int)
            runs[name] = [found[place] for place in np.unique(places)]
    return [one for each in entrants for one in runs.get(each.name, [each])]


def _checkpoints_of(entrant: Entrant) -> list[Entrant]:
    """A run's kept policies and its latest, from the earliest. Any other agent has none."""
    spec = AgentSpec.parse(entrant.agent) if is_name(entrant.agent) else None
    if spec is None or spec.kind != "path":
        return []
    latest = spec.files()[0]
    if latest.name != checkpoint.FILE_NAME:
        return []
    policies = kept_policies(latest.parent)
    if (latest.parent / run_folder.STATE).exists() and (state := run_folder.read_state(latest.parent)):
        policies.setdefault(state.counters.steps, latest)
    return [
        Entrant(f"{entrant.name} at {steps:,}", file, entrant.name, steps)
        for steps, file in sorted(policies.items())
    ]
