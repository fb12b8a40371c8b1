"""What an agent would do in a person's place. Like any agent, it sees only what that seat does."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

import frog_agents
from frog_agents.core.agent import uses_history
from frog_agents.core.game_agents import agents_of
from frog_agents.luck import positions_of
from frog_agents.luck.estimates import as_win_chance
from frog_agents.naming.spec import AgentSpec
from frog_envs import Game, State
from frog_envs.engine.structs import Array
from frog_envs.errors import MissingPartError
from frog_play.opponents import has_pretrained

VOTES, SEARCHER = 20, "ismcts:500"


class Hint(NamedTuple):
    source: str  # a sentence that says what the figures are
    moves: dict[str, float]  # the likeliest first
    value: float | None  # the expected return


class Adviser:
    """Asks a trained or solved opponent, or else `pretrained`, a short search or a script, in that order."""

    def __init__(self, game: Game, opponents: Sequence[str]) -> None:
        self._game, self._opponents = game, opponents

    def hint(self, state: State) -> Hint:
        spec, agent = self._agent
        if spec.kind in ("solution", "master"):
            return _from_history(spec, agent, state.history_for(state.player))
        seen = state.observe(state.player)
        agent.reset(0)  # so that asking twice gives one answer
        for earlier in _earlier_turns(state) if uses_history(agent) else ():
            agent.act(earlier)
        if spec.uses_policy:
            probabilities, value = agent.assess(seen)
            source = {
                "argmax": f"{spec} always plays its likeliest move.",
                "search": f"How often {spec} chose each move in repeated searches.",
            }.get(spec.kind, f"How likely {spec} is to play each move.")
        else:
            rows = (np.tile(seen[key], (VOTES, 1)) for key in ("observation", "action_mask"))
            probabilities, value = np.bincount(agent.act_batch(*rows)) / VOTES, None
            source = (
                "No trained agent is at hand for these rules, so there is no value. "
                f"This is how often {spec} chose each move in {VOTES} tries."
            )
        ranked = np.argsort(-probabilities, kind="stable")[: np.count_nonzero(probabilities)]
        return Hint(source, {state.move_name(each): float(probabilities[each]) for each in ranked}, value)

    @cached_property
    def _agent(self) -> tuple[AgentSpec, Any]:
        game = self._game
        specs = map(AgentSpec.parse, self._opponents)
        trained = [spec for spec in specs if spec.uses_policy or spec.kind == "solution"]
        trained.sort(key=lambda spec: not spec.paths)  # the user's own first
        fallback = SEARCHER if agents_of(game).belief else agents_of(game).best_script
        if has_pretrained(game):
            fallback = "pretrained"
        if not (trained or fallback):
            part = "a function deal_secrets or a script"
            raise MissingPartError(game.name, part, "a hint needs unless the opponent is a trained agent")
        spec = trained[0] if trained else AgentSpec.parse(fallback)
        return spec, frog_agents.load(spec, game, 0)


def _from_history(spec: AgentSpec, agent: Any, history: list[str]) -> Hint:
    moves, value = agent.move_probabilities(history), None
    if spec.kind == "master":
        value = sum(moves[move] * each for move, each in agent.move_returns(history).items())
    ranking = sorted(filter(moves.get, moves), key=moves.get, reverse=True)
    return Hint(f"How likely {spec} is to play each move.", {each: moves[each] for each in ranking}, value)


def _earlier_turns(state: State) -> list[dict[str, Array]]:
    """What the seat to move observed at each of its turns before this one."""
    earlier, seat = positions_of(state)[:-1], state.player
    return [State.at(state.game, position).observe(seat) for position in earlier if position.player == seat]


def value_in_words(value: float, game: Game) -> str:
    if game.has_payoffs:
        return f"Value {value:+.3g}: that is the payoff which it expects for you."
    share = float(as_win_chance(value, game))
    return f"Value {value:+.2f}: it rates your chance to win at about {share:.0%}."
