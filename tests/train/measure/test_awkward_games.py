"""Games that end on the deal count in every figure, and faulty rules stop every measurement and search."""

import pytest

import frog_agents
import frog_train
from frog_agents.luck import fitting
from frog_agents.search.guided import SearchAgent
from frog_envs import FrogError
from frog_envs.authoring import RulesError
from frog_train.measure.exact import exact_exploitability
from quirky_game import BREACHES, STAY, Fault, Quirky, quirky
from training_support import briefly

each_breach = pytest.mark.parametrize("fault", BREACHES, ids=lambda fault: fault.name)


@pytest.fixture(scope="module")
def policy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("quirky") / "run"
    frog_train.train(quirky(), out=folder, **briefly(steps=6000, learning_rate=0.01))
    return frog_agents.load(str(folder), quirky(), 0)


def test_games_that_end_on_the_deal_count():
    result = frog_train.evaluate(quirky(), "greedy", "greedy", games=2400)
    assert result.by_seat == pytest.approx([1 / 3, 2 / 3], abs=0.04)
    assert result.mean_moves == pytest.approx(2 * result.by_seat[1])


def test_a_match_in_which_nobody_ever_moves_has_a_result():
    result = frog_train.evaluate(quirky(Fault.ONLY_NATURALS), "random", games=8)
    assert (result.by_seat, result.mean_moves) == ([1, 0], 0)


def test_exact_values_count_the_deals_that_end_the_game():
    # Against random play, seat 0 wins a natural or half of the rest, and seat 1 all but a natural.
    assert exact_exploitability(quirky(), "random").by_seat == pytest.approx([2 / 3, 2 / 3])
    with pytest.raises(FrogError, match="no seat ever moves"):
        exact_exploitability(quirky(Fault.ONLY_NATURALS), "random")


def test_training_and_search_find_the_best_play(policy):
    for agent in (policy, "ismcts:50"):
        assert frog_train.evaluate(quirky(), agent, games=1200).by_seat[1] == pytest.approx(2 / 3, abs=0.06)


@each_breach
def test_faulty_rules_stop_a_match_and_a_fit(fault):
    with pytest.raises(RulesError, match=BREACHES[fault]):
        frog_train.evaluate(quirky(fault), "random", games=8)
    with pytest.raises(FrogError, match=BREACHES[fault]):
        fitting.fit(quirky(fault), lambda done: None)


def first_move(agent, game):
    state = game.new_state()
    state.play("deal low")
    return agent.act(state.observe(0))


@each_breach
def test_faulty_rules_stop_ismcts(fault):
    with pytest.raises(RulesError, match=BREACHES[fault]):
        first_move(frog_agents.load("ismcts:20", quirky(fault), 0), quirky(fault))


# This search cuts a line short by itself, once it has met enough choices.
@pytest.mark.parametrize("fault", [each for each in BREACHES if each != Fault.ENDLESS_MOVES])
def test_faulty_rules_stop_guided_search(policy, fault):
    with pytest.raises(RulesError, match=BREACHES[fault]):
        first_move(SearchAgent(quirky(fault), 0, policy.policy, 20), quirky(fault))


def test_a_script_must_give_a_legal_move():
    assert first_move(frog_agents.load("greedy", quirky(), 0), quirky()) == STAY
    with pytest.raises(RulesError, match=r"greedy\(\) must give the number of a legal move"):
        first_move(frog_agents.load("greedy", quirky(Fault.ILLEGAL_SCRIPT), 0), quirky())


def test_a_tree_too_deep_to_walk_is_refused(monkeypatch):
    monkeypatch.setattr(Quirky, "max_length", 2000)
    with pytest.raises(FrogError, match="too long to solve"):
        frog_train.solve(quirky(size=1500))
