"""Each rule and card on a sketched track: start, pads and finish, with seats' numbers for their pawns."""

import random

import pytest

import frog_envs
from envs_support import CARDS, counts, play
from frog_envs import CHANCE
from frog_envs.games.mosquito_race.rules import pad_reached


def race(sketch, *hands, flowers=None, **rules):
    """Seat 0 to jump. `flowers` is sketched like the pawns; by default there are none."""
    pads = sketch.split()
    pawns = {int(seat): pad for pad, seats in enumerate(pads) for seat in seats.strip(".")}
    track = [pad.count("*") for pad in (flowers or sketch).split()[1:-1]]
    state = frog_envs.load("mosquito_race", players=len(pawns), track=track, **rules).new_state()
    position = state.position
    for seat, pad in pawns.items():
        position.pawn[seat] = pad
        if pad == len(pads) - 1:
            position.first_home = seat
    for seat, hand in enumerate(hands):
        for card in map(CARDS.index, hand.split()):
            position.cards[seat, card] += 1
            position.pile[card] -= 1
            position.hand_size[seat] += 1
            position.pile_size -= 1
    return state


def at_card_step(*arguments, **rules):
    return play(race(*arguments, **rules), "aim 1, miss")


def pawns(state):
    progress = counts(state, 0)["progress"]
    pads = range(len(state.game.options.track) + 2)
    return " ".join("".join(str(s) for s, at in enumerate(progress) if at == pad) or "." for pad in pads)


def hand(state, seat):
    held = zip(CARDS, counts(state, seat)["cards"], strict=True)
    return " ".join(card for card, count in held for _ in range(count))


@pytest.mark.parametrize(
    ("rules", "move", "odds"),
    [
        ({}, "aim 2", {"land 1": 0.1, "land 2": 0.45, "land 3": 0.1, "land 4": 0.1, "miss": 0.25}),
        (
            {"aiming": False, "boxes": [5, 2], "miss": 0.8},
            "jump",
            {"land 5": 0.1, "land 2": 0.1, "miss": 0.8},
        ),
        ({"accuracy": 1, "miss": 0}, "aim 3", {"land 3": 1}),
        ({"accuracy": 0.7, "miss": 0.3}, "aim 3", {"land 3": 0.7, "miss": 0.3}),
        ({"accuracy": 0.7 + 5e-10, "miss": 0.3}, "aim 3", {"land 3": 0.7, "miss": 0.3}),
        ({"accuracy": 0, "miss": 0, "boxes": [1, 9]}, "aim 1", {"land 9": 1}),
    ],
)
def test_a_jump_scatters(rules, move, odds):
    state = play(frog_envs.load("mosquito_race", **rules).new_state(), move)
    assert state.chances() == pytest.approx(odds)


@pytest.mark.parametrize(
    ("before", "landing", "after"),
    [
        ("01 . . . . . .", "land 2", "1 . 0 . . . ."),
        ("0 . 1 . . . .", "land 2", ". . 1 0 . . ."),
        ("0 1 2 . 3 . .", "land 2", ". 1 2 . 3 0 ."),
        ("1 . . . . 0 .", "land 4", "1 . . . . . 0"),
        (". . . . 0 1 .", "land 1", ". . . . . 1 0"),
        ("2 . . . . 0 1", "land 1", "2 . . . . . 01"),
        ("1 . 0 . . . .", "miss", "1 . 0 . . . ."),
    ],
)
def test_a_pawn_hops_over_occupied_pads_and_needs_no_exact_count(before, landing, after):
    assert pawns(play(race(before), f"aim 1, {landing}")) == after


@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.parametrize("pads", [4, 60])
def test_a_crowd_is_hopped_over_either_way_and_at_both_ends_of_the_track(players, pads):
    game = frog_envs.load("mosquito_race", players=players, track=[0] * pads)
    position, finish, luck = game.new_state().position, pads + 1, random.Random(0)
    for _ in range(300):
        first = luck.choice([0, finish - 5])
        position.pawn[:players] = places = [luck.randint(first, first + 5) for _ in range(players)]
        ahead = [pad for pad in range(places[0] + 1, finish) if pad not in places] + [finish] * 12
        behind = [pad for pad in range(places[0] - 1, 0, -1) if pad not in places] + [0] * 3
        reached = [pad_reached(game.engine.setups[0], position, 0, hops) for hops in (1, 2, 3, 12, -3)]
        assert reached == [*ahead[:3], ahead[11], behind[2]], places


def test_each_flower_gives_a_card_and_a_card_just_drawn_may_be_played():
    state = play(race("01 . . . . .", flowers=". . ** . . ."), "aim 2, land 2")
    assert state.chances()["draw mosquito"] == 30 / 48
    assert play(state, "draw fish").chances()["draw fish"] == 7 / 47
    assert play(state, "draw release").legal_moves() == ["keep", "release"]


def test_a_miss_draws_nothing_and_an_empty_hand_has_no_card_step():
    assert play(race("1 0 . . . .", flowers=". *** . . . ."), "aim 1, miss").player == 1


def test_any_card_at_all_brings_the_card_step():
    state = at_card_step("01 . . . . .", "mosquito")
    assert (state.player, state.legal_moves()) == (0, ["keep"])
    assert (play(state, "keep").player, hand(state, 0)) == (1, "mosquito")


def test_an_empty_pile_gives_nothing():
    deck = {**dict.fromkeys(CARDS, 0), "fish": 1}
    state = play(race("01 . . . . .", flowers=". *** *** . . .", deck=deck), "aim 1, land 1")
    assert state.chances() == {"draw fish": 1}
    assert play(state, "draw fish, keep, aim 1, land 1").player == 0


def test_steal_takes_any_card_at_random():
    state = play(at_card_step("01 . . . . .", "steal steal", "mosquito mosquito fish again"), "steal 1")
    assert state.chances() == {"take mosquito": 0.5, "take fish": 0.25, "take again": 0.25}
    state.play("take again")
    assert (hand(state, 0), hand(state, 1)) == ("steal again", "mosquito mosquito fish")
    assert state.player == 1  # one card a turn


def test_steal_needs_a_victim_who_holds_a_card_and_has_not_finished():
    state = at_card_step("0 1 2 . . 3", "steal", "", "fish", "mosquito")
    assert state.legal_moves() == ["keep", "steal 2"]


def test_swap_changes_places_with_the_nearest_pawn_ahead_and_only_the_player_draws():
    state = at_card_step("3 0 . 2 1 .", "swap", flowers=". *** . * . .")
    assert state.legal_moves() == ["keep", "swap 2"]
    play(state, "swap 2, draw back")
    assert (pawns(state), hand(state, 0), hand(state, 2), state.player) == ("3 2 . 0 1 .", "back", "", 1)


@pytest.mark.parametrize(
    ("swap", "sketch", "targets"),
    [
        ("next", ". 1 . 0 . .", []),
        ("next", "2 . . 0 . 1", []),
        ("next", "01 . . 2 . .", [2]),
        ("any", "1 2 0 . 3 .", [1, 2, 3]),
        ("any", "01 . 2 . . 3", [2]),
    ],
)
def test_whom_a_swap_may_choose(swap, sketch, targets):
    assert at_card_step(sketch, "swap", swap=swap).legal_moves()[1:] == [f"swap {seat}" for seat in targets]


def test_swap_any_may_go_back_to_the_start():
    state = play(at_card_step("1 . . 0 . .", "swap", flowers=". * * * * .", swap="any"), "swap 1")
    assert (pawns(state), state.player) == ("0 . . 1 . .", 1)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("1 . . . . 0 .", "1 . 0 . . . ."),
        (". . . 1 . 0 .", ". 0 . 1 . . ."),
        ("1 . 0 . . . .", "01 . . . . . ."),
        (". 1 . . 0 . .", "0 1 . . . . ."),
    ],
)
def test_back_goes_three_free_pads_and_stops_at_the_start(before, after):
    assert pawns(play(at_card_step(before, "back"), "back")) == after


def test_back_draws_for_the_pad_reached_and_ends_the_turn():
    state = play(at_card_step("1 . . . 0 .", "back", flowers=". ** . . . ."), "back, draw again, draw fish")
    assert (hand(state, 0), state.player) == ("fish again", 1)


def test_back_cannot_be_played_at_the_start():
    assert at_card_step("01 . . . . .", "back").legal_moves() == ["keep"]


def test_again_is_a_whole_turn_with_its_own_card_step():
    state = play(at_card_step("01 . . . . .", "again again"), "again")
    assert (state.player, state.legal_moves()) == (0, ["aim 1", "aim 2", "aim 3", "aim 4"])
    assert play(state, "aim 1, land 1").legal_moves() == ["keep", "again"]


def test_release_throws_away_one_fish_and_needs_one():
    assert at_card_step("01 . . . . .", "release mosquito").legal_moves() == ["keep"]
    state = play(at_card_step("01 . . . . .", "release release fish fish"), "release")
    assert (hand(state, 0), state.player, counts(state, 0)["pile"]) == ("fish release", 1, [44])


@pytest.mark.parametrize("swap", ["next", "any"])
def test_a_pawn_that_has_just_finished_may_only_steal_or_release(swap):
    state = play(
        race(". 1 . . 0 .", "fish steal swap back again release", "fish", swap=swap), "aim 1, land 1"
    )
    assert state.legal_moves() == ["keep", "release", "steal 1"]


def test_after_the_first_finish_everyone_else_has_one_turn_and_no_bonus():
    state = play(race("0 . . 2 1 ."), "aim 1, miss, aim 1, land 1")
    assert play(state, "aim 4, land 4").player == 0
    assert play(state, "aim 1, miss").is_over
    assert (state.scores(), state.returns()) == ([0, 2, 0], [-0.5, 1, -0.5])


def test_again_adds_a_turn_to_the_last_one():
    state = play(at_card_step("0 . . . . 1", "again"), "again, aim 1")
    assert state.player == CHANCE
    assert play(state, "miss").is_over


@pytest.mark.parametrize(
    ("hands", "scores", "returns"),
    [
        (["mosquito " * 4 + "fish", "steal", ""], [3, 2, 0], [1, -0.5, -0.5]),
        (["fish", "fish fish fish", "mosquito"], [0, 2, 1], [-0.5, 1, -0.5]),
        (["mosquito mosquito", "", "fish"], [2, 2, 0], [0.25, 0.25, -0.5]),
        (["mosquito mosquito", "", "mosquito mosquito"], [2, 2, 2], [0, 0, 0]),
    ],
)
def test_a_score_is_mosquitoes_less_fish_but_not_below_zero_and_then_the_bonus(hands, scores, returns):
    state = play(at_card_step("02 . . . . 1", *hands), "keep")
    assert (state.is_over, state.scores(), state.returns()) == (True, scores, returns)


def test_an_observation_puts_the_own_seat_first():
    state = at_card_step("2 . 0 . 1 .", "steal back", "fish mosquito", flowers=". ** . *** . .", boxes=[1, 2])
    play(state, "steal 1, take fish")
    assert counts(state, 1) == {
        "pawns": [0, 0, 0, 0, 1, 0, 1, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0],
        "progress": [4, 0, 2],
        "flowers": [0, 0, 0],
        "cards": [1, 0, 0, 0, 0, 0, 0],
        "known": [0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0],
        "unseen": [29, 7, 1, 2, 2, 2, 2],
        "hand_sizes": [1, 0, 2],
        "pile": [44],
        "first_home": [0, 0, 0],
        "card_step": [0],
        "seat": [0, 1, 0],
        "to_move": [1, 0, 0],
    }
    assert counts(state, 2)["flowers"] == [2, 3, 0]
    assert not any(counts(state, 2)["known"])


def test_flowers_ends_with_the_pad_that_back_would_reach():
    assert counts(race("1 . . . 0 .", flowers=". ** . . . ."), 0)["flowers"] == [0, 0, 0, 0, 2]


def test_steal_and_swap_actions_count_seats_from_the_next_to_play():
    state = play(race("012 . . . . ."), "aim 1, miss")
    names = [state.move_name(action) for action in range(4, state.game.num_actions)]
    assert names == ["keep", "back", "again", "release", "steal 2", "steal 0", "swap 2", "swap 0"]


def test_a_history_shows_a_theft_to_the_thief_and_the_victim_only():
    state = frog_envs.load("mosquito_race", players=3, track=[1] * 4).new_state()
    play(state, "aim 1, land 1, draw fish, keep, aim 1, land 1, draw steal, steal 0, take fish")
    assert [state.history_for(seat)[2::4] + state.history_for(seat)[-1:] for seat in range(3)] == [
        ["draw fish", "draw ?", "take fish"],
        ["draw ?", "draw steal", "take fish"],
        ["draw ?", "draw ?", "take ?"],
    ]
