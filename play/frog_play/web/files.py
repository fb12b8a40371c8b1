"""The record files that the page has opened. Each is held as it was then, so a reload comes back to it."""

import hashlib
import io
import json
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from frog_envs import FrogError
from frog_envs.printing import printable
from frog_envs.records import Record, numbered_lines, pick_record
from frog_play.story import LONGEST_NAME, require_drawing

MAX_REPLAY_MOVES = 10_000
GAMES_A_PAGE, MOST_AGENTS = 50, 200


class Filter(NamedTuple):
    """Which of a file's games are listed; by default, all."""

    lost_by: int | None = None  # an agent's place among the file's `agents`
    damaged: bool = False  # only the games that cannot be shown


class RecordFile:
    """A game is checked against the rules only when it is listed or shown, so a large file opens at once."""

    def __init__(self, content: bytes, name: str) -> None:
        self.id, self.name = hashlib.sha256(content).hexdigest()[:24], printable(name, 80)
        self._lines = list(numbered_lines(io.BufferedReader(io.BytesIO(content))))
        self._summaries: dict[int, dict[str, Any]] = {}
        self.count = len(self._lines)

    def record(self, number: int) -> Record:
        """A game that the page can show, counting from 1."""
        if not 1 <= number <= self.count:
            pick_record(self.name, self._lines, number)  # which says how many there are
        record = pick_record(self.name, [self._lines[number - 1]], 1)[0]
        require_drawing(record.game, "the browser")
        if len(record.moves) > MAX_REPLAY_MOVES:
            raise FrogError(f"the page shows at most {MAX_REPLAY_MOVES:,} moves; use frog replay")
        return record

    def require_records(self) -> None:
        """Refuse a file in which no line is a record, and one whose only game cannot be shown."""
        if self.count == 1 or not any(self._players):
            self.record(1)

    def listing(self, wanted: Filter, after: int) -> dict[str, Any]:
        """A page of the games that follow game `after`."""
        games = list(islice(self._games(wanted, range(max(after, 0) + 1, self.count + 1)), GAMES_A_PAGE + 1))
        return {
            "id": self.id,
            "name": self.name,
            "count": self.count,
            "agents": [printable(name, LONGEST_NAME) for name in self._agents],
            "games": games[:GAMES_A_PAGE],
            "more": len(games) > GAMES_A_PAGE,
        }

    def totals(self, wanted: Filter, on_progress: Callable[[float], None]) -> dict[str, int]:
        """How many games the whole list has, and how many of the file's cannot be shown."""
        numbers, damaged = range(1, self.count + 1), 0
        for number in numbers:
            damaged += "problem" in self._summary(number)
            on_progress(number / self.count)
        return {"listed": sum(1 for _ in self._games(wanted, numbers)), "damaged": damaged}

    def neighbours(self, wanted: Filter, number: int) -> dict[str, str | None]:
        """The ids of the nearest games in the list that can be shown, before and after game `number`."""
        numbers = range(1, self.count + 1)
        sides = {"previous": numbers[: max(number - 1, 0)][::-1], "next": numbers[max(number, 0) :]}
        return {
            side: next((game["id"] for game in self._games(wanted, beyond) if "problem" not in game), None)
            for side, beyond in sides.items()
        }

    def _games(self, wanted: Filter, numbers: range) -> Iterator[dict[str, Any]]:
        if wanted.lost_by is not None and not 0 <= wanted.lost_by < len(self._agents):
            raise FrogError("the file has no such agent")
        for number in numbers:
            if wanted.lost_by is None or self._lost(number, self._agents[wanted.lost_by]):
                summary = self._summary(number)
                if "problem" in summary or not wanted.damaged:
                    yield summary

    def _lost(self, number: int, agent: str) -> bool:
        """Whether the game ended with no seat of that agent among its winners."""
        players = self._players[number - 1]
        if agent not in players:
            return False
        winners = self._summary(number).get("winners")
        return bool(winners) and all(players[seat] != agent for seat in winners or ())

    def _summary(self, number: int) -> dict[str, Any]:
        if number not in self._summaries:
            summary: dict[str, Any] = {"number": number, "id": f"{self.id}.{number}"}
            try:
                record = self.record(number)
                state, players = record.replay(), [printable(name, LONGEST_NAME) for name in record.players]
                summary |= {"title": record.game.title, "players": players}
                summary |= {"scores": state.standings(), "winners": state.winners()}
            except FrogError as error:
                summary["problem"] = printable(str(error).removeprefix(f"{self.name}, "), 200)
            self._summaries[number] = summary
        return self._summaries[number]

    @cached_property
    def _players(self) -> list[list[str]]:
        return [_players_on(line) for _, line in self._lines]

    @cached_property
    def _agents(self) -> list[str]:
        seated = Counter(name for names in self._players for name in names)
        return [name for name, _ in seated.most_common(MOST_AGENTS)]


def _players_on(line: str) -> list[str]:
    try:
        return [name for name in json.loads(line)["players"] if isinstance(name, str)]
    except (ValueError, RecursionError, LookupError, TypeError):
        return []
