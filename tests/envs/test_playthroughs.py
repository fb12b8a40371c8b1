"""Stored games that show any change of an environment's deals, observations or actions as a diff.

Such a change spoils trained policies, so it needs a new version of the environment. To store the games for
one, run `PYTHONPATH=tests python tests/envs/test_playthroughs.py`.
"""

import random
import zlib

import numpy as np
import pytest

from envs_support import TESTS, counts, legal_action, make_env

PLAYTHROUGHS = [
    ("flip_over_frog", "default", {}),
    ("flip_over_frog", "rotating", {"players": 3, "tiles": "rotating", "size": 3, "colours": 3}),
    ("flip_over_frog", "no_memory", {"players": 4, "size": 3, "memory": False}),
    ("mosquito_race", "default", {}),
    (
        "mosquito_race",
        "cards",
        {"players": 4, "track": [2, 3, 1] * 4, "swap": "any", "deck": {"mosquito": 5, "steal": 9, "swap": 5}},
    ),
]


def spaced(entries):
    return " ".join(map(str, entries))


def brief(entries):
    """A long field as its entries that are not 0."""
    if len(entries) <= 16:
        return spaced(entries)
    return spaced(f"[{index}]={entry}" for index, entry in enumerate(entries) if entry) or "zeros"


def playthrough(name, rules):
    env, rng = make_env(name, **rules), random.Random(0)
    env.reset(seed=0)
    game, state = env.game, env.game_state
    yield f"{env.metadata['name']} {game.stored_rules}"
    for field, where in game.observation_fields.items():
        yield f"{field} {where.start}:{where.stop} over {spaced(game.observation_scale[where].astype(int))}"
    yield f"actions at first: {', '.join(map(state.move_name, range(game.num_actions)))}"
    told, last_seen = 0, {agent: {} for agent in env.agents}
    for agent in env.agent_iter():
        seen, reward, ended, *_ = env.last()
        yield f"\nplayed: {', '.join(state.history[told:]) or 'nothing'}"
        yield f"{agent} gets {reward:g}, and sees these fields change"
        fields = counts(state, env.possible_agents.index(agent))
        yield from (
            f"  {key}: {brief(new)}" for key, new in fields.items() if new != last_seen[agent].get(key)
        )
        told, last_seen[agent] = len(state.history), fields
        yield f"state: {zlib.crc32(np.rint(env.state() * 1e4).astype('<i4').tobytes()):08x}"
        action = None if ended else legal_action(env, rng)
        yield f"action {action} of [{spaced(np.flatnonzero(seen['action_mask']))}]"
        env.step(action)
    yield f"\n{state.describe()}\n"


def file_for(name, label):
    return TESTS / "data" / "playthroughs" / f"{make_env(name).metadata['name']}_{label}.txt"


@pytest.mark.parametrize(("name", "label", "rules"), PLAYTHROUGHS)
def test_a_stored_game_plays_the_same(name, label, rules):
    assert "\n".join(playthrough(name, rules)) == file_for(name, label).read_text()


if __name__ == "__main__":
    for name, label, rules in PLAYTHROUGHS:
        file_for(name, label).write_text("\n".join(playthrough(name, rules)))
