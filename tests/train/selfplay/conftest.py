from functools import partial

import pytest

from frog_train.selfplay import outcome


@pytest.fixture
def short_finals(monkeypatch, tmp_path):
    """Final evaluations of a few games, and an empty current folder."""
    monkeypatch.setattr(outcome, "evaluate", partial(outcome.evaluate, games=12))
    monkeypatch.chdir(tmp_path)
