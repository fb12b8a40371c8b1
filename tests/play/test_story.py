import numpy as np
import pytest

import frog_agents
import frog_envs
from frog_envs.records import Record
from frog_play import hints
from frog_play.story import Story


def test_a_tied_deal_is_shown_before_its_rematch(tie):
    game, moves = tie
    story = Story.of(Record(game, ["Ann", "Ann"], [*moves, "colour yellow"]))
    tied, fresh = story.frames[-2:]
    assert tied.tied and tied.state.scores() == [2, 2] and fresh.state.scores() == [0, 0]
    assert story.told(4, 0).endswith("A tie: Ann #0 had 2 red and Ann #1 had 2 yellow. A rematch follows.")
    assert story.told(5, 0).startswith("The rematch begins")


def test_a_stolen_card_is_told_only_to_those_who_saw_it():
    moves = [
        *("aim 1", "land 1", "draw fish", "keep", "aim 4", "land 2", "draw steal", "draw mosquito"),
        *("steal 0", "take fish", "aim 1", "miss"),
    ]
    story = Story.of(Record(frog_envs.load("mosquito_race", players=3), ["A", "B", "C"], moves))
    assert [story.told(index, 2) for index in range(1, 5)] == [
        "A aimed at box 1, landed in 1, reached pad 1 and drew a card.",
        "B aimed at box 4, landed in 2, reached pad 3 and drew 2 cards.",
        "B stole from A and took a card.",
        "C aimed at box 1 and missed.",
    ]
    assert {story.told(3, seat) for seat in (0, 1, None)} == {"B stole from A and took fish."}


def test_without_a_trained_agent_the_hint_says_so_and_finds_the_win(tie):
    game, moves = tie
    state = Record(game, ["A", "B"], moves[:-1]).replay()
    hint = hints.Adviser(game, ["greedy"]).hint(state)
    assert hint.value is None and hint.source.startswith("No trained agent")
    assert hint.moves == {"yellow-up b2 r3": 1}  # it turns the red frog on a2 face down


def test_a_value_is_put_as_a_share_of_the_win():
    assert hints.value_in_words(0, frog_envs.load("mosquito_race", players=4)).endswith("25%.")
    assert hints.value_in_words(0.5, frog_envs.load("mosquito_race")).endswith("75%.")


@pytest.mark.parametrize("name", ["argmax:pretrained", "search:48:pretrained"])
def test_a_hint_gives_the_opponents_own_probabilities(name):
    game = frog_envs.load("flip_over_frog")
    state = game.new_state()
    state.play_chance(0)
    hint = hints.Adviser(game, [name]).hint(state)
    rows = (np.tile(each, (20, 1)) for each in state.observe(0).values())
    moves = [state.move_name(action) for action in frog_agents.load(name, game, 0).act_batch(*rows)]
    assert name in hint.source and hint.moves == pytest.approx(
        {move: moves.count(move) / 20 for move in moves}
    )


def test_a_hint_from_a_network_with_memory_follows_the_seats_earlier_turns(monkeypatch):
    import torch

    class Counter(frog_agents.Network):
        memory_size = 1

        def __init__(self, game):
            super().__init__(game)
            self.logits = torch.nn.Parameter(torch.zeros(game.num_actions))

        def forward(self, observations, memory):
            return self.logits.expand(len(memory), -1), memory[:, 0] / 10, memory + 1

    game = frog_envs.load("mosquito_race")
    agent = frog_agents.load(Counter(game), game)
    monkeypatch.setattr(frog_agents, "load", lambda *_: agent)
    state, adviser = Record(game, ["A", "B"], ["aim 1", "miss"] * 6).replay(), hints.Adviser(game, ["./mine"])
    assert [adviser.hint(state).value for _ in range(2)] == pytest.approx([0.3, 0.3])


def test_a_secret_move_is_told_only_from_the_frame_that_reveals_it(goofspiel):
    moves = ["prize 2", "bid 1", "bid 3", "won by 1", "prize 1", "bid 2"]
    story = Story.of(Record(goofspiel, ["A", "B"], moves))
    assert [story.told(index, 1) for index in (1, 2, 3)] == [
        "A played bid ?.",
        "B played bid 3. Chance: won by 1, prize 1. A had played bid 1.",
        "A played bid ?.",
    ]
    assert story.told(2, 0) == story.told(2, None) == "B played bid 3. Chance: won by 1, prize 1."
    closed = Story.of(Record(goofspiel.with_rules(open_bids=False), ["A", "B"], moves))
    assert closed.told(2, 0) == "B played bid ?. Chance: won by 1, prize 1."


def test_a_game_with_payoffs_ends_with_them(kuhn_poker):
    story = Story.of(Record(kuhn_poker, ["A", "B"], ["deal jack", "deal king", "bet", "bet"]))
    assert story.result() == "Payoffs: A -2, B +2."
