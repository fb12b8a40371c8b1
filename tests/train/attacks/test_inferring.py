import numpy as np
import pytest
import torch

import frog_agents
import frog_envs
from frog_agents.core.player import Player
from frog_agents.inference.compiled import Opinion
from frog_agents.search.guided import SearchAgent, Searched
from frog_train import evaluate, exploit
from frog_train.attacks.best_response import AttackPlan
from frog_train.attacks.inferring import InferringPlayouts, InferringSearch, PatientSearch
from network_support import Gru, Plain
from recall_game import Recall


@pytest.mark.parametrize(("name", "least", "most"), [("pretrained@1", 0.6, 1), ("pretrained@3", 0.28, 0.39)])
def test_the_victims_moves_give_its_colour_away_unless_it_is_discreet(name, least, most):
    game, rng, right = frog_envs.load("flip_over_frog"), np.random.default_rng(0), []
    victim = frog_agents.load(name, game, 0)
    tracker = InferringSearch(game, 0, victim.network, 4)._tracker
    for _ in range(12):
        state = game.new_state()
        for _ in range(16):
            state.play_chance(rng)
            state.play(victim.act(state.observe(state.player)))
        worlds = tracker.follow([(0, 0)], [state.history_for(0)])[0].worlds
        right.append(worlds.weights[worlds.positions["colour"][:, 1] == state.position["colour"][1]].sum())
    assert least < np.mean(right) < most  # blindly, a third


def test_a_discreet_victim_also_meets_the_patient_search_and_a_candid_learner():
    game = frog_envs.load("flip_over_frog")
    candid, discreet = (AttackPlan(game, name, None, 2, 2) for name in ("pretrained@2", "pretrained@3"))
    assert [len(plan._searches()[0]) for plan in (candid, discreet)] == [2, 3]
    assert discreet.recipe(None, {}).train.network_options == {"lookahead": True}


def test_the_patient_search_keeps_to_the_policy_unless_it_finds_much_better():
    game = frog_envs.load("flip_over_frog")
    attack = PatientSearch(game, 0, frog_agents.load("pretrained@1", game).policy, 4)
    usual, gains = np.float32([[1, 0]] * 2), np.float32([[0, 0.05], [0, 0.5]])
    opinion = Opinion(usual, np.zeros(2), np.zeros((2, 2)), None, None)
    searched = Searched(np.array([1, 1]), opinion, gains, np.full((2, 2), 100))
    assert attack._pick(searched, np.ones((2, 2), np.int8)).tolist() == [0, 1]


class Honest:
    """In Kuhn poker it bets, or calls, with the king alone."""

    def act_history(self, history):
        return "bet" if "deal king" in history else "pass"

    def move_probabilities(self, history):
        return {self.act_history(history): 1}


def test_playouts_find_the_best_response_to_a_policy_that_reads_its_history(kuhn_poker):
    attacker = InferringPlayouts(kuhn_poker, 0, Honest(), 16)
    histories = [["deal ?", "deal queen", "bet"], ["deal ?", "deal jack", "pass"]]
    states = [frog_agents.beliefs(kuhn_poker, each, 1).states[0] for each in histories]
    seen, masks = (np.array([each.observe(1)[key] for each in states]) for key in states[0].observe(1))
    actions = attacker.act_with_histories(seen, masks, [(0, 1), (1, 1)], histories)
    assert [states[0].move_name(action) for action in actions] == ["pass", "bet"]  # fold, and bluff


def test_exploit_tries_it_on_any_agent_with_probabilities(kuhn_poker, tmp_path):
    found = exploit(kuhn_poker, Honest(), steps=1, games=2, search_games=2, evaluations=0, out=tmp_path)
    assert [attack.name for attack in found.attacks] == ["learner", "inferring search"]


def test_the_longer_the_games_the_fewer_are_played_out(kuhn_poker):
    race = frog_envs.load("mosquito_race")
    short, long = (
        AttackPlan(game, victim, None, 2, None)._searches()[1]
        for game, victim in ((kuhn_poker, Honest()), (race, Gru(race)))
    )
    assert short == 10_000 and long > 500_000  # steps of training for each game


def test_where_positions_are_too_many_to_list_it_searches_in_dealt_ones(monkeypatch):
    game = frog_envs.load("flip_over_frog", players=4)
    attacker = InferringSearch(game, 0, frog_agents.load("pretrained@1", game).network, 32)
    state, dealt, search = game.new_state(), [], SearchAgent._choose
    state.play_chance(0)
    monkeypatch.setattr(SearchAgent, "_choose", lambda *given: dealt.append(search(*given)) or dealt[-1])
    assert [Player(attacker, game, "attacker").choose(state)] == dealt[0].tolist()


@pytest.mark.parametrize("kind", [Plain, Gru])
def test_it_recalls_its_coin_in_a_game_that_cannot_deal_secrets(kind):
    torch.manual_seed(0)
    game = Recall({})
    victim = kind(game)
    attacker = InferringPlayouts(game, 0, victim, 16) if kind is Gru else InferringSearch(game, 0, victim, 32)
    assert evaluate(game, attacker, victim, games=24).mean_score == 1
