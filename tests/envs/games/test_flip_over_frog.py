"""Each rule on a sketched board. A capital is a face-up frog, and a small letter a face-down one."""

import pytest

import frog_envs
from envs_support import counts, play
from frog_envs import CHANCE, IllegalMoveError

COLOURS = ["red", "yellow", "blue", "green"]


def cells_of(sketch):
    return [row.split() for row in sketch.strip().splitlines()]


def table(sketch, *hands, **rules):
    """Seat 0 to move, with the seats backing red, yellow, blue and green in that order."""
    rows, hands = cells_of(sketch), [hand.split() for hand in hands]
    rules = {"size": len(rows), "players": len(hands), "hand": len(hands[0]), **rules}
    state = frog_envs.load("flip_over_frog", **rules).new_state()
    play(state, ",".join(f"colour {colour}" for colour in COLOURS[: len(hands)]))
    play(state, ",".join(f"draw {tile}" for hand in hands for tile in hand))
    for cell, letters in enumerate(cell for row in rows for cell in row):
        for letter in letters.strip("."):
            side = state.position.up if letter.isupper() else state.position.down
            side["rybg".index(letter.lower())] |= 1 << cell
    return state


def board(state):
    """The board that seat 0, which backs red, observes."""
    seen, size = counts(state, 0), state.game.options.size
    marks = seen["face_up"] + seen["face_down"]
    cells = [
        "".join(letter for letter, mark in zip("RYBGrybg", marks[cell :: size**2], strict=False) if mark)
        for cell in range(size**2)
    ]
    return [[cell or "." for cell in cells[row * size : (row + 1) * size]] for row in range(size)]


EMPTY = ". .\n. ."
RINGED = """
    B B B
    B . B
    B B B"""


def test_colours_are_dealt_in_seat_order_and_then_whole_hands():
    state = frog_envs.load("flip_over_frog").new_state()
    assert state.chances() == {f"colour {colour}": 1 / 4 for colour in COLOURS}
    state.play("colour blue")
    assert state.chances() == {f"colour {colour}": 1 / 3 for colour in ("red", "yellow", "green")}
    play(state, "colour red, draw snake")
    assert (state.chances()["draw snake"], state.chances()["draw red-plus"]) == (3 / 35, 4 / 35)
    play(state, "draw snake, draw snake")
    assert counts(state, 0)["hand_sizes"] == [3, 0]
    state.play("draw snake")
    assert "draw snake" not in state.legal_moves()
    play(state, "draw red-plus, draw red-plus")
    assert (state.player, counts(state, 0)["pile"]) == (0, [30])


def test_the_last_colour_is_still_a_chance_step():
    state = play(frog_envs.load("flip_over_frog", colours=2).new_state(), "colour yellow")
    assert state.chances() == {"colour red": 1.0}


@pytest.mark.parametrize(
    ("tiles", "move", "after"),
    [
        ("classic", "red-plus b2", "B b B / b R b / B b B"),
        ("classic", "red-cross b2", "b B b / B R B / b B b"),
        ("rotating", "red-tee b2", "B b B / b R b / B B B"),
        ("rotating", "red-tee b2 r1", "B b B / B R b / B b B"),
        ("rotating", "red-tee b2 r2", "B B B / b R b / B b B"),
        ("rotating", "red-tee b2 r3", "B b B / b R B / B b B"),
        ("rotating", "red-slash b2", "B B b / B R B / b B B"),
        ("rotating", "red-slash b2 r1", "b B B / B R B / B B b"),
    ],
)
def test_a_frog_flips_the_cells_that_it_points_at(tiles, move, after):
    state = play(table(RINGED, move.split()[0], "snake", tiles=tiles), move)
    assert board(state) == cells_of(after.replace("/", "\n"))


def test_a_flip_turns_a_lone_tile_and_exchanges_a_stack():
    before = """
        .  y  .  .
        Gg .  Bg Y
        .  .  .  .
        .  Y  .  ."""
    after = """
        .  Y  .  .
        Gg R  Gb Y
        .  .  .  .
        .  Y  .  ."""
    assert board(play(table(before, "red-plus", "snake"), "red-plus b2")) == cells_of(after)


def test_arrows_do_not_wrap_round_the_edges():
    before = """
        B B B
        . B B
        B B B"""
    after = """
        b B B
        R b B
        b B B"""
    assert board(play(table(before, "red-plus", "snake"), "red-plus a2")) == cells_of(after)


def test_a_frog_goes_on_an_empty_cell_or_a_face_down_tile():
    before = """
        y  B
        Gb ."""
    after = """
        Ry B
        Gb ."""
    state = table(before, "red-cross", "snake")
    assert state.legal_moves() == ["red-cross a1", "red-cross b2"]
    assert board(play(state, "red-cross a1")) == cells_of(after)


def test_a_snake_eats_a_face_up_frog_and_leaves_the_tile_under_it():
    before = """
        Rb y
        .  G"""
    after = """
        b  y
        .  G"""
    state = table(before, "snake", "red-plus")
    assert state.legal_moves() == ["snake a1", "snake b2"]
    assert board(play(state, "snake a1")) == cells_of(after)


def test_a_hand_of_snakes_with_nothing_to_eat_discards_one_and_draws():
    state = table("y .\n. .", "snake snake", "red-plus red-plus")
    assert state.legal_moves() == ["discard snake"]
    play(state, "discard snake, draw blue-plus")
    assert (state.player, counts(state, 0)["hand"]) == (1, [0, 0, 0, 0, 1, 0, 0, 0, 1])


def test_a_hand_with_a_frog_may_not_discard():
    state = table(EMPTY, "snake red-plus", "red-plus red-plus")
    assert state.legal_moves() == ["red-plus a1", "red-plus b1", "red-plus a2", "red-plus b2"]


@pytest.mark.parametrize(
    ("arrows", "suffixes"),
    [("N E S W", [""]), ("N S", ["", " r1"]), ("N NE S SW", ["", " r1"]), ("NE", ["", " r1", " r2", " r3"])],
)
def test_rotations_with_the_same_arrows_are_one_move(arrows, suffixes):
    tiles = [{"name": "odd", "arrows": arrows.split(), "count": 2}]
    moves = table(EMPTY, "red-odd", "snake", tiles=tiles).legal_moves()
    assert [move for move in moves if "a1" in move] == [f"red-odd a1{suffix}" for suffix in suffixes]


def test_an_empty_pile_gives_no_draw_and_an_empty_hand_ends_the_deal():
    tiles = [{"name": "up", "arrows": ["N"], "count": 1}]
    state = table(EMPTY, "red-up", "yellow-up", tiles=tiles, colours=2, snakes=0)
    assert play(state, "red-up a1").player == 1
    assert play(state, "yellow-up a2").is_over
    assert (state.scores(), state.returns()) == ([0, 1], [-1, 1])


NEARLY_FULL = """
    . R
    Y b"""


def test_a_full_board_ends_the_deal_after_the_draw_though_the_mover_has_a_snake():
    state = play(table(NEARLY_FULL, "red-cross snake", "blue-plus blue-plus"), "red-cross a1")
    assert state.player == CHANCE
    assert play(state, "draw snake").is_over
    assert (state.scores(), state.returns(), state.legal_moves()) == ([2, 1], [1, -1], [])


def test_on_a_full_board_the_next_player_must_play_a_snake():
    state = play(table(NEARLY_FULL, "red-cross red-cross", "blue-plus snake"), "red-cross a1, draw snake")
    assert state.legal_moves() == ["snake a1", "snake b1", "snake a2", "snake b2"]
    assert state.returns() == [0, 0]


def test_a_colour_that_nobody_holds_does_not_compete():
    state = play(table(". G\nY g", "green-cross", "blue-plus"), "green-cross a1, draw snake")
    assert (state.scores(), state.returns()) == ([0, 1], [-1, 1])


@pytest.mark.parametrize(("head_start", "returns"), [(0, [-1, 1]), (1, [0, 0]), (2, [1, -1])])
def test_a_head_start_counts_as_frogs_of_the_first_seat(head_start, returns):
    state = table(". G\nY g", "green-cross", "blue-plus", head_start=head_start, rematches=0)
    assert (f"head start of {head_start}" in state.describe(1)) == bool(head_start)
    assert ("head start" in state.game.rules_text()) == ("head start" in state.to_svg(1)) == bool(head_start)
    play(state, "green-cross a1, draw snake")
    assert (state.scores(), state.returns()) == ([head_start, 1], returns)
    assert state.game.max_score == 4 + head_start


def test_a_tie_by_the_head_start_brings_a_rematch_without_it():
    state = play(table(". G\nY g", "green-cross", "blue-plus", head_start=1), "green-cross a1, draw snake")
    assert (state.player, state.position.rematches_left) == (CHANCE, 0)
    state.play_chance(0)
    assert state.scores() == [0, 0]
    assert "head start" not in state.describe(1) + state.to_svg(1)
    assert "except in a rematch" in state.game.rules_text()


def test_a_shared_lead_starts_a_rematch_with_nothing_left_of_the_deal():
    state = play(table(". R\nY g", "blue-cross", "blue-plus", rematches=2), "blue-cross a1, draw snake")
    fresh = frog_envs.load("flip_over_frog", size=2, hand=1, rematches=1).new_state()
    for move in ("colour green", "colour red", "draw snake", "draw blue-cross", "discard snake"):
        assert (state.player, state.chances()) == (fresh.player, fresh.chances())
        assert counts(state, 1) == counts(fresh, 1)
        state.play(move)
        fresh.play(move)


def test_with_no_rematch_left_the_leaders_share_the_win():
    state = play(
        table(". R\nY g", "green-cross", "blue-plus", "blue-plus", rematches=0), "green-cross a1, draw snake"
    )
    assert (state.scores(), state.returns()) == ([1, 1, 0], [0.25, 0.25, -0.5])


def test_a_tie_for_second_place_is_no_rematch():
    state = play(table(NEARLY_FULL, "red-cross", "blue-plus", "blue-plus"), "red-cross a1, draw snake")
    assert (state.is_over, state.scores(), state.returns()) == (True, [2, 1, 1], [1, -0.5, -0.5])


def three_moves_in(**rules):
    """Seat 0 backs blue and seat 1 yellow. Red was hidden, and the green that hid it was eaten.

    r .
    . .
    """
    state = frog_envs.load("flip_over_frog", size=2, hand=1, **rules).new_state()
    play(state, "colour blue, colour yellow, draw red-plus, draw green-cross")
    return play(state, "red-plus a1, draw snake, green-cross b2, draw blue-plus, snake b2, draw red-cross")


def test_an_observation_puts_the_own_seat_and_colour_first():
    assert counts(three_moves_in(), 1) == {  # yellow, blue, green, red
        "face_up": [0] * 16,
        "face_down": [0] * 12 + [1, 0, 0, 0],
        "covered": [1, 0, 0, 0],
        "hand": [0, 0, 1, 0, 0, 0, 0, 0, 0],
        "unseen": [4, 4, 3, 4, 4, 3, 3, 4, 3],
        "placed": [0, 0, 1, 0, 0, 0, 0, 1],
        "raised": [0] * 8,
        "lowered": [0, 0, 0, 1, 0, 0, 1, 0],
        "hand_sizes": [1, 1],
        "pile": [31],
        "rematches": [1],
        "colour": [0, 1, 0, 0],
        "seat": [0, 1],
        "to_move": [1, 0],
    }


def test_without_memory_only_a_glance_at_the_table_is_observed():
    state = play(three_moves_in(memory=False), "blue-plus b1, draw snake")  # turns the red frog up
    seen = counts(state, 1)
    assert not any(seen["face_down"] + seen["placed"] + seen["raised"] + seen["lowered"])
    assert seen["unseen"] == [4, 4, 3, 4, 4, 4, 3, 4, 3]
    assert counts(three_moves_in(memory=False), 1)["covered"] == [1, 0, 0, 0]


def test_turning_a_frog_up_is_credited_to_the_mover():
    assert counts(play(three_moves_in(), "blue-plus b1"), 1)["raised"] == [0, 0, 0, 1, 0, 0, 0, 0]


def test_actions_start_at_the_own_colour_and_names_do_not():
    state = three_moves_in()
    names = [state.move_name(action) for action in (0, 1, 4, 8, 24, 32, 36)]
    assert names[:4] == ["yellow-plus a1", "yellow-plus b1", "yellow-cross a1", "blue-plus a1"]
    assert names[4:] == ["red-plus a1", "snake a1", "discard snake"]


def test_a_tile_that_is_not_held_cannot_be_played():
    with pytest.raises(IllegalMoveError, match="legal moves: blue-plus a1, blue-plus b1"):
        three_moves_in().play("red-cross a1")


@pytest.mark.parametrize("rematches", [0, 1])
def test_a_history_shows_the_colours_once_their_deal_has_ended(rematches):
    tiles = [{"name": "up", "arrows": ["N"], "count": 1}]
    state = table(EMPTY, "red-up", "yellow-up", tiles=tiles, colours=2, snakes=0, rematches=rematches)
    state.play("red-up a1")
    assert state.history_for(1) == ["colour ?", "colour yellow", "draw ?", "draw yellow-up", "red-up a1"]
    state.play("yellow-up b1")
    assert state.history_for(1)[:3] == ["colour red", "colour yellow", "draw ?"]
    if rematches:
        assert play(state, "colour yellow").history_for(1)[-1] == "colour ?"
