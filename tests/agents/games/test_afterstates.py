import numpy as np
import pytest
import torch

import frog_agents
import frog_envs
from frog_agents.games.flip_over_frog.features.afterstates import ColourFacts, TableFacts
from frog_agents.games.flip_over_frog.features.describer import FeatureDescriber
from frog_agents.games.flip_over_frog.features.endgame import can_solve
from frog_agents.games.flip_over_frog.network import Counts, FrogNetwork
from frog_agents.networks.afterstate_network import AfterstateInputs
from frog_envs.engine.structs import dtype_of

LARGEST = [{"name": name, "arrows": ["N", "SE"], "count": 8} for name in "abcd"]
RULES = [
    {},
    {"size": 3, "colours": 3, "snakes": 12, "hand": 4, "head_start": 2},
    {"players": 4, "tiles": "rotating"},
    {"players": 3, "colours": 3, "memory": False},
    {"size": 2, "colours": 2, "snakes": 16, "hand": 1},
    {"size": 6, "tiles": LARGEST, "hand": 2},
]


def compiled_counts(describer, observations, rows, actions):
    ((_, table, colours),) = describer.by_colour(observations, rows, actions)
    return table, colours


def named(counts, facts):
    wide = dtype_of(facts)
    one_lane = np.dtype((np.record, [(name, np.float32, wide[name].shape[:-1]) for name in wide.names]))
    padded = np.zeros(one_lane.itemsize // 4, np.float32)
    padded[: len(counts)] = counts
    return padded.view(one_lane)[0]


@pytest.mark.parametrize("rules", RULES)
def test_the_compiled_counts_are_those_of_the_tensors(rules):
    game = frog_envs.load("flip_over_frog", **rules)
    batch, agent = frog_envs.Batch(game, 3, 0), frog_agents.load("random", game, 0)
    inputs = AfterstateInputs(FeatureDescriber(game))
    for _ in range(90):
        or_none = torch.from_numpy(np.pad(batch.masks, [(0, 0), (0, 1)], constant_values=1))
        moves = (torch.from_numpy(batch.observations), *or_none.nonzero().flip(0)[::5].unbind(1))
        ((_, fast),) = inputs.in_parts(*moves)
        torch.testing.assert_close(fast, inputs.tensors(*moves), atol=1e-5, rtol=0)
        batch.step(agent.act_batch(batch.observations, batch.masks))


def test_a_rematch_is_counted_without_the_head_start():
    fair, plain = (frog_envs.load("flip_over_frog", head_start=frogs) for frogs in (1, 0))
    batch = frog_envs.Batch(fair, 2, 0)
    observations = torch.tensor(batch.observations)
    observations[1, fair.observation_fields["rematches"]] = 0
    moves = observations, torch.arange(2), torch.tensor(batch.masks.argmax(1))
    ahead, level = (AfterstateInputs(FeatureDescriber(game)) for game in (fair, plain))
    ((_, fast),) = ahead.in_parts(*moves)
    for counts in (fast, ahead.tensors(*moves)):
        assert torch.isclose(counts, level.tensors(*moves), atol=1e-5).all(1).tolist() == [False, True]


def test_the_counts_of_a_hand_worked_move():
    # Red plays red-plus b1, which turns the blue frog on a1 face down:   b R
    #                                                                     . Y
    # and yellow's on b2 face up again.
    game = frog_envs.load("flip_over_frog", size=2, hand=1)
    state = game.new_state()
    deal = ["colour red", "colour blue", "draw yellow-plus", "draw blue-cross"]
    for move in [*deal, "yellow-plus b2", "draw red-plus", "blue-cross a1", "draw snake"]:
        state.play(move)
    seen, action = torch.from_numpy(state.observe(0)["observation"][None]), state.action_of("red-plus b1")
    table, colours = compiled_counts(Counts(game, False), seen, torch.tensor([0]), torch.tensor([action]))
    table, (red, yellow, blue, _) = (
        named(table[0], TableFacts),
        (named(c, ColourFacts) for c in colours[:, 0]),
    )
    assert (table.free, table.lone, table.hidden, table.stacks, table.tiles_left) == (2, 2, 1, 0, 33)
    assert [(each.score, each.own_is_ahead) for each in (red, yellow, blue)] == [(1, 0), (1, 0), (0, 1)]
    assert (red.frogs[0].tolist(), blue.frogs[3].tolist()) == ([0, 0, 1, 0], [0, 1, 0, 0])
    assert [each.deeds.tolist() for each in (red, yellow, blue)] == [[1, 0, 0], [1, 1, 0], [0, 0, 1]]
    # A plus on a1 turns red down, and one on a2 turns blue up and yellow down.
    assert (blue.shapes[0].tolist(), yellow.shapes[0].tolist()) == ([0, 4, -1, -1], [0, 3, -1, 1])


@pytest.mark.parametrize(("players", "colours"), [(2, 2), (2, 4), (3, 4), (4, 4)])
def test_the_secret_to_guess_is_the_rivals_colours(players, colours):
    game = frog_envs.load("flip_over_frog", players=players, colours=colours)
    batch, network = frog_envs.Batch(game, 50, 0), FrogNetwork(game, 4, 1)
    batch.step(batch.masks.argmax(1))
    assignments = network.colours_of.numpy()[network.labels(batch.positions)]
    for position, assignment in zip(batch.positions, assignments, strict=True):
        backed = np.roll(position.colour[:players], -1)  # seat 1 is to move
        assert ((backed[0] + 1 + assignment) % colours).tolist() == backed[1:].tolist()


@pytest.mark.parametrize("head_start", [0, 1])
def test_the_lookahead_is_what_playing_out_the_moves_gives(head_start):
    game = frog_envs.load("flip_over_frog", rematches=0, head_start=head_start)
    agent, describer, checked = frog_agents.load("expert", game, 0), Counts(game, True), 0
    outcomes = set()

    def leads(state, seat, *choices):
        """Over each other colour, after as many moves as there are choices."""
        if state.is_over or not choices:
            scores = (
                state.observe(seat)["observation"][game.observation_fields["face_up"]].reshape(4, -1).sum(1)
            )
            return scores[0] - scores[1:] + (-head_start if seat else head_start)
        return choices[0]([leads(played(state, move), seat, *choices[1:]) for move in state.legal_moves()], 0)

    def played(state, move):
        after = state.copy()
        after.play(move)
        return after

    for seed in range(4):
        batch = frog_envs.Batch(game, 1, seed, restart=False)
        while not batch.done[0]:
            if batch.positions["pile_size"][0] == 0:  # so the unseen tiles are the rival's hand
                state, seat, seen = batch.state(0), batch.player[0], torch.from_numpy(batch.observations)
                for move in state.legal_moves()[::3]:
                    action, after = torch.tensor([state.action_of(move)]), played(state, move)
                    table, colours = compiled_counts(describer, seen, torch.tensor([0]), action)
                    if checked % 4 == 0:
                        in_torch = describer.tensors.counts(seen, torch.tensor([0]), action)[1]
                        torch.testing.assert_close(in_torch, colours, atol=1e-5, rtol=0)
                    table, counts = named(table[0], TableFacts), colours[1:, 0].numpy()
                    assert counts[:, -9].tolist() == leads(after, seat, np.min).tolist()
                    assert counts[:, -5].tolist() == leads(after, seat, np.min, np.max).tolist()
                    if after.position.hand_size.sum() <= 4 and table.free <= 8:
                        best_play = leads(after, seat, np.min, np.max, np.min, np.max)
                        assert counts[:, -1].tolist() == np.sign(best_play).tolist()
                        outcomes |= set(counts[:, -1].tolist())
                    else:
                        assert not counts[:, -1].any()
                    checked += 1
            batch.step(agent.act_batch(batch.observations, batch.masks))
    assert checked > 30 and outcomes == {-1, 0, 1}


def test_an_ending_is_solved_only_where_both_hands_are_known_and_moves_are_few():
    assert all(can_solve(frog_envs.load("flip_over_frog", **rules)) for rules in ({}, {"size": 3, "hand": 6}))
    for rules in ({"players": 3}, {"memory": False}, {"hand": 2}, {"size": 5}, {"tiles": "rotating"}):
        assert not can_solve(frog_envs.load("flip_over_frog", **rules))
