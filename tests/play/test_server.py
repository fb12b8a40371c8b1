import json
import re
import signal
import socket
import subprocess
import sys

import httpx
import pytest
from fastapi.testclient import TestClient

import frog_agents
import frog_envs
from commons_game import commons
from frog_agents.networks import checkpoint, pretrained
from frog_envs.records import Record
from frog_play.web import guard
from frog_play.web.app import create_app
from frog_play.web.lobby import Lobby
from frog_play.web.menu import Menu


def client_for(menu):
    return TestClient(create_app(Lobby(menu, seed=0)), base_url="http://127.0.0.1:8377")


@pytest.fixture(scope="module")
def client():
    with client_for(Menu()) as opened:
        yield opened


def setup_of(client, **wanted):
    return next(each for each in client.get("/api/menu").json()["setups"] if wanted.items() <= each.items())


def start(client, seats=("you", "greedy"), **wanted):
    setup = setup_of(client, players=len(seats), **wanted)
    return client.post("/api/games", json={"setup": setup["key"], "seats": seats})


def act(client, view, verb, **body):
    return client.post(f"/api/games/{view['id']}/{verb}", json={"step": view["step"], **body})


def play_on(client, view):
    if view["choices"]:
        return act(client, view, "move", move=view["choices"][-1]["move"]).json()
    return act(client, view, "advance").json()


@pytest.mark.parametrize(
    ("game", "variant"), [("flip_over_frog", "From memory"), ("mosquito_race", "Swap with anyone")]
)
def test_no_view_depends_on_a_secret_until_the_end(client, audited, game, variant):
    view = start(client, ["greedy", "you", "random"], game=game, variant=variant).json()
    path = f"/api/games/{view['id']}"
    assert client.get(f"{path}/record").status_code == 403
    assert client.get(path, params={"seat": 0, "frame": 0}).json() == view
    while view["phase"] != "ended":
        view = play_on(client, view)
    assert len(audited) > 15 and all(audited)
    assert view["viewer"] is None and Record.from_json(client.get(f"{path}/record").text).replay().is_over


@pytest.mark.parametrize("players", [1, 3, 8])
def test_no_secret_move_reaches_the_page(players, monkeypatch):
    monkeypatch.setattr("frog_agents.luck.fitting.EFFORT", 0.002)
    seats, seen = [*["random"] * (players - 1), "you"], set()
    with client_for(Menu(first=commons(players=players))) as client:
        for _ in range(6):
            view = start(client, seats, game="commons").json()
            while view["phase"] == "agent":
                view = play_on(client, view)
            hint = client.get(f"/api/games/{view['id']}/hint").json()
            seen.add(json.dumps([view | {"id": ""}, hint]))
        assert len(seen) == 2  # rain and sun
        assert play_on(client, view)["status"].startswith("Payoffs: ")
        review = client.get(f"/api/games/{view['id']}/review").json()
    assert review["max_payoff"] == 3 * players and len(review["expected_payoffs"]) == players + 1


def test_moves_out_of_turn_or_out_of_date_change_nothing(client):
    view = start(client).json()
    move = view["choices"][0]["move"]
    assert act(client, view, "advance").status_code == 409
    assert "is illegal for seat 0" in act(client, view, "move", move="draw snake").json()["error"]
    after = act(client, view, "move", move=move).json()
    assert act(client, view, "advance").status_code == 409
    # An illegal move's error lists the legal ones, which would give the agent's hand away.
    assert act(client, after, "move", move="x").json() == {"error": "it is not your move"}
    assert client.get(f"/api/games/{view['id']}/hint").status_code == 409
    assert client.get(f"/api/games/{view['id']}").json() == after


@pytest.mark.parametrize(
    "name", ["python:table_guests:First", "sb3:model.zip", "./runs/x", "ismcts:1000000", "guest-0"]
)
def test_only_agents_on_the_menu_can_be_asked_for(client, own_agents, name):
    assert start(client, ["you", name]).status_code == 400


def test_a_guest_is_asked_for_by_key_and_named_when_it_fails(own_agents):
    client = client_for(Menu(["python:table_guests:Raises"]))
    assert setup_of(client)["default"] == "guest-0"
    assert start(client, ["you", "python:table_guests:Raises"]).status_code == 400
    view = play_on(client, start(client, ["guest-0", "you"]).json())
    assert view["phase"] == "ended"
    assert "agent 'python:table_guests:Raises' raised RuntimeError('out of ideas')" in view["status"]


def test_a_checkpoint_brings_its_rules_and_gives_the_hints(tmp_path):
    from frog_agents.networks.building import new_network, weights_of

    game, file = frog_envs.load("flip_over_frog", size=3), tmp_path / "mine.safetensors"
    network = new_network(game, checkpoint.Architecture("own", {"width": 8, "depth": 1}))
    file.write_bytes(checkpoint.to_bytes(game, network.architecture, weights_of(network)))
    lobby = Lobby(Menu([str(file)]), seed=0)
    assert [setup.game for setup in lobby.menu.setups.values() if "guest-0" in setup.agents] == [game]
    room = lobby.start(lobby.menu.first, ["you", "guest-0"])
    hint, state = room.hint(), room.story.state
    odds, value = frog_agents.load(file, game).assess(state.observe(0))
    assert hint["value"] == value and hint["outlook"].startswith(f"Value {value:+.2f}")
    assert {each["move"]: each["probability"] for each in hint["moves"]} == {
        move: odds[state.action_of(move)] for move in state.legal_moves()
    }
    assert hint["moves"][0]["probability"] == odds.max()


def test_the_default_opponent_is_pretrained_wherever_it_is_shipped():
    shipped = {checkpoint.read(file).game for file in pretrained.FOLDER.glob("*/*.safetensors")}
    for setup in Menu().setups.values():
        assert setup.default == ("pretrained" if setup.game in shipped else "expert")
        assert ("search:200:pretrained" in setup.agents) == (setup.game in shipped)


def test_the_command_lines_rules_join_the_menu(tie):
    menu = Menu(first=tie[0])
    assert menu.setups[menu.first].game == tie[0] and "size=2" in menu.setups[menu.first].variant


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:9000", "Origin": "http://localhost:9000"}, 200),
        ({"Host": "elsewhere.example"}, 400),
        ({"Host": "127.0.0.1.elsewhere.example"}, 400),
        ({"Origin": "http://elsewhere.example"}, 403),
        ({"Origin": "http://127.0.0.1:9000"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
    ],
)
def test_host_and_origin_are_checked(client, headers, status):
    response = client.post("/api/games", json={"setup": "0", "seats": ["you", "random"]}, headers=headers)
    assert response.status_code == status
    assert "default-src 'none'" in response.headers["content-security-policy"]


def test_bad_requests_get_a_clear_refusal(client):
    for path, content, status in [
        ("/api/games", b"x" * (guard.MAX_BODY + 1), 413),
        ("/api/records", b"x" * (guard.MAX_UPLOAD + 1), 413),
        ("/api/records", iter([b"no stated length"]), 411),
        ("/api/records", b"", 400),
        ("/api/records", b"\xff\xd8 a photograph", 400),
        ("/api/games", b"{", 400),
        ("/api/games", b'{"setup": "\\udc80", "seats": []}', 400),
        ("/api/games", json.dumps({"setup": "0", "seats": ["you", "random"], "seed": 1}), 400),
        ("/api/games/gone/resign", b"", 404),
    ]:
        response = client.post(path, content=content, headers={"Content-Type": "application/json"})
        assert (response.status_code, list(response.json())) == (status, ["error"])
    for path in ("/docs", "/openapi.json", "/static/..%2Fapp.py", "/static/app.py"):
        assert client.get(path).status_code == 404


def test_games_are_capped_and_a_persons_game_goes_last(monkeypatch):
    monkeypatch.setattr("frog_play.web.lobby.MAX_ROOMS", 3)
    client = client_for(Menu())
    views = [start(client, [first, "random"]).json() for first in ("you", "random", "you", "you", "you")]
    statuses = [client.get(f"/api/games/{view['id']}").status_code for view in views]
    assert statuses == [404, 404, 200, 200, 200]
    watched = start(client, ["random", "random"]).json()
    start(client)
    assert client.get(f"/api/games/{watched['id']}").status_code == 404
    assert client.get(f"/api/games/{views[3]['id']}").status_code == 200


def test_serve_names_its_mistakes(frog):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "choose another with --port" in frog("serve", "--port", taken.getsockname()[1])[2]
    assert "did you mean 'greedy'" in frog("serve", "--port", 0, "--agent", "gredy")[2]
    assert "need a game" in frog("serve", "--players", 3)[2]


@pytest.mark.skipif(sys.platform == "win32", reason="it sends SIGINT")
def test_serve_listens_on_loopback_and_stops_cleanly():
    command = [sys.executable, "-m", "frog_train", "serve", "mosquito-race", "--players", "3", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
            menu = httpx.get(f"{address}api/menu", timeout=300, trust_env=False).json()
            first = next(setup for setup in menu["setups"] if setup["key"] == menu["first"])
            assert (first["game"], first["players"]) == ("mosquito_race", 3)
            assert {setup["game"] for setup in menu["setups"]} == set(frog_envs.GAMES)
            server.send_signal(signal.SIGINT)
            assert server.wait(300) == 0 and "Traceback" not in server.stderr.read()
        finally:
            server.kill()


@pytest.mark.parametrize("first", ["you", "random"])
def test_nothing_of_a_review_is_sent_while_a_game_is_live(client, first):
    view = play_on(client, start(client, [first, "random"]).json())
    path = f"/api/games/{view['id']}"
    assert [client.get(f"{path}/{route}").status_code for route in ("review", "review/9")] == [403, 403]
    client.post(f"{path}/resign")
    assert [move["number"] for move in client.get(f"{path}/review").json()["moves"]] == [9]
    assert [client.get(f"{path}/review/{number}").status_code for number in (9, 1)] == [200, 404]


def test_a_text_agent_forfeits(own_agents):
    client = client_for(Menu(["python:table_guests:Rambles"]))
    view = play_on(client, start(client, ["guest-0", "you"]).json())
    assert view["phase"] == "ended" and "forfeits" in view["status"]


def test_a_recorded_game_without_a_drawing_is_told_what_it_lacks(client, bare_dice):
    line = Record(bare_dice, ["a", "b"], []).to_json()
    assert "lacks a drawing" in client.post("/api/files", content=line).json()["error"]
    file = client.post("/api/files", content=f"{line}\n{line}").json()["id"]
    assert "lacks a drawing" in client.get(f"/api/files/{file}").json()["games"][1]["problem"]
    assert "no game 3" in client.get(f"/api/games/{file}.3").json()["error"]


def test_a_covered_game_answers_nothing_that_a_secret_could_change(client, audited):
    view = start(client, ["you", "you"]).json()
    path = f"/api/games/{view['id']}"
    assert view["covered"] and client.get(path, params={"seat": 0, "frame": 0}).json() == view
    assert [client.get(f"{path}/{route}").status_code for route in ("hint", "record", "review")] == [
        409,
        403,
        403,
    ]
    assert act(client, view, "move", move="x").json() == {"error": "it is not your move"}
    after = play_on(client, act(client, view, "uncover").json())
    assert (after["phase"], after["viewer"], after["choices"]) == ("handover", 0, [])
    assert client.get(f"{path}/hint").status_code == 409 and act(client, view, "uncover").status_code == 409
    assert act(client, after, "uncover").json()["viewer"] == 1 and audited == [True] * 3
