import threading

import numpy as np
import pytest

import frog_agents
import frog_envs
from browser_support import PHONE, in_sight, looks, open_file, press, room_of, settled, start, wait_for
from frog_envs.drawing.art import PAINTS
from frog_envs.records import Record, read_records
from frog_play.review import review


def played(game, names, seed=0):
    state, rng = game.new_state(), np.random.default_rng(seed)
    agents = [frog_agents.load(name, game, seed) for name in names]
    state.play_chance(rng)
    while not state.is_over:
        state.play(agents[state.player].act(state.observe(state.player)))
        state.play_chance(rng)
    return Record(game, names, state.history)


@pytest.fixture
def write(tmp_path):
    def written(*records, encoding="utf-8"):
        lines = [each if isinstance(each, str) else each.to_json() for each in records]
        (tmp_path / "games.jsonl").write_text("\n".join(lines) + "\n", encoding)
        return tmp_path / "games.jsonl"

    return written


def frame(page):
    settled(page)
    return int(page.get_attribute("#game", "data-frame"))


def test_a_record_is_stepped_through_and_its_text_stays_text(visit, write, tie):
    game, moves = tie
    markup = "<img src=x onerror=alert(1)>"
    race = Record(frog_envs.load("mosquito_race"), ["a", "b"], ["aim 2", "land 2"])
    page = visit()
    open_file(page, write(Record(game, [markup, "</text>"], moves), race, encoding="utf-16"))
    press(page, "#file-games a")
    settled(page)
    assert looks(page) == ["empty"] * 4
    page.keyboard.press("ArrowRight")
    settled(page)
    assert looks(page)[0] == "red frog" and page.inner_text("#status") == f"{markup} played red-up on a1."
    assert page.locator("#game img, #file img").count() == 0
    page.select_option("#viewer", "1")
    settled(page)
    press(page, "#all-games")
    press(page, "#file-games li:nth-child(2) a")
    page.wait_for_selector("[data-stops]")
    page.evaluate("history.go(-2)")
    page.wait_for_selector("[data-look]")
    page.reload()
    assert frame(page) == 1 and "red up" not in page.text_content("#board")
    open_file(page, write(race.to_json().replace("land 2", "<b>land</b>")))
    assert "line 1: move 2: '<b>land</b>' is illegal" in page.wait_for_selector("#error").inner_text()


def test_replay_controls_stay_put_and_take_every_key(visit, write):
    page = visit(size=PHONE)
    open_file(page, write(played(frog_envs.load("mosquito_race"), ["greedy", "random"])))
    places = set()
    for _ in range(6):
        settled(page)
        places.add(str(page.locator("#next").bounding_box()))
        page.click("#next")
    assert len(places) == 1 and frame(page) == 6
    page.evaluate("""() => {
        for (const key of [...Array(7).fill("ArrowRight"), "ArrowLeft", "ArrowLeft"]) {
            document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
        }
    }""")
    assert frame(page) == 11
    for control, expected in (("#position", 12), ("#viewer", 13)):
        page.press(control, "ArrowRight")
        assert frame(page) == expected and page.input_value("#viewer") == "all"


def test_a_file_is_listed_narrowed_and_outlives_reloads_growth_and_damage(visit, write, monkeypatch):
    monkeypatch.setattr("frog_play.web.lobby.MAX_ROOMS", 1)
    monkeypatch.setattr("frog_play.web.lobby.MAX_REPLAYS", 1)
    monkeypatch.setattr("frog_play.web.files.GAMES_A_PAGE", 5)
    game = frog_envs.load("mosquito_race")
    records = [played(game, ["random", "greedy"][:: 1 if seed % 2 else -1], seed) for seed in range(8)]
    scores = [dict(zip(each.players, each.replay().scores(), strict=True)) for each in records]
    losses = [number for number, score in enumerate(scores, 2) if score["greedy"] < score["random"]]
    assert 0 < len(losses) <= 5
    page = visit()
    start(page)
    own_game = room_of(page)
    path = write(records[0].to_json()[:200], *records)
    open_file(page, path)
    assert "line 1" in page.inner_text(".damaged") and page.locator("#file-games a").count() == 4
    page.click("#more-games")
    page.wait_for_selector("#file-note:text('9 of 9')")
    path.write_text(path.read_text() * 2)
    page.select_option("#lost-by", label="Lost by greedy")
    total = f"#file:not([hidden]) #file-note:text('{len(losses)} of {len(losses)} such game')"
    page.wait_for_selector(total)
    page.reload()
    page.wait_for_selector("#file-games a")
    assert page.locator("#file-games a > b").all_inner_texts() == list(map(str, losses))
    assert set(page.locator(".winner").evaluate_all("all => all.map(each => each.firstChild.data)")) == {
        "random"
    }
    press(page, "#file-games a")
    settled(page)
    page.lobby.room(room_of(page).id.partition(".")[0] + ".3")  # takes the one place that replays have
    with page.expect_download() as download:
        page.click("#download")
    assert list(read_records(download.value.path())) == [records[losses[0] - 2]]
    assert page.lobby.room(own_game.id) is own_game
    page.go_back()
    page.wait_for_selector(total)


def test_a_list_keeps_its_place_and_a_replay_leads_through_it(visit, write, monkeypatch):
    monkeypatch.setattr("frog_play.web.files.GAMES_A_PAGE", 12)
    record = played(frog_envs.load("mosquito_race"), ["random", "random"])
    loser = record.replay().scores().index(min(record.replay().scores()))
    names = ["pretrained #2", "b"] if loser == 0 else ["b", "pretrained #2"]
    lost, won = (Record(record.game, each, record.moves) for each in (names, names[::-1]))
    page = visit(size=PHONE)
    open_file(page, write(*[lost, won] * 30, "{ cut short"))
    wait_for(page, "#file-damage:text('1 game cannot be shown')")
    assert page.locator(".damaged").count() == 0
    name, score = page.eval_on_selector(
        ".seats > :not(.winner)", "seat => [seat.firstChild.data, seat.lastChild.outerHTML]"
    )
    assert name == "pretrained #2" and score.startswith("<b")
    page.select_option("#lost-by", label="Lost by pretrained #2")
    wait_for(page, "#file-note:text('Showing 12 of 30 such games, among 61.')")
    press(page, "#more-games")
    row = page.wait_for_selector("#file-games li:nth-child(18) a")
    scrolled = row.evaluate("""row => new Promise((resolve) => {
        addEventListener("scroll", () => resolve(scrollY));
        row.scrollIntoView({ block: "center" });
    })""")
    row.dispatch_event("click")
    wait_for(page, "#which-game:has-text('Game 35 of 61'):has-text('games.jsonl')")
    page.reload()
    press(page, "#next-game[href]")
    wait_for(page, "#which-game:has-text('Game 37 of 61')")
    press(page, "#all-games")
    wait_for(page, "#file:not([hidden]) #file-note:text('Showing 24 of 30 such games')")
    assert page.evaluate("scrollY") == scrolled > 0 and page.inner_text(".seen > b") == "37"
    press(page, "#file-damage")
    assert "line 61" in page.inner_text(".damaged")


def test_a_slow_review_shows_its_progress_and_the_graph_starts_with_the_person(visit, write, monkeypatch):
    may_end = threading.Event()

    def slow_review(state, judge, on_fitting):
        on_fitting(0.25)
        may_end.wait(60)
        return review(state, judge)

    monkeypatch.setattr("frog_play.web.reviews.review", slow_review)
    record = played(frog_envs.load("flip_over_frog", rematches=0), ["random", "random"])
    page = visit()
    open_file(page, write(Record(record.game, ["random", "human"], record.moves)))
    settled(page)
    press(page, "#ask-review")
    wait_for(page, "#progress:has-text('Learning to value positions'):has-text('25%')")
    may_end.set()
    wait_for(page, "#graph polyline")
    page.wait_for_selector("#progress", state="hidden")
    assert page.lobby.progress.to_json() == {"work": []}
    press(page, "#last")
    settled(page)
    end = record.replay()
    for seat, name in ((1, "human"), (0, "random")):
        assert page.inner_text("#graph [aria-pressed=true] span") == name
        colour, height = page.eval_on_selector(
            "#graph .side", "line => [line.style.getPropertyValue('--seat'), [...line.points].at(-1).y]"
        )
        assert colour == PAINTS[end.position.colour[seat]].fill
        assert height == pytest.approx(52 - 44 * end.returns()[seat])  # the top for a win
        press(page, "#graph [aria-pressed=false]")
    assert "Points of win chance" in page.inner_text(
        "#review"
    ) and "can rise at a mistake" in page.inner_text("#review")


def test_a_watched_game_is_skipped_to_its_end_and_a_lost_download_says_so(visit, monkeypatch):
    monkeypatch.setattr("frog_play.web.lobby.MAX_ROOMS", 1)
    page = visit()
    start(page, "mosquito_race", seat="watch")
    page.click("#last")
    wait_for(page, "#game[data-phase=ended][aria-busy=false]")
    assert "Scores:" in page.inner_text("#status") and room_of(page).story.state.is_over
    page.lobby.start("0", ["you", "random"])
    page.click("#download")
    assert "That game is gone" in page.wait_for_selector("#error").inner_text()


def test_a_review_is_clicked_through_and_survives_a_reload(visit, write):
    page = visit(size=PHONE)
    open_file(page, write(played(frog_envs.load("flip_over_frog"), ["random", "expert"])))
    page.click("#ask-review")
    wait_for(page, "#graph svg")
    figures = page.lobby.reviewed(room_of(page).id).to_json()
    mistakes = {move["number"]: move for move in figures["moves"] if move["grade"]}
    worst = mistakes[figures["worst"][0]]
    assert page.locator("#log .badge").count() == page.locator("#graph circle").count() == len(mistakes) > 1
    assert page.locator("#tally tr").count() == 2 and in_sight(page, "#graph svg")
    box = page.locator("#graph svg").bounding_box()
    page.click("#graph svg", position={"x": box["width"] - 2, "y": 2})
    assert frame(page) == len(figures["win_chances"]) - 1
    press(page, "#worst .badge")
    for _ in range(2):
        wait_for(page, ".better[data-target] .ghost")
        assert page.get_attribute(".better[data-target]", "data-target") == worst["best"].split()[1]
        assert worst["best"] in page.inner_text("#status") and frame(page) == worst["frame"]
        page.reload()
    wait_for(page, ".better")
    page.keyboard.press("ArrowRight")
    assert frame(page) == worst["frame"] and page.locator(".better").count() == 0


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
    assert page.inner_text("#run") == "Auto" and "aimed at box" in page.inner_text("#status")
