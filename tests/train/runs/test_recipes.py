import re
from pathlib import Path

import pytest

from frog_agents.networks.pretrained import as_toml
from frog_envs import FrogError
from frog_train.runs.recipe import read_recipe, recipe_from, with_budget
from frog_train.runs.settings import TrainSettings
from frog_train.selfplay.training import train
from frog_train.system.user_text import parse_count, parse_rule

ROOT = Path(__file__).parents[3]
CLEAN = """\
# Café rules
game = "flip_over_frog"

[rules]
tiles = "rotating"

[train]
steps = 1000000
learning_rate = 0.001
"""
EXPECTED = {
    "game": "flip_over_frog",
    "rules": {"tiles": "rotating"},
    "train": {"steps": 10**6, "learning_rate": 0.001},
}


@pytest.mark.parametrize(
    "content",
    [
        *(
            CLEAN.encode(encoding)
            for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
        ),
        *((mark + CLEAN).encode(f"utf-32-{order}") for mark in ("", "\ufeff") for order in ("le", "be")),
        CLEAN.replace("Café", "Привет").encode("cp1251"),
        CLEAN.replace("Café", "表の蛙").encode("shift_jis"),
        *(CLEAN.replace("\n", ending).encode() for ending in ("\r\n", "\r", "\r\r\n")),
        *(CLEAN.replace("1000000", steps).encode() for steps in ("1e6", "1_000_000", "1.0E+6", '"1e6"')),
        CLEAN.upper().encode(),
        CLEAN.replace("_", "-").encode(),
    ],
)
def test_recipes_as_people_save_them(tmp_path, content):
    path = tmp_path / "my récipe.toml"
    path.write_bytes(content)
    assert read_recipe(path) == recipe_from(EXPECTED)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("steps =", "stepz =", "unknown [train] setting 'stepz'; did you mean 'steps'?"),
        ("[train]", "[trian]", "did you mean 'train'?"),
        ("tiles", "tile", "did you mean 'tiles'?"),
        ("rotating", "rotatng", "did you mean 'rotating'?"),
        ("flip_over_frog", "flip_over_frg", "did you mean 'flip_over_frog'?"),
        ("[rules]", "minutes = 3\n[rules]", "'minutes' belongs under [train]"),
        ("1000000", "1.5", "steps=1.5"),
        ("1000000", "true", "steps=True"),
        ("1000000", "1e20", "steps="),
        ("1000000", '"1,000"', "ambiguous"),
        ("1000000", "1,000,000", "steps = 1,000,000"),
        ("1000000", "1.000", "steps = 1.000"),
        ("0.001", "nan", "learning_rate=nan"),
        ("steps", "minutes = 1\nsteps", "steps or minutes, not both"),
        ("steps", "Steps = 1\nsteps", "'steps' is given twice"),
        ("game", "format_version = 2\ngame", "newer than 1"),
        ('game = "flip_over_frog"', "", "no game is named"),
        ("0.001", "[" * 5000, "not valid TOML"),
        pytest.param("# Café", "#" * 2**21, "limit of 1 MiB", id="huge"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistake_in_a_recipe_is_one_line_that_names_it(frog, tmp_path, old, new, cause):
    path = tmp_path / "recipe.toml"
    path.write_text(CLEAN.replace(old, new), encoding="utf-8")
    status, text, error = frog("train", "--config", path, "--out", tmp_path / "run")
    assert (status, text, error.count("\n")) == (2, "", 1)
    assert cause in error
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("line", ['baseline = "runs/café"', "baseline = “greedy”", "seed\xa0= 1"])
def test_text_in_an_unknown_code_page_is_not_guessed_at(tmp_path, line):
    (tmp_path / "recipe.toml").write_bytes(f"{CLEAN}{line}\n".encode("cp1252"))
    with pytest.raises(FrogError, match="save the file as UTF-8"):
        read_recipe(tmp_path / "recipe.toml")


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("tiles=rotating", ("tiles", "rotating")),
        (" Snakes = 1e1 ", ("snakes", 10)),
        ("memory=false", ("memory", False)),
        ("deck.Fish=3", ("deck", {"fish": 3})),
        ("deck={Fish = 3}", ("deck", {"fish": 3})),
        ('deck={"fish": 3}', ("deck", {"fish": 3})),
        ("boxes=[1, 2]", ("boxes", [1, 2])),
        ("boxes=1,2,6", ("boxes", [1, 2, 6])),
    ],
)
def test_rules_as_people_type_them(text, rule):
    assert parse_rule(text) == rule


def test_counts():
    assert {parse_count(text) for text in ("1e6", "1_000_000", " 1000000", "1.0e6")} == {10**6}
    assert parse_count(str(2**63 - 1)) == 2**63 - 1
    for text in ("1.5", "1e999", "many", "", "1,000", "1.000", "9" * 5000):
        with pytest.raises(FrogError):
            parse_count(text)


def test_a_flags_budget_replaces_either_kind():
    assert with_budget({"steps": 5, "seed": 1}, {"minutes": 2}) == {"seed": 1, "minutes": 2}
    assert with_budget({"steps": 5}, {"seed": 2}) == {"steps": 5, "seed": 2}


@pytest.mark.parametrize(
    "path",
    [path for path in sorted(ROOT.glob("configs/*.toml")) if not path.stem.startswith("sweep")],
    ids=lambda path: path.stem,
)
def test_every_shipped_recipe_runs(tmp_path, path):
    tables = read_recipe(path).to_tables()
    brief = with_budget(tables["train"], {"steps": 300, "games": 16, "evaluations": 0})
    assert train(recipe_from(tables | {"train": brief}), tmp_path).steps >= 300


def as_written(value):
    if isinstance(value, bool | dict):
        return as_toml(value)
    return f"{value:g}" if isinstance(value, float) else "none" if value is None else str(value)


def test_the_docs_list_every_setting_with_its_defaults(liars_dice):
    page = (ROOT / "docs/training.md").read_text()
    common, varying = (
        {name: cells.split(" | ") for name, cells in re.findall(r"(?m)^\| `(\w+)` \| (.*) \|$", part)}
        for part in page.partition("## Settings")[2].partition("## Metrics")[0].split("The other defaults")
    )
    games = ["flip_over_frog"] * 3 + ["mosquito_race"] * 2 + ["liars_dice"] * 2
    defaults = [
        recipe_from({"game": game, "train": {"algorithm": algorithm, "threads": 1}}).to_tables()["train"]
        for game, algorithm in zip(games, varying["algorithm"], strict=True)
    ]
    for name in TrainSettings.model_fields:
        if name == "threads":  # it depends on the machine
            continue
        written = varying[name] if common[name][0] == "below" else common[name][:1] * len(games)
        assert written == [as_written(each.get(name)) for each in defaults], name
