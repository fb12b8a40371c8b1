"""Runs, recipes and sweeps keep the `pretrained` that they began with."""

import pytest

import frog_envs
from frog_agents.networks import pretrained
from frog_envs import FrogError
from frog_train.runs import run_folder
from frog_train.runs.moving import with_agents_found
from frog_train.runs.recipe import recipe_for
from frog_train.selfplay.training import train
from frog_train.sweeps.sweep_file import read_plan
from scale_support import FORMATS

FROG, RACE = map(frog_envs.load, frog_envs.GAMES)
BRIEFLY = {"steps": 100, "games": 16, "evaluations": 0}


def test_an_edition_without_new_weights_for_a_game_has_the_last_ones():
    assert [pretrained.edition_for(FROG, each) for each in range(4)] == [3, 1, 2, 3]
    assert [pretrained.edition_for(FROG.with_rules(players=3), each) for each in range(4)] == [2, 1, 2, 2]
    assert pretrained.file_for(RACE) == pretrained.file_for(RACE, 2) == pretrained.file_for(RACE, 1)


@pytest.mark.parametrize(
    ("sizes", "start", "width"),
    [({"width": 64, "depth": 3}, "pretrained@1", 64), ({}, "pretrained@3", 128)],
)
def test_a_run_starts_from_the_newest_edition_that_fits(tmp_path, sizes, start, width):
    settings = train(recipe_for(FROG, BRIEFLY | sizes | {"start_from": "pretrained"}), tmp_path).recipe.train
    assert (settings.start_from, settings.width, settings.depth) == (start, width, 3)
    assert "discretion" not in settings.network_options


def test_a_run_may_give_its_start_another_discretion(tmp_path):
    options = {"lookahead": True, "discretion": 7}
    settings = {"start_from": "pretrained@2", "width": 128, "depth": 3, "network_options": options}
    assert train(recipe_for(FROG, BRIEFLY | settings), tmp_path).agent().network.discretion.most_rounds == 7


def test_a_run_starts_from_a_released_run_without_being_told_its_network(tmp_path):
    start = str(FORMATS / "run-v1-flip_over_frog")
    game = run_folder.read_settings(FORMATS / "run-v1-flip_over_frog").game
    assert (
        train(recipe_for(game, BRIEFLY | {"start_from": start}), tmp_path).recipe.train.network_options == {}
    )


def test_sizes_that_fit_no_edition_are_told_the_newest(tmp_path):
    with pytest.raises(FrogError, match="needs width = 128 and depth = 3 under"):
        train(recipe_for(FROG, BRIEFLY | {"start_from": "pretrained", "width": 65}), tmp_path)


def test_a_new_run_stores_the_edition_and_one_that_stored_none_had_the_first(tmp_path):
    recipe = recipe_for(FROG, BRIEFLY | {"opponents": ["pretrained", "argmax:pretrained@1", "greedy"]})
    train(recipe, tmp_path)
    stored = run_folder.read_settings(tmp_path)
    assert stored.train.opponents == ("pretrained@3", "argmax:pretrained@1", "greedy")
    assert with_agents_found(stored, tmp_path) == stored
    assert with_agents_found(recipe, tmp_path).train.opponents[0] == "pretrained@1"


def test_a_sweep_of_the_first_release_keeps_its_pretrained(tmp_path):
    file = tmp_path / "sweep.toml"
    file.write_text(
        'game = "flip_over_frog"\n[train]\nopponents = ["pretrained"]\n[sweep]\nopponent = "pretrained"\n'
    )
    (point,) = read_plan(file).points
    assert (point.recipe.train.opponents, point.opponent.identity) == (("pretrained@3",), "pretrained@3")
    assert point.legacy.recipe.train.opponents == ("pretrained@1",)
    assert (point.legacy.opponent.name, point.legacy.opponent.identity) == ("pretrained@1", "pretrained")
    assert point.legacy.fingerprint == "24a79f18881d"  # as the first release named it


@pytest.mark.parametrize(
    "use", ['[train]\nopponents = ["{}"]', '[train]\nstart_from = "{}"', '[sweep]\nopponent = "{}"']
)
def test_a_sweep_keeps_the_edition_that_it_began_with(tmp_path, use):
    def plan(name):
        (tmp_path / "sweep.toml").write_text(f'game = "flip_over_frog"\n{use.format(name)}\n')
        return read_plan(tmp_path / "sweep.toml")

    def marks(plan):
        return {plan.points[0].fingerprint}, {plan.points[0].opponent.identity}

    second, third = marks(plan("pretrained@2")), marks(plan("pretrained@3"))
    assert second != third == marks(plan("pretrained").as_begun((), ()))
    for begun in (second, third):
        assert marks(plan("pretrained").as_begun(*begun)) == begun
