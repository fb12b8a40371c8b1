"""Games by name and version, and games from outside."""

import pickle
import sys
import types
from functools import partial

import gymnasium
import numpy as np
import pytest

import frog_agents
import frog_envs
import frog_train
from envs_support import run_python
from frog_agents.networks import checkpoint
from frog_envs import FrogError, registry
from frog_envs.records import Record

RACE_V1 = """
from frog_envs.authoring import compiled
from frog_envs.games.mosquito_race.game import MosquitoRace

@compiled
def score(setup, position, seat):
    return position.pawn[seat]

class FurthestWins(MosquitoRace):
    version = 1
"""


@pytest.fixture(autouse=True)
def own_registry(monkeypatch, tmp_path):
    monkeypatch.setattr(registry, "_registered", {})
    monkeypatch.syspath_prepend(tmp_path)


def finished(game):
    state, rng = game.new_state(), np.random.default_rng(0)
    state.play_chance(rng)
    while not state.is_over:
        state.play(state.legal_moves()[0])
        state.play_chance(rng)
    return state


def test_a_new_version_lives_beside_the_old(tmp_path, request):
    (tmp_path / "race_v1.py").write_text(RACE_V1)
    request.addfinalizer(lambda: sys.modules.pop("race_v1", None))
    for name in ("MosquitoRace-v1", "frog_envs/MosquitoRace-v1"):
        request.addfinalizer(partial(gymnasium.registry.pop, name))
    frog_envs.register("mosquito_race_v1", "race_v1:FurthestWins")
    old, new = frog_envs.load("mosquito_race_v0"), frog_envs.load("Mosquito-Race-v1")
    assert frog_envs.load("mosquito_race") == old != new == eval(repr(new))
    assert max(finished(new).scores()) == 21 != max(finished(old).scores())
    for game in (old, new):
        state = finished(game)
        record = Record.from_json(Record(game, ["a", "b"], state.history).to_json())
        assert (record.game, record.replay().scores()) == (game, state.scores())
        assert pickle.loads(pickle.dumps(state)).game == game
        assert gymnasium.make(f"MosquitoRace-v{game.version}").unwrapped.game == game
        assert frog_envs.env(game.id).metadata["name"] == game.id
        run = frog_train.train(game, steps=1, out=tmp_path / game.id, games=8)
        assert checkpoint.read(run.out / checkpoint.FILE_NAME).game == game
        assert frog_train.resume(run.out, steps=1).agent().game == game
    with pytest.raises(FrogError, match="plays mosquito_race_v0, not mosquito_race_v1"):
        frog_agents.load(tmp_path / old.id, new)
    with pytest.raises(FrogError, match="no pretrained"):
        frog_agents.load("pretrained", new)
    with pytest.raises(FrogError, match="no version 2 of mosquito_race here, only 0 and 1"):
        frog_envs.load("mosquito_race_v2")


def test_an_entry_point_is_imported_only_when_named_and_a_broken_one_harms_no_other(tmp_path):
    info = tmp_path / "plug-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: plug\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[frog_envs.games]\nbroken = broken_game:Game\nnonsense!! = ?\n")
    (tmp_path / "broken_game.py").write_text("print('[]')\n1 / 0\n")
    code = f"""
        import contextlib, io, json, sys
        sys.path.append({str(tmp_path)!r})
        import frog_envs, gymnasium
        frog_envs.load("mosquito_race")
        assert "broken_game" not in sys.modules and "Broken-v0" in gymnasium.registry
        try:
            with contextlib.redirect_stdout(io.StringIO()):
                frog_envs.load("broken")
        except frog_envs.FrogError as error:
            print(json.dumps(str(error)))
    """
    message = run_python(code)[0]
    assert "ZeroDivisionError" in message and message.endswith("broken_game.py, line 2")


def test_a_file_that_names_a_game_never_imports_it(tmp_path):
    (tmp_path / "trap.py").write_text("raise SystemExit")
    line = Record(frog_envs.load("mosquito_race"), ["a", "b"], []).to_json()
    for name in ("trap", "trap:Game", "python:trap:Game"):
        with pytest.raises(FrogError, match=r"unknown game .*--import MODULE"):
            Record.from_json(line.replace("mosquito_race", name))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("def score", "def points", r"lacks a compiled function score\(setup, position, seat\)"),
        ("def weight", "def odds", r"lacks a compiled function weight\(setup, position, outcome\)"),
        ("@compiled\ndef start", "def start", "start in .* with @compiled above it"),
        (
            "position: Position, seat: int) -> int",
            "position: Position) -> int",
            "score .* must take 3 arguments",
        ),
        (
            "class Position",
            "Position = None\ndel Position\nfrom typing import Any as Position\nclass P",
            "Position",
        ),
        ("    player: int", "    mover: int", "lacks a field `player"),
        ("    bid: int", "    bid: list[int]", "the field bid of Position must be"),
        ("def move_names", "def moves", r"lacks a method move_names\(\)"),
        ("def outcome_names", "def outcomes", r"lacks a method outcome_names\(\)"),
        ("def observation_bounds", "def bounds", r"lacks a method observation_bounds\(\)"),
        ("    title =", "    heading =", "lacks a title"),
        ('["liar"]', '["Liar!"]', "named 'Liar!'; a name is text in lower case"),
        ('["liar"]', '["bid 1-1"]', "2 moves or outcomes named 'bid 1-1'"),
        ("le=20)] = 6", "le=20)]", "rule option sides is missing"),
    ],
)
def test_a_half_written_game_is_told_what_it_lacks(edited_dice, old, new, message):
    with pytest.raises(FrogError, match=message):
        frog_envs.load(edited_dice(old, new).name)


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ("other = 1 - position.mover", "mover"),
        ("other = 1 - undefined", "undefined"),
        ("other = 1 - np.zeros(2, np.int64)[0]", "cannot make arrays"),
    ],
)
def test_a_compile_error_points_to_the_authors_line(edited_dice, tmp_path, wrong, cause):
    game = edited_dice("other = 1 - position.player", wrong)({})
    file = tmp_path / f"{game.name}.py"
    line = file.read_text().splitlines().index(f"    {wrong}") + 1
    with pytest.raises(FrogError, match=cause) as error:
        finished(game)
    assert f"{file}, line {line} does not compile" in str(error.value)


@pytest.mark.parametrize(
    ("edit", "use", "message"),
    [
        ("def deal_secrets", lambda game: frog_agents.load("ismcts:9", game), "deal_secrets.*ismcts needs"),
        (
            "def describe",
            lambda game: frog_agents.load("greedy", game),
            r"greedy\(setup, position, generator\)",
        ),
        ("def draw", lambda game: game.new_state().to_svg(), r"lacks a method draw\(scene\)"),
    ],
)
def test_what_needs_an_optional_part_names_it(edited_dice, edit, use, message):
    game = edited_dice(edit, f"{edit}_not")({})
    with pytest.raises(FrogError, match=message):
        use(game)


def test_the_default_description_is_the_seats_observation(edited_dice):
    state = edited_dice("def describe", "def describe_not")({"sides": 2}).new_state()
    state.play("roll 1"), state.play("roll 2")
    assert state.describe(1) == "seat: [0, 1]\ndie: [0, 1]\nbids: [[0, 0], [0, 0]]"
    assert "dice: [0, 1]" in state.describe()


def test_an_outside_game_may_bring_a_script(edited_dice):
    script = "@compiled\ndef greedy(setup, position, generator):\n    return max(position.bid + 1, 11)\n"
    game = edited_dice("class LiarsDice", f"{script}class LiarsDice")({})
    state = game.new_state()
    state.play_chance(0)
    for _ in range(2):
        state.play(frog_agents.load("greedy", game).act(state.observe(state.player)))
    assert state.history[2:] == ["bid 2-6", "liar"]


def test_edited_rules_are_compiled_again_for_batches_and_search(monkeypatch, liars_dice):
    """As when a notebook's cell is run again, under the same names."""
    source = (sys.modules["liars_dice"].__loader__.get_source("liars_dice")).replace('"liars_dice"', '"cell"')
    for honest_wins in (True, False):
        cell = types.ModuleType("cell")
        monkeypatch.setitem(sys.modules, "cell", cell)
        exec(source.replace("quantity <= 0", f"{honest_wins}"), vars(cell))
        batch = frog_envs.Batch(frog_envs.load("cell"), 1, 0)
        batch.step([10])
        reply = frog_agents.load("ismcts:50", batch.game, 0).act_batch(batch.observations, batch.masks)
        assert reply.tolist() == [11 if honest_wins else 12]
        batch.step([12])
        assert batch.rewards[0, 0] == (1 if honest_wins else -1)


def test_a_long_run_of_chance_fits_in_a_states_history(edited_dice):
    game = edited_dice(
        "position.dice[position.rolled] = outcome", "pass", "rolled == DICE", "rolled == 1000"
    )({})
    env = frog_envs.env(game)
    env.reset(seed=0)
    assert len(env.unwrapped.game_state.history) == 1000


@pytest.mark.parametrize(
    ("name", "target", "message"),
    [
        ("flip_over_frog", "a:B", "is built in"),
        ("my game", "a:B", "letters, digits and underscores"),
        ("mine", "a.B", "MODULE:CLASS"),
        ("mine", "json:loads", "not a subclass of frog_envs.Game"),
        ("mine", "no_such_module:Game", "cannot be imported: ModuleNotFoundError"),
        ("mine", "frog_envs.games.mosquito_race.game:MosquitoRace", "name = 'mosquito_race'"),
    ],
)
def test_a_wrong_registration_is_named(name, target, message):
    with pytest.raises(FrogError, match=message):
        frog_envs.register(name, target)
        frog_envs.load(name)
