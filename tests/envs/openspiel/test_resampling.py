from collections import Counter

import numpy as np
import pytest

import frog_envs
from frog_envs.openspiel import to_openspiel
from frog_envs.worlds.resampling import resampled
from openspiel_support import after, children, tiny

THIEVES = {
    "players": 3,
    "track": [2, 1, 1, 0, 0, 0],
    "boxes": [1, 2],
    "deck": {"mosquito": 3, "fish": 1, "swap": 0, "again": 0, "release": 0},
}


@pytest.mark.parametrize(
    ("name", "rules"),
    [
        ("flip_over_frog", {"players": 4}),
        ("flip_over_frog", {"size": 2, "snakes": 16, "hand": 2, "rematches": 8, "tiles": "rotating"}),
        ("mosquito_race", {"players": 3, "deck": {"mosquito": 4, "steal": 20}}),
    ],
)
def test_a_resampled_state_looks_the_same_and_owes_nothing_to_the_secrets(name, rules):
    game, rng, changed = to_openspiel(frog_envs.load(name, **rules)), np.random.default_rng(0), 0
    for _ in range(3):
        state = game.new_initial_state()
        while not state.is_terminal():
            state.apply_action(int(rng.choice(state.legal_actions())))
            if state.is_terminal() or rng.random() < 0.05:
                seat = int(rng.integers(game.num_players()))
                twin = state.resample_from_infostate(seat, rng.random)
                assert twin.current_player() == state.current_player()
                for view in ("information_state_string", "observation_tensor"):
                    assert getattr(twin, view)(seat) == getattr(state, view)(seat)
                # At the end the table shows every hand.
                assert state.is_terminal() or twin.observation_string(seat) == state.observation_string(seat)
                assert (
                    resampled(twin.frog_state, seat, 1).history
                    == resampled(state.frog_state, seat, 1).history
                )
                changed += twin.history() != state.history()
    assert changed > 3


@pytest.mark.parametrize(
    ("game", "moves"),
    [
        (
            tiny(hand=2, snakes=3, tiles=[{"name": "x", "arrows": ["NE", "SE", "SW", "NW"], "count": 2}]),
            "colour red, colour blue, draw red-x, draw snake, draw blue-x, draw snake, red-x a1, "
            "draw yellow-x, blue-x b1, draw snake",
        ),
        (
            frog_envs.load("mosquito_race", **THIEVES),
            "aim 1, miss, aim 1, land 1, draw fish, draw mosquito, keep, aim 1, land 1, draw steal, steal 1, "
            "take mosquito",
        ),
    ],
)
def test_secrets_come_with_chances_odds(game, moves):
    state = after(game, moves.split(", "))
    possible = [(game.new_state(), 1.0)]
    for length in range(1, len(state.history) + 1):
        seen = state.history_for(0)[:length]
        reached = [(child, odds * step) for each, odds in possible for child, step in children(each)]
        possible = [(each, odds) for each, odds in reached if each.history_for(0) == seen]
    total, draws = sum(odds for _, odds in possible), 1500
    expected = {tuple(each.steps()): odds / total for each, odds in possible}
    drawn = Counter(tuple(resampled(state, 0, seed).steps()) for seed in range(draws))
    assert set(drawn) <= set(expected) and len(expected) > 10
    chi_square = sum((drawn[steps] - draws * odds) ** 2 / (draws * odds) for steps, odds in expected.items())
    assert chi_square < len(expected) + 4 * (2 * len(expected)) ** 0.5
