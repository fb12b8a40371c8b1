"""A double tap never reaches what its first half put under the finger."""

import frog_envs
from browser_support import (
    PHONE,
    SHORT_PHONE,
    TALL_PHONE,
    Finger,
    in_sight,
    press,
    settled,
    stage,
    start,
    wait_for,
)


def test_a_double_tap_makes_one_move(visit):
    cards = {"mosquito": 1, "fish": 0, "steal": 0, "swap": 0, "back": 0, "again": 20, "release": 0}
    page = visit(frog_envs.load("mosquito_race", deck=cards, track=[3] * 20, miss=0), PHONE)
    start(page, "mosquito_race")
    settled(page)
    finger, hint = Finger(page), page.locator("#ask-hint").bounding_box()
    assert in_sight(page, '[value="aim 4"]')
    finger.move_to('[value="aim 4"]')
    for seconds in (0, 0.4):
        finger.tap(seconds)
        settled(page)
    assert page.history()[0] == "aim 4" and "again" not in page.history()
    assert page.locator("#ask-hint").bounding_box() == hint
    finger.tap(1.5)
    settled(page)
    assert page.history()[-1] == "again"


def test_a_double_tap_on_the_steal_cards_cancel_steals_nothing(visit):
    page = visit(frog_envs.load("mosquito_race", players=3, track=[1] * 9), TALL_PHONE)
    start(page, "mosquito_race")
    moves = ["aim 1", "miss", *["aim 1", "land 1", "draw fish", "keep"] * 2, "aim 1", "land 1", "draw steal"]
    stage(page, moves)
    press(page, "[data-target=steal]")
    buttons = page.locator("#choices button")
    assert buttons.all_inner_texts() == ["Steal from greedy #1", "Steal from greedy #2", "Cancel"]
    finger = Finger(page)
    finger.move_to("#choices :text('Cancel')")
    finger.tap(0)
    assert finger.is_over("[value^=steal]")
    finger.tap(0.2)
    assert settled(page) == "move" and page.history() == moves
    press(page, "[data-target=steal]")
    press(page, "[value='steal 2']")
    settled(page)
    assert page.history()[13] == "steal 2"


def test_a_double_tap_on_a_resume_link_or_in_a_dialog_places_no_tile(visit):
    page = visit(frog_envs.load("flip_over_frog", snakes=0), SHORT_PHONE)
    for _ in range(3):
        start(page)
        page.go_back()
    finger = Finger(page)
    finger.move_to("#unfinished a:nth-child(3)", across=0.4)
    finger.tap(0)
    wait_for(page, "#game:not([hidden])[aria-busy=false]")
    assert finger.is_over(".legal")
    finger.tap(0.3)
    press(page, "#resign")
    finger.move_to("#play-on")
    finger.tap(2)
    assert finger.is_over(".legal")
    finger.tap(2.3)
    assert settled(page) == "move" and len(page.history()) == 8
    press(page, "#resign")
    press(page, "#resign-now")
    assert settled(page) == "ended"


def test_quick_taps_on_a_control_that_stays_add_up(visit):
    page = visit()
    start(page, variant="Rotating tiles")
    settled(page)
    tile, finger = page.get_attribute("[data-pick$=-tee]", "data-pick"), Finger(page)
    finger.move_to(f"[data-pick={tile}]")
    for seconds in (0, 0.1, 0.2):
        finger.tap(seconds)
    press(page, "[data-target=b2]")
    settled(page)
    assert page.history()[8] == f"{tile} b2 r2"
