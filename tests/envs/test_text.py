"""The rules in words, prompts, and the reading of replies."""

import re

import pytest

import frog_envs
from envs_support import EXTREMES, extreme, play
from frog_envs import IllegalMoveError


def rules_text(name, **rules):
    return frog_envs.load(name, **rules).rules_text()


@pytest.fixture
def opening():
    state = frog_envs.load("flip_over_frog").new_state()
    hands = "draw red-plus, draw snake, draw red-plus, draw green-cross, draw green-cross, draw green-cross"
    return play(state, f"colour red, colour blue, {hands}")


def test_the_rules_say_where_each_tile_points():
    assert "4 plus frogs, pointing up, right, down and left." in rules_text("flip_over_frog")
    hook = [{"name": "hook", "arrows": ["N", "SE"], "count": 1}]
    text = rules_text("flip_over_frog", tiles=hook, hand=1)
    assert (
        "1 hook frog, pointing up and down-right; as r1, right and down-left; as r2, down and up-left" in text
    )
    assert "plus" not in text


@pytest.mark.parametrize(
    ("name", "rules", "said", "unsaid"),
    [
        ("flip_over_frog", {"snakes": 0}, "every cell shows a frog.", "snake"),
        ("flip_over_frog", {"colours": 2, "size": 6}, "to f6", "blue"),
        ("flip_over_frog", {"rematches": 0}, "share the win", "again"),
        ("flip_over_frog", {"memory": False}, "you must remember", "perfect memory"),
        ("mosquito_race", {}, "never less than 0", '"jump"'),
        ("mosquito_race", {"aiming": False, "miss": 0}, '"jump"', "aim|miss"),
        ("mosquito_race", {"deck": {"steal": 0}, "bonus": 0}, "2 swap", "steal|then adds"),
        ("mosquito_race", {"swap": "any", "accuracy": 0.75}, "ahead or behind", "nearest|Otherwise"),
    ],
)
def test_the_rules_follow_the_options(name, rules, said, unsaid):
    text = rules_text(name, **rules)
    assert said in text and not re.search(unsaid, text)


@pytest.mark.parametrize("label", EXTREMES)
def test_every_move_that_the_rules_quote_exists(label):
    game = extreme(label)
    quoted = set(re.findall(r'"([^"]+)"', game.rules_text()))
    assert quoted and quoted <= set(game.engine.step_names)


def test_a_game_without_its_own_text_tells_its_docstring_and_options(edited_dice):
    game = edited_dice("def rules_text", "def unused", "(Game):\n", '(Game):\n    """Bid or call."""\n')({})
    assert game.rules_text() == "Bid or call.\n\nThe rule options are: players = 2, sides = 6."


def test_a_prompt_holds_what_the_seat_has_seen_and_its_moves(opening):
    state = play(opening, "red-plus b2, draw yellow-plus")
    mover, waiting = state.prompt(1), state.prompt(0)
    assert state.game.rules_text() in mover and state.describe(1) in mover
    assert "player_0: red-plus b2; draw ?" in mover and "yellow-plus" not in mover
    assert ", ".join(state.legal_moves()) in mover
    assert "player_0 (you): red-plus b2; draw yellow-plus" in waiting
    assert "green-cross" not in waiting and waiting.endswith("It is not your turn.")


@pytest.mark.parametrize(
    "reply",
    [
        "red-plus b2",
        "  RED-PLUS   B2.\n",
        '"red-plus b2".',
        "\u201cred-plus b2.\u201d",
        "**red-plus** `b2`",
        "red - plus b 2",
        "Not [red-plus a1] but\n[ _Red-Plus B2_ ], as red-plus c3 loses.",
        r"\[red-plus b2\]",
        "<think>[red-plus a1] is poor.</think>\nred-plus b2",
        "[red-plus a1] is poor.</think> red-plus b2",  # the chat template opened the block
        "[red-plus b2] <Thinking>or [red-plus a1]?</Thinking>",
        "[THINK]a[/THINK] [red-plus b2] <think>or [red-plus a1]",
    ],
)
def test_a_reply_is_forgiven_its_dress(opening, reply):
    assert opening.parse_move(reply) == "red-plus b2"


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("I play red-plus b2", "is not the name of a move"),
        ("[red-plus b2] or []", "'' is not the name of a move"),
        ("[red-plus b2, red-plus c3]", "is not the name of a move"),
        ("<think>[red-plus b2] is poor, so", "is not the name of a move"),
        ("<think>[red-plus b2]</think>", "is not the name of a move"),
        ("[red-plus b2] is poor.</think> I pass.", "is not the name of a move"),
        ("<think>a <think>b</think> [red-plus b2]</think>", "is not the name of a move"),
        ("[5]", "is not the name of a move"),
        ("[draw snake]", "is not the name of a move"),
        ("[Snake b2]", "'Snake b2' is illegal for seat 0"),
        (None, "must be text, not None"),
    ],
)
def test_a_move_is_never_guessed(opening, reply, reason):
    with pytest.raises(IllegalMoveError, match=reason):
        opening.parse_move(reply)


def test_names_that_differ_only_in_spacing_stay_apart(edited_dice):
    state = edited_dice('f"bid {quantity}-{face}"', 'f"bid {10 * quantity - 9} {face}"')(
        {"sides": 12}
    ).new_state()
    state.play_chance(0)
    assert [state.parse_move(reply) for reply in ("*bid 1 12*", "bid 11 2.")] == ["bid 1 12", "bid 11 2"]
    with pytest.raises(IllegalMoveError, match="not the name of a move"):
        state.parse_move("bid112")


def test_play_takes_a_name_in_capitals(opening):
    assert opening.action_of("Red-Plus B2") == opening.action_of("red-plus b2")
    opening.play("RED-PLUS  B2")
    assert opening.history[-1] == "red-plus b2"
