"""The README's code runs, and the manual's links lead somewhere."""

import re
import runpy
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


def test_the_readme_runs_from_top_to_bottom(frog, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for code in blocks("README.md", "python"):
        exec(code.replace("minutes=1", "steps=2000"), {})
    # A later flag wins, so each command runs as written but briefly. tests/play covers `serve`.
    briefly = {
        "train": "--minutes 0.01 --threads 1",
        "eval": "--games 20",
        "tournament": "--games 20 --workers 1",
    }
    lines = [
        shlex.split(line, comments=True) for block in blocks("README.md", "sh") for line in block.splitlines()
    ]
    commands = [words[1:] for words in lines if words[0] == "frog" and words[1] != "serve"]
    assert [words[0] for words in commands] == list(briefly)
    for words in commands:
        status, text, error = frog(*words, *briefly[words[0]].split())
        assert status == 0, error
        assert "95%" in text


@pytest.mark.parametrize(
    "page", ["agents", "beliefs", "evaluation", "pettingzoo", "playing", "solving", "text_agents"]
)
def test_a_pages_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = blocks(f"docs/{page}.md", "python")
    assert examples
    exec("\n".join(examples).replace("unpaired=True", "unpaired=True, games=24"), {})


def test_the_self_play_page_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("frog_train.selfplay.calls.with_results", lambda run: run)
    exec(re.sub(r"steps=[0-9_]+", "steps=2400", "\n".join(blocks("docs/self_play.md", "python"))), {})


def test_the_tutorial_runs_from_top_to_bottom(frog, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    scope = {}
    for code in blocks("docs/tutorial.md", "python"):
        if file := re.match(r"# (\w+\.py)\n", code):
            Path(file[1]).write_text(code)
        else:
            exec(re.sub(r"(steps|games)=[0-9_]+", r"\g<1>=2400", code), scope)
    assert capsys.readouterr().out.startswith(blocks("docs/tutorial.md", "text")[0])
    assert Path("curve.png").stat().st_size
    monkeypatch.setattr("builtins.input", lambda *_: "1")
    commands = re.findall(r"^\$ frog (.*)", "".join(blocks("docs/tutorial.md", "console")), re.MULTILINE)
    assert len(commands) >= 3
    for command in commands:
        status, _, error = frog(*shlex.split(re.sub(r"--games \d+", "--games 20", command)))
        assert status == 0, error


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


def test_the_picture_of_the_packages_follows_the_import_contracts():
    drawn = runpy.run_path(str(ROOT / "docs/make_pictures.py"))["packages_picture"]()
    assert drawn == (ROOT / "docs/images/packages.svg").read_text(encoding="utf-8")


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[2:] if f"(docs/{page.name})" not in readme] == []
