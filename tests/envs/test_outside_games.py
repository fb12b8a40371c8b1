"""A game from outside may end on the deal. If its rules or methods are faulty, every face says so."""

import pickle
from typing import Protocol

import numpy as np
import pytest

import frog_envs
import quirky_game
from frog_envs import OVER, Batch, CheckError, FrogError
from frog_envs.authoring import RulesError
from frog_envs.engine.structs import dtype_of
from quirky_game import BREACHES, STAY, Fault, Quirky, quirky


def test_a_batch_reports_games_that_end_on_the_deal():
    batch = Batch(quirky(), 60, 0, restart=False)
    over = batch.player == OVER
    assert 0 < over.sum() < 60 and (batch.done == over).all()
    assert (batch.rewards == np.outer(over, [1, -1])).all()
    assert (batch.final_scores == np.outer(over, [1, 0])).all()


def test_a_restarting_batch_always_has_a_mover_and_counts_the_games_that_it_passed_by():
    batch = Batch(quirky(), 300, 0)
    batch.keep_histories()
    batch.reset(1)
    games, returns = 0, 0.0
    for _ in range(20):
        assert (batch.player >= 0).all()
        batch.step(np.full(300, STAY))
        games, returns = games + batch.done.sum(), returns + batch.rewards[:, 0].sum()
    assert all(batch.state(row).positions == batch.positions[row] for row in range(300))
    batch = pickle.loads(pickle.dumps(batch))
    assert returns / games == -1
    whole = (returns + batch.unplayed_rewards[:, 0].sum()) / (games + batch.unplayed_games.sum())
    assert whole == pytest.approx(-1 / 3, abs=0.07)


def test_a_restarting_batch_refuses_a_game_in_which_nobody_ever_moves():
    with pytest.raises(RulesError, match="ended before any move"):
        Batch(quirky(Fault.ONLY_NATURALS), 1, 0)


def test_pettingzoo_pays_for_a_game_that_ends_on_the_deal():
    env, paid = frog_envs.env(quirky(Fault.ONLY_NATURALS)), {}
    env.reset(0)
    for agent in env.agent_iter():
        _, paid[agent], terminated, _, _ = env.last()
        assert terminated
        env.step(None)
    assert paid == {"player_0": 1, "player_1": -1}


def play_state(game):
    state = game.new_state()
    state.play("deal low")
    while not state.is_over:
        state.play(state.legal_moves()[-1])
        state.play_chance(0)
    state.returns()


def play_env(game):
    env = frog_envs.env(game)
    env.reset(0, {"moves": ["deal low"]})
    while not env.last()[2]:
        env.step(STAY)


def play_batch(game, size=4, **arguments):
    batch = Batch(game, size, 0, **arguments)
    for _ in range(game.max_length + 1):
        batch.step(np.full(size, STAY))


FACES = {
    "state": play_state,
    "env": play_env,
    "batch": play_batch,
    "skipping": lambda game: play_batch(game, skip_forced=True),
    "threads": lambda game: play_batch(game, 512, threads=2),
}


@pytest.mark.parametrize("face", FACES)
@pytest.mark.parametrize("fault", BREACHES, ids=lambda fault: fault.name)
def test_faulty_rules_stop_with_their_cause(fault, face):
    with pytest.raises(RulesError, match=BREACHES[fault]):
        FACES[face](quirky(fault))


def test_the_rules_own_error_is_not_lost_among_threads():
    with pytest.raises(ValueError, match=r"the author's own|they raised an error"):
        FACES["threads"](quirky(Fault.RAISES))


@pytest.mark.parametrize("face", FACES)
def test_a_game_may_use_all_of_its_length_and_no_more(face):
    FACES[face](quirky(size=Quirky.max_length - 1))  # the deal is a step too
    with pytest.raises(RulesError, match="max_length"):
        FACES[face](quirky(size=Quirky.max_length))


def test_check_passes_a_game_that_may_end_on_the_deal():
    assert min(frog_envs.check(quirky(), games=30).cases.values()) > 0


@pytest.mark.parametrize(
    ("fault", "check", "words"),
    [
        (Fault.ENDLESS_MOVES, "returns", "max_length"),
        (Fault.ENDLESS_CHANCE, "returns", "max_length"),
        (Fault.NO_SUCH_PLAYER, "masks", "no seat, CHANCE or OVER"),
        (Fault.HALF_SCORE, "returns", "whole number"),
        (Fault.NAN_WEIGHT, "chance", "has the weight nan"),
        (Fault.FINAL_LEAK, "secrets", "seat 1 is shown a secret: its observation at data[0]"),
    ],
)
def test_check_names_the_fault_and_no_other(fault, check, words):
    with pytest.raises(CheckError) as error:
        frog_envs.check(quirky(fault), games=30)
    (found,) = error.value.report.faults
    assert found.check == check and words in found.problem


def test_only_a_game_that_says_so_may_describe_secrets_at_the_end(monkeypatch):
    def describe(game, position, seat):
        return f"card {position.card}" if position.player == OVER else ""

    monkeypatch.setattr(Quirky, "describe", describe)
    with pytest.raises(CheckError, match="seat 1 is shown a secret: its description"):
        frog_envs.check(quirky(), games=30)
    monkeypatch.setattr(Quirky, "ends_face_up", True)
    assert frog_envs.check(quirky(), games=30).cases["secrets"]


@pytest.mark.parametrize(
    ("member", "given"),
    [
        ("move_names", [["fold"], "stay"]),
        ("outcome_names", "deal"),
        ("observation_bounds", {"seat": "one"}),
        ("observation_bounds", {"seat": [1, np.nan]}),
        ("max_score", 1),  # as a method
        ("max_length", 50),
        ("witnesses", 0),
        ("witnesses", {2}),
        ("witnesses", [True, False]),
        ("reveals", "no"),
        ("secrets", np.zeros(1)),
        ("other_symmetries", [([0, 0, 1], [1, 0])]),
        ("rules_text", ["Stay."]),
        ("describe", None),
        ("draw", "<rect/>"),
    ],
)
def test_a_method_that_gives_the_wrong_thing_is_named(member, given):
    wrong = type("Wrong", (Quirky,), {member: lambda *_: given, "modules": (quirky_game,)})
    with pytest.raises(FrogError, match=rf"^{member}(\(\))? of quirky must"):
        game = wrong({})
        game.engine = quirky().engine  # spares a compilation
        state = game.new_state()
        state.play("deal low")
        state.prompt(1), state.global_state(), game.symmetries, state.to_svg()


def test_a_player_that_is_no_int_is_refused(edited_dice):
    with pytest.raises(FrogError, match="player of dice must be an int"):
        edited_dice("player: int", "player: float")({})


def test_python_reads_fields_that_are_named_like_numpys_members():
    game = quirky(size=3)
    state = game.new_state()
    state.play("deal low"), state.play("stay")
    assert (state.position.round, game.engine.setup.size, game.engine.setup.at.data) == (1, 3, 2)

    class Clashing(Protocol):
        dtype: int

    with pytest.raises(FrogError, match="may be named dtype"):
        dtype_of(Clashing)
