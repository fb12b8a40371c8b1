"""The example games against OpenSpiel's own."""

import pyspiel
import pytest
from open_spiel.python import policy
from open_spiel.python.algorithms import exploitability

from commons_game import commons
from frog_envs.openspiel import to_openspiel


def paired_histories(game, theirs):
    """Each of our states beside OpenSpiel's, which must offer the same steps with the same probabilities."""
    waiting = [(game.new_state(), pyspiel.load_game(theirs).new_initial_state())]
    while waiting:
        ours, spiel = waiting.pop()
        yield ours, spiel
        shift = game.num_actions * spiel.is_chance_node()
        assert ours.legal_steps() == [action + shift for action in spiel.legal_actions()]
        if shift:
            assert list(ours.chances().values()) == pytest.approx([p for _, p in spiel.chance_outcomes()])
        for action in spiel.legal_actions():
            child = ours.copy()
            child.play_step(action + shift)
            waiting.append((child, spiel.child(action)))


@pytest.mark.parametrize(
    ("name", "players", "histories", "information_sets"),
    [("kuhn_poker", 2, 58, 12), ("kuhn_poker", 3, 617, 48), ("leduc_poker", 2, 9_457, 936)],
)
def test_poker_has_openspiels_histories_information_sets_and_payoffs(
    request, name, players, histories, information_sets
):
    game = request.getfixturevalue(name).with_rules(players=players)
    walked, largest, keys = 0, 0, set()
    for ours, theirs in paired_histories(game, f"{name}(players={players})"):
        walked += 1
        assert ours.is_over == theirs.is_terminal() and ours.returns() == theirs.returns()
        largest = max(largest, *ours.returns())
        if ours.player >= 0:
            assert ours.player == theirs.current_player()
            seen = ours.observe(ours.player)["observation"].tobytes()
            keys.add((tuple(ours.history_for(ours.player)), seen, theirs.information_state_string()))
    assert (walked, largest) == (histories, game.max_payoff)
    assert len(keys) == information_sets
    assert [len(set(column)) for column in zip(*keys, strict=True)] == [information_sets] * 3


@pytest.mark.parametrize(
    ("rules", "kind", "total"),
    [({}, "GENERAL_SUM", None), ({"players": 1}, "GENERAL_SUM", None), ({"shared": True}, "IDENTICAL", None)],
)
def test_openspiel_is_told_how_payoffs_add_up(rules, kind, total):
    game = to_openspiel(commons(**rules))
    assert (game.get_type().utility.name, game.utility_sum()) == (kind, total)
    assert (game.get_type().min_num_players, game.get_type().max_num_players) == (1, 8)
    pyspiel.random_sim_test(game, num_sims=3, serialize=False, verbose=False)


def test_openspiel_measures_our_poker_in_chips(kuhn_poker):
    game = to_openspiel(kuhn_poker)
    assert (game.min_utility(), game.max_utility(), game.utility_sum()) == (-2, 2, 0)
    assert exploitability.exploitability(game, policy.UniformRandomPolicy(game)) == pytest.approx(11 / 24)


def test_goofspiel_with_closed_bids_has_openspiels_information_sets(goofspiel):
    """OpenSpiel plays the last round unasked, as it has no choice in it."""
    simultaneous = "goofspiel(num_cards=3,imp_info=true,points_order=random)"
    counts = []
    for game in (
        to_openspiel(goofspiel.with_rules(cards=3, open_bids=False)),
        pyspiel.load_game_as_turn_based(simultaneous),
    ):
        table = policy.TabularPolicy(game)
        counts.append(int((table.legal_actions_mask.sum(axis=1) > 1).sum()))
    assert counts[0] == counts[1] > 50
