"""What an agent would do in a person's place. Like any agent, it sees only that seat's observation."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

import frog_agents
from frog_agents.loading import policy_file
from frog_envs import Game, State
from frog_play.opponents import has_pretrained

SEARCHES, SEARCHER = 20, "ismcts:500"


class Hint(NamedTuple):
    source: str  # a sentence that says what the figures are
    moves: dict[str, float]  # the likeliest first
    value: float | None  # the expected return, from -1 to 1


class Adviser:
    """Asks a trained opponent, or else `pretrained`. With neither, it counts the votes of short searches."""

    def __init__(self, game: Game, opponents: Sequence[str]) -> None:
        self._game, self._opponents = game, opponents

    def hint(self, state: State) -> Hint:
        name, agent = self._agent
        seen = state.observe(state.player)
        agent.reset(0)  # so that asking twice gives one answer
        if hasattr(agent, "assess"):
            odds, value = agent.assess(seen)
            source = f"How likely {name} is to play each move."
        else:
            rows = (np.tile(seen[key], (SEARCHES, 1)) for key in ("observation", "action_mask"))
            odds, value = np.bincount(agent.act_batch(*rows)) / SEARCHES, None
            source = (
                f"No trained agent is at hand for these rules, so there is no value. "
                f"These are the votes of {SEARCHES} searches by {name}."
            )
        ranked = np.argsort(-odds, kind="stable")
        return Hint(
            source, {state.move_name(action): float(odds[action]) for action in ranked if odds[action]}, value
        )

    @cached_property
    def _agent(self) -> tuple[str, Any]:
        name = next(filter(policy_file, self._opponents), None)
        name = name or ("pretrained" if has_pretrained(self._game) else SEARCHER)
        return name, frog_agents.load(name, self._game, 0)


def value_in_words(value: float, players: int) -> str:
    share = min(max((value * (players - 1) + 1) / players, 0), 1)
    return f"Value {value:+.2f}: it rates your chance to win at about {share:.0%}."
