"""Says what a move cost, going only by what its seat knew.

A judge that rates moves is simply asked. Any other tries each move in imagined worlds: it plays on for all
seats until the mover's next decision, and the position there is valued. The move that did best then meets
the played one in fresh worlds, since the best of many noisy means flatters itself. Where positions
are valued poorly, those two are also played to the end of the game, and the lower cost counts.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from frog_agents.belief.recalling import dealt
from frog_agents.core.agent import uses_history
from frog_agents.core.game_agents import agents_of
from frog_agents.core.lineup import CALLER, Lineup
from frog_agents.core.player import NO_ACTION
from frog_agents.core.steps import joined, standings, take
from frog_agents.luck import ValueFunction, value_function
from frog_agents.luck.estimates import AgentEstimates, as_win_chance
from frog_agents.luck.values import WinChances
from frog_agents.naming.players import LoadedPlayer
from frog_agents.naming.spec import AgentSpec
from frog_envs import Batch, FrogError, Game, State
from frog_envs.engine.structs import Array
from frog_envs.errors import shown
from frog_envs.worlds.resampling import NoWorldError, resampled
from frog_play.opponents import default_opponent

SCREENING_TRIALS, FEWEST_WORLDS = 1024, 4  # shared among all legal moves, and the least for each
FINAL_WORLDS = 256
HISTORIES = 100  # which the worlds are drawn from, in a game that cannot deal its secrets
WORLDS_AT_ONCE, PLAYOUT_MOVES = 32, 1500  # games are played out in lots, until they took that many moves
LEAST_EXPLAINED = 0.1  # of the results' variance; the fitted function misses the tactics of a game with less
HOW_ROUGH = (  # as docs/luck.md measures it
    "One game's luck is rough: in Mosquito Race, another fit typically moves it by about 5 points, "
    "about one time in twenty by 20 or more, and at worst by over 70."
)


class Verdict(NamedTuple):
    best: str
    cost: float | None
    margin: float | None


class Judge:
    """An agent as the judge of moves; by default, the default opponent."""

    def __init__(
        self, game: Game, name: str | None = None, on_fitting: Callable[[float], None] | None = None
    ) -> None:
        self._on_fitting = on_fitting
        spec = AgentSpec.parse(default_opponent(game) if name is None else name)
        self._master = LoadedPlayer(str(spec), game) if spec.kind == "master" else None
        if spec.kind in ("search", "argmax", "master"):  # what they know of positions is their network's
            spec = replace(spec, kind="path" if spec.paths else "pretrained", simulations=0)
        self._game, self._player = game, LoadedPlayer(str(spec), game)
        self.name, self._agent = (self._master or self._player).name, self._player.agent
        if uses_history(self._agent):
            raise FrogError(
                f"agent {shown(self.name)} cannot be a judge: it has a memory or reads text, "
                "and a judge must take up a game from one observation"
            )
        opening = game.new_state()
        opening.play_chance(0)
        self._rates_moves = not opening.is_over and self._ratings(opening) is not None
        self._has_values, self._estimates = hasattr(self._agent, "values"), AgentEstimates(self._player)

    @property
    def is_rough(self) -> bool:
        """Whether it has no values of its own, and the fitted function foresees little of this game."""
        return not (self._rates_moves or self._has_values) and self._fitted.explained < LEAST_EXPLAINED

    @property
    def method(self) -> str:
        """Sentences on how the figures are made, and how far to trust them."""
        name, fitted = self.name, "a function fitted to these rules"
        chances = "expected payoffs" if self._game.has_payoffs else "win chances"
        if self._master:
            costs = (
                f"Costs are {name}'s own ratings of the moves: its network's at first, then a search's, and "
                "once the pile is empty those of the solved endgame. They may be off by a few points."
            )
        elif self._rates_moves:
            costs = f"Costs are {name}'s own ratings of the moves, which may be off by a few points."
        else:
            costs = (
                "Each move was tried in imagined deals, which ignore what the others' moves gave away. "
                f"In them, {name} played on to the seat's next decision, "
                f"and {'it' if self._has_values else fitted} valued that position."
            )
        if self.is_rough:
            costs += " The best and the played move were also played out, and the lower cost counts."
        if self.outlook is self._estimates:
            whose = "its network's" if self._master else "its"
            return (
                f"{costs} Luck and {chances} come from {whose} estimates for each seat in turn, "
                "so they leave out the luck of guessing a secret right or wrong."
            )
        told = f"{costs} Luck and {chances} come from {fitted}, which sees every secret."
        if self._fitted.explained < LEAST_EXPLAINED:
            figures = "all these figures are" if self.is_rough else f"luck and {chances} are"
            told += (
                f" That function foresees little of this game, so {figures} rough, and luck is understated."
            )
        elif not self._game.has_payoffs:
            told += f" {HOW_ROUGH}"
        return told

    @property
    def outlook(self) -> WinChances:
        """What luck and the graph come from."""
        return self._estimates if self._rates_moves and self._has_values else self._fitted

    @cached_property
    def _fitted(self) -> ValueFunction:
        return value_function(self._game, self._on_fitting)

    def verdict(self, state: State, played: str) -> Verdict:
        """Every verdict starts from the same seed, so it depends on nothing but the mover's knowledge."""
        actions = np.flatnonzero(state.observe(state.player)["action_mask"])
        chosen, rng = state.action_of(played), np.random.default_rng(0)
        self._player.reset(0)
        if self._rates_moves:
            chances = as_win_chance(self._ratings(state), self._game)
            best = actions[chances[actions].argmax()]
            cost, margin = float(chances[best] - chances[chosen]), 0.0
        else:
            fewer = 3 if self.is_rough else 1  # times fewer worlds, which leaves time to play games out
            count = max(SCREENING_TRIALS // fewer // len(actions), FEWEST_WORLDS)
            try:
                worlds = _worlds_like(state, count + FINAL_WORLDS // fewer, rng)
            except NoWorldError:
                return Verdict(played, None, None)
            best = actions[self._tried(worlds[:count], actions, rng).mean(axis=1).argmax()]
            if best == chosen:
                return Verdict(played, 0.0, 0.0)
            ways = (self._tried, self._played_out) if self.is_rough else (self._tried,)
            gains = min(
                (np.subtract(*way(worlds[count:], np.array([best, chosen]), rng)) for way in ways),
                key=np.mean,
            )
            cost, margin = float(gains.mean()), float(1.96 * gains.std(ddof=1) / np.sqrt(gains.size))
        return Verdict(state.move_name(best), cost, margin) if cost > 0 else Verdict(played, 0.0, margin)

    def _ratings(self, state: State) -> Any:
        """Each action's expected return, or None if the agent does not rate moves."""
        if self._master:
            returns, by_action = (
                self._master.agent.move_returns(state.history_for(state.player)),
                np.zeros(self._game.num_actions),
            )
            by_action[[state.action_of(move) for move in returns]] = list(returns.values())
            return by_action
        if not hasattr(self._agent, "move_values"):
            return None
        seen = state.observe(state.player)
        legal = seen["action_mask"] != 0
        try:
            given = self._agent.move_values(seen["observation"][None], seen["action_mask"][None])
            ratings = None if given is None else np.asarray(given, float).reshape(legal.shape)
        except Exception as error:
            raise FrogError(f"the move_values of judge {shown(self.name)} failed: {shown(error)}") from error
        if ratings is not None and not np.isfinite(ratings[legal]).all():
            raise FrogError(f"judge {shown(self.name)} gave a legal move a value that is not finite")
        return ratings

    def _tried(self, worlds: Array, actions: Array, rng: np.random.Generator) -> Array:
        """The mover's win chance, by action and world. In each world, all actions meet the same luck."""
        seat = int(worlds["player"][0])
        batch, _ = self._played_on(worlds, actions, rng, stop_at=[seat])
        if self._has_values:
            chances, going = standings(self._game, batch.positions)[1][:, seat], batch.player == seat
            chances[going] = self._estimates.of_movers(batch, going)
        else:
            chances = self._fitted.win_chances(batch.positions)[:, seat]
        return chances.reshape(len(actions), len(worlds))

    def _played_out(self, worlds: Array, actions: Array, rng: np.random.Generator) -> Array:
        """As `_tried`, with games played to their end, in as many of the worlds as the budget allows."""
        seat, shares, spent = int(worlds["player"][0]), [], 0
        for first in range(0, len(worlds), WORLDS_AT_ONCE):
            batch, moves = self._played_on(worlds[first : first + WORLDS_AT_ONCE], actions, rng, stop_at=[])
            shares.append(standings(self._game, batch.positions)[1][:, seat].reshape(len(actions), -1))
            if (spent := spent + moves) >= PLAYOUT_MOVES:
                break
        return np.hstack(shares)

    def _played_on(
        self, worlds: Array, actions: Array, rng: np.random.Generator, stop_at: list[int]
    ) -> tuple[Batch, int]:
        """Each action in each world, then the judge's moves until one of those seats', and their number."""
        batch = Batch(self._game, len(actions) * len(worlds), 0, restart=False, threads=1)
        batch.set_generators(np.tile(rng.bit_generator.random_raw(len(worlds)), len(actions)))
        batch.place(joined([worlds] * len(actions)))
        batch.step(np.repeat(actions, len(worlds)))
        lineup = Lineup(batch, [self._player])
        lineup.seating[:], lineup.seating[:, stop_at] = 0, CALLER
        steps = lineup.play(batch.player >= 0)
        return batch, sum(int((moves != NO_ACTION).sum()) for moves, _ in steps)


def _worlds_like(state: State, count: int, rng: np.random.Generator) -> Array:
    """Positions that the seat to move cannot tell from the real one."""
    if agents_of(state.game).belief:
        return dealt(state.game, state.observe(state.player)["observation"][None], count, rng)
    drawn = joined([resampled(state, state.player, seed).positions for seed in range(HISTORIES)])
    return take(drawn, rng.integers(HISTORIES, size=count))


def can_judge(name: str, game: Game) -> bool:
    try:
        Judge(game, name)
    except FrogError:
        return False
    return True
