"""The loop that plays a batch's games."""

import numpy as np

import frog_envs
from frog_agents.core.lineup import CALLER, Lineup
from frog_agents.core.player import NO_ACTION
from frog_agents.naming.players import load_players
from frog_envs import OVER

RACE = frog_envs.load("mosquito_race")


def test_a_game_is_played_until_it_ends_waits_for_the_caller_or_loses_its_mark():
    batch = frog_envs.Batch(RACE, 4, 0, restart=False)
    lineup = Lineup(batch, load_players(["random"], RACE))
    lineup.seating[:] = [[0, 0], [0, CALLER], [0, 0], [0, 0]]
    going, moves = np.array([True, True, True, False]), np.zeros(4, int)
    for actions, _ in lineup.play(going):
        moves += actions != NO_ACTION
        going[2] = False
    assert batch.player[:2].tolist() == [OVER, 1]
    assert moves[2:].tolist() == [1, 0]
    assert not going.any()
