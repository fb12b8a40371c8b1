"""What the tests of the games and the engine share: rule options to try, and ways to play."""

import hashlib
import json
import os
import random
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest
from hypothesis import strategies as st

import frog_envs
from frog_envs import CHANCE

TESTS = Path(__file__).parent
ARROWS = ["N", "NE", "E", "SE", "S", "SW", "W", "NW"]
CARDS = ["mosquito", "fish", "steal", "swap", "back", "again", "release"]

_LOPSIDED = [
    {"name": name, "arrows": ARROWS[:arrows], "count": 8}
    for name, arrows in {"one": 1, "two": 2, "five": 5, "seven": 7}.items()
]
EXTREMES = {
    "largest frog": (
        "flip_over_frog",
        {"players": 4, "tiles": _LOPSIDED, "snakes": 16, "hand": 6, "size": 6, "rematches": 8},
    ),
    "largest frog without memory": (
        "flip_over_frog",
        {"players": 4, "tiles": _LOPSIDED, "snakes": 16, "hand": 6, "size": 6, "memory": False},
    ),
    "smallest frog": (
        "flip_over_frog",
        {"tiles": [{**_LOPSIDED[0], "count": 1}], "snakes": 0, "hand": 1, "size": 2, "colours": 2},
    ),
    "largest race": (
        "mosquito_race",
        {
            "players": 4,
            "track": [3] * 60,
            "deck": dict.fromkeys(CARDS, 100),
            "boxes": [1, 2, 3, 10, 11, 12],
            "swap": "any",
            "bonus": 20,
        },
    ),
    "smallest race": (
        "mosquito_race",
        {"track": [0] * 4, "deck": dict.fromkeys(CARDS, 0), "boxes": [1, 2], "aiming": False, "bonus": 0},
    ),
}

each_game = pytest.mark.parametrize("name", frog_envs.GAMES)
each_player_count = pytest.mark.parametrize("players", [2, 3, 4])


def extreme(label):
    name, rules = EXTREMES[label]
    return frog_envs.load(name, **rules)


@st.composite
def _flip_over_frog_rules(draw):
    colours = draw(st.integers(2, 4))
    players, snakes = draw(st.integers(2, colours)), draw(st.integers(0, 16))
    shape = st.fixed_dictionaries(
        {
            "name": st.text("abc", min_size=1, max_size=3),
            "arrows": st.lists(st.sampled_from(ARROWS), min_size=1, max_size=8, unique=True),
            "count": st.integers(1, 8),
        }
    )
    shapes = st.lists(shape, min_size=1, max_size=4, unique_by=lambda shape: shape["name"])
    tiles = draw(st.sampled_from(["classic", "rotating"]) | shapes)
    frogs = 8 if isinstance(tiles, str) else sum(shape["count"] for shape in tiles)
    return {
        "players": players,
        "tiles": tiles,
        "snakes": snakes,
        "hand": draw(st.integers(1, min(6, (frogs * colours + snakes) // players))),
        "size": draw(st.integers(2, 6)),
        "colours": colours,
        "rematches": draw(st.integers(0, 8)),
        "memory": draw(st.booleans()),
        "head_start": draw(st.integers(0, 8)),
    }


@st.composite
def _mosquito_race_rules(draw):
    miss, aiming = draw(st.floats(0, 0.9)), draw(st.booleans())
    return {
        "players": draw(st.integers(2, 4)),
        "track": draw(st.lists(st.integers(0, 3), min_size=4, max_size=60)),
        "deck": draw(st.dictionaries(st.sampled_from(CARDS), st.integers(0, 100))),
        "boxes": draw(st.lists(st.integers(1, 12), min_size=2, max_size=6, unique=True)),
        "aiming": aiming,
        "accuracy": draw(st.floats(0, 1 - miss if aiming else 1)),
        "miss": miss,
        "swap": draw(st.sampled_from(["next", "any"])),
        "bonus": draw(st.integers(0, 20)),
    }


def games(name):
    """A hypothesis strategy over all of a game's allowed rule options."""
    rules = {"flip_over_frog": _flip_over_frog_rules, "mosquito_race": _mosquito_race_rules}[name]
    return rules().map(lambda drawn: frog_envs.load(name, **drawn))


def make_env(name, /, raw=False, **arguments):
    module = getattr(frog_envs, f"{name}_v0")
    return (module.raw_env if raw else module.env)(**arguments)


def play(state, moves):
    """Play names separated by commas."""
    for move in moves.split(","):
        state.play(move.strip())
    return state


def pick(choices, rng):
    # Python promises that random() stays the same between versions, and choice() may not.
    return choices[int(rng.random() * len(choices))]


def walk(game, seed):
    """One state, yielded before each step of a random game and after the last."""
    state, rng = game.new_state(), random.Random(seed)
    yield state
    while not state.is_over:
        state.play(pick(state.legal_moves(), rng))
        yield state


def legal_action(env, rng):
    return int(pick(np.flatnonzero(env.observe(env.agent_selection)["action_mask"]), rng))


def masked_action(env):
    return int(env.observe(env.agent_selection)["action_mask"].argmin())


def finish(env, seed=0):
    """Play an environment out at random, and give all that `last` showed, as plain data."""
    rng, shown = random.Random(seed), []
    for agent in env.agent_iter():
        seen, *rest = env.last()
        shown.append((agent, seen["observation"].tobytes(), seen["action_mask"].tobytes(), *rest))
        env.step(None if env.terminations[agent] else legal_action(env, rng))
    return shown


def legal_actions(batch, rng):
    return (batch.masks * (1 + rng.random(batch.masks.shape))).argmax(axis=1)


def batch_bytes(batch):
    arrays = (batch.observations, batch.masks, batch.player, batch.done, batch.rewards, batch.final_scores)
    return b"".join(array.tobytes() for array in arrays)


def batch_digest(batch, steps, seed=0):
    """Step a batch at random, and hash all that it shows."""
    rng, digest = np.random.default_rng(seed), hashlib.sha256(batch_bytes(batch))
    for _ in range(steps):
        batch.step(legal_actions(batch, rng))
        digest.update(batch_bytes(batch))
    return digest.hexdigest()


def game_digest(game, seed=0):
    """Play a random game, and hash its moves, every seat's views and the result."""
    digest = hashlib.sha256()
    for state in walk(game, seed):
        digest.update(repr((state.legal_moves(), state.chances(), state.scores(), state.returns())).encode())
        for seat in range(game.players if state.player != CHANCE else 0):
            for array in state.observe(seat).values():
                digest.update(array.tobytes())
    return digest.hexdigest()


def digests_under_many_rules():
    tried = [*map(frog_envs.load, frog_envs.GAMES), *map(extreme, EXTREMES)]
    return [[game_digest(game), batch_digest(frog_envs.Batch(game, 2, seed=0), 50)] for game in tried]


def counts(state, seat):
    """A seat's observation as whole counts, by field."""
    game = state.game
    whole = np.rint(state.observe(seat)["observation"] * game.observation_scale).astype(int)
    return {name: whole[where].tolist() for name, where in game.observation_fields.items()}


def start_python(code, folder=None, **variables):
    """Start code in a new interpreter that can import this module. A variable set to None is removed."""
    path = os.pathsep.join(filter(None, [str(TESTS), os.environ.get("PYTHONPATH")]))
    merged = {**os.environ, "PYTHONPATH": path, **variables}
    return subprocess.Popen(
        [sys.executable, "-c", textwrap.dedent(code)],
        cwd=folder,
        env={name: str(value) for name, value in merged.items() if value is not None},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def outcome_of(process):
    """The JSON that a process printed, and its standard error."""
    try:
        out, err = process.communicate(timeout=600)
    finally:
        process.kill()
    assert process.returncode == 0, err
    return json.loads(out), err


def run_python(code, folder=None, **variables):
    return outcome_of(start_python(code, folder, **variables))
