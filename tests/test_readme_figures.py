"""The README's headline figures are those of the tables that the benchmarks write."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def figures(page, row, pattern):
    """The first number like `pattern` in each of a page's lines that holds `row`."""
    lines = (ROOT / page).read_text(encoding="utf-8").splitlines()
    return [float(re.search(pattern, line)[1]) for line in lines if row in line]


def headline(row):
    (line,) = [each for each in (ROOT / "README.md").read_text(encoding="utf-8").splitlines() if row in each]
    return re.findall(r"([0-9.]+)x |wins ([0-9.]+[0-9])", line)


def assert_rounded(row, measured):
    printed = ["".join(each) for each in headline(row)]
    assert len(printed) == len(measured) > 0
    for text, figure in zip(printed, measured, strict=True):
        assert abs(float(text) - figure) <= 0.5001 * 10 ** -len(text.partition(".")[2]), row


@pytest.mark.parametrize(
    ("row", "source"),
    [
        ("a step of `env()`", "PettingZoo's Connect Four:"),
        ("a step of `Batch`", "Pgx's Connect Four:"),
        ("a Gymnasium step", "| Gymnasium view v `greedy`"),
        ("| `ismcts:1000` |", "MCTS on Connect Four:"),
    ],
)
def test_speeds(row, source):
    assert_rounded(row, figures("docs/speed.md", source, r"([0-9.]+)x \("))


def test_the_solvers_speed():
    assert_rounded("[the solver]", figures("docs/solving.md", "C++ CFR, scaled up", r"([0-9]+)x"))


@pytest.mark.parametrize(
    ("row", "page", "sources"),
    [
        (
            "a minute of `frog train`",
            "training",
            ["| `frog train flip_over_frog` | 1 |", "| `frog train mosquito_race` | 1 |"],
        ),
        (
            "| `pretrained` |",
            "strength",
            ["| `pretrained` | `ismcts:1000` |  |", "| `pretrained` | `expert` |  | 400,000"],
        ),
        ("only its own observations wins", "exploitability", ["| `patient search` | 720"]),
    ],
)
def test_win_rates(row, page, sources):
    assert_rounded(row, [figures(f"docs/{page}.md", each, r"\| ([0-9.]+) \(")[0] for each in sources])
