"""The moves of recorded games as arrays, for imitation and offline learning."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from frog_envs.engine.structs import Array
from frog_envs.errors import FrogError, prefixed, shown, suggestion
from frog_envs.game import Game
from frog_envs.records import Record, read_records
from frog_envs.rewards import is_margin

_TYPES = (np.float32, np.int8, np.int64, np.float32, np.int64, np.int64)


@dataclass(frozen=True, eq=False)
class Decisions:
    """A row for each move of a seat, game by game and in the order of play.

    Attributes:
        game: The game and its rules.
        observations: float32 (rows, observation_size): what the mover observed.
        masks: int8 (rows, num_actions): its legal actions.
        actions: int64 (rows,): the one that it took.
        returns: float32 (rows,): its return at the end, or NaN in an unfinished game.
        seats: int64 (rows,): the mover.
        games: int64 (rows,): the number of the row's game, from 0.
    """

    game: Game
    observations: Array
    masks: Array
    actions: Array
    returns: Array
    seats: Array
    games: Array

    def __len__(self) -> int:
        return len(self.actions)

    def __getitem__(self, rows: Any) -> "Decisions":
        """The rows that a slice, an array of indices or a mask picks."""
        columns = (self.observations, self.masks, self.actions, self.returns, self.seats, self.games)
        return Decisions(self.game, *(column[rows] for column in columns))


def read_decisions(
    records: str | os.PathLike[str] | Iterable[Record], player: str | None = None, reward: str = "win"
) -> Decisions:
    """Recorded games as arrays of observations, masks, actions and returns.

    Args:
        records: A record file, or `Record`s. They must all be of one game, with the same rules.
        player: Only the moves of the seats that the records call by this name.
        reward: What the returns are: "win" or "margin".
    """
    is_file = isinstance(records, str | os.PathLike)
    listed = _listed(read_records(records) if isinstance(records, str | os.PathLike) else records)
    with prefixed(f"{records}: " if is_file else ""):
        game, names = listed[0].game, sorted({name for record in listed for name in record.players})
        for number, record in enumerate(listed, 1):
            if record.game != game:
                raise FrogError(f"record {number} is of {record.game!r}, but the first is of {game!r}")
        if player is not None and player not in names:
            raise FrogError(f"no record has a player {shown(player)}; {suggestion(player, names)}")
        margin = is_margin(reward, game)
        rows = [(*row, number) for number, each in enumerate(listed) for row in _rows(each, player, margin)]
        if not rows:
            raise FrogError("the records hold no move" + ("" if player is None else f" of {shown(player)}"))
    return Decisions(game, *map(np.array, zip(*rows, strict=True), _TYPES))


def _listed(records: Any) -> list[Record]:
    listed = list(records) if isinstance(records, Iterable) else [records]
    if not listed or not all(isinstance(each, Record) for each in listed):
        raise FrogError(f"records must be a file's path, or one or more Records, not {shown(records)}")
    return listed


def _rows(record: Record, player: str | None, margin: bool) -> Iterator[tuple[Array, Array, int, float, int]]:
    end, state = record.replay(), record.game.new_state()
    returns = end.results(margin)[1] if end.is_over else [np.nan] * record.game.players
    for move, step in zip(record.moves, end.steps(), strict=True):
        if (seat := state.player) >= 0 and player in (None, record.players[seat]):
            seen = state.observe(seat)
            yield seen["observation"], seen["action_mask"], state.action_of(move), returns[seat], seat
        state.play_step(step)
