import json
import signal

import numpy as np
import pyspiel
import pytest

import frog_train
from commons_game import commons
from frog_envs import FrogError
from openspiel_support import tiny


@pytest.mark.parametrize(
    ("name", "iterations", "histories", "information_sets", "value", "uniform"),
    [
        ("kuhn_poker", 20_000, 58, 12, -1 / 18, 11 / 12),
        ("leduc_poker", 4000, 9_457, 936, -0.0856064, 4.747222),
        ("liars_dice", 3000, 294_883, 24_576, -0.0271318, 1.561489),
    ],
)
def test_the_known_values(request, name, iterations, histories, information_sets, value, uniform):
    game = request.getfixturevalue(name)
    solution = frog_train.solve(game, target=0, iterations=iterations)
    assert (solution.histories, solution.information_sets) == (histories, information_sets)
    assert solution.values == pytest.approx([value, -value], abs=5e-8)
    assert solution.exploitability < 1e-4 and solution.converges
    assert frog_train.exploit(game, "random", exact=True).nash_conv == pytest.approx(uniform, abs=5e-7)


def openspiels_table(game, theirs, agent):
    """The agent's policy by OpenSpiel's information states. Both games number their steps alike."""
    table, waiting = {}, [(game.new_state(), theirs.new_initial_state())]
    while waiting:
        ours, spiel = waiting.pop()
        if ours.player >= 0 and (key := spiel.information_state_string()) not in table:
            probabilities = agent.move_probabilities(ours.history_for(ours.player))
            table[key] = [(ours.action_of(move), each) for move, each in probabilities.items()]
        for step, action in zip(ours.legal_steps(), spiel.legal_actions(), strict=True):
            waiting.append((ours.copy(), spiel.child(action)))
            waiting[-1][0].play_step(step)
    return table


@pytest.mark.parametrize(
    ("name", "rules", "parameters"),
    [
        ("kuhn_poker", {"players": 3}, {"players": 3}),
        ("leduc_poker", {}, {}),
        ("liars_dice", {"sides": 3}, {"dice_sides": 3}),
    ],
)
def test_openspiel_finds_the_same_nash_conv(request, name, rules, parameters):
    game, theirs = request.getfixturevalue(name).with_rules(**rules), pyspiel.load_game(name, parameters)
    solution = frog_train.solve(game, iterations=30)
    table = openspiels_table(game, theirs, solution.agent())
    assert solution.nash_conv == pytest.approx(pyspiel.nash_conv(theirs, table), rel=1e-9)
    assert solution.nash_conv > 1e-4 and solution.converges == (game.players == 2)


@pytest.mark.parametrize("players", [1, 2, 8])
def test_payoffs_of_any_sum(players):
    solution = frog_train.solve(commons(players=players))
    assert solution.values == pytest.approx([(3 * players - 2) / 2] * players, abs=0.01)
    assert (solution.stopped_by, solution.converges) == ("target", players == 1)


def test_playing_for_the_margin():
    game = tiny(colours=2, tiles=[{"name": "plus", "arrows": ["N", "E", "S", "W"], "count": 2}])
    for_wins, for_margin = (frog_train.solve(game, 1e-3, reward=reward) for reward in ("win", "margin"))
    measured = [
        frog_train.exploit(game, each, exact=True, reward="margin") for each in (for_margin, for_wins)
    ]
    assert measured[0].exploitability == pytest.approx(for_margin.exploitability)
    assert measured[0].exploitability <= 1e-3 < measured[1].exploitability


def test_threads_change_nothing(liars_dice):
    one, two = (frog_train.solve(liars_dice.with_rules(sides=7), 0, 5, threads=count) for count in (1, 2))
    assert np.array_equal(one.policy, two.policy) and one.values == two.values


def test_ctrl_c_keeps_the_solution_so_far(kuhn_poker, tmp_path):
    def press(measurement):
        if measurement["iterations"] == 7:
            signal.raise_signal(signal.SIGINT)

    with pytest.warns(UserWarning, match="after 7 iterations"):
        solution = frog_train.solve(kuhn_poker, out=tmp_path / "kept", on_progress=press)
    assert (solution.stopped_by, frog_train.Solution.read(tmp_path / "kept").iterations) == ("signal", 7)
    assert frog_train.solve(kuhn_poker, 0, minutes=1e-4).stopped_by == "minutes"


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"target": 0}, "would never stop"),
        ({"target": float("nan")}, "target must be"),
        ({"minutes": -1}, "minutes must be"),
        ({"iterations": 0}, "iterations"),
        ({"reward": "margin"}, "is for games with scores"),
        ({"out": __file__}, "already exists and is not a solution"),
    ],
)
def test_mistakes_are_named(kuhn_poker, keywords, cause):
    with pytest.raises(FrogError, match=cause):
        frog_train.solve(kuhn_poker, **keywords)


def test_the_commands_take_a_solution_and_its_rules(kuhn_poker, frog, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    status, text, _ = frog("solve", "kuhn_poker", "--target", 1e-3)
    assert status == 0 and "deal ?, deal king, bet" in text and "solution:runs" in text
    solved = json.loads(
        frog("solve", "kuhn_poker", "--players", 3, "--iterations", 20, "--out", "k", "--json")[1]
    )
    assert (solved["iterations"], solved["histories"], len(solved["values"])) == (20, 617, 3)
    exact = json.loads(frog("exploit", "kuhn_poker", "solution:k", "--exact", "--json")[1])
    assert exact["nash_conv"] == pytest.approx(solved["nash_conv"])
    assert (
        json.loads(frog("eval", "kuhn_poker", "solution:k", "--games", 600, "--json")[1])["mean_return"] > 0
    )
