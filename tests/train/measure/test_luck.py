import json
import pickle
import sys
from dataclasses import asdict, astuple, replace

import numpy as np
import pytest

import frog_agents
import frog_envs
from frog_agents.luck import luck_of, value_function
from frog_envs import FrogError
from frog_train import Evaluation, evaluate
from frog_train.measure.figures import summarise
from frog_train.measure.intervals import paired_interval
from frog_train.measure.luck import without_luck
from frog_train.measure.matches import Block, Match, Outcomes
from luck_support import branches, quick_fits, tiny_game, uniform  # noqa: F401

pytestmark = pytest.mark.usefixtures("quick_fits")


class Steady:
    """`greedy`, with one move for each observation for good."""

    def __init__(self, game):
        self.greedy, self.moves = frog_agents.load("greedy", game, 0), {}

    def act(self, observation):
        key = observation["observation"].tobytes()
        if key not in self.moves:
            self.moves[key] = self.greedy.act(observation)
        return self.moves[key]


def exact_share(state, agent, seat):
    if state.is_over:
        return (state.returns()[seat] + 1) / 2
    moves = {agent.act(state.observe(seat)): 1} if state.player == seat else uniform(state)
    return sum(weight * exact_share(child, agent, seat) for child, weight in branches(state, moves))


def test_adjusted_rates_agree_with_the_exact_ones_in_long_matches_and_short():
    game = tiny_game()
    agent = Steady(game)
    exact = [exact_share(game.new_state(), agent, seat) for seat in range(2)]
    [games] = Match(game, (agent, "random"), 36_000, 0).play(Block(0, 36_000, 0), values=value_function(game))
    result = summarise(game, [games])
    assert result.margin < 0.85 * (result.plain_high - result.plain_low) / 2
    assert result.win_rate == pytest.approx(np.mean(exact), abs=1.5 * result.margin)
    for rate, truth, (low, high) in zip(result.by_seat, exact, result.by_seat_intervals, strict=True):
        assert rate == pytest.approx(truth, abs=0.75 * (high - low))
    short = [
        summarise(game, [Outcomes(games.seats[rows], games.scores[rows], luck=games.luck[rows])])
        for rows in np.arange(36_000).reshape(-1, 120)
    ]
    assert np.mean([each.win_rate for each in short]) == pytest.approx(np.mean(exact), abs=2 * result.margin)
    assert 0.92 <= np.mean([each.low <= np.mean(exact) <= each.high for each in short]) <= 0.99


def test_weighing_luck_adds_no_bias_even_to_three_deals():
    # Weights fitted to the deal itself would fail: this luck is skewed.
    outcomes, total = [(1.0, 0.9, 0.1), (0.0, -0.1, 0.9)], 0.0  # share, luck and probability
    for first in outcomes:
        for second, third in zip(outcomes * 2, sorted(outcomes * 2), strict=True):
            shares, luck, probabilities = np.array([first, second, third]).T
            total += probabilities.prod() * without_luck(shares, luck[:, None], 1).mean()
    assert total == pytest.approx(0.1, abs=1e-12)


@pytest.mark.parametrize(
    ("name", "players"), [("mosquito_race", 3), ("flip_over_frog", 4), ("liars_dice", 2)]
)
def test_a_matchs_luck_is_that_of_its_records(name, players, liars_dice):
    game = frog_envs.load(name, players=players)
    match = Match(game, ("random", "random"), 12, 0)
    [games] = match.play(Block(0, 12, 0), keep_histories=True, values=value_function(game))
    for seat, history, luck, moves in zip(games.seats, games.histories, games.luck, games.moves, strict=True):
        state, made = game.new_state(), 0
        for step in history:
            made += state.player >= 0
            state.play(step)
        assert (luck[0], moves) == (pytest.approx(luck_of(state)[:, seat].sum(), abs=1e-4), made)


def test_adjusting_narrows_the_interval_of_the_very_same_games():
    plain, adjusted = (
        evaluate("mosquito_race", "expert", "greedy", games=1200, adjust_luck=each) for each in (False, True)
    )
    assert (adjusted.plain_win_rate, adjusted.plain_low, adjusted.plain_high) == astuple(plain)[1:4]
    assert (adjusted.ties, adjusted.mean_score) == (plain.ties, plain.mean_score)
    assert adjusted.margin < 0.85 * plain.margin
    assert adjusted.shares.mean() == pytest.approx(adjusted.win_rate)


def test_luck_that_foretells_nothing_is_left_out():
    rng = np.random.default_rng(0)
    shares, luck = (rng.random(2000) < 0.97) * 1.0, rng.normal(0, 0.4, (2000, 2))
    assert without_luck(shares, luck, 2).var() < 1.01 * shares.var()
    sweep = np.ones(2000)
    assert paired_interval(sweep, 2, without_luck(sweep, luck, 2)) == paired_interval(sweep, 2)


@pytest.mark.parametrize("games", [1, 2, 5])
def test_a_very_short_adjusted_match_is_unsure(games):
    result = evaluate("mosquito_race", "expert", "greedy", games=games, adjust_luck=True)
    assert 0 <= result.low <= result.win_rate <= result.high <= 1
    assert result.high - result.low > 0.4


@pytest.mark.parametrize("adjust_luck", [False, True])
def test_precision_is_reached_with_few_games_to_spare(adjust_luck):
    result = evaluate("mosquito_race", "expert", "greedy", precision=0.012, adjust_luck=adjust_luck)
    assert 0.011 < result.margin <= 0.012
    assert result.games % 2 == 0


def test_precision_meets_the_deals_of_a_plain_match():
    game = tiny_game()
    agent, opponent = Steady(game), Steady(game)
    precise = evaluate(game, agent, opponent, precision=0.001, seed=3)
    assert precise.games > 1200
    assert (precise.shares == evaluate(game, agent, opponent, games=precise.games, seed=3).shares).all()


@pytest.mark.parametrize("limit", [7, 1001])
def test_precision_keeps_to_the_limit_and_warns(limit):
    with pytest.warns(UserWarning, match="0.001 (was not reached|seems out of reach)") as caught:
        assert evaluate("mosquito_race", "greedy", precision=0.001, games=limit).games == limit
    assert f"not reached in the limit of {limit:,} games" in str(caught[-1].message)


@pytest.mark.parametrize("precision", [0, -0.1, 0.5, 5, 1e-300, float("nan"), "0.01", True])
def test_a_precision_that_makes_no_sense_is_refused(precision):
    with pytest.raises(FrogError, match="precision must be"):
        evaluate("mosquito_race", "greedy", precision=precision)


def test_the_command_forecasts_and_shows_the_plain_rate_too(frog):
    words = ("eval", "mosquito_race", "expert", "greedy", "--adjust-luck", "--precision", 0.02)
    status, text, error = frog(*words, "--json")
    result = json.loads(text)
    forecast = int(error.partition("takes about ")[2].split()[0].replace(",", ""))
    assert (status, result["adjust_luck"], result["precision"]) == (0, True, 0.02)
    assert 0.5 < forecast / result["games"] < 2
    assert len(text) < 2000
    table = frog(*words)[1]
    for low, high in [(result["plain_low"], result["plain_high"]), *result["by_seat_intervals"]]:
        assert f"{low:.3f} to {high:.3f}" in table


def test_unpaired_games_are_all_different(frog, tmp_path):
    def histories(file, *flags):
        frog("eval", "mosquito_race", "expert", "expert", "--games", 40, "--record", tmp_path / file, *flags)
        return {tuple(json.loads(line)["moves"]) for line in (tmp_path / file).read_text().splitlines()}

    assert (len(histories("paired")), len(histories("unpaired", "--unpaired"))) == (20, 40)
    assert evaluate("mosquito_race", "expert", "expert", games=400, unpaired=True).margin > 0.04


def test_a_result_is_built_compared_and_stored_as_its_nine_first_figures_were():
    result = evaluate("mosquito_race", "greedy", games=30)
    assert Evaluation(*astuple(result)[:9]) == result == Evaluation(**json.loads(json.dumps(asdict(result))))
    for copy in (pickle.loads(pickle.dumps(result)), replace(result, seconds=0)):
        assert copy.shares.tolist() == result.shares.tolist()
    assert (len(result.shares), result.shares.mean()) == (30, result.win_rate)


def test_the_seed_reaches_factories_which_are_called_once(frog, tmp_path, monkeypatch):
    seeds, module = [], type(sys)("seeded")
    module.make = lambda game, seed: seeds.append(seed) or Steady(game)
    monkeypatch.setitem(sys.modules, "seeded", module)
    frog("eval", "mosquito_race", "python:seeded:make", "--games", 4, "--seed", 9, "--record", tmp_path / "r")
    assert seeds == [9]
