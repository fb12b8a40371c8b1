"""Recorded games, one JSON object a line. docs/playing.md describes the format."""

import codecs
import io
import json
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

from frog_envs.errors import FrogError, IllegalMoveError, prefixed, shown, trying_to
from frog_envs.files import append_whole, require_writable, turn_to_write
from frog_envs.formats import encoding_of, require_version
from frog_envs.game import Game
from frog_envs.prompts import tidy_name
from frog_envs.registry import load_stored
from frog_envs.state import State
from frog_pickles import portable

__all__ = ["Record", "RecordWriter", "read_records"]

FORMAT = "frog-record"
VERSION = 1
MAX_LINE = 2**22  # characters
MAX_MOVES = 100_000
_OPENING = f'{{"format": "{FORMAT}", "version": {VERSION},'
_PADDING = " \t\r\n\ufeff\x1a\0"  # what editors and joined files leave around a line


@portable
@dataclass(frozen=True)
class Record:
    """A game, finished or not: each seat's name, and every move and chance outcome, secrets included."""

    game: Game
    players: Sequence[str]
    moves: Sequence[str]

    def __post_init__(self) -> None:
        object.__setattr__(self, "players", _texts("players", self.players))
        object.__setattr__(self, "moves", _texts("moves", self.moves))
        if len(self.players) != self.game.players:
            raise FrogError(f"players has {len(self.players)} names for a game of {self.game.players} seats")
        if len(self.moves) > MAX_MOVES:
            raise FrogError(f"a record holds at most {MAX_MOVES:,} moves, not {len(self.moves):,}")

    def to_json(self) -> str:
        """One line of ASCII, without its line break."""
        game = self.game
        return json.dumps(
            {
                "format": FORMAT,
                "version": VERSION,
                "game": game.name,
                "env_version": game.version,
                "rules": game.stored_rules,
                "players": self.players,
                "moves": self.moves,
            }
        )

    @classmethod
    def from_json(cls, line: str) -> Self:
        """The record on a line, checked against the rules."""
        fields = _fields(line)
        missing = [key for key in ("game", "env_version", "rules", "players", "moves") if key not in fields]
        if missing:
            raise FrogError(f"the record has no {missing[0]!r}")
        if not isinstance(fields["rules"], dict):
            raise FrogError(f"rules must be an object, not {shown(fields['rules'])}")
        game = _game(json.dumps([fields["game"], fields["env_version"], fields["rules"]]))
        record = cls(game, fields["players"], [tidy_name(move) for move in _texts("moves", fields["moves"])])
        record.replay()
        return record

    def replay(self) -> State:
        """The state after the last move. An error names the first illegal move, counting from 1."""
        state = self.game.new_state()
        for number, move in enumerate(self.moves, 1):
            try:
                state.play(move)
            except IllegalMoveError as error:
                raise IllegalMoveError(f"move {number}: {error}") from None
        return state


class RecordWriter:
    """Adds records to a file, which other writers may share. Use it in a `with` block.

    It fails at once if it cannot write there, or the file holds something else. A new file appears with its
    first record.

    Args:
        path: The file, new or existing.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self._file: io.FileIO | None = None
        self._encoding, self._is_closed = "utf-8", False
        with trying_to(f"write records to {self.path}"):
            self._full_path = self.path.absolute()  # the program may change its folder
            if self.path.is_file():
                self._require_records()
            if self.path.exists():
                self._open()
            else:
                require_writable(Path(os.path.realpath(self.path)).parent)

    def write(self, record: Record) -> None:
        """Add a record as one whole line. If the disk fills, none of it is left."""
        if self._is_closed:
            raise FrogError(f"cannot write records to {self.path}: the writer is closed")
        with trying_to(f"write records to {self.path}"):
            file = self._open()
            with turn_to_write(file):
                start = "" if self._ends_a_line() else "\n"
                append_whole(file, f"{start}{record.to_json()}\n".encode(self._encoding))

    def close(self) -> None:
        """Close the file."""
        self._is_closed = True
        if self._file is not None:
            self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _open(self) -> io.FileIO:
        if self._file is None:
            self._file = self._full_path.open("ab", buffering=0)  # so that a record survives a crash
        return self._file

    def _ends_a_line(self) -> bool:
        """Whether the file ends in a line break. An editor, or a writer that was killed, may leave none."""
        if not self._full_path.is_file():
            return True
        line_break = "\n".encode(self._encoding)
        with self._full_path.open("rb") as file:
            file.seek(max(os.fstat(file.fileno()).st_size - len(line_break), 0))
            return file.read() in (b"", line_break)

    def _require_records(self) -> None:
        try:
            with self.path.open("rb") as file:
                self._encoding = _without_mark(file.peek(4))
                _, first = next(numbered_lines(file), (0, ""))
            is_torn = first.startswith(_OPENING) and not first.endswith("}")
            # Past 64 bytes, a file of no lines holds more than a mark and blanks: zeros, say.
            if not is_torn and (first or self.path.stat().st_size > 64):
                _fields(first)
        except FrogError as error:
            raise FrogError(f"{self.path} is not a record file, so it is left as it is ({error})") from None


def read_records(path: str | os.PathLike[str]) -> Iterator[Record]:
    """Each record in a file, checked against the rules. An error names the line and the move."""
    number = 0
    for number, line in file_lines(path):
        yield _record_on(str(path), number, line)
    if not number:
        raise FrogError(f"{path} holds no records")


def pick_record(source: str, lines: Iterable[tuple[int, str]], wanted: int) -> tuple[Record, int]:
    """One record, counting from 1, and how many there are. Damage to the others does not matter."""
    found, count = None, 0
    for count, numbered in enumerate(lines, 1):
        if count == wanted:
            found = _record_on(source, *numbered)
    if found is None:
        raise FrogError(
            f"{source} holds {count or 'no'} record{'s' * (count != 1)}, so no game {shown(wanted)}"
        )
    return found, count


def file_lines(path: str | os.PathLike[str]) -> Iterator[tuple[int, str]]:
    with trying_to(f"read {path}"), prefixed(f"{path}, "), Path(path).open("rb") as file:
        yield from numbered_lines(file)


def numbered_lines(file: io.BufferedReader) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, unchecked, with their numbers."""
    with io.TextIOWrapper(file, encoding_of(file.peek(4)), errors="replace") as text:
        for number, line in enumerate(iter(lambda: text.readline(MAX_LINE + 1), ""), 1):
            if len(line) > MAX_LINE:
                raise FrogError(f"line {number}: a line holds at most {MAX_LINE:,} characters")
            if content := line.strip(_PADDING):
                yield number, content


def _without_mark(start: bytes) -> str:
    """The codec with which to add to a file: of the same byte order, and writing no second mark."""
    order = "le" if start.startswith(codecs.BOM_LE) else "be"
    encoding = encoding_of(start)
    return f"{encoding}-{order}" if encoding in ("utf-16", "utf-32") else encoding.removesuffix("-sig")


def _record_on(source: str, number: int, line: str) -> Record:
    try:
        return Record.from_json(line)
    except FrogError as error:
        raise type(error)(f"{source}, line {number}: {error}") from None


def _fields(line: str) -> dict[str, Any]:
    """A line's object, if it is in this format and version."""
    if "\ufffd" in line:
        raise FrogError("this is not UTF-8 or UTF-16 text")
    try:
        fields = json.loads(line)
    except json.JSONDecodeError as error:
        raise FrogError(_why_not_json(line, error)) from None
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict) or fields.get("format") != FORMAT:
        raise FrogError(f'not a game record, which is an object with "format": "{FORMAT}"')
    require_version("the record", fields.get("version"), VERSION)
    return fields


def _why_not_json(line: str, error: json.JSONDecodeError) -> str:
    if FORMAT not in line:
        return f"not a game record, which is a JSON object on one line: {shown(line, 40)}"
    _, has_moves, moves = line[: error.pos].rpartition('"moves"')
    complete = moves.partition("]")[0].count('"') // 2
    place = f"after move {complete}" if has_moves and complete else f"at column {error.colno}"
    if not line.endswith("}"):
        return f"the record is cut short {place}"
    return f"the record is not valid JSON {place}: {error.msg}"


def _texts(key: str, values: Any) -> tuple[str, ...]:
    if isinstance(values, str) or not isinstance(values, Sequence):
        raise FrogError(f"{key} must be a list of names, not {shown(values)}")
    for number, value in enumerate(values, 1):
        if not isinstance(value, str):
            raise FrogError(f"{key.removesuffix('s')} {number} must be a name, not {shown(value)}")
    return tuple(values)


@lru_cache(maxsize=16)
def _game(named: str) -> Game:
    """A file's records mostly share their rules, and loading a game costs more than checking one."""
    return load_stored(*json.loads(named))
