"""Steps that the browser tests share. Their fixtures are in tests/play/conftest.py."""

import re

DESKTOP, PHONE = {"width": 800, "height": 560}, {"width": 360, "height": 700}
TALL_PHONE, SHORT_PHONE = {"width": 390, "height": 844}, {"width": 390, "height": 664}


def wait_for(page, selector):
    """Fails at once, with the page's message, if an error shows instead."""
    page.wait_for_selector(f"{selector}, #error:not([hidden])")
    assert page.text_content("#error") == ""


def settled(page):
    """Waits until the page is at rest, and gives the game's phase."""
    wait_for(page, "#game[aria-busy=false]")
    return page.get_attribute("#game", "data-phase")


def press(page, selector):
    """A click with no pointer, which is never taken for the second half of a double tap."""
    page.wait_for_selector(selector).dispatch_event("click")


class Finger:
    """Taps at stated times, so that a busy machine cannot stretch the gap between them."""

    def __init__(self, page):
        self.page, self._device = page, page.context.new_cdp_session(page)
        self._began = page.evaluate("document.body.click(), Date.now() / 1000")

    def move_to(self, selector, across=0.5):
        box = self.page.wait_for_selector(selector).bounding_box()
        self._place = {"x": box["x"] + across * box["width"], "y": box["y"] + box["height"] / 2}

    def tap(self, seconds):
        press = {"button": "left", "clickCount": 1, "timestamp": self._began + seconds, **self._place}
        for kind in ("mousePressed", "mouseReleased"):
            self._device.send("Input.dispatchMouseEvent", {"type": kind, **press})

    def is_over(self, selector):
        script = "([{ x, y }, selector]) => document.elementFromPoint(x, y).closest(selector) !== null"
        return self.page.evaluate(script, [self._place, selector])


def start(page, game="flip_over_frog", agent="greedy", **fields):
    page.check(f"[value={game}]")
    for field, value in fields.items():
        page.select_option(f"#{field}", value)
    for select in page.locator("#opponents select").all():
        select.select_option(agent)
    press(page, "#start")
    wait_for(page, "#game:not([inert]) #board svg, #cover:not([hidden])")


def looks(page):
    return page.eval_on_selector_all("[data-look]", "all => all.map(each => each.dataset.look)")


def room_of(page):
    return page.lobby.room(re.search(r"game=([\w.-]+)", page.url)[1])


def play_out(page):
    while settled(page) != "ended":
        press(page, ".legal, #choices button, #rematch:visible")


def stage(page, moves):
    """Puts these moves in the place of the game on the page."""
    room = room_of(page)
    story = room.story
    story.__init__(story.game, story.players, story.names)
    room._table.state = story.state
    for move in moves:
        story.play(move)
    page.reload()
    return settled(page)


def in_sight(page, selector):
    """Whether all of an element can be seen without scrolling the page or any box in it."""
    return page.eval_on_selector(
        selector,
        """element => {
            const { left, top, width, height } = element.getBoundingClientRect();
            const seen = (y) => element.contains(document.elementFromPoint(left + width / 2, y));
            return seen(top + 3) && seen(top + height - 3);
        }""",
    )


def open_file(page, path):
    page.wait_for_selector("main:not([hidden])")
    page.set_input_files("#record-file", path)
