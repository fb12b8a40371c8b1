"""Beliefs against a walk of the whole game, which uses none of their code."""

import copy
import zlib
from collections import Counter

import numpy as np
import pytest
import torch

import frog_agents
import frog_envs
from frog_agents.belief.model import Model
from frog_agents.belief.tracking import Coverage, Tracker
from frog_agents.naming.players import LoadedPlayer
from frog_envs import FrogError
from frog_envs.worlds.listing import state_after
from frog_envs.worlds.resampling import resampled
from network_support import Gru, Plain
from openspiel_support import after, children, tiny

FROGS = tiny(hand=2, snakes=3, tiles=[{"name": "x", "arrows": ["NE", "SE", "SW", "NW"], "count": 2}])
FROG_MOVES = (
    "colour red, colour blue, draw red-x, draw snake, draw blue-x, draw snake, red-x a1, "
    "draw yellow-x, blue-x b1, draw snake"
)
BIDS = ["prize 1", "bid 3", "bid 2", "won by 0", "prize 2", "bid 2", "bid 4", "won by 1", "prize 3", "bid 4"]


class Moody:
    """Its probabilities depend on its whole history."""

    def __init__(self, game):
        self.game = game

    def act_history(self, history):
        raise AssertionError("beliefs need no moves")

    def move_probabilities(self, history):
        # Goofspiel's seat 1 is told `bid ?` just before it moves.
        own = history[2::4] if history[-1] == "bid ?" else history[1::4]
        legal = [name for name in self.game.move_names() if name not in own]
        odds = np.array([1 + zlib.crc32(f"{history}{name}".encode()) % 9 for name in legal])
        return dict(zip(legal, odds / odds.sum(), strict=True))


def likelihood(agent, state, seat):
    """Of the other seats' moves, each asked of an agent that has followed that seat's turns."""
    replay, product = state.rewound(), 1.0
    agents = [copy.copy(agent) for _ in range(state.game.players)]
    for name in state.history:
        if (mover := replay.player) >= 0 and mover != seat:
            if isinstance(agent, Moody):
                product *= agent.move_probabilities(replay.history_for(mover))[name]
            else:
                product *= agents[mover].assess(replay.observe(mover))[0][replay.action_of(name)]
                agents[mover].act(replay.observe(mover))
        replay.play(name)
    return product


def brute_force(state, seat, agent=None):
    seen, veiled = state.history_for(seat), state.game.engine.veiled_names
    found = [(state.rewound(), 1.0)]
    for name in seen:
        found = [
            (child, weight * step)
            for each, weight in found
            for child, step in children(each)
            if name in (child.history[-1], veiled[child.steps()[-1]])
        ]
    weights = {
        tuple(each.history): weight * (likelihood(agent, each, seat) if agent else 1)
        for each, weight in found
        if each.history_for(seat) == seen
    }
    return {history: weight / sum(weights.values()) for history, weight in weights.items()}


def as_dict(found):
    return {tuple(state.history): weight for state, weight in zip(found.states, found.weights, strict=True)}


def network_agent(kind, game):
    torch.manual_seed(0)
    network = kind(game)
    network.head.weight.data *= 4  # so that its moves say something
    return frog_agents.load(network, game, 0)


def random_states(game, games):
    rng = np.random.default_rng(0)
    for _ in range(games):
        state = game.new_state()
        while not state.is_over:
            state.play(str(rng.choice(state.legal_moves())))
            yield state.copy()


@pytest.mark.parametrize("kind", [None, Plain, Gru])
@pytest.mark.parametrize("name", ["kuhn_poker", "goofspiel"])
def test_small_games_are_exact_at_every_step_for_every_seat(request, name, kind):
    game = request.getfixturevalue(name)
    game = game.with_rules(**{"players": 3} if name == "kuhn_poker" else {"open_bids": False})
    agent = kind and network_agent(kind, game)
    for state in random_states(game, 2):
        for seat in range(game.players):
            found = frog_agents.beliefs(game, state.history_for(seat), seat, agent)
            assert found.exact
            assert as_dict(found) == pytest.approx(brute_force(state, seat, agent), rel=1e-4)


@pytest.mark.parametrize("seat", [0, 1])
def test_a_policy_may_read_its_history(goofspiel, seat):
    game = goofspiel.with_rules(open_bids=False)
    state, agent = after(game, BIDS), Moody(game)
    expected = brute_force(state, seat, agent)
    assert expected != pytest.approx(brute_force(state, seat))
    assert as_dict(frog_agents.beliefs(game, state.history_for(seat), seat, agent)) == pytest.approx(expected)


def test_what_was_not_revealed_is_evidence(kuhn_poker):
    class ShownKings(type(kuhn_poker)):
        modules = (__import__("kuhn_poker"),)

        def reveals(self, position, name):
            return name == "deal king"

    for seed in range(4):
        found = frog_agents.beliefs(ShownKings({}), ["deal jack", "deal ?"], 0, samples=1, seed=seed)
        assert as_dict(found) == {("deal jack", "deal queen"): 1}


def chi_square_fits(counts, expected):
    draws = sum(counts.values())
    chi_square = sum((counts[key] - draws * share) ** 2 / (draws * share) for key, share in expected.items())
    return set(counts) <= set(expected) and chi_square < len(expected) + 4 * (2 * len(expected)) ** 0.5


def test_a_sample_of_the_list_has_no_bias():
    state, agent, counts = after(FROGS, FROG_MOVES.split(", ")), network_agent(Plain, FROGS), Counter()
    expected = brute_force(state, 0, agent)
    for seed in range(150):
        found = frog_agents.beliefs(FROGS, state.history_for(0), 0, agent, samples=6, seed=seed)
        assert not found.exact and len(found.states) <= 6 < len(expected)
        counts.update({history: 6 * weight for history, weight in as_dict(found).items()})
    assert chi_square_fits(counts, expected)


@pytest.mark.parametrize(("room", "coverage"), [(42, Coverage.POSITIONS), (4, Coverage.SAMPLE)])
def test_a_track_without_room_for_the_list_agrees_with_it(room, coverage):
    state, agent, counts = after(FROGS, FROG_MOVES.split(", ")), network_agent(Plain, FROGS), Counter()
    model, rng = Model(LoadedPlayer(agent, FROGS)), np.random.default_rng(0)
    tracker = Tracker(FROGS, model, rng, 50, room)
    tracks = tracker.follow([(row, 0) for row in range(40)], [state.history_for(0)] * 40)
    for track in tracks:
        assert track.coverage is coverage
        for steps, weight in zip(track.worlds.steps, track.worlds.weights, strict=True):
            counts[tuple(state_after(FROGS, steps).history)] += weight / 40
    expected = brute_force(state, 0, agent)
    assert set(counts) <= set(expected)
    assert sum(abs(counts[history] - share) for history, share in expected.items()) / 2 < 0.15


def test_following_move_by_move_keeps_each_positions_exact_weight(goofspiel):
    for game in (FROGS, goofspiel):  # whose bids are revealed later
        agent = network_agent(Plain, game)
        model = Model(LoadedPlayer(agent, game))
        tracker = Tracker(game, model, np.random.default_rng(0), 0, only_positions=True)
        for state in random_states(game, 2):
            tracks = tracker.follow([(0, 0), (0, 1)], [state.history_for(0), state.history_for(1)])
            for seat, track in enumerate(tracks):
                listed, totals = frog_agents.beliefs(game, track.history, seat, agent), Counter()
                for each, weight in zip(listed.states, listed.weights, strict=True):
                    totals[each.positions.tobytes()] += weight
                for position, weight in zip(track.worlds.positions, track.worlds.weights, strict=True):
                    totals[position.tobytes()] -= weight
                assert listed.exact and max(map(abs, totals.values())) < 1e-5


def test_four_players_secrets_are_sampled_evenly():
    game = frog_envs.load("flip_over_frog", players=4)
    state = [*random_states(game, 1)][44]
    found = frog_agents.beliefs(game, state.history_for(2), 2, samples=250)
    colours = [each.position["colour"][0] for each in found.states]
    assert sorted(np.bincount(colours, found.weights, 4)) == pytest.approx([0, 1 / 3, 1 / 3, 1 / 3], abs=0.1)
    assert all(each.history_for(2) == state.history_for(2) for each in found.states[:20])


def test_single_draws_of_secret_moves_agree_with_the_list(goofspiel):
    state = after(goofspiel.with_rules(open_bids=False), BIDS)
    counts = Counter(tuple(resampled(state, 1, seed).history) for seed in range(400))
    assert len(counts) > 2 and chi_square_fits(counts, brute_force(state, 1))


class NeverBets:
    def act(self, observation):
        return 0

    def probabilities(self, observations, masks):
        return np.tile([1.0, 0.0], (len(masks), 1))


@pytest.mark.parametrize(
    ("history", "arguments", "cause"),
    [
        ("deal jack", {}, "must be a list of names"),
        (["deal jak"], {}, "step 1 .* is no move or outcome .* did you mean 'deal jack'"),
        (["deal jack", "deal jack"], {}, "step 2 .* cannot happen for seat 0 after the steps before it"),
        (["deal jack", "deal ?", "pass", "pass", "bet"], {}, "step 5 .* cannot happen"),
        (["deal jack", "deal king"], {}, r"step 2 .* would look like 'deal \?' to seat 0"),
        (["deal ?", "deal jack"], {}, "step 1 .* would look like"),
        (["deal jack", "deal ?", "pass", "bet"], {"policy": NeverBets()}, "step 4 .* play as 'NeverBets'"),
        ([], {"policy": "ismcts:5"}, "does not say how likely"),
        ([], {"samples": 0}, "samples must be"),
        ([], {"seat": 2}, "seat must be"),
    ],
)
def test_a_mistake_is_named(kuhn_poker, history, arguments, cause):
    with pytest.raises(FrogError, match=cause):
        frog_agents.beliefs(kuhn_poker, history, **{"seat": 0} | arguments)
