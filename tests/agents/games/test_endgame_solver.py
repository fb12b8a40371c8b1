"""The solver of `master`, held against a plain walk of the engine's states."""

import numpy as np
import pytest

import frog_agents
import frog_envs
from frog_agents.games.flip_over_frog.master import public_tree as trees
from frog_agents.games.flip_over_frog.master.endgame_solver import NEVER, Stakes, solved
from frog_envs import OVER

TIE = -0.4
RANGES = np.float32([[0.1, 0.2, 0.3, 0.4], [0.4, 0.1, 0.25, 0.25]])


def ending(tiles, seed, **rules):
    game = frog_envs.load("flip_over_frog", rematches=0, **rules)
    agent = frog_agents.load("pretrained" if not rules else "expert", game, seed)
    for deal in range(100 * seed, 100 * seed + 100):
        state, rng = game.new_state(), np.random.default_rng(deal)
        state.play_chance(rng)
        while not state.is_over:
            if state.position.pile_size + state.position.hand_size.sum() == tiles:
                return state
            state.play(agent.act(state.observe(state.player)))
            state.play_chance(rng)


def after(state, move):
    state = state.copy()
    state.play_step(move)
    return state


def best_response(state, seat, others_range, nodes, node):
    """The seat's values by colour. Where the tree holds no more, the other seat plays for the worst."""
    if state.is_over:
        frogs = np.bitwise_count(state.position.up).astype(int)
        leads = frogs[:, None] + state.game.options.head_start - frogs
        returns = np.where(leads == 0, TIE, np.sign(leads)) * (1 - np.eye(4))
        return -returns.T @ others_range if seat else returns @ others_range
    is_listed = node is not None and node["seat"] != OVER
    children = {int(each["move"]): each for each in nodes[node["first"] : node["stop"]]} if is_listed else {}

    def value(move, reach):
        return best_response(after(state, move), seat, reach, nodes, children.get(move))

    if state.player == seat:
        return np.max([value(move, others_range) for move in state.legal_steps()], 0)
    if children:
        return sum(value(move, others_range * each["probability"]) for move, each in children.items())
    by_colour = [[value(move, reach) for move in state.legal_steps()] for reach in np.diag(others_range)]
    return np.min(by_colour, 1).sum(0)


def solve(state, elsewhere=(NEVER,) * 4):
    nodes, seat = trees.public_tree(state.game, state.positions), state.player
    return nodes, solved(nodes, Stakes(RANGES[seat], RANGES[1 - seat], np.float32(elsewhere), TIE))


@pytest.mark.filterwarnings("ignore:pretrained was trained")
@pytest.mark.parametrize(("seed", "rules"), [(0, {}), (1, {}), (2, {"head_start": 1, "snakes": 5})])
def test_neither_seat_can_gain_much_against_the_solution(seed, rules):
    state = ending(3, seed, **rules)
    nodes, found = solve(state)
    gains = [best_response(state, seat, RANGES[1 - seat], nodes, nodes[0]) for seat in range(2)]
    assert -1e-6 < np.vdot(gains, RANGES) < 0.01
    seat, rivals = state.player, RANGES[1 - state.player]
    np.testing.assert_allclose(found.returns.max(1) * (1 - rivals), gains[seat], atol=0.01)
    np.testing.assert_allclose(found.rivals_values.sum(1), gains[1 - seat], atol=0.01)
    assert found.moves.tolist() == state.legal_steps()


def test_the_tree_has_the_head_start_only_in_the_first_deal():
    positions = ending(3, 2, head_start=1, snakes=5).positions

    def results(head_start, rematches_left):
        game = frog_envs.load("flip_over_frog", head_start=head_start, snakes=5)
        positions["rematches_left"] = rematches_left
        return trees.public_tree(game, positions)[["sure", "possible"]][0].tolist()

    assert results(1, 1) != results(1, 0) == results(0, 0) == results(0, 1)


@pytest.mark.filterwarnings("ignore:pretrained was trained")
def test_it_mixes_its_play_and_holds_a_rival_to_what_it_could_have_had():
    states, mixed, leaked = [ending(4, seed) for seed in range(4)], 0, 0
    for state in states:
        nodes, found = solve(state)
        mixed += found.probabilities.max(1).min() < 0.9
        # Solved again for a rival that is sure to have the first colour, the others would gain.
        limits, own, certain = found.rivals_values.sum(1), RANGES[0], np.float32([0.01, 0, 0, 0]) + 1e-6
        for elsewhere in (np.full(4, NEVER, np.float32), limits):
            nodes = trees.public_tree(state.game, state.positions)
            excess = (solved(nodes, Stakes(own, certain, elsewhere, TIE)).rivals_values.sum(1) - limits).max()
            leaked += excess > 0.1
        assert excess < 0.03
    assert mixed and leaked


@pytest.mark.filterwarnings("ignore:pretrained was trained")
def test_there_is_no_tree_while_tiles_are_hidden_or_if_it_is_too_large():
    for state in (ending(7, 0), ending(12, 0, hand=6, size=5)):
        assert trees.public_tree(state.game, state.positions) is None
