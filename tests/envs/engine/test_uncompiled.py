"""Compiled code checks no bounds, so the same games are also played as plain Python, which does."""

import frog_train
from envs_support import digests_under_many_rules, run_python
from quirky_game import Quirky


def test_the_rules_give_the_same_games_uncompiled():
    code = """
        import inspect, json, frog_envs
        from envs_support import digests_under_many_rules

        assert inspect.isfunction(frog_envs.load("mosquito_race").engine.rules.play_move)
        print(json.dumps(digests_under_many_rules()))
    """
    assert run_python(code, NUMBA_DISABLE_JIT=1) == (digests_under_many_rules(), "")


def test_fields_named_like_numpys_members_serve_every_agent_uncompiled():
    code = """
        import json, frog_train
        from quirky_game import Quirky

        game = Quirky({"size": 3})
        print(json.dumps(frog_train.evaluate(game, "ismcts:8", "greedy", games=20).shares.tolist()))
    """
    compiled = frog_train.evaluate(Quirky({"size": 3}), "ismcts:8", "greedy", games=20)
    assert run_python(code, NUMBA_DISABLE_JIT=1) == (compiled.shares.tolist(), "")
