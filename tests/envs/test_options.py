import copy
import pickle
import re

import numpy as np
import pytest

import frog_envs
from frog_envs import FrogError


def shapes(**changes):
    return [{"name": "up", "arrows": ["N"], "count": 2, **changes}]


def refused(name, rules, message):
    with pytest.raises(FrogError, match=re.escape(message)) as raised:
        frog_envs.load(name, **rules)
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize("name", ["Flip-Over-Frog", " FLIP_OVER_FROG"])
def test_a_games_name_takes_hyphens_and_any_letter_case(name):
    assert frog_envs.load(name).name == "flip_over_frog"


def test_an_unknown_game_is_named():
    refused("mosquito", {}, "unknown game 'mosquito'; did you mean 'mosquito_race'?")
    refused(None, {}, "unknown game None; choose from flip_over_frog, mosquito_race")


@pytest.mark.parametrize(
    ("name", "option", "low", "high"),
    [
        ("flip_over_frog", "players", 2, 4),
        ("flip_over_frog", "snakes", 0, 16),
        ("flip_over_frog", "hand", 1, 6),
        ("flip_over_frog", "size", 2, 6),
        ("flip_over_frog", "colours", 2, 4),
        ("flip_over_frog", "rematches", 0, 8),
        ("mosquito_race", "players", 2, 4),
        ("mosquito_race", "bonus", 0, 20),
    ],
)
def test_a_whole_number_keeps_to_its_range(name, option, low, high):
    for value in (low, high, np.int64(high), str(high)):
        assert frog_envs.load(name, **{option: value}).rules[option] == int(value)
    for value in (low - 1, high + 1, low + 0.5, True, None, "many"):
        refused(name, {option: value}, f"rule option {option}={value!r}: should be")


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"player": 3}, "unknown rule option 'player'; did you mean 'players'?"),
        ({"players": 10**5000}, "players=a huge number"),
        ({"players": 3, "colours": 2}, "players=3 needs as many colours, but colours=2"),
        ({"tiles": shapes(), "snakes": 0, "hand": 5}, "needs 10 tiles, but there are only 8"),
        ({"tiles": "rotatng"}, "did you mean 'rotating'?"),
        ({"tiles": []}, "tiles=[]: should have at least 1 item"),
        ({"tiles": [shapes(name=name)[0] for name in "abcde"]}, "should have at most 4 items"),
        ({"tiles": shapes() * 2}, "each shape needs a different name"),
        ({"tiles": shapes(name="two words")}, "tiles[0].name='two words': should match"),
        ({"tiles": shapes(name="up\n")}, "tiles[0].name"),
        ({"tiles": shapes(arrows=[])}, "tiles[0].arrows=[]"),
        ({"tiles": shapes(arrows=["N", "n"])}, "an arrow is listed twice"),
        ({"tiles": shapes(arrows=["UP"])}, "tiles[0].arrows[0]='UP': should be 'N', 'NE'"),
        ({"tiles": shapes(count=0)}, "tiles[0].count=0"),
        ({"tiles": shapes(count=9)}, "tiles[0].count=9"),
        ({"tiles": shapes(cont=1)}, "did you mean 'count'?"),
        ({"tiles": [{"name": "up", "count": 1}]}, "tiles[0].arrows is missing"),
        ({"memory": "maybe"}, "memory='maybe'"),
    ],
)
def test_bad_flip_over_frog_rules_are_named(rules, message):
    refused("flip_over_frog", rules, message)


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"track": [1] * 3}, "should have at least 4 items"),
        ({"track": [1] * 61}, "should have at most 60 items"),
        ({"track": [1, 2, 3, 4]}, "track[3]=4"),
        ({"track": "1230"}, "track='1230': should be a valid list"),
        ({"deck": {"mosquitos": 3}}, "unknown rule option 'deck.mosquitos'; did you mean 'mosquito'?"),
        ({"deck": {"fish": 101}}, "deck.fish=101"),
        ({"deck": {"fish": -1}}, "deck.fish=-1"),
        ({"deck": 5}, "deck=5: should be a valid dictionary"),
        ({"boxes": [1]}, "should have at least 2 items"),
        ({"boxes": [1, 2, 3, 4, 5, 6, 7]}, "should have at most 6 items"),
        ({"boxes": [1, 1]}, "the boxes need different numbers"),
        ({"boxes": [0, 1]}, "boxes[0]=0"),
        ({"boxes": [1, 13]}, "boxes[1]=13"),
        ({"accuracy": 1.1, "aiming": False}, "accuracy=1.1"),
        ({"accuracy": 0.75 + 1e-8}, "add up to more than 1"),
        ({"miss": 0.91, "accuracy": 0}, "miss=0.91"),
        ({"miss": float("nan")}, "miss=nan: should be a finite number"),
        ({"swap": "nxt"}, "swap='nxt': should be 'next' or 'any'"),
    ],
)
def test_bad_mosquito_race_rules_are_named(rules, message):
    refused("mosquito_race", rules, message)


def test_a_card_left_out_of_the_deck_keeps_its_default():
    default = frog_envs.load("mosquito_race").rules["deck"]
    assert frog_envs.load("mosquito_race", deck={"fish": 0}).rules["deck"] == {**default, "fish": 0}


def test_a_game_keeps_its_rules_when_the_callers_lists_change():
    track = [1, 2, 3, 0]
    game = frog_envs.load("mosquito_race", track=track)
    track[0] = game.rules["track"][1] = 0
    assert game.rules["track"] == [1, 2, 3, 0]


def test_games_with_the_same_rules_are_equal():
    game = frog_envs.load("flip_over_frog", tiles=shapes(arrows=["E", "N"]))
    assert game == frog_envs.load("flip_over_frog", tiles=shapes(arrows=("n", "e")))
    assert game == pickle.loads(pickle.dumps(game)) == copy.deepcopy(game)
    assert game != frog_envs.load("flip_over_frog") != frog_envs.load("mosquito_race")
