from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import frog_envs
from frog_agents.core.steps import standings, views, walk
from frog_agents.luck import fitting, is_fitted, luck_of, positions_of, store, value_function
from frog_agents.luck.network import forward, gradients, new_layers
from frog_envs import FrogError
from frog_envs.engine.generator import seed_states
from luck_support import branches, quick_fits, tiny_game  # noqa: F401

pytestmark = pytest.mark.usefixtures("quick_fits")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty cache, and the least of fits."""
    monkeypatch.setattr(store, "cache_folder", lambda: tmp_path / "compiled")
    monkeypatch.setattr(fitting, "EFFORT", 0)
    monkeypatch.setattr(fitting, "ROUND", 256)
    return tmp_path / "values"


def played(game, seed):
    state, rng = game.new_state(), np.random.default_rng(seed)
    state.play_chance(rng)
    while not state.is_over:
        state.play(str(rng.choice(state.legal_moves())))
        state.play_chance(rng)
    return state


def test_the_gradient_is_the_slope_of_the_cross_entropy():
    rng = np.random.default_rng(0)
    layers = [rng.standard_normal(layer.shape) for layer in new_layers((5, 4, 4, 3), rng)]
    inputs, targets = rng.standard_normal((6, 5)), rng.dirichlet(np.ones(3), 6)
    direction = [rng.standard_normal(layer.shape) for layer in layers]

    def loss(distance):
        moved = [layer + distance * way for layer, way in zip(layers, direction, strict=True)]
        return -(targets * np.log(forward(moved, inputs)[-1])).sum(axis=1).mean()

    slope = sum(map(np.vdot, gradients(layers, inputs, targets), direction))
    assert slope == pytest.approx((loss(1e-6) - loss(-1e-6)) / 2e-6, rel=1e-5)


@pytest.mark.parametrize("name", frog_envs.GAMES)
def test_a_walk_meets_the_luck_that_a_batch_does(name):
    game, states = frog_envs.load(name, players=3), seed_states(1, 20)
    batch, scores = frog_envs.Batch(game, 20, restart=False), np.zeros((20, 3))
    batch.deal_from(states)
    while (batch.player >= 0).any():
        batch.step(batch.masks.argmax(axis=1))
    for ply in walk(game, states, lambda _, now: views(game, now, now["player"])[1].argmax(axis=1)):
        scores[ply.rows] = standings(game, ply.results)[0]
    assert scores.tolist() == [batch.state(row).scores() for row in range(20)]


@pytest.mark.parametrize("name", ["tiny", "mosquito_race", "liars_dice"])
def test_luck_is_the_change_in_win_chance_and_averages_zero(name, liars_dice):
    game = tiny_game() if name == "tiny" else frog_envs.load(name)
    values, whole = value_function(game), played(game, 3)
    luck, chances = luck_of(whole), values.win_chances(positions_of(whole))
    assert luck.any()
    assert chances.sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert chances[-1] * 2 - 1 == pytest.approx(whole.returns())
    state = game.new_state()
    for index, step in enumerate(whole.history[:25]):
        children = list(branches(state, state.chances()))
        mean = sum(weight * values.win_chances(child.positions)[0] for child, weight in children)
        assert luck[index] == pytest.approx(chances[index + 1] - mean if children else 0, abs=1e-5)
        assert sum(weight * luck_of(child)[-1] for child, weight in children) == pytest.approx(0, abs=1e-5)
        state.play(step)


def test_a_mosquito_is_good_luck_and_a_fish_bad():
    game, gains = frog_envs.load("mosquito_race"), {"draw mosquito": [], "draw fish": []}
    for state in (played(game, seed) for seed in range(10)):
        for step, luck, position in zip(state.history, luck_of(state), positions_of(state), strict=False):
            gains.get(step, []).append(luck[position["turn"]])
    assert np.mean(gains["draw fish"]) < -0.01 < 0.005 < np.mean(gains["draw mosquito"])


def test_a_value_function_serves_only_its_own_rules():
    with pytest.raises(FrogError, match="that value function is for"):
        luck_of(frog_envs.load("mosquito_race").new_state(), value_function(tiny_game()))


def test_one_fit_serves_every_thread_and_later_runs(folder, monkeypatch):
    game, fits, fit = tiny_game(), [], fitting.fit
    monkeypatch.setattr(fitting, "fit", lambda *given: fits.append(given) or fit(*given))
    assert not is_fitted(game)
    with ThreadPoolExecutor(3) as pool:
        first, *_ = pool.map(value_function, [game] * 3)
    store._loaded.clear()
    later, positions = value_function(game), positions_of(played(game, 0))
    assert (len(fits), is_fitted(game), len(list(folder.iterdir()))) == (1, True, 1)
    assert (later.win_chances(positions) == first.win_chances(positions)).all()


@pytest.mark.parametrize("damage", [lambda data: data[:-9], lambda data: data[:900] + bytes(99) + data[999:]])
def test_a_damaged_file_is_fitted_again_to_the_same_bytes(folder, damage):
    value_function(tiny_game())
    [file] = folder.iterdir()
    sound = file.read_bytes()
    file.write_bytes(damage(sound))
    store._loaded.clear()
    assert not is_fitted(tiny_game())
    value_function(tiny_game())
    assert file.read_bytes() == sound


def test_a_fit_is_the_same_on_any_number_of_blas_threads(monkeypatch):
    monkeypatch.setattr(fitting, "EFFORT", 0)
    monkeypatch.setattr(fitting, "ROUND", 4096)
    game, fitted = frog_envs.load("mosquito_race"), []
    for threads in (1, 2):
        with threadpool_limits(threads, "blas"):
            before = threadpool_info()
            values = fitting.fit(game, lambda done: None)
            fitted.append([*values.layers, values.win_chances(positions_of(played(game, 0)))])
            assert all(library in threadpool_info() for library in before)
    assert all(map(np.array_equal, *fitted))


def test_only_a_fit_tells_its_progress_and_it_can_be_given_up(folder, monkeypatch):
    monkeypatch.setattr(fitting, "EFFORT", 0.002)
    told = []
    with pytest.raises(ZeroDivisionError):
        value_function(tiny_game(), lambda done: 1 / done)
    assert not is_fitted(tiny_game())
    for _ in range(2):
        value_function(tiny_game(), told.append)
    assert len(told) > 2 and told == pytest.approx(np.linspace(0, 1, len(told)))


@pytest.mark.parametrize("command", ["eval", "review"])
def test_a_command_shows_the_progress_of_its_fit(command, folder, frog, tmp_path, monkeypatch):
    monkeypatch.setattr("frog_train.cli.display.SECONDS_BETWEEN_LINES", 0)
    match = ["eval", "mosquito_race", "random", "--games", 2, "--record", tmp_path / "games.jsonl"]
    frog(*match)
    words = [*match, "--adjust-luck"] if command == "eval" else ["review", match[-1], "--judge", "random"]
    status, _, err = frog(*words)
    assert status == 0 and any("100%" in line and "value function" in line for line in err.splitlines())


def test_it_works_where_nothing_can_be_written(folder, monkeypatch):
    folder.write_text("a file in the folder's place")
    assert value_function(tiny_game()).game == tiny_game()
    monkeypatch.setattr(store, "cache_folder", lambda: None)
    assert value_function(tiny_game()).game == tiny_game()
    assert not is_fitted(tiny_game())


def test_other_rules_or_other_code_have_another_file(liars_dice, monkeypatch):
    file = store.file_for(liars_dice)
    assert store.file_for(liars_dice.with_rules(sides=6)) == file
    assert store.file_for(liars_dice.with_rules(sides=5)) != file
    monkeypatch.setitem(liars_dice.engine.code.functions, "score", lambda setup, position, seat: 0)
    assert store.file_for(liars_dice) != file


def test_the_manuals_example_runs(capsys):
    page = (Path(__file__).parents[3] / "docs/luck.md").read_text(encoding="utf-8")
    exec(page.partition("```python")[2].partition("```")[0], {})
    assert [len(line.strip("[] ").split()) for line in capsys.readouterr().out.splitlines()] == [3, 4]
