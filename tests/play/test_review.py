import json

import numpy as np
import pytest

import frog_agents
import frog_envs
from frog_envs import FrogError
from frog_envs.records import Record
from frog_play.review import ReviewedMove, review

pytestmark = pytest.mark.usefixtures("quick_fit")

FROGS = ["colour red", "colour {0}", *["draw red-plus"] * 3, "draw blue-cross", *["draw {0}-plus"] * 2]
FROGS += ["red-plus b2", "draw snake", "blue-cross d4", "draw {0}-cross", "snake b2"]
RACE = ["aim 1", "miss", "aim 3", "land 3", "draw {}", "draw {}", "keep", "aim 2"]


def state_of(game, moves):
    return Record(game, ["a"] * game.players, moves).replay()


def filled(moves, secrets):
    return "|".join(moves).format(*secrets).split("|")


def verdicts(game, moves, judge=None):
    return [move for move in review(state_of(game, moves), judge).moves if move.seat == 0]


@pytest.mark.parametrize("judge", [None, "expert"])
@pytest.mark.parametrize(
    ("name", "moves", "secrets", "others"),
    [
        ("flip_over_frog", FROGS, ["yellow"], ["green"]),
        ("mosquito_race", RACE, ("mosquito", "mosquito"), ("fish", "steal")),
    ],
)
def test_other_secrets_give_the_same_verdicts(name, moves, secrets, others, judge):
    game = frog_envs.load(name)
    first, second = (verdicts(game, filled(moves, each), judge) for each in (secrets, others))
    assert first == second and len(first) == 2 and any(move.cost > 0 for move in first)


def test_a_rater_is_simply_asked():
    game = frog_envs.load("flip_over_frog", players=3)
    state = game.new_state()
    state.play_chance(0)
    seen, move = state.observe(0), state.legal_moves()[0]
    ratings = frog_agents.load("pretrained", game).move_values(*(each[None] for each in seen.values()))[0]
    rated = {name: ratings[state.action_of(name)] for name in state.legal_moves()}
    (verdict,) = verdicts(game, [*state.history, move], "search:200:pretrained")
    assert verdict.best == max(rated, key=rated.get)
    assert verdict.cost == pytest.approx((rated[verdict.best] - rated[move]) * 2 / 3, abs=1e-6)


def test_a_users_agent_may_rate_moves(own_agents):
    (verdict,) = verdicts(frog_envs.load("mosquito_race"), ["aim 1"], "python:table_guests:Rates")
    assert (verdict.best, verdict.cost) == ("aim 4", pytest.approx(0.15))


def test_a_missed_win_costs_all_of_it(tie):
    game, moves = tie
    game = game.with_rules(rematches=0)
    missed, found = (review(state_of(game, [*moves[:-1], last])) for last in (moves[-1], "yellow-up b2 r3"))
    assert missed.moves[-1] == ReviewedMove(10, 1, moves[-1], "yellow-up b2 r3", 0.5, 0.0, False)
    assert missed.worst_first[0].cost >= 0.5 and missed.moves[-1].grade == "blunder"
    assert found.moves[-1].cost == 0 and found.win_chances[-1].tolist() == [0, 1]


def test_a_rivals_bad_cards_are_good_luck():
    game = frog_envs.load("mosquito_race")
    lucky, unlucky = (review(state_of(game, filled(RACE, [card] * 2))).luck for card in ("fish", "mosquito"))
    assert lucky[0] > unlucky[0] and sum(lucky) == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("dice", ["liars_dice", "bare_dice"])
def test_an_outside_game_is_judged_by_what_the_seat_knew(request, dice):
    """With a wild six in hand, "one five" is true whatever the other die shows, so calling it loses."""
    game = request.getfixturevalue(dice)
    calls = [review(state_of(game, [f"roll {die}", "roll 6", "bid 1-5", "liar"])).moves[-1] for die in (1, 5)]
    assert calls[0] == calls[1] and calls[0].grade == "blunder"
    # Against "two sixes", the only move is the call.
    last = review(state_of(game, ["roll 1", "roll 2", "bid 2-6", "liar"])).moves[-1]
    assert last.forced and last.cost == 0


def test_a_cost_within_its_sampling_error_is_no_mistake():
    grades = [
        ReviewedMove(1, 0, "a", "b", *each, False).grade for each in ((0.05, 0.06), (0.05, 0.01), (0.02, 0))
    ]
    assert grades == [None, "mistake", None]


def test_an_agent_with_memory_cannot_judge(own_agents):
    with pytest.raises(FrogError, match="cannot be a judge"):
        review(frog_envs.load("mosquito_race").new_state(), "python:table_guests:Rambles")


def test_a_race_says_how_rough_its_luck_is():
    assert "luck is rough" in review(frog_envs.load("mosquito_race").new_state()).method


def test_the_command_lists_the_worst_first(frog, tmp_path):
    game, rng = frog_envs.load("flip_over_frog"), np.random.default_rng(0)
    state = game.new_state()
    while len(state.history) < 60:
        state.play(str(rng.choice(state.legal_moves())))
    path = tmp_path / "games.jsonl"
    records = [Record(game, ["Ann\x1b[2J", "Bo"], moves) for moves in ([], state.history)]
    path.write_text("".join(f"{record.to_json()}\n" for record in records))
    assert json.loads(frog("review", path, "--json")[1])["moves"] == []
    result = json.loads(frog("review", path, "--game", 2, "--json")[1])
    assert [move["move"] for move in result["moves"]] == state.history[8::2] and len(result["luck"]) == 2
    worst = max(result["moves"], key=lambda move: move["cost"])
    status, out, _ = frog("review", path, "--game", 2)
    first_row = out.splitlines()[4]
    assert status == 0 and "\x1b" not in out and result["worst"][0] == worst["number"]
    assert all(each in first_row for each in (worst["move"], worst["best"], f"{100 * worst['cost']:.1f}"))
    assert "did you mean 'expert'" in frog("review", path, "--judge", "exprt")[2]
