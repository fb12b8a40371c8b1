"""Starts the server's games, and opens records."""

import io
import itertools
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from frog_envs import FrogError
from frog_envs.records import numbered_lines, pick_record
from frog_play.opponents import Opponent, default_opponent
from frog_play.story import Story
from frog_play.table import Table
from frog_play.web.menu import PERSON, Menu
from frog_play.web.rooms import Room, Rooms

MAX_REPLAY_MOVES = 10_000


class Lobby:
    """With a seed, the first game is that of `frog play --seed`, and later games count on from it."""

    def __init__(self, menu: Menu, seed: int | None) -> None:
        self.menu, self.rooms = menu, Rooms()
        self._seeds = itertools.repeat(None) if seed is None else itertools.count(seed)
        self._loading = threading.Lock()  # two threads must not import torch at once

    def warm_up(self) -> None:
        """Load or compile what the usual games need, so that they start at once."""
        firsts = {setup.game.name: setup for setup in reversed(self.menu.setups.values())}
        with self._loading:
            for game, *_ in firsts.values():
                with suppress(FrogError):  # a game that meets the error reports it
                    Opponent(default_opponent(game), game, 0)

    def start(self, setup: str, agents: Sequence[str]) -> Room:
        game, seats = self.menu.seats(setup, agents)
        with self._loading:
            table = Table(game, seats, [name or PERSON.title() for name in seats], next(self._seeds))
        return self.rooms.add(Room(table.story, table))

    def open(self, content: bytes, number: int) -> Room:
        lines = numbered_lines(io.BufferedReader(io.BytesIO(content)))
        record, count = pick_record("the file", lines, number)
        if len(record.moves) > MAX_REPLAY_MOVES:
            raise FrogError(f"the page shows at most {MAX_REPLAY_MOVES:,} moves; use frog replay")
        return self.rooms.add(Room(Story.of(record), source={"number": number, "count": count}))

    @contextmanager
    def entered(self, room_id: str) -> Iterator[Room]:
        room = self.rooms.get(room_id)
        with room.lock:
            yield room
