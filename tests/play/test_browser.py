import re
import threading
from pathlib import Path

import pytest

import frog_envs
from browser_support import (
    DESKTOP,
    PHONE,
    in_sight,
    looks,
    play_out,
    press,
    room_of,
    settled,
    stage,
    start,
    wait_for,
)
from frog_envs.engine import progress
from frog_envs.records import read_records
from frog_play.guides import Guide
from frog_play.hints import Adviser

HOLDING_STEAL = ["aim 1", "land 1", "draw steal"]


@pytest.mark.parametrize(("game", "size"), [("flip_over_frog", DESKTOP), ("mosquito_race", PHONE)])
def test_a_whole_game_by_clicking_with_no_secret_in_any_response(visit, audited, game, size):
    page = visit(frog_envs.load("flip_over_frog", rematches=0), size)
    start(page, game, players="3", seat="1")
    play_out(page)
    assert in_sight(page, "#again.primary") and page.locator(".primary:visible").count() == 1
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
    assert "greedy #0 ({}), You ({}), greedy #2 ({}).".format(*scores) in page.inner_text("#status")


def test_a_tile_is_rotated_and_a_reload_keeps_the_game(visit):
    page = visit()
    start(page, variant="Rotating tiles")
    settled(page)
    tee = page.locator("[data-pick$=-tee]").first
    tile = tee.get_attribute("data-pick")
    tee.click()
    page.click("#rotate")
    tee.click()
    page.hover("[data-target=b2]")
    assert page.locator(".ghost").count() == 1 and page.locator(".legal").count() == 16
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
    play_out(page)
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


def test_clicking_a_hinted_tile_and_cell_plays_the_hinted_move(visit):
    page = visit()
    start(page, variant="Rotating tiles")
    best = ""
    while not re.search(r" r\d$", best):  # until a move that turns its tile
        settled(page)
        assert in_sight(page, "#detail mark")
        played = len(page.history())
        page.click("#ask-hint")
        best = page.inner_text("#hint button span")
        page.locator("#hint button").last.hover()  # as on the way to the board
        page.locator(f"[data-pick={best.split()[0]}]").last.click()
        page.dispatch_event(f"[data-target={best.split()[1]}]", "click")
        settled(page)
        assert page.history()[played] == best


@pytest.mark.parametrize("game", frog_envs.GAMES)
def test_enter_plays_what_a_hint_previews_wherever_the_focus_was(visit, game):
    page = visit()
    start(page, game)
    settled(page)
    played, best = len(page.history()), room_of(page).hint()["moves"][0]["move"]
    page.locator(f".legal:not([data-target$='{best.split()[1]}'])").first.focus()
    page.keyboard.press("h")
    page.wait_for_selector(".hinted")
    page.keyboard.press("Enter")
    settled(page)
    assert page.history()[played] == best


def test_the_page_names_your_colour_and_previews_only_real_flips(visit):
    page = visit(frog_envs.load("flip_over_frog", hand=1))
    start(page)
    deal = ["colour green", "colour red", "draw red-plus", "draw blue-cross"]
    stage(page, [*deal, "red-plus a1", "draw green-plus", "blue-cross c2", "draw snake"])
    page.hover("[data-target=b2]")
    assert page.eval_on_selector_all(".touched", "all => all.map(each => each.dataset.target)") == ["c2"]
    assert page.inner_text("#detail") == "You back green."


def test_a_theft_and_the_last_turn_are_in_sight_on_a_phone(visit):
    page = visit(frog_envs.load("mosquito_race", players=4, track=[1] * 6, boxes=[1, 2, 3, 9]), PHONE)
    start(page, "mosquito_race")
    mine, theft = ["aim 1", "land 1", "draw mosquito", "keep"], [*HOLDING_STEAL, "steal 0", "take mosquito"]
    stage(page, [*mine, *theft, "aim 9", "land 9", "aim 2", "land 2", "draw fish", "keep"])
    assert page.inner_text(".urgent") == "greedy #1 stole from you and took mosquito."
    assert page.inner_text("#detail") == "This is your last turn."
    assert all(in_sight(page, each) for each in (".urgent", "#detail mark", "#choices button"))
    assert "never less than 0" in page.text_content("#rules") and "cannot be played" in page.text_content(
        "#rules"
    )


def test_a_slow_agent_is_said_to_think_and_holds_nothing_up(own_agents, visit):
    page = visit(guests=["python:table_guests:Slow"])
    start(page, agent="guest-0", seat="1")
    page.wait_for_selector("#status:text('is thinking')")
    page.reload()
    page.wait_for_selector("#status:text('is thinking')")
    page.click("#new-game")
    start(page, seat="0")
    assert settled(page) == "move" and not own_agents.may_go_on.is_set()
    own_agents.may_go_on.set()


def test_trips_back_and_forward_during_a_long_think_hang_nothing(own_agents, visit, monkeypatch):
    page = visit(guests=["python:table_guests:Slow"])
    start(page, agent="guest-0", seat="1")
    room, asked = room_of(page), []
    advance = room.advance
    monkeypatch.setattr(room, "advance", lambda step: (asked.append(step), advance(step)))
    for _ in range(7):  # one more than the connections that a browser keeps
        page.go_back()
        wait_for(page, "#unfinished a")
        with page.expect_request("**/advance"):
            page.go_forward()
    assert len(asked) <= 1  # the rest wait without a thread
    own_agents.may_go_on.set()
    assert settled(page) == "move" and len(room.story.frames) == 2


def test_compiling_is_shown_while_the_page_waits(own_agents, visit, monkeypatch):
    page = visit(guests=["python:table_guests:Slow"])
    start(page, agent="guest-0", seat="1")
    compiling = progress.Compilation("rules.play_move", "optimising", 0.7)
    monkeypatch.setattr("frog_play.web.progress.compilation", lambda: compiling)
    wait_for(page, "#progress:has-text('Compiling rules.play_move'):has-text('70%')")
    own_agents.may_go_on.set()
    assert settled(page) == "move"
    page.wait_for_selector("#progress", state="hidden")


def test_a_late_hint_never_replaces_a_pick(visit, monkeypatch):
    may_answer, hint = threading.Event(), Adviser.hint
    monkeypatch.setattr(Adviser, "hint", lambda *given: may_answer.wait(60) and hint(*given))
    page = visit(frog_envs.load("flip_over_frog", snakes=0))
    start(page)
    settled(page)
    press(page, "#ask-hint")
    best = hint(room_of(page)._table.adviser, room_of(page).story.state).moves
    hinted = next(iter(best)).split()[0]
    other = f"[data-pick]:not([data-pick={hinted}])"
    tile = page.get_attribute(other, "data-pick")
    press(page, other)
    may_answer.set()
    page.hover("#hint button")
    page.hover("#title")  # a preview ends with the pick back in hand
    assert page.get_attribute(".advised", "data-pick") == hinted
    press(page, "[data-target=b2]")
    settled(page)
    assert page.history()[8] == f"{tile} b2"


def test_a_tap_as_a_hint_changes_the_tile_in_hand_plays_nothing(visit, monkeypatch):
    hint = Adviser.hint
    monkeypatch.setattr(Adviser, "hint", lambda *given: hint(*given)._replace(moves={"blue-cross b2": 1.0}))
    page = visit(frog_envs.load("flip_over_frog", hand=2, snakes=0))
    start(page)
    hands = ["draw red-plus", "draw blue-cross", "draw green-plus", "draw green-plus"]
    stage(page, ["colour green", "colour red", *hands])
    page.evaluate(
        """() => new MutationObserver((_, watcher) => {
            if (!document.querySelector("[data-target].hinted")) return;
            watcher.disconnect();
            const tap = new MouseEvent("click", { bubbles: true, cancelable: true, detail: 1 });
            window.wasStopped = !document.querySelector("[data-target=a1]").dispatchEvent(tap);
        }).observe(document.body, { attributes: true, subtree: true })"""
    )
    press(page, "#ask-hint")
    wait_for(page, "[data-target].hinted")
    assert page.evaluate("window.wasStopped") and len(page.history()) == 6


def test_two_people_share_the_screen_and_the_cover_hides_all(visit, audited):
    page = visit(frog_envs.load("flip_over_frog", size=3, hand=1, rematches=0), PHONE)
    page.select_option("#players", "3")
    page.select_option("#agent-1", "greedy")
    page.select_option("#agent-2", "you")
    page.fill("#name-2", "<b>Ben")
    press(page, "#start")
    for name, seat in [("Player 0", 0), ("<b>Ben", 2), ("Player 0", 0)]:
        assert settled(page) == "handover" and page.inner_text("#cover h2") == f"Pass the screen to {name}."
        assert page.locator("#board *, #log *, #news *, #detail *, #hint *, #choices *").count() == 0
        reply = [each for each in page.heard["response"] if "/api/games" in each.url][-1].json()
        assert not any(reply[key] for key in ("svg", "log", "news", "reminders", "choices"))
        press(page, "#uncover")
        assert settled(page) == "move" and page.inner_text("#status").startswith(f"Your move, {name}.")
        colour = ("red", "yellow", "blue", "green")[room_of(page).story.state.position.colour[seat]]
        press(page, ".legal, #choices button")
        assert settled(page) == "handover" and page.inner_text("#detail") == f"You back {colour}."
        assert in_sight(page, "#hand-over")
        press(page, "#hand-over")
    settled(page)
    press(page, "#uncover")
    settled(page)
    page.reload()
    assert settled(page) == "handover" and page.is_visible("#cover") and all(audited) and len(audited) > 6


def test_resume_links_differ(visit):
    page = visit()
    for variant in ("Classic", "Classic", "From memory"):
        start(page, variant=variant)
        page.go_back()
    wait_for(page, "#unfinished a")
    words = page.locator("#unfinished a > span").all_inner_texts()
    pictures = {link.inner_html() for link in page.locator("#unfinished svg").all()}
    assert len(set(words)) == len(pictures) == 3 and "From memory" in words[0]


def test_back_offers_to_resume_and_a_hint_catches_up_with_another_tab(visit):
    page = visit()
    start(page)
    settled(page)
    page.go_back()
    press(page, "#unfinished a:has-text('Resume Flip Over Frog'):has-text('against greedy')")
    wait_for(page, "#game:not([hidden])[aria-busy=false]")
    room = room_of(page)
    room.play(room.story.state.legal_moves()[0], len(page.history()))
    room.advance(len(page.history()))
    page.click("#ask-hint")
    wait_for(page, "#game[data-frame='2'][data-phase=move]")


def test_liars_dice_is_played_on_its_drawing(visit, liars_dice):
    page = visit(liars_dice, PHONE)
    start(page, "liars_dice", "random")
    stage(page, ["roll 2", "roll 5", "bid 1-2", "bid 1-4"])
    assert "The bid: at least one 4" in page.text_content("#board") and "?" in page.text_content("#board")
    assert page.locator(".legal").count() == 9  # eight higher bids, and the call
    page.click("[data-target=liar]")
    assert settled(page) == "ended" and "A lie: at least one 4" in page.text_content("#board")
    assert page.inner_text("#status") == "You won. Scores: You (1), random (0)."


def test_an_outside_game_is_played_with_its_drawing_and_guide(visit, liars_dice, monkeypatch):
    class DiceGuide(Guide):
        def prompt(self, state):
            return "Bid, or call."

    manual, example = (Path(__file__).parents[2] / "docs/playing.md").read_text(encoding="utf-8"), {}
    exec(re.search(r"```py\n(.*?)```", manual, re.DOTALL)[1], example)
    monkeypatch.setattr("liars_dice.DiceGuide", DiceGuide, raising=False)
    monkeypatch.setattr("liars_dice.LiarsDice.guide", "liars_dice:DiceGuide")
    monkeypatch.setattr("liars_dice.LiarsDice.draw", example["draw"])
    page = visit(liars_dice)
    page.wait_for_selector("#agent-1")
    assert page.locator("#agent-1 option").all_inner_texts() == [
        "random",
        "ismcts:1000",
        "ismcts:10000",
        "A person, on this screen",
    ]
    start(page, "liars_dice", "random", seat="1")
    assert settled(page) == "move" and page.inner_text("#status") == "Your move. Bid, or call."
    assert re.match(r"The game begins. Chance: roll \?, roll \d.", page.inner_text("#news"))
    assert re.search(r"\? v \d", page.text_content("#board"))
    page.dispatch_event("[data-target=liar]", "click")
    assert settled(page) == "ended" and page.history()[-1] == "liar"
