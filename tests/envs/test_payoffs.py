"""Payoffs of any sign and sum, for 1 to 8 players."""

import numpy as np
import pytest

import frog_envs
from commons_game import Commons, after, commons
from frog_envs import Batch, FrogError
from frog_envs.authoring import RulesError
from frog_envs.rewards import warn_if_seats_always_tie


@pytest.mark.parametrize(
    ("gifts", "payoffs", "winners"),
    [([2], [-1], [0]), ([2, 0], [-1, 1], [1]), ([1] * 7 + [2], [10.5] * 7 + [9.5], [*range(7)])],
)
def test_the_payoff_is_the_return_in_every_face(gifts, payoffs, winners):
    game = commons(players=len(gifts), rent=2)
    state, batch, env = after(game, "sun"), Batch(game, 1, restart=False), frog_envs.env(game)
    batch.place(state.positions)
    env.reset(options={"moves": ["sun"]})
    for gift in gifts:
        assert not any(state.returns()) and state.winners() == []
        state.play(gift), batch.step([gift]), env.step(gift)
    assert state.returns() == batch.rewards[0].tolist() == list(env.rewards.values()) == payoffs
    assert state.winners() == winners and not any(state.scores())
    assert state.to_svg().count("#ffefb8") == len(winners)  # the winners' panels


def test_a_forfeit_costs_the_most_and_pays_nobody(leduc_poker):
    env = frog_envs.env(leduc_poker)
    env.reset(0)
    with pytest.warns(UserWarning, match="Illegal move"):
        env.step(0)  # nobody has raised, so nobody may fold
    assert list(env.rewards.values()) == [-13, 0]


def test_what_does_not_fit_payoffs_is_refused(edited_dice):
    for make in (lambda **how: Batch(commons(), 1, **how), lambda **how: frog_envs.env(commons(), **how)):
        with pytest.raises(FrogError, match="is for games with scores"):
            make(reward="margin")
    with pytest.raises(RulesError, match="no further from 0 than max_payoff"):
        after(commons(bound=1), "sun", "give 2", "give 2").returns()
    for players in (0, 9):
        with pytest.raises(FrogError, match="players"):
            commons(players=players)
    for bound in (-1, np.inf, "13", True):
        with pytest.raises(FrogError, match="max_payoff of commons must be a number above 0"):
            type("Odd", (Commons,), {"max_payoff": bound})({})
    with pytest.raises(FrogError, match="lacks a number max_payoff"):
        type("Odd", (Commons,), {"max_payoff": None})({})
    with pytest.raises(FrogError, match=r"payoff.*which one player needs"):
        edited_dice("    sides: A", "    players: int = 1\n    sides: A")({})


def test_a_helper_named_payoff_does_not_become_the_return(edited_dice):
    dice = edited_dice("def bid_holds", "def payoff", "if bid_holds", "if payoff")
    with pytest.warns(UserWarning, match="sets no max_payoff"):
        assert not dice({}).has_payoffs


def test_seats_that_always_tie_are_pointed_to_payoff(edited_dice, liars_dice, recwarn):
    warn_if_seats_always_tie(liars_dice)
    assert not recwarn
    with pytest.warns(UserWarning, match="give the game a payoff function"):
        warn_if_seats_always_tie(edited_dice("1 if seat == position.winner else 0", "1")({}))
