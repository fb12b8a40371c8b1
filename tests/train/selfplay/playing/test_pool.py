import numpy as np
import pytest

import frog_train
from frog_envs import FrogError
from frog_train.runs import run_folder
from frog_train.selfplay.maskable_ppo import StockMaskablePPO
from frog_train.selfplay.playing.pool import Pool
from frog_train.selfplay.ppo import PPO
from frog_train.selfplay.starting.first_network import untrained_network
from training_support import briefly, recipe_file, small_recipe


def pool_of(rules=None, **settings):
    recipe = small_recipe(rules=rules, **settings)
    return Pool(recipe, untrained_network(recipe))


@pytest.mark.parametrize("kind", [PPO, StockMaskablePPO])
@pytest.mark.parametrize("snapshots", [1, 8])
def test_shares_are_as_asked_however_many_snapshots_there_are(kind, snapshots):
    algorithm = "ppo" if kind is PPO else "maskable_ppo"
    pool = {"opponents": {"greedy": 6, "random": 2}, "snapshots": snapshots, "snapshot_weight": 2}
    learner = kind(small_recipe(algorithm=algorithm, games=3000, pool_share=1, **pool))
    if kind is PPO:
        learner.pool.snapshots_taken = snapshots
        learner.deal()
        seating = learner.actor.lineup.seating
    else:
        learner.env.reset()
        seating = learner.env.venv._games.opponents.lineup.seating
    seated = seating[seating >= 0]
    assert len(set(seated)) == 2 + snapshots
    assert np.bincount(seated.clip(max=2)) / 3000 == pytest.approx([0.6, 0.2, 0.2], abs=0.03)


def test_in_a_list_every_member_counts_alike():
    assert pool_of(opponents=["greedy"], snapshots=3).shares(4) == pytest.approx([0.25] * 4)
    assert pool_of(opponents={"greedy": 1}, snapshots=2).shares(3) == pytest.approx([0.5, 0.25, 0.25])


def test_an_opponent_with_a_snapshots_name_has_a_tally_of_its_own():
    pool = pool_of(opponents=["snapshot0"], snapshots=1)
    pool.record(np.array([[-1, 0], [1, -1]]), np.array([[-1, 1]] * 2))
    assert pool.figures() == {"win_rate/./snapshot0": 0, "win_rate/snapshot0": 1}


def test_hard_sampling_weighs_a_member_by_the_square_of_its_wins():
    pool = pool_of(opponents={"greedy": 1, "random": 2, "expert": 1}, pool_sampling="hard")
    pool.record(np.array([[-1, 0]] * 8 + [[1, -1]] * 8 + [[-1, -1]]), np.array([[-1, 1]] * 17))
    assert pool.figures() == {"win_rate/greedy": 0, "win_rate/random": 1}
    weights = np.array([0.9**2, 2 * 0.1**2, 0.5**2])
    assert pool.shares(3) == pytest.approx(weights / weights.sum())


def test_ties_share_the_win_and_a_new_snapshot_starts_afresh():
    pool = pool_of({"players": 3}, opponents=["greedy", "greedy"], snapshots=1, snapshot_steps=1)
    pool.record(np.array([[0, -1, 2], [-1, 1, 2]]), np.array([[0.25, 0.25, -0.5], [1, -0.5, -0.5]]))
    assert pool.figures() == {"win_rate/greedy": 0.75, "win_rate/snapshot0": 0.75}
    pool.take_snapshot_if_due(pool.snapshots[0], 1)
    assert pool.figures() == {"win_rate/greedy": 0.75}


def test_where_margins_count_one_large_loss_makes_a_member_hard():
    pool = pool_of(opponents=["greedy", "random"], pool_sampling="hard", reward="margin")
    pool.record(np.array([[-1, 0]] * 4), np.array([[1, -1]] * 3 + [[-9, 9]]))
    assert pool.figures() == {"win_rate/greedy": 0.75}
    assert pool.shares(2)[0] > 0.6


@pytest.mark.parametrize("algorithm", ["ppo", "maskable_ppo"])
def test_win_rates_have_the_names_as_typed_and_survive_a_resume(short_finals, algorithm):
    frog_train.train("mosquito_race", out="old", width=8, **briefly(steps=1))
    pool = {"opponents": {"expert": 1, "old": 1}, "pool_sampling": "hard", "snapshots": 0}
    pool |= {"pool_share": 1} if algorithm == "ppo" else {}
    run = frog_train.train(
        "mosquito_race", algorithm=algorithm, width=8, **briefly(steps=6000, games=128, **pool)
    )
    last, tallies = run.metrics[-1], run_folder.read_state(run.out).pool.tallies
    assert last["win_rate/expert"] < last["win_rate/old"]
    later = frog_train.resume(run.out, steps=1)
    assert later.metrics[-1].keys() == last.keys()
    assert run_folder.read_state(run.out).pool.tallies["old"][0] >= tallies["old"][0] > 20


def test_the_flags(frog, short_finals, tmp_path):
    words = ["--opponents", "greedy=3", "random", "--pool-sampling", "Hard", "--steps", 1, "--out", "run"]
    assert frog("train", "--config", recipe_file(tmp_path), *words)[0] == 0
    settings = run_folder.read_settings(tmp_path / "run").train
    assert (settings.opponents, settings.pool_sampling) == ({"greedy": 3, "random": 1}, "hard")
    assert "must be a number" in frog("train", "mosquito_race", "--opponents", "greedy=0,5")[2]
    assert "--pool-share does not go" in frog("train", "--resume", "run", "--pool-share", 1)[2]


@pytest.mark.parametrize("weight", [0, -1, True, "3", float("nan"), float("inf"), None])
def test_a_bad_weight_is_named(weight):
    with pytest.raises(FrogError, match="weight of 'greedy'"):
        small_recipe(opponents={"greedy": weight})
