"""`frog check` finds a planted fault of each kind, with the shortest game that has it."""

import json

import pytest

import frog_envs
from frog_envs.checking import CheckError

MARK_LEGAL = """
@compiled
def mark_legal(setup, position, mask):
    for move in range(setup.moves):
        mask[move] = move > position.bid
"""
TOTAL_WEIGHT = """
@compiled
def total_weight(setup, position):
    return 6.0 + position.rolled
"""
BID = "        position.bid = move\n"
SEAT = "    observation[setup.at.seat + seat] = 1\n"
UNSTEADY_SCORE = ("return 1 if seat == position.winner else 0", "return np.random.randint(2)")
# The check, what its message says, the length of the shortest game, and the edit that plants the fault.
FAULTS = [
    (
        "masks",
        "'liar' is illegal, but the mask has 1",
        2,
        ("class LiarsDice", MARK_LEGAL + "class LiarsDice"),
    ),
    ("masks", "seat 1 is to move, but no move is legal", 3, ("bid != NO_BID if", "bid in (0, 1, 2) if")),
    (
        "chance",
        "add up to 6.0, but total_weight is 7.0",
        1,
        ("class LiarsDice", TOTAL_WEIGHT + "class LiarsDice"),
    ),
    ("chance", "'roll 1' has the weight -1.0", 0, ("return 1.0", "return outcome - 1.0")),
    ("returns", "score gives another result each time", 4, UNSTEADY_SCORE),
    ("returns", "from 0 to max_score", 4, ("winner else 0", "winner else -1")),
    ("observations", "observes 2 at seat[1]", 0, (SEAT, SEAT.replace("= 1", "= 1 + seat"))),
    ("copies", "change the setup's sides", 3, (BID, BID + "        setup.sides = 11 - setup.sides\n")),
    ("copies", "changes the position's bids", 0, (SEAT, SEAT + "    position.bids = 1\n")),
    (
        "replays",
        "gives another winner each time",
        3,
        (BID, BID + "        position.winner = np.random.randint(99)\n"),
    ),
    ("batch", "a Batch observes otherwise", 2, (SEAT, SEAT.replace("= 1", "= np.random.randint(2)"))),
    (
        "indexing",
        "index 2 is out of bounds for axis 0 with size 2, at",
        4,
        ("for die in position.dice:", "for die in (position.dice[0], position.dice[quantity]):"),
    ),
    (
        "secrets",
        "its observation at die[",
        1,
        (
            "position.dice[seat]] = 1",
            "position.dice[seat]] = 1\n    elif position.rolled:\n        observation[setup.at.die + "
            "position.dice[0]] = 1",
        ),
    ),
    ("secrets", "its description changes with 'roll", 1, ('else "?"', "else str(face % 2)")),
    ("secrets", "a secret outcome's first word", 0, ('f"roll {face}"', 'f"{face} rolled"')),
    ("search", "observes another bids[", 3, ("            position.bids |= 1 << bid\n", "")),
]


def faults_of(game, **arguments):
    with pytest.raises(CheckError) as error:
        frog_envs.check(game, **arguments)
    return {fault.check: fault for fault in error.value.report.faults}


@pytest.mark.parametrize(("check", "words", "length", "edit"), FAULTS, ids=[each[1] for each in FAULTS])
def test_a_planted_fault_is_found(edited_dice, check, words, length, edit):
    game = edited_dice(*edit)({})
    fault = faults_of(game)[check]
    assert words in fault.problem
    assert len(fault.history) == length
    assert set(fault.history) <= set(game.engine.step_names)


def test_a_game_without_payoffs_is_never_blamed_for_its_payoff(edited_dice):
    game = edited_dice(*UNSTEADY_SCORE)({})
    problems = [faults_of(game, games=3, seed=seed)["returns"].problem for seed in range(40)]
    assert {problem.split()[0] for problem in problems} == {"score"}


def test_an_index_out_of_range_is_traced_to_its_line(edited_dice, tmp_path):
    wrong = "position.dice[position.rolled + 1] = outcome"
    fault = faults_of(edited_dice("position.dice[position.rolled] = outcome", wrong)({}))["indexing"]
    file, line = fault.problem.rpartition(", at ")[2].split(", line ")
    assert (tmp_path / file).read_text().splitlines()[int(line) - 1].strip() == wrong
    assert len(fault.history) == 2


def test_the_example_passes_every_check_on_real_cases(liars_dice):
    assert min(frog_envs.check(liars_dice).cases.values()) >= 100


def test_the_command_lists_the_checks_and_fails_with_the_game(frog, liars_dice, edited_dice):
    status, text, _ = frog("check", "liars_dice", "--rule", "sides=3", "--games", 5)
    assert (status, text.count("passed")) == (0, 10)
    name = edited_dice("return 1.0", "return outcome - 1.0").name
    status, text, _ = frog("check", name)
    assert status == 1 and "FAILED" in text and "before the first step" in text
    assert json.loads(frog("check", name, "--json")[1])["faults"][0]["check"] == "chance"
