import pickle
from pathlib import Path

import numpy as np
import pytest

import frog_agents
import frog_train
from frog_agents.networks import checkpoint
from frog_envs import FrogError
from frog_train import Solution
from openspiel_support import tiny

SAMPLE = Path(__file__).parents[2] / "data" / "formats" / "solution-v1.solution"


def test_the_stored_sample_plays_kuhns_equilibrium(kuhn_poker):
    agent = frog_agents.load(f"solution:{SAMPLE}", kuhn_poker, 0)
    bluff = ["deal ?", "deal jack", "pass"]
    assert agent.move_probabilities(bluff) == pytest.approx({"pass": 2 / 3, "bet": 1 / 3}, abs=1e-3)
    assert np.mean([agent.act_history(bluff) == "bet" for _ in range(2000)]) == pytest.approx(1 / 3, abs=0.04)
    measured = frog_train.exploit(kuhn_poker, f"solution:{SAMPLE}", exact=True)
    assert measured.exploitability == pytest.approx(agent.solution.exploitability)
    with pytest.raises(FrogError, match="no seat of kuhn_poker is to move after seeing"):
        agent.act_history(["deal jack", "deal king"])


def test_a_solution_survives_a_file_and_a_pickle(tmp_path):
    solution = frog_train.solve(tiny(colours=2), iterations=5, out=tmp_path / "new" / "tiny.solution")
    for again in (Solution.read(tmp_path / "new" / "tiny.solution"), pickle.loads(pickle.dumps(solution))):
        assert (again.as_dict(), again.rows()) == (solution.as_dict(), solution.rows())
    assert b"frog_agents" not in pickle.dumps(solution.agent())


def test_a_solution_plays_only_its_own_rules(kuhn_poker):
    with pytest.raises(FrogError, match="it was solved with players=2, not 3"):
        frog_agents.load(Solution.read(SAMPLE), kuhn_poker.with_rules(players=3))
    with pytest.raises(FrogError, match="plays kuhn_poker_v0, not flip_over_frog_v0"):
        frog_agents.load(f"solution:{SAMPLE}", tiny())
    with pytest.raises(FrogError, match="name it as solution:"):
        frog_agents.load(SAMPLE, kuhn_poker)
    with pytest.raises(FrogError, match="no solution at"):
        frog_agents.load("solution:missing", kuhn_poker)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda facts, arrays: facts.update(format_version=2), "upgrade frog-envs"),
        (lambda facts, arrays: facts.update(format="frog-policy"), "not a frog-solution"),
        (lambda facts, arrays: facts.update(iterations="many"), "damaged: .*iterations"),
        (lambda facts, arrays: arrays.pop("views"), "it lacks 'views'"),
        (lambda facts, arrays: arrays.update(policy=arrays["policy"] / 2), "do not make a policy"),
        (lambda facts, arrays: arrays.update(moves=arrays["moves"] + 50), "do not make a policy"),
        (lambda facts, arrays: arrays["view_parents"].put(5, 5), "do not make a policy"),
    ],
)
def test_damage_is_named(damage, cause, tmp_path):
    facts, arrays = checkpoint.unpack(SAMPLE, "frog-solution", 1)
    damage(facts, arrays)
    (tmp_path / "bad").write_bytes(checkpoint.pack("frog-solution", 1, facts, arrays))
    with pytest.raises(FrogError, match=cause):
        Solution.read(tmp_path / "bad")


def test_a_truncated_file_is_named(tmp_path):
    (tmp_path / "bad").write_bytes(SAMPLE.read_bytes()[:-9])
    with pytest.raises(FrogError, match="truncated"):
        Solution.read(tmp_path / "bad")
