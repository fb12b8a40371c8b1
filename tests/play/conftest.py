import contextlib
import copy
import io
import os
import shutil
import sys
import textwrap
import threading

import numpy as np
import pytest

import frog_envs
from browser_support import DESKTOP, room_of
from frog_play.frames import Step
from frog_play.story import Story
from frog_play.web import server
from frog_play.web.lobby import Lobby
from frog_play.web.menu import Menu
from frog_play.web.rooms import Room

# On a board of four cells, with one tile in each hand, these moves end the first deal at two frogs each.
TIE_RULES = {"size": 2, "colours": 2, "hand": 1, "snakes": 0}
TIE_RULES["tiles"] = [{"name": "up", "arrows": ["N"], "count": 2}]
TIE_MOVES = [
    *("colour red", "colour yellow", "draw red-up", "draw yellow-up"),
    *("red-up a1", "draw red-up", "yellow-up b1", "draw yellow-up", "red-up a2 r2", "yellow-up b2 r1"),
]


@pytest.fixture
def tie():
    """A game and the moves that tie its first deal."""
    return frog_envs.load("flip_over_frog", **TIE_RULES), TIE_MOVES


@pytest.fixture
def typing(monkeypatch):
    """Pipes text or bytes into standard input."""

    def pipe(content):
        raw = content.encode() if isinstance(content, str) else content
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(raw), "utf-8"))

    return pipe


@pytest.fixture
def random_story():
    """Yields a story after each step of a random game."""

    def steps(name, seed=0, **rules):
        game, rng = frog_envs.load(name, **rules), np.random.default_rng(seed)
        story = Story(game, list("ABCD")[: game.players])
        while not story.state.is_over:
            story.play(str(rng.choice(story.state.legal_moves())))
            yield story

    return steps


def _with_other_secrets(story, seat):
    """A story that differs in everything that the seat may not know, and in nothing else."""
    twin = copy.deepcopy(story)
    others = [other for other in range(story.game.players) if other != seat]
    for state in (twin.state, *(frame.state for frame in twin.frames)):
        position = state.position
        position.pile[:] = np.roll(position.pile, 1)
        if story.game.name == "mosquito_race":
            position.cards[others] = np.roll(position.cards[others], 1, axis=1)
            position.known[others] = 0
            continue
        position.hands[others] = np.roll(position.hands[others], 1, axis=1)
        if not state.is_over:
            position.colour[others] = [
                (colour + 1) % 4 if colour >= 0 else -1 for colour in position.colour[others]
            ]
        if not story.game.options.memory:
            position.down[:] = np.roll(position.down, 1)
            position.placed[:] = position.raised[:] = position.lowered[:] = 0
    names = iter(story.state.history_for(seat))
    for frame in twin.frames:
        for index, step in enumerate(frame.steps):
            forgotten = not getattr(story.game.options, "memory", True)
            if next(names).endswith("?") or forgotten:
                frame.steps[index] = Step(f"{step.name.split()[0]} secret", step.witnesses)
            if forgotten and index == 0 and frame.mover is not None:
                frame.steps[index] = Step("snake a1", step.witnesses)
    return twin


@pytest.fixture
def with_other_secrets():
    return _with_other_secrets


@pytest.fixture
def audited(monkeypatch):
    """Notes, for each view of a person's game, whether it would be the same with other secrets."""
    view, verdicts = Room.view, []

    def audited_view(room, *arguments, **named):
        shown = view(room, *arguments, **named)
        if room.keeps_secrets and not shown["covered"]:
            twin = copy.copy(room)
            twin.story = _with_other_secrets(room.story, room._human)
            verdicts.append(view(twin, *arguments, **named) == shown)
        return shown

    monkeypatch.setattr(Room, "view", audited_view)
    return verdicts


@pytest.fixture
def own_agents(tmp_path, monkeypatch):
    """Makes python:table_guests:NAME importable."""
    source = """
        import threading
        may_go_on = threading.Event()
        class First:
            def __init__(self, game, seed): pass
            def act(self, seen): return seen["action_mask"].argmax()
        class Raises(First):
            def act(self, seen): raise RuntimeError("out of ideas")
        class Cheats(First):
            def act(self, seen): return seen["action_mask"].argmin()
        class Slow(First):
            def act(self, seen):
                may_go_on.wait(60)
                return super().act(seen)
        class Names:
            def __init__(self, game, seed): pass
            def act(self, seen): return "aim 2" if seen["action_mask"][1] else "keep"
        class Rates(First):
            def move_values(self, observations, masks): return masks.cumsum(axis=1) / 10
        class Rambles:
            def __init__(self, game, seed): pass
            def act_text(self, prompt): return "Let me think."
    """
    (tmp_path / "table_guests.py").write_text(textwrap.dedent(source))
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "table_guests", raising=False)
    guests = __import__("table_guests")
    yield guests
    guests.may_go_on.set()


@pytest.fixture
def quick_fit(monkeypatch):
    monkeypatch.setattr("frog_agents.luck.fitting.EFFORT", 0.02)


@pytest.fixture
def bare_dice(liars_dice, monkeypatch):
    """Liar's Dice without a drawing, or even the function that deals its secrets."""
    monkeypatch.delattr("liars_dice.LiarsDice.draw")
    monkeypatch.delattr("liars_dice.deal_secrets")
    return liars_dice


QUIET = "quic background-networking component-update sync gpu"
PATIENCE_MS = 120_000  # a first game may have to compile


@pytest.fixture(scope="module")
def tab():
    """One for a file's tests, because opening another costs more than most of them."""
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    flags = ["--no-first-run", *(f"--disable-{feature}" for feature in QUIET.split())]
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program, args=flags).new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.heard = {event: [] for event in ("pageerror", "console", "request", "response")}
        for event, heard in page.heard.items():
            page.on(event, lambda what, heard=heard: heard.append(what))
        yield page


@pytest.fixture
def visit(tab):
    """Opens the page on a new server. The test fails on a script error or a request to anywhere else."""
    with server.listen(0) as listener, contextlib.ExitStack() as cleanup:
        address = server.address_of(listener)

        def open_page(first=None, size=DESKTOP, reduced_motion="reduce", guests=()):
            lobby = Lobby(Menu(guests, first), seed=0)
            running = server.server_for(lobby)
            thread = threading.Thread(target=running.run, args=[[listener]])
            thread.start()
            cleanup.callback(thread.join)
            cleanup.callback(setattr, running, "should_exit", True)
            for heard in tab.heard.values():
                heard.clear()
            tab.set_viewport_size(size)
            tab.emulate_media(reduced_motion=reduced_motion)
            tab.goto(address)
            tab.lobby, tab.history = lobby, lambda: room_of(tab).story.state.history
            return tab

        yield open_page
        tab.goto("about:blank")
    assert not tab.heard["pageerror"]
    assert not any("Content Security" in said.text for said in tab.heard["console"])
    assert all(request.url.startswith(address) for request in tab.heard["request"])
