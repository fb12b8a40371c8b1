"""A move that a seat has not witnessed is nowhere in what that seat is shown."""

import pytest

import frog_envs
from commons_game import Commons, Leak, after, commons
from frog_envs.checking import CheckError

ROUND = ["prize 2", "bid 1", "bid 3", "won by 1"]


def test_a_secret_move_is_hidden_until_it_is_revealed(goofspiel):
    state = after(goofspiel, *ROUND[:3])
    assert state.history_for(0) == ["prize 2", "bid 1", "bid ?"]
    assert state.history_for(1) == ["prize 2", "bid ?", "bid 3"]
    assert "player_0: bid ?" in state.prompt(1)
    state.play(ROUND[3])
    assert state.history_for(0) == state.history_for(1) == ROUND
    assert after(goofspiel.with_rules(open_bids=False), *ROUND).history_for(1)[1::2] == ["bid ?", "won by 1"]


def test_the_mover_sees_its_move_and_one_word_is_hidden_whole():
    class Terse(Commons):
        def move_names(self):
            return ["none", "some", "all"]

    state = after(Terse({"players": 3}), "sun", "all", "none")
    assert [state.history_for(seat)[1:] for seat in range(3)] == [["all", "?"], ["?", "none"], ["?", "?"]]


@pytest.mark.parametrize("players", [1, 3, 8])
def test_a_game_that_keeps_its_secrets_passes(players):
    assert bool(frog_envs.check(commons(players=players), games=8).cases["secrets"]) == (players > 1)


@pytest.mark.parametrize("leak", list(Leak)[1:])
def test_the_check_finds_each_way_to_show_a_secret_move(leak):
    with pytest.raises(CheckError) as caught:
        frog_envs.check(commons(leak), games=20)
    (fault,) = (fault for fault in caught.value.report.faults if fault.check == "secrets")
    assert leak.name.lower().replace("_", " ") in fault.problem
