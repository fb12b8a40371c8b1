"""Starts the server's games, and opens records."""

import itertools
import re
import threading
from collections.abc import Sequence
from contextlib import suppress

import frog_agents
from frog_agents.naming.spec import AgentSpec
from frog_envs import FrogError, Game
from frog_play.guides import YOU
from frog_play.opponents import default_opponent
from frog_play.story import Story
from frog_play.table import Table
from frog_play.web.files import RecordFile
from frog_play.web.menu import Menu
from frog_play.web.progress import Progress
from frog_play.web.reviews import ReviewedStory
from frog_play.web.rooms import Room
from frog_play.web.shelf import Refused, Shelf

MAX_ROOMS, MAX_FILES, MAX_REPLAYS = 100, 8, 20
WARM_UP_MOVES = 4
_GONE = "that {} is gone: the server was restarted, or made room for newer ones"


class Lobby:
    """With a seed, the first game is that of `frog play --seed`, and later games count on from it."""

    def __init__(self, menu: Menu, seed: int | None) -> None:
        self.menu, self.progress = menu, Progress()
        self.files: Shelf[RecordFile] = Shelf(MAX_FILES, f"{_GONE.format('file')}; open it again")
        self._rooms: Shelf[Room] = Shelf(MAX_ROOMS, _GONE.format("game"), lambda room: room.keeps_secrets)
        self._replays: Shelf[Room] = Shelf(MAX_REPLAYS, "")  # made again from their file when asked for
        self._seeds = itertools.repeat(None) if seed is None else itertools.count(seed)
        self._importing = threading.Lock()

    def warm_up(self) -> None:
        """Load or compile what the usual games need, so that they start at once."""
        firsts = {setup.game.id: setup.game for setup in reversed(self.menu.setups.values())}
        for game in firsts.values():
            with suppress(FrogError):  # a game that meets the error reports it
                seats = [default_opponent(game)] * game.players
                table = Table(game, seats, seats, 0)
                while not table.state.is_over and len(table.story.frames) <= WARM_UP_MOVES:
                    table.advance()

    def start(self, setup: str, agents: Sequence[str], names: Sequence[str] = ()) -> Room:
        """`names` are those of the people who share the screen, in the order of their seats."""
        game, seats = self.menu.seats(setup, agents)
        seed = next(self._seeds)
        self._import_for(game, seats)
        table = Table(game, seats, _seat_names(seats, names), seed)
        room = Room(table.story, table, again={"setup": setup, "seats": list(agents), "names": list(names)})
        return self._rooms.add(room.id, room)

    def open(self, content: bytes, name: str) -> RecordFile:
        file = RecordFile(content, name)
        file.require_records()
        return self.files.add(file.id, file)

    def room(self, room_id: str) -> Room:
        """A game that was started here, or the game `FILE.NUMBER` of an opened file."""
        recorded = re.fullmatch(r"(\w+)\.(-?[0-9]{1,18})", room_id)
        if recorded is None:
            return self._rooms.get(room_id)
        file, number = self.files.get(recorded[1]), int(recorded[2])
        with suppress(Refused):
            return self._replays.get(room_id)
        source = {"number": number, "count": file.count, "file": file.id, "name": file.name}
        return self._replays.add(room_id, Room(Story.of(file.record(number)), source=source, room_id=room_id))

    def reviewed(self, room_id: str) -> ReviewedStory:
        room = self.room(room_id)
        judge = self.menu.judge_for(room.story.game)
        self._import_for(room.story.game, [judge])
        with self.progress.of("Learning to value positions, which is done once for these rules") as report:
            return room.reviewed(judge, report)

    def _import_for(self, game: Game, seats: Sequence[str | None]) -> None:
        """Load agents with files one at a time, since two threads must not import torch at once."""
        for spec in map(AgentSpec.parse, filter(None, seats)):
            if spec.paths:
                with self._importing:
                    frog_agents.load(spec, game, 0)


def _seat_names(seats: Sequence[str | None], given: Sequence[str]) -> list[str]:
    people = [seat for seat, agent in enumerate(seats) if agent is None]
    if len(people) == 1:
        return [agent or YOU for agent in seats]
    named = dict(zip(people, map(str.strip, given), strict=False))
    return [agent or named.get(seat) or f"Player {seat}" for seat, agent in enumerate(seats)]
