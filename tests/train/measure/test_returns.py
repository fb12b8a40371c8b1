"""Mean returns and their intervals, and the rankings that are made of them."""

import json
from pathlib import Path

import numpy as np
import pytest

import frog_envs
import frog_train
from commons_game import commons
from frog_agents.luck import fitting, luck_of
from frog_train.measure.intervals import mean_within
from frog_train.measure.standings import Standings
from frog_train.selfplay.ppo import PPO
from scale_support import TINY_TRAINING
from training_support import small_recipe


class Gives:
    def __init__(self, in_sun, in_rain):
        self.seeds = {"sun": in_sun, "rain": in_rain}

    def act_history(self, history):
        return f"give {self.seeds[history[0]]}"


class Mute:
    def act_text(self, prompt):
        return "hm"


@pytest.mark.parametrize("games", [3, 30, 1000])
@pytest.mark.parametrize("rare", [0.5, 0.05, 0.001])
def test_the_interval_holds_the_mean_even_if_a_large_payoff_is_rare(games, rare):
    samples = np.where(np.random.default_rng(0).random((300, games)) < rare, 13.0, -1.0)
    found = [mean_within(each, 1, 13) for each in samples]
    assert np.mean([low <= 14 * rare - 1 <= high for _, low, high in found]) >= 0.92


def test_a_win_is_a_return_too():
    result = frog_train.evaluate(frog_envs.load("mosquito_race", players=3), "greedy", games=60)
    rates = np.array([result.win_rate, result.low, result.high])
    assert [result.mean_return, result.return_low, result.return_high] == pytest.approx((3 * rates - 1) / 2)
    assert result.headline == tuple(rates)


def test_a_margin_is_the_lead_in_score():
    result = frog_train.evaluate("mosquito_race", "greedy", games=60, reward="margin")
    assert result.headline.mean == pytest.approx(result.mean_score - result.opponent_mean_score)
    assert result.return_low < result.returns.mean() == result.mean_return < result.return_high


def test_a_learner_is_paid_the_margin_as_a_share_of_the_largest():
    learner = PPO(small_recipe(reward="margin", rollout=64))
    rollout = learner.collect(lambda: False)
    leads = rollout.rewards[rollout.dones] * learner.game.max_score
    assert np.allclose(leads, leads.round(), atol=1e-4) and len(np.unique(leads.round())) > 5


def test_seats_that_always_tie_get_one_warning(frog, liars_dice, monkeypatch, tmp_path):
    monkeypatch.setattr("frog_envs.rewards.seats_always_tie", lambda game: True)
    train = ["train", "liars_dice", "--steps", 100, "--threads", 1, "--out", tmp_path / "run"]
    for command in (["eval", "liars_dice", "random", "--games", 2], train):
        assert frog(*command)[2].count("give the game a payoff function") == 1


def test_a_forfeit_pays_the_worst_there_is():
    for players in (1, 2):
        result = frog_train.evaluate(commons(players=players), Mute(), games=2)
        assert (result.mean_return, result.win_rate) == (-3 * players, 0)


def test_precision_is_in_payoffs_and_luck_narrows_the_interval(monkeypatch):
    monkeypatch.setattr(fitting, "EFFORT", 0.02)
    game, agent = commons(players=3), Gives(2, 0)
    plain = frog_train.evaluate(game, agent, agent, precision=0.6)
    assert 0.3 < plain.headline.margin <= 0.6
    adjusted = frog_train.evaluate(game, agent, games=1200, adjust_luck=True)
    assert adjusted.return_low < 2.5 < adjusted.return_high and adjusted.headline.margin < 0.12
    state = game.new_state()
    state.play("sun")
    assert luck_of(state) == pytest.approx(np.full((1, 3), 1.5), abs=0.3)


def test_a_tournament_rates_by_payoff_and_not_by_wins(frog, tmp_path, monkeypatch):
    monkeypatch.setattr("frog_train.measure.round_robin._Task.can_travel", False)
    agents = {"wise": Gives(2, 0), "mean": Gives(0, 0)}
    result = frog_train.tournament(commons(), agents, 600, out=tmp_path)
    assert result.win_matrix[1][0] > 0.7 and result.ratings[0].agent == "wise"
    expected = [[2, 0.5, 1.5], [1.5, 0, 1], [1.5, 0, 1]]
    assert result.return_matrix == pytest.approx(np.array(expected), abs=0.2)
    assert result.ratings[0].low < 0.5 < result.ratings[0].high
    assert Standings.read(tmp_path / "tournament.json") == result
    assert frog("report", tmp_path, "--out", tmp_path / "page.html")[0] == 0
    assert "Return matrix" in (tmp_path / "page.html").read_text()


def test_a_sweep_ranks_by_payoff(quick_frog):
    Path("s.toml").write_text(
        f"game = 'commons'\n[rules]\nplayers = 1\n[train]\n{TINY_TRAINING}steps = 8000\n"
        "[grid]\nlearning_rate = [1e-9, 0.05]\n[sweep]\nseeds = 1\ngames = 600\n"
    )
    best, worst = json.loads(quick_frog("sweep", "s.toml", "--json")[1])["ranking"]
    assert best["values"] == {"learning_rate": 0.05} and best["mean_return"] > worst["mean_return"] + 0.2
    assert quick_frog("report", "runs/s", "--out", "page.html")[0] == 0
    assert "mean return against" in Path("page.html").read_text()
