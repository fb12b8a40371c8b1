"""A tournament's result, as stored. docs/tournaments.md describes the format."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, SerializerFunctionWrapHandler, model_serializer, model_validator

from frog_envs import FrogError
from frog_envs.errors import trying_to
from frog_envs.validation import Real, Settings, Whole
from frog_train.system.files import LOCK_NAME, is_vacant, sole_use
from frog_train.system.stored import Rate, Stored

FILE_NAME = "tournament.json"
MAX_AGENTS = 64


class Rating(Settings):
    """An agent's rating on the Elo scale, on which `random` is 0, with the ends of its 95% interval."""

    agent: str
    rating: Real
    low: Real
    high: Real


class Pairing(Settings):
    """`agent` alone, against `opponent` in every other seat."""

    agent: str
    opponent: str
    win_rate: Rate
    low: Rate
    high: Rate
    ties: Rate
    by_seat: list[Rate | None]
    forfeits: Annotated[Whole, Field(ge=0)] = 0  # games lost by giving no legal move in text
    opponent_forfeits: Annotated[Whole, Field(ge=0)] = 0

    @model_serializer(mode="wrap")
    def _without_zero_forfeits(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """So that version 0.1, which refuses a key that it does not know, can read the file."""
        return {key: value for key, value in serialize(self).items() if value or "forfeits" not in key}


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
        ratings: Best first, each with `agent`, `rating`, `low` and `high`.
        win_matrix: The row's win rate against the column, in the order of `agents`; None on the diagonal.
        pairings: Each with `agent`, `opponent`, `win_rate`, `low`, `high`, `ties`, `by_seat`, `forfeits` and
            `opponent_forfeits`.
    """

    FORMAT: ClassVar[str] = "frog-tournament"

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

    @model_validator(mode="after")
    def _same_agents(self) -> Self:
        if sorted(each.agent for each in self.ratings) != sorted(set(self.agents)):
            raise ValueError("its ratings are not those of its agents")
        if {len(self.ratings), len(self.win_matrix), *map(len, self.win_matrix)} != {len(self.agents)}:
            raise ValueError("its win matrix lacks a row and a column for each agent")
        if not all(each.low <= each.rating <= each.high for each in self.ratings):
            raise ValueError("a rating lies outside its interval")
        return self

    def ranked_matrix(self) -> list[list[float | None]]:
        """The win matrix in the order of `ratings`."""
        order = [self.agents.index(each.agent) for each in self.ratings]
        return [[self.win_matrix[row][column] for column in order] for row in order]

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
