"""Chooses by the policy at first, then by search, and once the pile is empty by solving the endgame.

Each turn is worked out for every colour that the mover might have, from a history in which its colour is
veiled. So it knows what its own moves give away, and its colours' mixed play fits together.
"""

import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from frog_agents.belief.model import Model
from frog_agents.belief.states import checked_names
from frog_agents.belief.tracking import ROOM, Tracker
from frog_agents.core.player import Player
from frog_agents.core.steps import joined, views
from frog_agents.games.flip_over_frog.master.endgame_solver import NEVER, Stakes, solved
from frog_agents.games.flip_over_frog.master.public_tree import public_tree
from frog_agents.networks.agent import Policy, PolicyAgent
from frog_agents.search.guided import SearchAgent
from frog_agents.search.tree import prior_ratings
from frog_envs import Batch, FrogError, Game, State
from frog_envs.engine.structs import Array
from frog_envs.errors import shown, whole_number
from frog_envs.games.flip_over_frog.position import MAX_COLOURS
from frog_envs.worlds.listing import Worlds
from frog_pickles import portable

VEILED = "colour ?"
DOUBT = 1e-9  # so small, since a move that the policy would never make still suits one colour best
SAMPLES = 64  # histories, under rules whose positions are too many to list
SEARCHED_TILES, SIMULATIONS, ROOT_WORLDS = 10, 128, 128
MARGIN, FADE = 0.15, 0.01  # in returns; a move that the search rates further below its best fades away
OPEN_MIND = 0.03  # the share of a range that is spread over all colours
TRUST = 0.5  # in the rival's range, against 1 for each colour that it may add to do harm
LEAST_LIKELY = 1e-3  # an own move's probability; the last solution says nothing of what follows a rarer one
MOST_TURNS = 200_000  # that are remembered
OPENINGS = 32  # whose mean value is that of a rematch

History = tuple[str, ...]


class Turn(NamedTuple):
    """The arrays go by the mover's colour and, but for the first, by legal move."""

    own_range: Array
    moves: list[str]
    probabilities: Array
    returns: Array
    rivals_values: Array | None = None  # by the rival's colour, if the turn was solved


@portable
class Master:
    def __init__(self, game: Game, seed: int | None, policy: Policy) -> None:
        self.game, self._policy = game, PolicyAgent(game, 0, policy)
        self._search = SearchAgent(game, 0, policy, SIMULATIONS)
        self.reset(seed)

    def reset(self, seed: int | None = None) -> None:
        """The seed draws the moves. Their probabilities follow from the history alone."""
        self._rng = np.random.default_rng(None if seed is None else whole_number("seed", seed, 0))
        self._turns: dict[History, Turn] = {}
        model = Model(Player(self._policy, self.game, "master"), DOUBT)
        rng, room = np.random.default_rng(0), MAX_COLOURS * ROOM
        self._tracker = Tracker(self.game, model, rng, SAMPLES, room, only_positions=True)

    def act_history(self, history: Sequence[str]) -> str:
        moves, probabilities = zip(*self.move_probabilities(history).items(), strict=True)
        return str(moves[self._rng.choice(len(moves), p=probabilities)])

    def move_probabilities(self, history: Sequence[str]) -> dict[str, float]:
        """How likely `act_history` is to make each legal move."""
        turn, colour = self._turn_and_colour(history)
        probabilities = turn.probabilities[colour].astype(np.float64)
        return dict(zip(turn.moves, (probabilities / probabilities.sum()).tolist(), strict=True))

    def move_returns(self, history: Sequence[str]) -> dict[str, float]:
        """The return that it expects from each legal move."""
        turn, colour = self._turn_and_colour(history)
        return dict(zip(turn.moves, turn.returns[colour].clip(-1, 1).tolist(), strict=True))

    def _turn_and_colour(self, history: Sequence[str]) -> tuple[Turn, int]:
        names, engine = checked_names(self.game, history), self.game.engine
        own = [at for at in _colour_steps(names) if names[at] != VEILED]
        if len(own) != 1:
            raise _not_a_turn(history)
        colour, names[own[0]] = engine.step_of[names[own[0]]] - engine.num_moves, VEILED
        return self._turn(tuple(names), own[0] - _colour_steps(names)[0]), colour

    def _turn(self, history: History, seat: int) -> Turn:
        if history not in self._turns:
            own_range, elsewhere = self._after_last_move(history, seat)
            worlds = self._tracker.follow([(0, seat)], [history])[0].worlds
            if not worlds.size or worlds.positions["player"][0] != seat:
                raise _not_a_turn(history)
            if len(self._turns) == MOST_TURNS:
                self._turns.clear()
            nodes = public_tree(self.game, worlds.positions[:1])
            self._turns[history] = (
                self._rated(worlds, own_range, zlib.crc32("\n".join(history).encode()))
                if nodes is None
                else self._solved(worlds, nodes, own_range, elsewhere)
            )
        return self._turns[history]

    def _after_last_move(self, history: History, seat: int) -> tuple[Array, Array | None]:
        """Its own range, and the most that each of the rival's colours could get when it last solved."""
        engine, colours = self.game.engine, self.game.options.colours
        dealt = range(_colour_steps(history)[0], len(history))
        moves = [at for at in dealt if engine.step_of.get(history[at], engine.num_moves) < engine.num_moves]
        if len(moves) < 2:
            return np.full(colours, 1 / colours), None
        last = self._turn(history[: moves[-2]], seat)
        if history[moves[-2]] not in last.moves:
            raise _not_a_turn(history)
        made = last.moves.index(history[moves[-2]])
        reach = last.own_range * (last.probabilities[:, made] + LEAST_LIKELY**2)
        if last.rivals_values is None or reach.sum() <= LEAST_LIKELY:
            return reach / reach.sum(), None
        return reach / reach.sum(), last.rivals_values[:, made] / reach.sum()

    def _rated(self, worlds: Worlds, own_range: Array, seed: int) -> Turn:
        """A turn by the policy or, near the end, by a search for each colour."""
        game, rng = self.game, np.random.default_rng(seed)
        roots = joined([_as_colour(worlds, colour, len(own_range), rng) for colour in range(len(own_range))])
        roots = roots.reshape(len(own_range), ROOT_WORLDS)
        states = [State.at(game, position) for position in roots[:, 0]]
        moves, tiles = states[0].legal_moves(), int(roots["pile_size"][0, 0] + roots["hand_size"][0, 0].sum())
        by_move = (
            np.arange(len(states))[:, None],
            [[each.action_of(move) for move in moves] for each in states],
        )
        seen = views(game, joined([state.positions for state in states]), states[0].player)
        if tiles > SEARCHED_TILES or len(moves) == 1:
            opinion = self._policy.policy.opinion(*seen, rng=rng)
            return Turn(own_range, moves, opinion.probabilities[by_move], prior_ratings(opinion)[by_move])
        self._search.reset(seed)
        searched = self._search.search_in(roots, *seen)
        ratings = searched.ratings[by_move]
        return Turn(
            own_range, moves, _without_blunders(searched.opinion.probabilities[by_move], ratings), ratings
        )

    def _solved(self, worlds: Worlds, nodes: Array, own_range: Array, elsewhere: Array | None) -> Turn:
        position, colours = worlds.positions[0], len(own_range)
        seat = int(position["player"])
        believed = np.bincount(worlds.positions["colour"][:, 1 - seat], worlds.weights, colours)
        stakes = Stakes(
            _padded(own_range + LEAST_LIKELY),
            _padded(TRUST * (believed + OPEN_MIND / colours)),
            _padded(np.full(colours, NEVER) if elsewhere is None else elsewhere, NEVER),
            self._tie_value(int(position["rematches_left"])),
        )
        moves, *by_colour = solved(nodes, stakes)
        names = [self.game.engine.step_names[move] for move in moves]
        return Turn(own_range, names, *(each[:colours] for each in by_colour))

    def _tie_value(self, rematches_left: int) -> float:
        """To the first seat."""
        if not rematches_left:
            return 0.0
        openings = Batch(self.game, OPENINGS, 0, threads=1).positions
        openings["rematches_left"] = rematches_left - 1
        return float(self._policy.values(*views(self.game, openings, 0)).mean())


def _colour_steps(history: Sequence[str]) -> list[int]:
    """Where the latest deal gave the two seats their colours."""
    return [at for at, name in enumerate(history) if name.startswith("colour")][-2:]


def _not_a_turn(history: Sequence[str]) -> FrogError:
    return FrogError(f"that is not what the seat to move has seen of a game: {shown(list(history), 300)}")


def _as_colour(worlds: Worlds, colour: int, colours: int, rng: np.random.Generator) -> Array:
    """Equally likely positions, were the mover to have this colour."""
    seat = worlds.positions["player"][0]
    fits = worlds.positions["colour"][:, 1 - seat] != colour
    weights = (worlds.weights + OPEN_MIND / worlds.size) * fits if fits.any() else worlds.weights
    positions = worlds._replace(weights=weights).drawn(ROOT_WORLDS, rng).positions
    rivals = positions["colour"][:, 1 - seat]
    positions["colour"][:, seat], rivals[rivals == colour] = colour, (colour + 1) % colours
    return positions


def _without_blunders(probabilities: Array, ratings: Array) -> Array:
    """The policy's mixed and discreet play stays. Where all of it fades, the search's best move is left."""
    losses = ratings.max(axis=1, keepdims=True).astype(np.float64) - ratings
    weights = probabilities * np.exp(-(losses - MARGIN).clip(0) / FADE) + LEAST_LIKELY * (losses == 0)
    return weights / weights.sum(axis=1, keepdims=True)


def _padded(by_colour: Array, filler: float = 0.0) -> Array:
    return np.pad(by_colour, (0, MAX_COLOURS - len(by_colour)), constant_values=filler).astype(np.float32)
