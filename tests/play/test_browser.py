import contextlib
import os
import re
import shutil
import threading

import pytest

import frog_envs
from frog_envs.records import Record, read_records
from frog_play.web import server
from frog_play.web.lobby import Lobby
from frog_play.web.menu import Menu

QUIET = "quic background-networking component-update sync gpu"
PATIENCE_MS = 300_000  # a first game may have to compile
DESKTOP, PHONE = {"width": 800, "height": 560}, {"width": 360, "height": 700}


@pytest.fixture(scope="module")
def tab():
    """One for all tests, because opening another costs more than most of them."""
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

        def open_page(first=None, size=DESKTOP, reduced_motion="reduce"):
            lobby = Lobby(Menu(first=first), seed=0)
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
            tab.history = lambda: lobby.rooms.get(re.search(r"game=([\w-]+)", tab.url)[1]).story.state.history
            return tab

        yield open_page
        tab.goto("about:blank")
    assert not tab.heard["pageerror"]
    assert not any("Content Security" in said.text for said in tab.heard["console"])
    assert all(request.url.startswith(address) for request in tab.heard["request"])


def wait_for(page, selector):
    """Fails at once, with the page's message, if an error shows instead."""
    page.wait_for_selector(f"{selector}, #error:not([hidden])")
    assert page.text_content("#error") == ""


def settled(page):
    """Waits until the page is at rest, and gives the game's phase."""
    wait_for(page, "#game[aria-busy=false]")
    return page.get_attribute("#game", "data-phase")


def start(page, game="flip_over_frog", **fields):
    page.check(f"[value={game}]")
    for field, value in fields.items():
        page.select_option(f"#{field}", value)
    for select in page.locator("#opponents select").all():
        select.select_option("greedy")
    page.click("#start")
    wait_for(page, "#board svg")


def looks(page):
    return page.eval_on_selector_all("[data-look]", "all => all.map(each => each.dataset.look)")


@pytest.mark.parametrize(("game", "size"), [("flip_over_frog", DESKTOP), ("mosquito_race", PHONE)])
def test_a_whole_game_by_clicking_with_no_secret_in_any_response(visit, audited, game, size):
    page = visit(frog_envs.load("flip_over_frog", rematches=0), size)
    start(page, game, players="3", seat="1")
    while settled(page) != "ended":
        page.locator(".legal, #choices button, #rematch:visible").first.click()
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    *during, ending = (response.json() for response in page.heard["response"] if "/api/games" in response.url)
    assert len(during) == len(audited) > 15 and all(audited) and ending["open"]
    assert not any(re.search(r"greedy #\d [^.]*drew [a-z]{4}", str(view["log"])) for view in during)
    assert all(len(re.findall(r">(\d+ \w+ up|score \d+)", view["svg"])) == 1 for view in during)
    with page.expect_download() as download:
        page.click("#download")
    (record,) = read_records(download.value.path())
    scores = record.replay().scores()
    assert record.replay().is_over and record.players == ("greedy", "human", "greedy")
    assert f"greedy #0 {scores[0]}, You {scores[1]}, greedy #2 {scores[2]}." in page.inner_text("#status")


def test_a_tile_is_rotated_and_a_reload_keeps_the_game(visit):
    page = visit()
    start(page, variant="Rotating tiles")
    settled(page)
    tee = page.locator("[data-pick$=-tee]").first
    tile = tee.get_attribute("data-pick")
    if tee.get_attribute("aria-pressed") != "true":
        tee.click()
    page.click("#rotate")
    tee.click()
    page.hover("[data-target=b2]")
    touched = page.eval_on_selector_all(".touched", "all => all.map(each => each.dataset.target)")
    assert touched == ["a2", "c2", "b3"] and page.locator(".legal").count() == 16
    page.click("[data-target=b2]")
    settled(page)
    assert page.history()[8] == f"{tile} b2 r2"
    before = looks(page), page.inner_text("#log")
    page.reload()
    assert settled(page) == "move" and (looks(page), page.inner_text("#log")) == before


def test_play_by_keyboard_and_by_hint(visit):
    page = visit(frog_envs.load("flip_over_frog", snakes=0))
    start(page)
    settled(page)
    tile = page.locator("[data-pick]").nth(2).get_attribute("data-pick")
    for key in ("3", "ArrowRight", "ArrowRight", "ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    settled(page)
    assert page.history()[8] == f"{tile} b3"
    page.keyboard.press("h")
    best = page.inner_text("#hint button span")
    assert page.get_attribute(".hinted", "data-target") == best.split()[1]
    page.locator("#hint button").first.click()
    settled(page)
    assert page.history()[12] == best


def test_a_double_click_on_play_again_starts_one_game(visit):
    page = visit(frog_envs.load("flip_over_frog", rematches=0))
    start(page)
    while settled(page) != "ended":
        page.locator(".legal, #choices button").first.click()
    page.eval_on_selector("#again", "button => { button.click(); button.click(); }")
    wait_for(page, "#game[data-phase=move]")
    assert sum(request.url.endswith("/api/games") for request in page.heard["request"]) == 2


def test_a_tie_waits_to_be_seen(visit):
    lone = [{"name": "dot", "arrows": ["N", "E", "S", "W"], "count": 1}]
    page = visit(frog_envs.load("flip_over_frog", colours=2, hand=1, snakes=0, tiles=lone))
    page.select_option("#agent-1", "random")
    page.click("#start")
    settled(page)
    page.locator(".legal").first.click()
    assert settled(page) == "rematch"
    page.reload()
    assert settled(page) == "rematch" and sorted(set(looks(page))) == ["empty", "red frog", "yellow frog"]
    page.click("#rematch")
    assert settled(page) == "move" and set(looks(page)) == {"empty"}


def test_a_record_is_stepped_through_and_its_text_stays_text(visit, tmp_path, tie):
    game, moves = tie
    markup = "<img src=x onerror=alert(1)>"
    race = Record(frog_envs.load("mosquito_race"), ["a", "b"], ["aim 2", "land 2"])
    path = tmp_path / "games.jsonl"
    path.write_text(f"{Record(game, [markup, '</text>'], moves).to_json()}\n{race.to_json()}\n", "utf-16")
    page = visit()
    page.wait_for_selector("#menu")
    page.set_input_files("#record-file", path)
    settled(page)
    assert looks(page) == ["empty"] * 4
    page.keyboard.press("ArrowRight")
    settled(page)
    assert looks(page)[0] == "red frog" and page.inner_text("#status") == f"{markup} played red-up on a1."
    assert page.locator("#game img").count() == 0
    page.select_option("#viewer", "1")
    settled(page)
    page.fill("#record-number", "2")
    page.keyboard.press("Enter")
    page.wait_for_selector("[data-stops]")
    page.go_back()
    page.reload()
    settled(page)
    assert page.get_attribute("#game", "data-frame") == "1" and "red up" not in page.text_content("#board")
    path.write_text(race.to_json().replace("land 2", "<b>land</b>"))
    page.set_input_files("#record-file", path)
    assert "line 1: move 2: '<b>land</b>' is illegal" in page.wait_for_selector("#error").inner_text()


def test_watched_agents_play_by_themselves_with_flips_and_hops(visit):
    page = visit(frog_envs.load("flip_over_frog", size=2, snakes=0), reduced_motion="no-preference")
    page.evaluate("""() => {
        const animate = Element.prototype.animate;
        Element.prototype.animate = function (frames, timing) {
            if (frames.length >= 3) document.body.dataset[this.dataset.stop ? "hopped" : "flipped"] = "";
            return animate.call(this, frames, timing);
        };
    }""")
    page.select_option("#seat", "watch")
    for select in page.locator("#opponents select").all():
        select.select_option("random")
    page.click("#start")
    page.wait_for_selector("body[data-flipped]")
    page.click("#new-game")
    start(page, "mosquito_race")
    page.wait_for_selector("body[data-hopped]")
    page.click("#run")
    settled(page)
    assert page.inner_text("#run") == "Play" and "aimed at box" in page.inner_text("#status")
