import copy
import pickle
from pathlib import Path

import numpy as np
import pytest

import frog_agents
import frog_envs
import frog_train
from frog_agents.naming.spec import AgentSpec
from frog_envs import FrogError
from frog_play.hints import Adviser
from frog_play.opponents import built_in_opponents
from frog_play.review.judge import Judge

TINY = Path(__file__).parents[3] / "configs" / "flip_over_frog_tiny.toml"
GAME = frog_envs.load("flip_over_frog")


def turn_with(tiles, seed=0):
    state, rng, agent = (
        GAME.new_state(),
        np.random.default_rng(seed),
        frog_agents.load("pretrained@2", GAME, 0),
    )
    state.play_chance(rng)
    while state.position.pile_size + state.position.hand_size.sum() > tiles:
        state.play(agent.act(state.observe(state.player)))
        state.play_chance(rng)
    return state


def test_it_is_less_exploitable_than_its_policy(tmp_path):
    run = frog_train.train(config=TINY, steps=60_000, evaluations=0, threads=1, out=tmp_path / "run")
    policy, master = (
        frog_train.exploit(run.recipe.game, name, exact=True)
        for name in (tmp_path / "run", f"master:{tmp_path / 'run'}")
    )
    assert master.samples is None and master.exploitability < 0.85 * policy.exploitability


def test_its_probabilities_follow_from_the_history_and_its_moves_from_them():
    state, first, second = turn_with(11), *(frog_agents.load("master", GAME, seed) for seed in range(2))
    history = state.history_for(state.player)
    second.move_probabilities(turn_with(30, seed=1).history_for(0))
    probabilities = first.move_probabilities(history)
    assert list(probabilities) == state.legal_moves() and sum(probabilities.values()) == pytest.approx(1)
    for other in (second, copy.deepcopy(first), pickle.loads(pickle.dumps(first))):
        assert other.move_probabilities(history) == pytest.approx(probabilities, abs=1e-5)
    moves = [first.act_history(history) for _ in range(500)]
    assert {move: moves.count(move) / 500 for move in probabilities} == pytest.approx(probabilities, abs=0.08)


def test_as_a_judge_it_knows_what_the_last_tile_does():
    state = turn_with(1)
    returns = frog_agents.load("master", GAME).move_returns(state.history_for(1))
    own, rivals = state.position.colour[1], np.arange(4) != state.position.colour[1]
    for move, expected in returns.items():
        frogs = np.bitwise_count(GAME.end_of_deal(state, move).position.up).astype(int)
        leads = frogs[own] - frogs[rivals]
        assert np.sign(leads).min() - 1e-6 <= expected <= (1 if leads.max() >= 0 else -1) + 1e-6
    judge, worst = Judge(GAME, "master"), min(returns, key=returns.get)
    cost = (max(returns.values()) - returns[worst]) / 2
    assert judge.name == "master" and "solved endgame" in judge.method
    assert cost > 0 and judge.verdict(state, worst).cost == pytest.approx(cost, abs=1e-5)


def test_it_is_the_hardest_opponent_on_offer_and_gives_hints():
    assert built_in_opponents(GAME)[-1] == "master"
    assert "master" not in built_in_opponents(GAME.with_rules(players=3))
    state = turn_with(33)
    hint = Adviser(GAME, ["master"]).hint(state)
    assert "master" in hint.source and set(hint.moves) <= set(state.legal_moves()) and 0 < hint.value < 1


@pytest.mark.filterwarnings("ignore:pretrained was trained")
@pytest.mark.parametrize("rules", [{"memory": False, "snakes": 0, "hand": 1}, {"hand": 6}])
def test_it_plays_other_rules(rules):
    game = GAME.with_rules(**rules)
    state, master = game.new_state(), frog_agents.load("master", game, 0)
    for turn in range(3):
        state.play_chance(turn)
        move = master.act_history(state.history_for(state.player))
        assert move in state.legal_moves()
        state.play(move)


@pytest.mark.parametrize("name", ["master", "master:pretrained@2", "master:runs/mine"])
def test_its_name_is_spelt_back(name):
    assert str(AgentSpec.parse(name)) == name


def test_mistakes_are_named():
    for game in (GAME.with_rules(players=3), frog_envs.load("mosquito_race")):
        with pytest.raises(FrogError, match="only Flip Over Frog for two"):
            frog_agents.load("master", game)
    for name, cause in (("master:", "incomplete"), ("master:greedy", "must end in a run folder")):
        with pytest.raises(FrogError, match=cause):
            frog_agents.load(name, GAME)
    state, master = turn_with(33), frog_agents.load("master", GAME)
    seen = state.history_for(1)
    for history in (
        [],
        seen[:1],
        seen[:2],
        seen[:-1],
        state.history,
        state.history_for(0),
        [*seen, seen[-2]],
    ):
        with pytest.raises(FrogError, match="not what the seat to move has seen"):
            master.act_history(history)
    with pytest.raises(FrogError, match="did you mean 'snake a1'"):
        master.act_history([*seen, "snek a1"])
