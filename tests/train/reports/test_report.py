import base64
import json
import os
import re
import shutil
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from browser_support import PHONE
from frog_envs import FrogError
from frog_train.measure.standings import Standings
from frog_train.reports.charts import band
from frog_train.runs import run_folder
from frog_train.runs.recipe import recipe_from
from frog_train.sweeps.results import Score, SweepResult
from scale_support import FORMATS

NAME = "_$\\x^$ <img src=x>&{{1}} 青"
SAMPLES = [
    (Standings, "tournament-v1.json"),
    (SweepResult, "sweep-v2.json"),
    (Score, "sweep-evaluation-v2.json"),
]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.texts, self.links = [], []
        self.feed(path.read_text(encoding="utf-8"))
        images = [link.partition(",")[2] for link in self.links if link.startswith("data:image")]
        self.charts = [set(ElementTree.fromstring(base64.b64decode(each)).itertext()) for each in images]

    def handle_starttag(self, tag, attributes):
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data)


def write_run(folder, seed, rates):
    folder.mkdir()
    run_folder.write_settings(folder, recipe_from({"game": "mosquito_race", "train": {"seed": seed}}))
    lines = [
        {"steps": 1000 * place, "seconds": place, "win_rate": rate} for place, rate in enumerate(rates, 1)
    ]
    (folder / "metrics.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))


def test_one_page_holds_everything_and_names_stay_text(quick_frog):
    for kind in ("tournament", "sweep"):
        Path(kind).mkdir()
        text = (FORMATS / f"{kind}-v1.json").read_text().replace('"expert"', json.dumps(NAME))
        Path(kind, f"{kind}.json").write_text(text.replace('"greedy"', json.dumps("bell\a")))
    write_run(Path(NAME), 0, [0.3, 0.5])
    write_run(Path("second"), 1, [0.4, 0.625])
    write_run(Path("unmeasured"), 2, [])
    status, out, _ = quick_frog("report", "tournament", "sweep", NAME, ".", "--json")
    assert (status, json.loads(out)) == (
        0,
        {"out": "report.html", "tournaments": 1, "sweeps": 1, "runs": 3, "solutions": 0},
    )
    page = Page(Path("report.html"))
    assert all(re.match("data:|#", link) for link in page.links)
    assert {NAME, "bell\\x07", "347", "0.301", "learning_rate"} <= set(page.texts)
    assert "0.625" not in page.texts  # a check during training is no result
    ratings, matrix, ranking, curves = page.charts
    assert NAME in ratings and {f"1. {NAME}", "0.58"} <= matrix and f"{NAME} and 2 more" in curves
    assert "1. learning_rate=0.003 entropy=0.01" in ranking


def test_a_solution_gets_its_convergence_and_its_table(quick_frog):
    shutil.copy(FORMATS / "solution-v1.solution", "kuhn.solution")
    shutil.copy("kuhn.solution", "renamed")
    assert json.loads(quick_frog("report", ".", "renamed", "--json")[1])["solutions"] == 2
    page = Page(Path("report.html"))
    assert {"iterations", "exploitability", "0.01", "100"} <= page.charts[0]
    assert {"deal king, deal ?, pass, bet", "bet 1.000"} <= set(page.texts)


def test_a_band_spans_the_seeds_and_invents_no_steps():
    runs = [
        [{"steps": 0, "x": 0.0}, {"steps": 4, "x": 4.0}],
        [{"steps": 2, "x": 6.0}, {"steps": 3, "x": np.nan}],
    ]
    assert np.array(band(runs, "x")).tolist() == [[0, 2, 4], [0, 4, 4], [0, 2, 4], [0, 6, 4]]


def test_only_an_earlier_report_is_replaced(quick_frog):
    write_run(Path("run"), 0, [])
    Path("mine.html").write_text("mine")
    assert quick_frog("report", "run")[0] == quick_frog("report", "run")[0] == 0
    assert "is not a report" in quick_frog("report", "run", "--out", "mine.html")[2]
    assert Path("mine.html").read_text() == "mine"
    assert "there is no folder" in quick_frog("report", "missing")[2]
    shutil.rmtree("run")
    assert "holds no run, sweep or tournament" in quick_frog("report", ".")[2]


@pytest.mark.parametrize(("model", "sample"), SAMPLES)
def test_the_current_version_opens_and_bad_files_are_named(model, sample, tmp_path):
    text, path = (FORMATS / sample).read_text(), tmp_path / "result.json"
    assert json.loads(model.read(FORMATS / sample).to_json()) == json.loads(text)
    for bad, cause in [
        (text[:-20], "truncated"),
        ("[]", "not a frog-"),
        (text.replace('"format_version": ', '"format_version": 9'), "upgrade frog-envs"),
        (text.replace('"win_rate": 0', '"win_rate": 7'), "damaged.*win_rate"),
    ]:
        path.write_text(bad)
        with pytest.raises(FrogError, match=cause):
            model.read(path)


@pytest.mark.parametrize(("model", "name"), [(SweepResult, "sweep"), (Score, "sweep-evaluation")])
def test_version_1_of_a_sweep_opens_whole_with_the_deals_of_seed_0(model, name):
    path = FORMATS / f"{name}-v1.json"
    opened = model.read(path).to_json().replace('"deal_seed": 0, ', "")
    assert json.loads(opened) == json.loads(path.read_text()) | {"format_version": 2}


def test_a_stored_interval_over_shared_deals_is_widened(quick_frog):
    shutil.copy(FORMATS / "sweep-v1.json", "sweep.json")  # its best has 0.255 to 0.348
    assert quick_frog("report", "sweep.json")[0] == 0
    assert "0.254 to 0.349" in Page(Path("report.html")).texts


def test_a_sweeps_runs_show_the_figures_of_its_ranking(quick_frog):
    sweep = FORMATS / "sweep-v1-folder"
    for source in (sweep, next(sweep.glob("*-seed0"))):
        assert quick_frog("report", source)[0] == 0
        cells = [text for text in Page(Path("report.html")).texts if text.strip()]
        start = cells.index("ismcts:2")
        assert cells[start : start + 4] == ["ismcts:2", "24", "0.583", "0.443 to 0.711"]
        assert "0.561" not in cells  # the last check during training


def test_what_is_damaged_is_left_out_with_a_warning(quick_frog):
    shutil.copytree(FORMATS / "sweep-v1-folder", "sweep")
    next(Path("sweep").glob("*-seed1/settings.toml")).write_text("[train")
    for name in ("healthy", "torn", "newer"):
        write_run(Path(name), 0, [0.5])
    Path("torn/settings.toml").write_bytes(bytes(100))
    Path("newer/settings.toml").write_text("format_version = 99")
    Path("ladder").mkdir()
    Path("ladder/tournament.json").write_text("{")
    status, out, err = quick_frog("report", ".", "--json")
    assert (status, json.loads(out)) == (
        0,
        {"out": "report.html", "tournaments": 0, "sweeps": 1, "runs": 1, "solutions": 0},
    )
    assert err.count("frog report: warning: ") == err.count("\n") == 4 and "upgrade frog-envs" in err
    assert "Left out" in Page(Path("report.html")).texts
    status, _, err = quick_frog("report", "ladder")
    assert status == 2 and "truncated" in err and err.count("\n") == 1


def test_a_zipped_run_is_told_to_be_unzipped(quick_frog):
    with zipfile.ZipFile("run.zip", "w") as archive:
        archive.writestr("run/policy.safetensors", "")
    assert "unzip it" in quick_frog("report", "run.zip")[2]


def test_a_run_is_reported_without_its_code_and_without_win_rates(quick_frog):
    Path("run").mkdir()
    Path("their_code.py").write_text("")
    Path("run/settings.toml").write_text('game = "theirs_v1"\n[train]\nnetwork = "python:their_code:Net"')
    lines = [{"steps": 1, "seconds": 1, "rare_loss": 0.5}, {"steps": 2, "seconds": 2, "value_loss": 0.5}]
    Path("run/metrics.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    assert quick_frog("report", "run")[0] == 0 and "their_code" not in sys.modules
    page = Page(Path("report.html"))
    assert "theirs_v1, 2 players" in page.texts and {"rare loss", "value loss"} <= page.charts[0]


def test_on_a_phone_every_chart_and_column_is_on_screen_and_legible(quick_frog):
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("chromium is not on PATH")
    text = (FORMATS / "tournament-v1.json").read_text()
    Path("t.json").write_text(text.replace('"expert"', json.dumps("search:200:runs/" + "W_long_name_" * 9)))
    for name, train in [("first", {}), ("second", {"algorithm": "ppo", "width": 8, "entropy": 0.5})]:
        Path(name).mkdir()
        run_folder.write_settings(Path(name), recipe_from({"game": "flip_over_frog", "train": train}))
    assert quick_frog("report", "t.json", FORMATS / "sweep-v1-folder", "first", "second")[0] == 0
    # In a thread, because Playwright allows one session in each, and the page's tests may hold this one's.
    with ThreadPoolExecutor() as thread:
        page, images, cells = thread.submit(measured_on_a_phone, program, Path("report.html")).result()
    assert page <= PHONE["width"] and len(images) == 5
    for right, scale in images:
        assert right <= PHONE["width"] and 0.9 < scale < 1.3
    assert max(right for right, _, _ in cells) <= PHONE["width"]
    assert {("width", "8"), ("entropy", "0.5"), ("seeds", "1 of 3")} <= {
        (heading, text) for _, heading, text in cells
    }


def measured_on_a_phone(program, report):
    from playwright.sync_api import sync_playwright

    quiet = ("quic", "background-networking", "component-update", "sync", "gpu")
    flags = ["--no-first-run", *(f"--disable-{feature}" for feature in quiet)]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=flags)
        page = browser.new_page(viewport=PHONE)
        page.set_content(report.read_text(encoding="utf-8").replace("<details>", "<details open>"), timeout=0)
        return page.evaluate(
            """() => {
                const right = (each) => each.getBoundingClientRect().right;
                const cells = [...document.querySelectorAll("td")];
                const heading = (cell) => getComputedStyle(cell, "::before").content.replaceAll('"', "");
                return [
                    document.documentElement.scrollWidth,
                    [...document.images].map((each) => [right(each), each.width / each.naturalWidth]),
                    cells.map((td) => [right(td), heading(td), td.textContent]),
                ];
            }"""
        )
