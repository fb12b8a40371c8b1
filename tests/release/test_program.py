"""A program written against the manual of 8dae804. It passes there, and is never edited to pass here."""

import gymnasium
import numpy as np
import pytest

import frog_agents
import frog_envs
import frog_train
from frog_envs.records import Record, RecordWriter, read_records
from release.users_agents import Counting, Reader
from release.users_networks import Plain

SMALL = {"steps": 256, "games": 16, "rollout": 8, "batch_size": 64, "threads": 1}


def test_it_trains_resumes_and_plays_a_network_of_its_own(tmp_path):
    lines, rival = [], Counting()
    run = frog_train.train(
        "mosquito_race",
        network=Plain,
        network_options={"units": 6},
        opponents=[rival],
        baseline="random",
        baseline_games=8,
        evaluations=1,
        out=tmp_path / "run",
        on_metrics=lines.append,
        **SMALL,
    )
    assert run.metrics == lines and lines[-1]["steps"] == run.steps >= 256 and "win_rate" in lines[-1]
    assert (run.recipe.game.name, run.recipe.train.algorithm, run.signal) == ("mosquito_race", "ppo", None)
    assert list(run.results) == ["random", "greedy"]
    assert frog_train.resume(run.out, steps=128, opponents=[rival]).steps >= run.steps + 128

    game, network = run.recipe.game, run.agent(seed=0).network
    assert isinstance(network, Plain) and network.body[0].out_features == 6 and network.game == game
    results = [frog_train.evaluate(game, each, "greedy", games=20, seed=1) for each in (network, run.out)]
    assert np.array_equal(results[0].shares, results[1].shares)
    assert results[0].as_dict()["win_rate"] == pytest.approx(results[0].shares.mean())


def test_it_attacks_and_rates_agents(tmp_path):
    settings = {name: value for name, value in SMALL.items() if name != "games"}
    found = frog_train.exploit(
        "mosquito_race",
        "pretrained@2",
        games=8,
        search_games=2,
        evaluations=0,
        out=tmp_path / "x",
        **settings,
    )
    assert {each.name for each in found.attacks} == set(found.evaluations) >= {"warm learner", found.best}
    assert found.low <= found.win_rate <= found.high and found.run.steps >= 256

    table = frog_train.tournament("mosquito_race", {"a": "greedy", "b": Counting()}, games=60, workers=1)
    assert table.ratings[0].agent == "a" and table.ratings[0].low < table.ratings[0].high
    assert table.win_matrix[0][1] + table.win_matrix[1][0] == pytest.approx(1)


def test_it_asks_agents_and_records_their_game(tmp_path):
    game, rng = frog_envs.load("flip_over_frog_v0").with_rules(players=2), np.random.default_rng(0)
    agents = [
        frog_agents.load(name, game, seed=0) for name in ("argmax:pretrained@2", "search:8:pretrained@2")
    ]
    state = game.new_state()
    state.play_chance(rng)
    seen = state.observe(0)
    probabilities, value = agents[0].assess(seen)
    assert probabilities.argmax() == agents[0].act(seen) and -1 <= value <= 1
    move = state.legal_moves()[0]
    assert move in state.prompt(0) and state.parse_move(f"I play [{move}].") == move
    while not state.is_over:
        state.play(agents[state.player].act(state.observe(state.player)))
        state.play_chance(rng)
    with RecordWriter(tmp_path / "games.jsonl") as writer:
        writer.write(Record(game, ["first", "second"], state.history))
    assert [each.replay().returns() for each in read_records(tmp_path / "games.jsonl")] == [state.returns()]


def test_it_changes_a_views_opponent_for_a_text_agent_that_forfeits():
    env = gymnasium.make("frog_envs/MosquitoRace-v0", seat=0, mask_in_observation=("obs", "mask"))
    env.unwrapped.opponent = Reader()
    (seen, info), ended = env.reset(seed=0), False
    while not ended:
        seen, reward, ended, _, info = env.step(seen["mask"].argmax())
    assert (reward, info["opponent_forfeited"]) == (1, True)
    assert frog_train.evaluate("mosquito_race", Reader(), "random", games=2).forfeits == 2


def test_it_estimates_advantages_for_a_learner_of_its_own():
    seats, values = np.array([[0], [1], [0]]), np.zeros((3, 1), np.float32)
    rewards, dones = np.array([[[0, 0]], [[1, -1]]], np.float32), np.array([[False], [True]])
    advantages, known = frog_train.seat_advantages(seats, values, rewards, dones, 1.0)
    assert advantages.ravel().tolist() == [1, -1] and known.all()
