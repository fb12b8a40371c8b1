import errno
import json
import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import frog_envs
from files_support import files_limited_to
from frog_envs import FrogError, files, records
from frog_envs.records import Record, RecordWriter, read_records

SAMPLE = Path(__file__).parents[1] / "data" / "formats" / "record-v1.jsonl"
TEXT = SAMPLE.read_text()
LINE = TEXT.splitlines()[0]
FIELDS = json.loads(LINE)


def changed(**fields):
    return json.dumps(FIELDS | fields)


def test_version_1_stays_readable():
    frog, race = read_records(SAMPLE)
    assert frog.game == frog_envs.load("flip_over_frog", tiles="rotating")
    assert frog.players == ("Zoë", "expert")
    assert (frog.replay().scores(), race.replay().scores()) == ([3, 6], [4, 6, 3])
    assert frog.to_json() == LINE


def test_a_later_option_is_stored_once_it_is_changed():
    line = changed(rules=FIELDS["rules"] | {"head_start": 1})
    assert Record.from_json(line).to_json() == line


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r", "\n \n\n"])
def test_files_as_editors_save_them_are_read_and_continued(tmp_path, encoding, mark, ending):
    path, clean = tmp_path / "games é.jsonl", list(read_records(SAMPLE))
    path.write_bytes((mark + TEXT.strip()).replace("\\u00eb", "ë").replace("\n", ending).encode(encoding))
    with RecordWriter(path) as writer:
        writer.write(clean[0])
    assert list(read_records(path)) == [*clean, clean[0]]


def test_zeros_that_a_crash_left_before_the_records_are_skipped(tmp_path):
    (tmp_path / "games.jsonl").write_bytes(bytes(512) + TEXT.encode())
    assert list(read_records(tmp_path / "games.jsonl")) == list(read_records(SAMPLE))


def test_moves_may_be_in_any_case_and_unknown_keys_are_ignored():
    noisy = changed(moves=[f" {move.upper()}" for move in FIELDS["moves"]], note="a close one")
    assert Record.from_json(noisy) == Record.from_json(LINE)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (changed(moves=[*FIELDS["moves"][:8], "snake a1"]), "move 9: 'snake a1' is illegal for seat 0"),
        (changed(moves=[*FIELDS["moves"], "snake a1"]), "move 65: 'snake a1' is illegal: the game is over"),
        (changed(moves=["colour red", 7]), "move 2 must be a name, not 7"),
        (changed(moves="colour red"), "moves must be a list"),
        (LINE[: LINE.index('"draw') + 3], "cut short after move 2"),
        (LINE.replace('", "draw', '" "draw', 1), "not valid JSON after move 2"),
        (changed(version=2), "format version 2, newer than 1"),
        (changed(env_version=7), "no version 7 of flip_over_frog"),
        (changed(game="chess"), "unknown game 'chess'"),
        (changed(rules={"size": 10**9}), "size=1000000000"),
        (changed(rules=[]), "rules must be an object"),
        (changed(players=["alone"]), "1 names for a game of 2 seats"),
        (changed(moves=["x"] * (records.MAX_MOVES + 1)), "at most 100,000 moves"),
        (json.dumps({"format": "frog-record", "version": 1}), "has no 'game'"),
        ('{"loss": 0.5}', "not a game record"),
        ("game,moves", "not a game record"),
        ("[" * 100_000, "not a game record"),
        ("x" * (records.MAX_LINE + 1), "a line holds at most 4,194,304 characters"),
    ],
    ids=lambda text: text[-30:],
)
def test_a_bad_record_names_its_line_and_cause(tmp_path, line, message):
    path = tmp_path / "bad.jsonl"
    path.write_text(f"{LINE}\n\n{line}\n")
    with pytest.raises(FrogError, match=r"bad\.jsonl, line 3: ") as error:
        list(read_records(path))
    assert message in str(error.value)


@pytest.mark.parametrize("content", [b"my notes\n", b'{"loss": 1}\n', b"\x89PNG\r\n\x1a\n\xff", bytes(500)])
def test_the_writer_leaves_other_files_alone(tmp_path, content):
    path = tmp_path / "precious"
    path.write_bytes(content)
    with pytest.raises(FrogError, match="not a record file"):
        RecordWriter(path)
    assert path.read_bytes() == content


def test_the_writer_fails_at_once_and_leaves_no_empty_file(tmp_path):
    for path in (tmp_path, tmp_path / "missing" / "games.jsonl"):
        with pytest.raises(FrogError, match="cannot write records"):
            RecordWriter(path)
    RecordWriter(tmp_path / "unused.jsonl").close()
    assert not list(tmp_path.iterdir())


def test_a_torn_line_costs_only_its_own_game(tmp_path):
    path, record = tmp_path / "torn.jsonl", Record.from_json(LINE)
    path.write_text(f"{LINE}\n{LINE[:300]}")
    with RecordWriter(path) as writer:
        writer.write(record)
    assert records.pick_record("torn", records.file_lines(path), 3) == (record, 3)


def test_a_torn_first_line_does_not_lock_the_file(tmp_path):
    path, record = tmp_path / "torn.jsonl", Record.from_json(LINE)
    path.write_text(LINE[:300])
    with RecordWriter(path) as writer:
        writer.write(record)
    assert path.read_text().splitlines() == [LINE[:300], LINE]


def test_writers_share_a_new_file_and_an_idle_one_deletes_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    record, (idle, first, second) = Record.from_json(LINE), (RecordWriter("new.jsonl") for _ in range(3))
    monkeypatch.chdir(tmp_path.parent)
    with first, second:
        idle.close()
        for writer in (first, second, first):
            writer.write(record)
    assert list(read_records(tmp_path / "new.jsonl")) == [record] * 3
    with pytest.raises(FrogError, match="closed"):
        idle.write(record)


def test_a_full_disk_leaves_whole_lines(tmp_path):
    path, record = tmp_path / "games.jsonl", Record.from_json(LINE)
    with RecordWriter(path) as writer:
        with files_limited_to(len(LINE) + 100), pytest.raises(FrogError, match="File too large"):
            for _ in range(2):
                writer.write(record)
        assert path.read_text() == f"{LINE}\n"
        writer.write(record)
    assert list(read_records(path)) == [record] * 2


def test_a_folder_that_refuses_files_as_windows_does_is_tried_once(tmp_path, monkeypatch):
    """Windows calls every folder writable, and `tempfile` takes a refusal there for a name in use."""
    tries = []

    def refuse(path, *_, **__):
        tries.append(path)
        raise PermissionError(errno.EACCES, "Access is denied")

    with monkeypatch.context() as patch, pytest.raises(FrogError, match="Access is denied"):
        patch.setattr(os, "open", refuse)
        RecordWriter(tmp_path / "games.jsonl")
    assert [Path(path).suffix for path in tries] == [files.PARTIAL]


@pytest.mark.parametrize("is_windows", [False, True])
def test_writers_take_turns_where_appending_is_a_seek_and_a_write(tmp_path, monkeypatch, is_windows):
    path, record = tmp_path / "games.jsonl", Record.from_json(LINE)

    def seek_and_write(file, content):
        with path.open("r+b") as plain:
            plain.seek(0, os.SEEK_END)
            time.sleep(0.01)
            plain.write(content)

    def write(_):
        with RecordWriter(path) as writer:
            writer.write(record)

    monkeypatch.setattr(files, "IS_WINDOWS", is_windows)
    monkeypatch.setattr(records, "append_whole", seek_and_write)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(4)))
    assert list(read_records(path)) == [record] * 4
