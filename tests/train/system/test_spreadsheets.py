import csv
import json
from pathlib import Path

import pytest

from frog_train.sweeps.results import SweepResult
from frog_train.system.spreadsheets import write_csv
from scale_support import FORMATS


def read(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    ("value", "cell"),
    [
        *((name, f"'{name}") for name in ("=1+1", "+a", "-a", "@a", " =1", "007", "1e5", "2026-01-02")),
        *((name, name) for name in ("runs/a-1", 'Frösche, "青"\nb', "3e4f-seed0", "./a")),
        ("a;=1+1", "a;'=1+1"),
        ("undecodable\udcff", "undecodable\\udcff"),
        (-29.5, "-29.5"),
        (None, ""),
        ([1, -2], "[1, -2]"),
    ],
)
def test_text_stays_text_and_numbers_numbers(tmp_path, value, cell):
    write_csv(file := tmp_path / "new" / "a.csv", [{"=key": value, "other": 1}])
    assert file.read_bytes().startswith(b"\xef\xbb\xbf") and read(file) == [{"'=key": cell, "other": "1"}]


def test_an_evaluation_is_one_row_and_no_other_file_is_replaced(quick_frog):
    words = ("eval", "mosquito_race", "greedy", "--games", 20, "--json", "--csv")
    figures, (row,) = json.loads(quick_frog(*words, "a.csv")[1]), read("a.csv")
    assert (row["agent"], row["opponent"]) == ("greedy", "random")
    assert [float(row["low"]), float(row["seat_1_win_rate"])] == [figures["low"], figures["by_seat"][1]]
    Path("notes.txt").write_text("mine")
    for place, complaint in [
        ("notes.txt", "not a .csv file"),
        (".", "exists"),
        ("a.csv/b.csv", "cannot write"),
    ]:
        status, out, error = quick_frog(*words, place)
        assert (status, out) == (2, "") and complaint in error
    assert Path("notes.txt").read_text() == "mine"


def test_a_sweep_has_a_row_for_each_run():
    result = SweepResult.read(FORMATS / "sweep-v2.json")
    best, rows = result.ranking[0], result.rows()
    assert [row["folder"] for row in rows] == [run.folder for point in result.ranking for run in point.runs]
    expected = {
        "rank": 1,
        "overall_win_rate": best.win_rate,
        "win_rate": best.runs[0].win_rate,
        **best.values,
    }
    assert expected.items() <= rows[0].items()
