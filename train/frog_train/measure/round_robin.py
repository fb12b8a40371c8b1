"""A round robin, cut into blocks that depend on nothing but the number of games and the seed."""

import itertools
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

import frog_agents
from frog_agents import AgentError
from frog_agents.core.agent import AgentLike
from frog_agents.naming.loading import is_name, name_of
from frog_envs import FrogError, Game
from frog_envs.engine.structs import Array
from frog_envs.engine.threads import limited_to
from frog_envs.errors import whole_number
from frog_envs.rewards import equal_return, seems_constant_sum, warn_if_seats_always_tie
from frog_train.measure.entrants import Agents, entrants_for
from frog_train.measure.figures import summarise
from frog_train.measure.matches import BLOCK, MAX_GAMES, Block, Outcomes, blocks, play_block, whole_deals
from frog_train.measure.ratings import rate, rate_by_returns
from frog_train.measure.recording import recording
from frog_train.measure.standings import FILE_NAME, Pairing, Rating, RunPolicy, Standings, reserved
from frog_train.system.stored import RETURN_FIGURES, returns_of
from frog_train.workers.parcels import Parcel, code_for, pack, unpacked
from frog_train.workers.pool import Workers, spread

SMALLEST_BLOCK = 60
BLOCKS_PER_PAIRING = 20  # enough that a slow agent's games are shared evenly among workers
_FIGURES = Pairing.model_fields.keys() - {"agent", "opponent", *RETURN_FIGURES}

Pair = tuple[int, int]
OnBlock = Callable[[Sequence[str], Outcomes], None]
OnProgress = Callable[[int, int], None]
PathName = str | os.PathLike[str]


@dataclass(frozen=True)
class _Task:
    game: Game
    agents: tuple[Parcel | AgentLike, ...]
    block: Block
    keep_histories: bool

    @property
    def can_travel(self) -> bool:
        """A live object stays here: it may hold a connection or a GPU, or learn as it plays."""
        return all(isinstance(each, Parcel) for each in self.agents)


class Tournament:
    """Making one checks its arguments, and reads the agents' files once and for all."""

    def __init__(
        self, game: Game, agents: Agents, games: int, seed: int = 0, checkpoints: bool = False
    ) -> None:
        if game.players == 1:
            raise FrogError(
                f"{game.name} has one player here, so agents never meet and cannot be rated; "
                "compare their mean returns with frog eval"
            )
        entrants = entrants_for(agents, checkpoints)
        self.game, self.labels = game, [each.name for each in entrants]
        self.anchor = [each.is_anchor for each in entrants].index(True)
        self.checkpoints = [
            RunPolicy(agent=name, run=run, steps=steps) for name, _, run, steps in entrants if run is not None
        ]
        self.games, self.seed = whole_number("games", games, 1, MAX_GAMES), whole_number("seed", seed, 0)
        # With more than two seats, one A among Bs is another match than one B among As.
        pairs = itertools.combinations if game.players == 2 else itertools.permutations
        self.pairs: list[Pair] = [(first, second) for first, second in pairs(range(len(entrants)), 2)]
        if not seems_constant_sum(game):  # then it matters how an agent does among its own copies
            self.pairs += [(place, place) for place in range(len(entrants))]
        warn_if_seats_always_tie(game)
        size = SMALLEST_BLOCK * max(self.games // (SMALLEST_BLOCK * BLOCKS_PER_PAIRING), 1)
        self.blocks = blocks(games, seed, whole_deals(min(size, BLOCK), game.players))
        self.total_games = self.games * len(self.pairs)
        if self.total_games > MAX_GAMES:
            raise FrogError(
                f"{len(self.pairs):,} pairings of {games:,} games pass the limit of {MAX_GAMES:,} in all"
            )
        self.entrants = [
            pack(name_of(each), game) if is_name(each) else _checked(each, game) for _, each, *_ in entrants
        ]

    def hold(
        self, workers: Workers, out: PathName | None, record: PathName | None, on_progress: OnProgress | None
    ) -> tuple[Standings, FrogError | None]:
        """Play, record and store. Once all games are played, a failure to write does not cost the result."""
        folder, result, played = None if out is None else Path(out).expanduser(), None, 0

        def on_block(names: Sequence[str], outcomes: Outcomes) -> None:
            nonlocal played
            played += len(outcomes.seats)
            recorder.add(names, outcomes)
            if on_progress:
                on_progress(played, self.total_games)

        try:
            with reserved(folder), recording(record, self.game) as recorder:
                result = self.play(workers, on_block, keep_histories=record is not None)
                if folder:
                    result.write(folder / FILE_NAME)
        except FrogError as error:
            if result is None:
                raise
            return result, error
        return result, None

    def play(
        self, workers: Workers, on_block: OnBlock = lambda names, outcomes: None, keep_histories: bool = False
    ) -> Standings:
        """`on_block` gets the blocks in a fixed order, whichever worker finishes first."""
        parts: dict[Pair, list[Outcomes]] = {pair: [] for pair in self.pairs}
        for pair, outcomes in self._outcomes(workers, keep_histories):
            on_block([self.labels[place] for place in pair], outcomes)
            parts[pair].append(replace(outcomes, histories=None))
        return self._standings(parts)

    def _outcomes(self, workers: Workers, keep_histories: bool) -> Iterator[tuple[Pair, Outcomes]]:
        # Every pairing's first block goes first, so that a broken agent shows early.
        work = [
            (pair, _Task(self.game, tuple(self.entrants[place] for place in pair), block, keep_histories))
            for block, pair in itertools.product(self.blocks, self.pairs)
        ]
        sent = [place for place, (_, task) in enumerate(work) if task.can_travel]
        parcels = [each for each in self.entrants if isinstance(each, Parcel)]
        code = code_for(self.game, parcels) if sent else None
        arriving = spread(workers, _play, (work[place][1] for place in sent), code=code, retries=1)
        arrived: dict[int, Outcomes | FrogError] = {}
        for place, (pair, task) in enumerate(work):
            while task.can_travel and place not in arrived:
                number, result = next(arriving)
                arrived[sent[number]] = result
            result = arrived.pop(place) if task.can_travel else _play_here(task)
            if isinstance(result, Outcomes):
                yield pair, result
                continue
            # No finished game is lost to the record.
            for other, kept in [(place, getattr(result, "finished", None)), *sorted(arrived.items())]:
                if isinstance(kept, Outcomes):
                    yield work[other][0], kept
            if isinstance(result, AgentError):
                raise result
            raise FrogError(f"{self.labels[pair[0]]} v {self.labels[pair[1]]}: {result}")

    def _standings(self, parts: dict[Pair, list[Outcomes]]) -> Standings:
        game, labels = self.game, self.labels
        matrix: list[list[float | None]] = [[None] * len(labels) for _ in labels]
        pairings = []
        for (first, second), played in parts.items():
            result = summarise(game, played)
            figures = {name: getattr(result, name) for name in _FIGURES} | returns_of(result)
            pairings.append(Pairing(agent=labels[first], opponent=labels[second], **figures))
            if first == second:
                continue
            matrix[first][second] = result.win_rate
            if game.players == 2:
                matrix[second][first] = 1 - result.win_rate
        by_payoff: dict[str, Any] = {}
        if game.has_payoffs:
            returns = self._returns(parts)
            rated = rate_by_returns(returns, game.players, self.anchor, game.max_payoff)
            by_payoff = {"reward": "payoff", "return_matrix": returns.mean(axis=2).tolist()}
        else:
            shares = {pair: Outcomes.joined(played).shares for pair, played in parts.items()}
            rated = rate(shares, game.players, self.anchor, self.seed).round(1) + 0.0  # makes -0.0 plain
        ratings = [
            Rating(agent=label, rating=rating, low=low, high=high)
            for label, (rating, low, high) in zip(labels, rated, strict=True)
        ]
        return Standings(
            game=game.name,
            env_version=game.version,
            rules=game.rules,
            players=game.players,
            games=self.games,
            seed=self.seed,
            agents=labels,
            ratings=sorted(ratings, key=lambda each: -each.rating),
            win_matrix=matrix,
            pairings=pairings,
            checkpoints=self.checkpoints,
            **by_payoff,
        )

    def _returns(self, parts: dict[Pair, list[Outcomes]]) -> Array:
        """By agent, opponent and game. What no pairing fills in is an agent among its copies."""
        returns = np.full((len(self.labels), len(self.labels), self.games), equal_return(self.game))
        for (first, second), played in parts.items():
            whole = Outcomes.joined(played)
            if self.game.players == 2:
                returns[second, first] = replace(whole, seats=1 - whole.seats).returns(self.game)
            returns[first, second] = whole.returns(self.game)
        return returns


def _checked(agent: AgentLike, game: Game) -> AgentLike:
    frog_agents.load(agent, game, 0)
    return agent


def _play(task: _Task) -> Outcomes:
    with limited_to(1), unpacked([each for each in task.agents if isinstance(each, Parcel)]) as names:
        agents = [names.pop(0) if isinstance(each, Parcel) else each for each in task.agents]
        return play_block(task.game, agents, task.block, task.keep_histories)


def _play_here(task: _Task) -> Outcomes | FrogError:
    try:
        return _play(task)
    except AgentError as error:
        return error
