"""Probes of the JSON that programs read, from the command line and from the web server."""

import io
import json
import tempfile
from contextlib import chdir, redirect_stdout
from pathlib import Path

from fastapi.testclient import TestClient

from frog_envs import load
from frog_envs.records import Record
from frog_play.web.app import create_app
from frog_play.web.lobby import Lobby
from frog_play.web.menu import Menu
from frog_train.cli import main

RECIPE = """
game = "mosquito_race"
rules = { boxes = [1, 2] }
train = { games = 16, rollout = 16, width = 8, depth = 1, steps = 256, baseline = "random" }
"""
SWEEP = RECIPE + 'grid = { learning_rate = [0.001] }\nsweep = { seeds = 1, games = 4, opponent = "random" }'
# In order, since later commands read what earlier ones wrote.
COMMAND_LINES = {
    "eval": "eval mosquito_race greedy random --games 2 --record games.jsonl",
    "replay": "replay games.jsonl",
    "replay --gif": "replay short.jsonl --gif game.gif",
    "tournament": "tournament mosquito_race greedy --games 4 --workers 1 --out tournament",
    "train": "train --config recipe.toml --out run",
    "exploit": "exploit mosquito_race random --config recipe.toml --games 4 --out exploiter",
    "exploit --exact": "exploit flip_over_frog random --config tiny.toml --exact",
    "export": "export mosquito_race run policy.onnx",
    "sweep --dry-run": "sweep sweep.toml --dry-run",
    "sweep": "sweep sweep.toml --workers 1 --out sweep",
    "report": "report tournament",
}


def keys(value, path=""):
    """The path to every key, such as `ratings[].low`. The rule options are held by another probe."""
    if isinstance(value, list):
        return sorted({key for item in value for key in keys(item, f"{path}[]")})
    if not isinstance(value, dict) or path.endswith("rules"):
        return []
    inner = {f"{path}.{name}".lstrip("."): item for name, item in value.items()}
    return sorted({key for name, item in inner.items() for key in keys(item, name) or [name]})


def _printed(line):
    with redirect_stdout(io.StringIO()) as out:
        status = main([*line.split(), "--json"])
    assert status == 0, f"frog {line}"
    return json.loads(out.getvalue())


def json_keys(lines=COMMAND_LINES):
    files = {
        "recipe.toml": RECIPE,
        "sweep.toml": SWEEP,
        "tiny.toml": (Path(__file__).parents[2] / "configs" / "flip_over_frog_tiny.toml").read_text(),
        "short.jsonl": Record(load("mosquito_race"), ["a", "b"], ["aim 2"]).to_json(),
    }
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for name, text in files.items():
            Path(name).write_text(text)
        return {name: keys(_printed(line)) for name, line in lines.items()}


def routes(further=lambda call, room, record: None):
    """Each route's media type, and the keys of its reply, over one short game. `further` calls more."""
    found = {}
    with TestClient(create_app(Lobby(Menu(), seed=0)), base_url="http://127.0.0.1:8377") as client:

        def call(route, room="", number=0, **request):
            method, path = route.split()
            reply = client.request(method, path.format(id=room, number=number), **request)
            assert reply.status_code == 200, f"{route}: {reply.text}"
            kind = reply.headers["content-type"].partition(";")[0]
            body = reply.json() if kind == "application/json" else reply.text
            found[route] = [kind, *keys(body)]
            return body

        for route in ("GET /", "GET /static/page.js", "GET /api/pictures/mosquito_race"):
            call(route)
        setups = call("GET /api/menu")["setups"]
        setup = next(each for each in setups if (each["game"], each["players"]) == ("flip_over_frog", 2))
        view = call("POST /api/games", json={"setup": setup["key"], "seats": ["you", "greedy"]})
        room, move = view["id"], view["choices"][0]["move"]
        call("GET /api/games/{id}", room, params={"frame": 0, "seat": 0})
        call("GET /api/games/{id}/hint", room)
        view = call("POST /api/games/{id}/move", room, json={"step": view["step"], "move": move})
        call("POST /api/games/{id}/advance", room, json={"step": view["step"]})
        call("POST /api/games/{id}/resign", room, json={})
        record = call("GET /api/games/{id}/record", room)
        as_json = {"content-type": "application/json"}
        call("POST /api/records", params={"number": 1}, content=record, headers=as_json)
        further(call, room, record)
    return found
