import hashlib

import pytest

import frog_envs
from frog_envs import FrogError
from frog_train.sweeps.sweep_file import read_plan
from frog_train.workers.parcels import pack
from scale_support import FORMATS, write_policy, write_sweep

SAMPLE = (FORMATS / "sweep-v1.toml").read_text()
RELEASED = [
    "7df097f68420",
    "bd5b6cd2acd3",
    "d765a34260af",
    "5e9d3ed0d8f0",
]  # its folders, as the first release named them


def names(path):
    return [run.name for run in read_plan(path).runs]


def test_version_1_gives_the_grid_times_the_seeds():
    plan = read_plan(FORMATS / "sweep-v1.toml")
    recipes = [run.recipe for run in plan.runs]
    found = [
        (each.train.seed, each.train.learning_rate, each.game.rules["deck"]["steal"]) for each in recipes
    ]
    assert found == [(seed, rate, steal) for seed in (3, 5) for rate in (1e-3, 3e-3) for steal in (0, 4)]
    shared = {(each.train.steps, each.train.threads, each.game.rules["deck"]["fish"]) for each in recipes}
    assert shared == {(10**6, 1, 6)} and (plan.settings.opponent, plan.settings.games) == ("random", 600)


@pytest.mark.parametrize(
    "content",
    [
        SAMPLE.replace("\n", "\r\n").encode("utf-16"),
        SAMPLE.upper().replace("LEARNING_RATE", "Train.Learning-Rate").encode("utf-8-sig"),
        SAMPLE.replace("1e6", "1_000_000").replace("rules.deck.steal", '"rules.deck.steal"').encode(),
    ],
)
def test_files_as_people_save_them_give_the_same_runs(tmp_path, content):
    (tmp_path / "s.toml").write_bytes(content)
    assert names(tmp_path / "s.toml") == names(FORMATS / "sweep-v1.toml")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("format_version = 1", "format_version = 2", "upgrade frog-envs"),
        ("format_version = 1", "seeds = 3", r"belongs under \[sweep\]"),
        ("[grid]", "[gird]", "did you mean 'grid'"),
        ("learning_rate", "lerning_rate", "did you mean 'learning_rate'"),
        ("rules.deck.steal", "players", "rules.NAME"),
        ("rules.deck.steal", "rules.deck.stael", "did you mean 'steal'"),
        ("rules.deck.steal", "train.learning_rate", "learning_rate twice"),
        ("rules.deck.steal", "seed", r"seeds under \[sweep\]"),
        ("width", "seed", r"seeds under \[sweep\]"),
        ("[1e-3, 3e-3]", "1e-3", "must be a list"),
        ("[1e-3, 3e-3]", "[]", "must be a list"),
        ("[1e-3, 3e-3]", "[1e-3, 0.001]", "same run twice"),
        ("[1e-3, 3e-3]", "[1e-3, -1]", "with learning_rate=-1"),
        ("[1e-3, 3e-3]", "[2024-01-01]", "learning_rate"),
        ("[3, 5]", "[3, 3]", "listed twice"),
        ("[3, 5]", "0", "their number"),
        ("[3, 5]", "1e12", "their number"),
        ("[3, 5]", "5000", "20,000 runs, and the limit is 10,000"),
        ("learning_rate = [1e-3, 3e-3]", "network = ['mpl']", "did you mean 'mlp'"),
        ('"random"', '"rando"', "did you mean 'random'"),
    ],
)
def test_mistakes_name_their_cause(tmp_path, old, new, cause):
    (tmp_path / "s.toml").write_text(SAMPLE.replace(old, new))
    with pytest.raises(FrogError, match=f"s.toml.*{cause}"):
        read_plan(tmp_path / "s.toml")


def test_a_run_is_known_by_its_agents_content_and_not_their_path(tmp_path):
    def names_with(file):
        return names(write_sweep(tmp_path / "s.toml", f"baseline = ['{file}']"))

    policy = write_policy(tmp_path / "a.safetensors", frog_envs.load("flip_over_frog"))
    before, moved = names_with(policy), policy.rename(tmp_path / "b.safetensors")
    assert names_with(moved) == before
    assert names_with("Greedy") == names_with("greedy") != before
    moved.write_bytes(moved.read_bytes()[:-4] + bytes(4))
    assert names_with(moved) != before


@pytest.mark.parametrize(
    ("grid", "fixed", "warning"),
    [
        ("clip_range = [0.1, 0.2]", "", "clip_range is ignored by the algorithm sarsa, so those runs"),
        ("clip_range = [0.1, 0.2]\nalgorithm = ['ppo', 'sarsa']", "", "so those runs"),
        ("entropy = [0.1, 0.2]", "clip_range = 0.1", "ignored by the algorithm sarsa"),
        ("algorithm = ['ppo', 'sarsa']", "clip_range = 0.1", None),
    ],
)
def test_an_ignored_setting_gets_one_warning(frog, tmp_path, grid, fixed, warning):
    status, _, err = frog("sweep", write_sweep(tmp_path / "s.toml", grid, train=fixed), "--dry-run")
    assert status == 0 and (err.count("\n") == 1 and warning in err if warning else not err)


def test_the_first_releases_folder_names_and_agents_identities_are_kept(tmp_path):
    assert [point.legacy.fingerprint for point in read_plan(FORMATS / "sweep-v1.toml").points] == RELEASED
    game = frog_envs.load("flip_over_frog")
    policy = write_policy(tmp_path / "a.safetensors", game)
    content = hashlib.sha256(policy.read_bytes()).hexdigest()
    for name, identity in {
        "Greedy": "greedy",
        "ISMCTS:1_000": "ismcts:1_000",
        "search:20:pretrained@1": "search:20:pretrained",
        "pretrained@1": "pretrained",
        "pretrained": "pretrained@3",
        "python:mine:Agent": "python:mine:Agent",
        f"{policy}": content,
        f"argmax:{policy}": f"argmax:{content}",
        f"search:20:{policy}": f"search:20:{content}",
        f"sb3:{policy}": f"sb3:{content}",
    }.items():
        assert pack(name, game).identity == identity
