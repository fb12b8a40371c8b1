"""Every command serves payoffs of any sum, one player, partners, many seats and secret moves."""

import io
import json
import sys

import pytest

from commons_game import commons
from frog_train.runs.metrics import read_metrics
from training_support import recipe_file

# The rules; then what a seat gets among random players, and among copies of the best selfish play.
GAMES = {
    "alone": ({"players": 1}, 0, 0.5),
    "with rent": ({"players": 2, "rent": 5.0}, -4, -3),
    "partners": ({"players": 2, "shared": True}, 1, 2),
    "seven": ({"players": 7}, 6, 9.5),
    "eight": ({"players": 8}, 7, 11),
}


class Generous:
    def __init__(self, game, seed):
        pass

    def act_history(self, history):
        assert set(history[1:]) <= {"give ?"}
        return "give 2" if history[0] == "sun" else "give 0"


@pytest.fixture
def ask(quick_frog, monkeypatch):
    """Runs a command that must succeed, and gives what it printed."""
    monkeypatch.setattr("frog_agents.luck.fitting.EFFORT", 0.002)

    def run(*words, typed=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(typed.encode())))
        status, out, err = quick_frog(*words)
        assert status == 0, err
        return json.loads(out) if "--json" in words else out

    return run


@pytest.mark.parametrize(("rules", "at_random", "at_best"), GAMES.values(), ids=GAMES)
def test_the_commands_serve_the_game(ask, quick_frog, tmp_path, rules, at_random, at_best):
    players, generous = commons(**rules).players, f"python:{__name__}:Generous"
    game = ["commons", *(f"--rule={name}={json.dumps(value)}" for name, value in rules.items())]

    result = ask("eval", *game, "random", "--games", 1300, "--json")
    assert result["reward"] == "payoff" and len(result["return_by_seat"]) == players
    assert result["mean_return"] == pytest.approx(at_random, abs=result["return_high"] - result["return_low"])
    out = ask("eval", *game, generous, "--games", 40, "--record", "games.jsonl")
    assert "mean return" in out and "equal share" not in out
    assert "Figures are payoffs" in ask("review", "games.jsonl")
    assert ("played give ?" in ask("replay", "games.jsonl", "--step", "--seat", players - 1)) == (players > 1)

    steps = 20_000 if players < 3 else 50_000
    recipe = recipe_file(tmp_path, "commons", rules, steps=steps, width=32, learning_rate=0.02, entropy=0.02)
    against = ask("train", "--config", recipe, "--evaluations", 1, "--out", "run", "--json")["against"]
    assert against["itself" if players > 1 else "random"]["mean_return"] == pytest.approx(
        at_best, abs=0.15 * players
    )
    logged = read_metrics(tmp_path / "run")[-1]
    assert "mean_return" in logged and ("self_play_return" in logged) == (players > 1)

    for searcher in ("ismcts:200", "search:50:run"):
        assert "Payoffs: " in ask("play", *game, *[searcher] * (players > 1), typed="hint\ngive 2\n")
        if players < 3:
            result = ask("eval", *game, searcher, "--games", 100, "--json")
            assert result["mean_return"] > at_random + 0.2

    attack = ["exploit", *game, "run", "--steps", 2048, "--games", 60, "--search-games", 8, "--threads", 1]
    if players == 1:
        assert "cannot be rated" in quick_frog("tournament", *game, "run")[2]
        assert "nobody can play against" in quick_frog(*attack)[2]
        assert "no seat for an opponent" in quick_frog("eval", *game, "run", "run")[2]
    elif players == 2:
        assert "A copy of the agent gets" in ask(*attack)
    assert "for games with scores" in quick_frog("eval", *game, "run", "--reward", "margin")[2]
