import numpy as np
import pytest

import frog_envs
from commons_game import Leak, commons
from frog_agents.solving import sizing
from frog_agents.solving.walking import walk
from frog_envs import FrogError
from openspiel_support import children, tiny


def by_hand(game):
    """The number of histories, and the legal moves by seat and `history_for`."""
    waiting, histories, moves = [game.new_state()], 0, {}
    while waiting:
        state, histories = waiting.pop(), histories + 1
        if state.player >= 0:
            moves[state.player, *state.history_for(state.player)] = set(state.legal_moves())
        waiting += [child for child, _ in children(state)]
    return histories, moves


def walked(game):
    tree = walk(game)
    known = (tree.sets.seat_and_history(index) for index in range(len(tree.sets)))
    moves = {(seat, *seen): set(tree.sets.move_names(index)) for index, (seat, seen) in enumerate(known)}
    assert len(moves) == len(tree.sets)
    return tree.histories, moves


def test_information_sets_are_those_of_history_for(goofspiel):
    rematch = tiny(colours=2, snakes=0, rematches=1)  # which reveals the colours in mid-game
    for game in (rematch, goofspiel.with_rules(cards=3), commons(players=3), commons(players=1)):
        assert walked(game) == by_hand(game)


def test_witnesses_may_need_the_real_struct(kuhn_poker, monkeypatch):
    def witnesses(game, position):
        dealt = np.frombuffer(position.tobytes(), position.dtype)["dealt"][0]
        return {0, int(dealt)}

    monkeypatch.setattr(type(kuhn_poker), "witnesses", witnesses)
    assert walked(kuhn_poker) == by_hand(kuhn_poker)
    assert len(walk(kuhn_poker).sets) == 18  # seat 0 sees both cards


def test_legal_moves_that_depend_on_a_secret_are_refused():
    with pytest.raises(FrogError, match=r"seat 1 .*'give \?'.* which moves are legal"):
        walk(commons(Leak.MASK))


def test_the_estimate_is_near_the_size(liars_dice):
    assert sizing.estimate_size(tiny()).histories == pytest.approx(12_760, rel=0.05)
    assert sizing.estimate_size(liars_dice.with_rules(sides=10)).histories == pytest.approx(2.1e8, rel=0.3)


def test_a_large_game_is_refused_with_an_estimate():
    with pytest.raises(
        FrogError, match=r"too large to solve exactly: it has about [0-9.]+e\+1\d\d histories"
    ):
        walk(frog_envs.load("flip_over_frog"))
    with pytest.raises(FrogError, match=r"too long to solve exactly: .* make about [0-9.,e+]+ histories"):
        walk(frog_envs.load("mosquito_race", track=[0] * 4, boxes=[11, 12], aiming=False))


def test_a_game_whose_tables_outgrow_memory_is_refused_on_the_way(liars_dice, monkeypatch):
    room = 1.1 * sizing.bytes_for_endings(liars_dice, sizing.estimate_size(liars_dice).endings)
    monkeypatch.setattr(sizing, "memory_limit", lambda: int(2 * room))
    with pytest.raises(FrogError, match="too large to solve"):
        walk(liars_dice)
