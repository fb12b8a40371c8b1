import json

import pytest

import frog_envs
from envs_support import TESTS

RECORDED = [
    pytest.param(json.loads(line), id=f"{name}:{number}")
    for name in frog_envs.GAMES
    for number, line in enumerate((TESTS / f"data/conformance/{name}.jsonl").read_text().splitlines(), 1)
]


@pytest.mark.parametrize("record", RECORDED)
def test_a_game_from_an_independent_implementation_replays(record):
    state = frog_envs.load(record["game"], **record["rules"]).new_state()
    for player, move, options, *probability in record["steps"]:
        assert (state.player, len(state.legal_moves())) == (player, options)
        if player == frog_envs.CHANCE:
            assert state.chances()[move] == pytest.approx(probability[0], abs=1e-6)
            state.play(move)
        else:
            assert state.observe(player)["action_mask"].sum() == options
            state.play(state.action_of(move))
    assert state.is_over
    assert state.history == [step[1] for step in record["steps"]]
    assert state.scores() == record["scores"]
    assert state.returns() == pytest.approx(record["returns"], abs=1e-6)
