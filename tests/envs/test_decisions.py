import numpy as np
import pytest

import frog_envs
from frog_envs import FrogError, read_decisions
from frog_envs.records import Record, RecordWriter


def played(game, seed):
    state, rng, turns = game.new_state(), np.random.default_rng(seed), []
    state.play_chance(rng)
    while not state.is_over:
        seen = state.observe(state.player)
        turns.append((state.player, seen, int(rng.choice(np.flatnonzero(seen["action_mask"])))))
        state.play(turns[-1][2])
        state.play_chance(rng)
    return state, turns


@pytest.mark.parametrize("name", frog_envs.GAMES)
def test_each_row_is_what_its_seat_saw_did_and_got(tmp_path, name):
    game = frog_envs.load(name)
    games = [played(game, seed) for seed in range(3)]
    with RecordWriter(tmp_path / "games.jsonl") as writer:
        for state, _ in games:
            writer.write(Record(game, ["Ann", "Bo"], state.history))
    found = read_decisions(tmp_path / "games.jsonl")
    columns = (found.games, found.seats, found.observations, found.masks, found.actions, found.returns)
    assert list(zip(*(each.tolist() for each in columns), strict=True)) == [
        (
            number,
            seat,
            seen["observation"].tolist(),
            seen["action_mask"].tolist(),
            action,
            state.returns()[seat],
        )
        for number, (state, turns) in enumerate(games)
        for seat, seen, action in turns
    ]
    bos = read_decisions(tmp_path / "games.jsonl", player="Bo", reward="margin")
    assert bos.actions.tolist() == found[found.seats == 1].actions.tolist()
    assert bos.returns[0] == games[0][0].scores()[1] - games[0][0].scores()[0]


def test_unfinished_games_have_no_returns_and_mixed_rules_are_refused():
    race = frog_envs.load("mosquito_race")
    begun = Record(race, ["a", "b"], ["aim 1"])
    assert np.isnan(read_decisions([begun]).returns).tolist() == [True]
    for records, cause in (
        ([begun, Record(race.with_rules(players=3), ["a"] * 3, [])], "record 2 is of"),
        ([Record(race, ["a", "b"], [])], "hold no move"),
        ([], "one or more Records"),
    ):
        with pytest.raises(FrogError, match=cause):
            read_decisions(records)
