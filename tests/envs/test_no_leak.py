"""Two games that differ only in what a seat may not know must look the same to it."""

import random

import numpy as np
import pytest

import frog_envs
from envs_support import make_env, play, walk
from frog_envs import CHANCE
from frog_envs.checking.leaks import paired_games

THIEVES = {"track": [2] * 12, "deck": {"mosquito": 9, "steal": 20, "release": 6}}
VARIANTS = [
    ("flip_over_frog", {}),
    ("flip_over_frog", {"memory": False}),
    ("flip_over_frog", {"players": 3, "tiles": "rotating", "size": 3, "snakes": 12}),
    ("flip_over_frog", {"players": 4, "size": 3, "memory": False}),
    ("mosquito_race", {}),
    ("mosquito_race", {"players": 3, **THIEVES}),
    ("mosquito_race", {"players": 4, "swap": "any", **THIEVES}),
]


def witnesses(state, movers):
    """Who sees the coming outcome of a first deal, from the rules' text and not from the engine."""
    players, kind, step = state.game.players, state.legal_moves()[0].split()[0], len(state.history)
    if kind == "colour":
        return {step}
    if kind == "draw":
        return {movers[-1] if movers else (step - players) // state.game.options.hand}
    if kind == "take":
        return {movers[-1], int(state.history[-1].split()[1])}
    return set(range(players))


def deal_has_ended(state, movers):
    return state.is_over or (movers and state.legal_moves()[0].startswith("colour"))


def plain(observed):
    return {key: array.tobytes() for key, array in observed.items()}


@pytest.mark.parametrize(("name", "rules"), VARIANTS)
def test_a_state_shows_a_seat_no_secret(name, rules):
    """Its observation, mask, description, drawing and prompt."""
    assert frog_envs.check(frog_envs.load(name, **rules), games=8).cases["secrets"] > 60


@pytest.mark.parametrize(("name", "rules"), VARIANTS)
def test_an_environment_shows_a_seat_no_secret(name, rules):
    env, compared = make_env(name, **rules), 0

    def shown(state, agent):
        env.reset(options={"moves": state.history})
        return plain(env.observe(agent)), env.infos[agent], env.rewards[agent], env.agent_selection

    for seed in range(4):
        seat = seed % env.game.players
        for one, other in paired_games(env.game, seat, random.Random(seed), 60):
            if (
                one.player != CHANCE
                and one.history != other.history
                and one.history_for(seat) == other.history_for(seat)
            ):
                assert shown(one, f"player_{seat}") == shown(other, f"player_{seat}")
                compared += 1
    assert compared > 10


@pytest.mark.parametrize(("name", "rules"), VARIANTS)
def test_a_history_hides_the_secrets_and_nothing_else(name, rules):
    game, movers, seers = frog_envs.load(name, **rules), [], []
    for state in walk(game, 0):
        if deal_has_ended(state, movers):
            break
        last = state.copy()
        seers.append(witnesses(state, movers) if state.player == CHANCE else range(game.players))
        movers += [state.player] * (state.player != CHANCE)
    for seat in range(game.players):
        steps = zip(last.history, seers, strict=False)
        assert last.history_for(seat) == [m if seat in who else f"{m.split()[0]} ?" for m, who in steps]


def test_a_seat_does_not_learn_which_of_its_lost_cards_was_stolen_again():
    state = frog_envs.load("mosquito_race", players=3, track=[2] * 9).new_state()
    play(state, "aim 1, land 1, draw fish, draw mosquito, keep")
    play(state, "aim 1, land 1, draw steal, draw back, steal 0, take fish")
    play(state, "aim 1, land 1, draw steal, draw swap, steal 1")
    one, other = play(state.copy(), "take fish"), play(state.copy(), "take back")
    assert plain(one.observe(0)) == plain(other.observe(0))
    assert (one.describe(0), one.history_for(0)) == (other.describe(0), other.history_for(0))
    assert plain(one.observe(1)) != plain(other.observe(1))


def with_another_past(state, rng):
    """The same to a glance, with other tiles face down or gone, played by other seats."""
    twin = state.copy()
    position = twin.position
    position.down[:] = np.roll(position.down, 1)
    for tally in (position.placed, position.raised, position.lowered, position.unplayed):
        tally[:] = rng.integers(0, 4, tally.shape)
    for cell in range(state.game.options.size**2):
        position.laid[cell, 1 - (position.turned >> cell & 1)] = rng.integers(8)
    return twin


@pytest.mark.parametrize("memory", [False, True])
def test_only_a_seat_with_memory_sees_the_past(memory):
    game, rng = frog_envs.load("flip_over_frog", memory=memory), np.random.default_rng(0)
    pairs = [(state.copy(), with_another_past(state, rng)) for state in walk(game, 0)]
    assert any(plain(one.observe(0)) != plain(other.observe(0)) for one, other in pairs) == memory
    assert any(one.describe(0) != other.describe(0) for one, other in pairs) == memory
