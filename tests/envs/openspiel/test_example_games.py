"""The example games against OpenSpiel's own."""

import pyspiel
import pytest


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
