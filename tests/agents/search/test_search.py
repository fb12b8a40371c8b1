import numpy as np
import pytest
import torch

import frog_agents
import frog_envs
from frog_agents.belief.recalling import KERNELS
from frog_agents.core.game_agents import kernels_for
from frog_agents.search import guided
from frog_envs.engine.generator import new_generators
from frog_envs.engine.structs import new_structs
from frog_envs.engine.threads import limited_to
from frog_train import evaluate

NO_ACTION_CARDS = dict.fromkeys(["steal", "swap", "back", "again", "release"], 0)


def wins_for_sure(state, seat):
    """Whether the seat wins alone, whatever chance and the others do."""
    if state.is_over:
        return state.returns()[seat] == 1
    return (any if state.player == seat else all)(
        wins_for_sure(after(state, move), seat) for move in state.legal_moves()
    )


def after(state, move):
    state = state.copy()
    state.play(move)
    return state


def endings_with_a_trap(game, seat, count):
    """Positions in which a few moves force a win for the seat, and most do not."""
    rng, found = np.random.default_rng(0), 0
    while found < count:
        state = game.new_state()
        state.play_chance(rng)
        while not state.is_over:
            if state.player == seat and state.position["hand_size"].sum() <= 2:
                winning = [move for move in state.legal_moves() if wins_for_sure(after(state, move), seat)]
                if 0 < len(winning) < len(state.legal_moves()) / 2:
                    found += 1
                    yield state, winning
            state.play(str(rng.choice(state.legal_moves())))
            state.play_chance(rng)


@pytest.mark.parametrize("seat", [0, 1])
@pytest.mark.parametrize("name", ["ismcts:2000", "search:1000:pretrained"])
def test_search_finds_a_forced_win_in_flip_over_frog(name, seat):
    # With two colours and the pile gone, nothing is hidden, so a forced win can be known.
    game = (
        frog_envs.load("flip_over_frog", colours=2, rematches=0)
        if "ismcts" in name
        else frog_envs.load("flip_over_frog")
    )
    agent = frog_agents.load(name, game, 0)
    if "search" in name:
        return check_last_move(game, agent, seat)
    for state, winning in endings_with_a_trap(game, seat, 4):
        assert state.move_name(agent.act(state.observe(seat))) in winning


def check_last_move(game, agent, seat):
    """Where one move ends the deal with the seat's colour ahead of all others, the agent ends it and wins."""
    rng, found = np.random.default_rng(0), 0
    while found < 4:
        state = game.new_state()
        state.play_chance(rng)
        while not state.is_over:
            if state.player == seat and state.position["unplayed"][game.engine.setup.snake] == 0:
                winning = [
                    move for move in state.legal_moves() if fills_the_board_ahead(after(state, move), seat)
                ]
                if 0 < len(winning) < len(state.legal_moves()):
                    found += 1
                    assert state.move_name(agent.act(state.observe(seat))) in winning
                    break
            state.play(str(rng.choice(state.legal_moves())))
            state.play_chance(rng)


def fills_the_board_ahead(state, seat):
    counts = [int(cells).bit_count() for cells in state.position["up"]]
    own = counts.pop(state.position["colour"][seat])
    return own + sum(counts) == 16 and own > max(counts)


@pytest.mark.parametrize(("players", "seat"), [(n, seat) for n in (2, 3, 4) for seat in range(n)])
def test_search_finds_a_forced_win_in_the_race_from_every_seat(players, seat):
    # Aim is sure, and every card is a mosquito. Only the far box reaches the finish, whose bonus decides.
    deck = NO_ACTION_CARDS | {"fish": 0}
    game = frog_envs.load(
        "mosquito_race",
        players=players,
        track=[3, 3, 3, 3],
        boxes=[1, 12],
        accuracy=1,
        miss=0,
        deck=deck,
        bonus=20,
    )
    state = game.new_state()
    while state.player != seat:
        state.play(state.legal_moves()[0])
        state.play_chance(0)
    assert [move for move in state.legal_moves() if wins_for_sure(after(state, move), seat)] == ["aim 12"]
    assert state.move_name(frog_agents.load("ismcts:200", game, 0).act(state.observe(seat))) == "aim 12"


def test_search_is_right_when_a_seat_acts_twice_running():
    # Seat 0 holds `again`: using it to finish wins, and keeping it lets seat 1 finish first.
    deck = NO_ACTION_CARDS | {"mosquito": 0, "fish": 0, "again": 1}
    game = frog_envs.load("mosquito_race", track=[1, 0, 0, 0], boxes=[1, 12], accuracy=1, miss=0, deck=deck)
    state, agent = game.new_state(), frog_agents.load("ismcts:200", game, 0)
    for move in ("aim 1", "land 1", "draw again"):
        state.play(move)
    for expected in ("again", "aim 12"):
        assert state.move_name(agent.act(state.observe(0))) == expected
        state.play(expected)


def test_threads_do_not_change_a_search():
    game = frog_envs.load("flip_over_frog", players=3)
    batch = frog_envs.Batch(game, 16, 0)
    together = frog_agents.load("ismcts:500", game, 0).act_batch(batch.observations, batch.masks)
    with limited_to(1):
        alone = frog_agents.load("ismcts:500", game, 0).act_batch(batch.observations, batch.masks)
    assert together.tolist() == alone.tolist()


def test_the_network_guesses_the_colour_of_a_rival_who_shows_it():
    game = frog_envs.load("flip_over_frog")
    batch, greedy = frog_envs.Batch(game, 600, 0), frog_agents.load("greedy", game, 0)
    for _ in range(10):
        batch.step(greedy.act_batch(batch.observations, batch.masks))
    network = frog_agents.load("pretrained", game).network
    guessed = network.guess(torch.from_numpy(batch.observations)).argmax(1).numpy()
    assert (guessed == network.labels(batch.positions)).mean() > 0.6  # blindly, a third


def test_imagined_rivals_back_each_colour_as_often_as_guessed():
    game = frog_envs.load("flip_over_frog")
    kernels, seen = kernels_for(game, KERNELS), frog_envs.Batch(game, 1, 0).observations[0]
    world, generator = new_structs(game.engine.Position)[0], new_generators([1])[0]
    beliefs, colours_on = np.array([0.7, 0, 0.3], np.float32), []
    for fraction in np.arange(0.005, 1, 0.01):
        kernels.imagine(game.engine.setups[0], seen, beliefs, fraction, world, generator)
        colours_on.append(np.diff(world["colour"][:2])[0] % 4)
    assert np.bincount(colours_on) == pytest.approx([0, 70, 0, 30], abs=2)


def test_search_beats_the_policy_that_guides_it():
    game = frog_envs.load("flip_over_frog")
    assert evaluate(game, "search:64:pretrained@1", "pretrained@1", games=120, seed=0).low > 0.55


def late_positions(game, games, turns):
    batch, agent = frog_envs.Batch(game, games, 0), frog_agents.load("pretrained", game, 0)
    for _ in range(turns):
        batch.step(agent.act_batch(batch.observations, batch.masks))
    return batch


@pytest.mark.parametrize("name", ["flip_over_frog", "mosquito_race"])
def test_threads_do_not_change_a_guided_search_and_it_keeps_to_the_mask(name):
    game = frog_envs.load(name, players=3)
    batch = late_positions(game, 20, 30)
    masks = batch.masks.copy()
    masks[np.arange(20), masks.argmax(1)] = masks.sum(1) == 1
    together = frog_agents.load("search:40:pretrained", game, 0).act_batch(batch.observations, masks)
    with limited_to(1):
        alone = frog_agents.load("search:40:pretrained", game, 0).act_batch(batch.observations, masks)
    assert together.tolist() == alone.tolist()
    assert masks[np.arange(20), together].all()


def test_a_search_whose_tree_fills_still_ends(monkeypatch):
    game = frog_envs.load("flip_over_frog")
    batch = late_positions(game, 2, 4)
    monkeypatch.setattr(guided, "MAX_NODES", 1)
    actions = frog_agents.load("search:1000:pretrained", game, 0).act_batch(batch.observations, batch.masks)
    assert batch.masks[[0, 1], actions].all()


def test_ismcts_expects_no_answer_to_a_secret_move(goofspiel):
    state = goofspiel.with_rules(cards=3).new_state()
    state.play("prize 2")  # the equilibrium matches the prize; a rival who saw that bid would top it
    agents = (frog_agents.load("ismcts:1000", state.game, seed) for seed in range(20))
    assert {state.move_name(agent.act(state.observe(0))) for agent in agents} == {"bid 2"}
