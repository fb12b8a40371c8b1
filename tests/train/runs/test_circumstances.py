import pytest

from frog_train.runs.recipe import recipe_from
from frog_train.sweeps.sweep_file import read_plan

GRU = "python:release.users_networks:Recurrent"


def chosen(**given):
    train = recipe_from({"game": "mosquito_race", "train": given}).train
    return train.processes, train.games, train.batch_size, train.learning_rate


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({}, (None, 2048, 2048, 0.005)),
        ({"steps": 10**9, "processes": 3}, (3, 2048, 4096, 0.007)),
        ({"processes": 2, "batch_size": 512}, (2, 2048, 512, 0.005)),
        ({"processes": 1}, (1, 2048, 2048, 0.005)),
        ({"network": GRU}, (None, 1024, 1024, 0.02)),
        ({"network": GRU, "steps": 1000}, (None, 2048, 2048, 0.005)),
    ],
)
def test_the_races_defaults_suit_the_run(given, expected):
    assert chosen(**given) == expected


def test_a_users_network_gets_one_thread():
    assert recipe_from({"game": "mosquito_race", "train": {"network": GRU}}).train.threads == 1


def test_a_sweep_of_a_users_network_goes_on_under_the_defaults_that_it_began_with(tmp_path):
    (file := tmp_path / "sweep.toml").write_text(
        f'game = "mosquito_race"\n[train]\nminutes = 1\nnetwork = "{GRU}"'
    )
    plan = read_plan(file, {})
    assert plan.as_begun({"42fc03a6086b"}).points[0].recipe.train.batch_size == 2048
    assert plan.as_begun(set()).points[0].recipe.train.batch_size == 1024
