import pytest

from frog_train.runs import circumstances
from frog_train.runs.recipe import recipe_from
from frog_train.sweeps.sweep_file import read_plan

GRU = "python:release.users_networks:Recurrent"


def chosen(**given):
    train = recipe_from({"game": "mosquito_race", "train": given}).train
    return train.processes, train.games, train.batch_size, train.learning_rate


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({}, (2, 2048, 4096, 0.007)),
        ({"minutes": 1, "seed": 3}, (2, 2048, 4096, 0.007)),
        ({"steps": 10**9, "processes": 3}, (3, 2048, 4096, 0.007)),
        ({"processes": 2, "batch_size": 512}, (2, 2048, 512, 0.005)),
        ({"processes": 1}, (1, 2048, 2048, 0.005)),
        *(
            (given, (None, 2048, 2048, 0.005))
            for given in ({"minutes": 0.5}, {"threads": 2}, {"steps": 10**9})
        ),
        ({"network": GRU}, (None, 1024, 1024, 0.02)),
        ({"network": GRU, "steps": 1000}, (None, 2048, 2048, 0.005)),
    ],
)
def test_the_races_defaults_suit_the_run(monkeypatch, given, expected):
    monkeypatch.setattr(circumstances, "thread_count", lambda _: 8)
    monkeypatch.setattr(circumstances.shutil, "which", lambda _: None)
    assert chosen(**given) == expected


def test_one_core_gets_one_process_and_a_users_network_one_thread(monkeypatch):
    monkeypatch.setattr(circumstances, "thread_count", lambda _: 1)
    assert chosen() == (None, 2048, 2048, 0.005)
    assert recipe_from({"game": "mosquito_race", "train": {"network": GRU}}).train.threads == 1


def test_a_sweep_of_a_users_network_goes_on_under_the_defaults_that_it_began_with(tmp_path):
    (file := tmp_path / "sweep.toml").write_text(
        f'game = "mosquito_race"\n[train]\nminutes = 1\nnetwork = "{GRU}"'
    )
    plan = read_plan(file, {})
    assert plan.as_begun({"42fc03a6086b"}).points[0].recipe.train.batch_size == 2048
    assert plan.as_begun(set()).points[0].recipe.train.batch_size == 1024
