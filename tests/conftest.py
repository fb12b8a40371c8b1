import importlib
import os
import signal
import sys
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("SDL_VIDEODRIVER", "dummy")
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

DICE = Path(__file__).parents[1] / "examples" / "liars_dice"
GAMES = DICE.parent / "games"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=25)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def liars_dice():
    """The example of a game from outside, imported as `--import liars_dice` would."""
    sys.path.append(str(DICE))
    return importlib.import_module("liars_dice").LiarsDice({})


def example_game(module, name):
    if str(GAMES) not in sys.path:
        sys.path.append(str(GAMES))
    return getattr(importlib.import_module(module), name)({})


@pytest.fixture(scope="session")
def kuhn_poker():
    return example_game("kuhn_poker", "KuhnPoker")


@pytest.fixture(scope="session")
def leduc_poker():
    return example_game("leduc_poker", "LeducPoker")


@pytest.fixture(scope="session")
def goofspiel():
    return example_game("goofspiel", "Goofspiel")


@pytest.fixture
def edited_dice(tmp_path, monkeypatch):
    """Imports Liar's Dice as the game `dice`, with pairs of old and new text replaced; gives its class."""
    monkeypatch.syspath_prepend(tmp_path)

    def imported(*edits):
        text = (DICE / "liars_dice.py").read_text().replace('"liars_dice"', '"dice"')
        for old, new in zip(edits[::2], edits[1::2], strict=True):
            assert old in text
            text = text.replace(old, new, 1)
        (tmp_path / "dice.py").write_text(text)
        importlib.invalidate_caches()
        return importlib.import_module("dice").LiarsDice

    yield imported
    sys.modules.pop("dice", None)


@pytest.fixture
def frog(capsys):
    """Runs the command line in this process, and gives its exit status, output and errors."""
    from frog_train.cli import main

    def run(*words):
        capsys.readouterr()
        try:
            status = main([str(word) for word in words])
        except SystemExit as stop:
            status = stop.code
        out, err = capsys.readouterr()
        return status, out, "".join(line for line in err.splitlines(True) if "compiling;" not in line)

    return run


@pytest.fixture(autouse=True, scope="session")
def ctrl_c_is_heard():
    """A shell starts its background jobs with Ctrl-C ignored."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
