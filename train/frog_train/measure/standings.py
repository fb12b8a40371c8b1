"""A tournament's result, as stored. docs/tournaments.md describes the format."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, model_validator

from frog_envs import FrogError
from frog_envs.errors import trying_to
from frog_envs.validation import Real, Settings, Whole
from frog_train.system.files import LOCK_NAME, is_vacant, sole_use
from frog_train.system.stored import RETURN_FIGURES, Rate, Reward, Stored, WithReturns

FILE_NAME = "tournament.json"
MAX_AGENTS = 64


class Rating(Settings):
    """An agent's rating, on a scale on which `random` is 0, with the ends of its 95% interval."""

    agent: str
    rating: Real
    low: Real
    high: Real


class Pairing(WithReturns):
    """`agent` alone, against `opponent` in every other seat."""

    LATER: ClassVar[tuple[str, ...]] = ("forfeits", "opponent_forfeits", *RETURN_FIGURES)

    agent: str
    opponent: str
    win_rate: Rate
    low: Rate
    high: Rate
    ties: Rate
    by_seat: list[Rate | None]
    forfeits: Annotated[Whole, Field(ge=0)] = 0  # games lost by giving no legal move in text
    opponent_forfeits: Annotated[Whole, Field(ge=0)] = 0


class RunPolicy(Settings):
    """The agent that is a `run`'s policy after so many `steps`."""

    agent: str
    run: str
    steps: Annotated[Whole, Field(ge=0)]


class Standings(Stored):
    """A tournament's result. `Standings.read(path)` opens a `tournament.json`, and `write(path)` makes one.

    Attributes:
        game: The game's name.
        env_version: The game's version.
        rules: Every rule option.
        players: The number of seats.
        games: The games in each pairing.
        seed: The seed.
        agents: The agents' names, in the order given.
        ratings: Best first, each with `agent`, `rating`, `low` and `high`. The scale is Elo's. In a game
            with payoffs, a rating is the mean return against all the agents, less that of `random`.
        win_matrix: The row's win rate against the column, in the order of `agents`; None on the diagonal.
        pairings: Each with `agent`, `opponent`, `win_rate`, `low`, `high`, `ties`, `by_seat`, `forfeits` and
            `opponent_forfeits`. With payoffs, also `mean_return`, `return_low` and `return_high`.
        reward: What the ratings measure: "win" or "payoff".
        return_matrix: With payoffs, the row's mean return against the column, its own copies included.
        checkpoints: The agents that are runs' kept policies, each with `agent`, `run` and `steps`.
    """

    FORMAT: ClassVar[str] = "frog-tournament"
    LATER: ClassVar[tuple[str, ...]] = ("checkpoints", "reward", "return_matrix")

    game: str
    env_version: Whole
    rules: dict[str, Any]
    players: Annotated[Whole, Field(ge=2)]
    games: Annotated[Whole, Field(ge=1)]
    seed: Whole
    agents: Annotated[list[str], Field(min_length=2, max_length=MAX_AGENTS)]
    ratings: list[Rating]
    win_matrix: list[list[Rate | None]]
    pairings: list[Pairing]
    checkpoints: list[RunPolicy] = Field(default_factory=list)
    reward: Reward = "win"
    return_matrix: list[list[Real]] = Field(default_factory=list)

    @model_validator(mode="after")
    def _same_agents(self) -> Self:
        if sorted(each.agent for each in self.ratings) != sorted(set(self.agents)):
            raise ValueError("its ratings are not those of its agents")
        for name, matrix in (("win", self.win_matrix), ("return", self._matrix)):
            if {len(self.ratings), len(matrix), *map(len, matrix)} != {len(self.agents)}:
                raise ValueError(f"its {name} matrix lacks a row and a column for each agent")
        if not all(each.low <= each.rating <= each.high for each in self.ratings):
            raise ValueError("a rating lies outside its interval")
        if not {each.agent for each in self.checkpoints} <= set(self.agents):
            raise ValueError("its checkpoints are not among its agents")
        return self

    def rows(self) -> list[dict[str, Any]]:
        """A dict for each agent, best first, as `--csv` writes them. `v NAME` is a win rate or a return."""
        names, forfeits = [each.agent for each in self.ratings], self.forfeits()
        origins = {each.agent: each.model_dump() for each in self.checkpoints}
        return [
            {"rank": rank, "agent": each.agent}
            | (origins.get(each.agent, {"run": None, "steps": None}) if origins else {})
            | each.model_dump()
            | {"forfeits": forfeits.get(each.agent, 0)}
            | {f"v {name}": rate for name, rate in zip(names, rates, strict=True)}
            for rank, (each, rates) in enumerate(zip(self.ratings, self.ranked_matrix(), strict=True), 1)
        ]

    def ratings_by_steps(self) -> dict[str, dict[int, Rating]]:
        """For each run, the ratings of its checkpoints, earliest first."""
        ratings, runs = {each.agent: each for each in self.ratings}, dict[str, dict[int, Rating]]()
        for each in self.checkpoints:
            runs.setdefault(each.run, {})[each.steps] = ratings[each.agent]
        return {run: dict(sorted(rated.items())) for run, rated in runs.items()}

    def cross_play(self) -> tuple[list[str], list[list[float | None]]]:
        """The last checkpoint of each run, and the matrix of those alone."""
        lasts = [rated[max(rated)].agent for rated in self.ratings_by_steps().values()]
        return lasts, self._matrix_of(lasts)

    def ranked_matrix(self) -> list[list[float | None]]:
        """The win matrix or, with payoffs, the return matrix, in the order of `ratings`."""
        return self._matrix_of([each.agent for each in self.ratings])

    @property
    def _matrix(self) -> Sequence[Sequence[float | None]]:
        return self.win_matrix if self.reward == "win" else self.return_matrix

    def _matrix_of(self, agents: list[str]) -> list[list[float | None]]:
        order = [self.agents.index(each) for each in agents]
        return [[self._matrix[row][column] for column in order] for row in order]

    def forfeits(self) -> dict[str, int]:
        """How many games each agent forfeited, for those that forfeited any."""
        counts = Counter[str]()
        for each in self.pairings:
            counts[each.agent] += each.forfeits
            counts[each.opponent] += each.opponent_forfeits
        return dict(+counts)


@contextmanager
def reserved(folder: Path | None) -> Iterator[None]:
    """Make sure before any game that the result can be kept. A failure leaves no empty folder."""
    if folder is None:
        yield
        return
    is_new = not folder.exists()
    if not is_new and not folder.is_dir():
        raise FrogError(f"{folder} is a file, but --out takes a folder")
    with trying_to(f"make {folder}"):
        folder.mkdir(parents=True, exist_ok=True)
    is_ours = False
    try:
        with sole_use(folder):
            is_ours = is_new
            if (folder / FILE_NAME).exists():
                raise FrogError(f"{folder} already holds a tournament; choose another --out")
            yield
    finally:
        if is_ours and is_vacant(folder):
            with suppress(OSError):
                (folder / LOCK_NAME).unlink(missing_ok=True)
                folder.rmdir()
