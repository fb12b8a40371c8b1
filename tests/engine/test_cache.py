"""The compile cache, tried on a tiny package that compiles in a moment."""

import importlib
import re
import shutil
import sys
from pathlib import Path

import filelock
import numba
import pytest

import frog_agents
import frog_envs
from envs_support import run_python
from frog_envs.engine import cache, compiler

KERNELS = """
from frog_envs.engine.compiler import compiled
from frog_toy.constants import STEP

@compiled
def stepped(number):
    return number + STEP

@compiled
def doubled(number):
    return 2 * number
"""
COMPILING = "frog-envs: compiling; later runs reuse the result\n"
CACHE_VARIABLES = ("FROG_CACHE_DIR", "NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "LOCALAPPDATA")


def forget_toy():
    for module in [module for module in sys.modules if module.startswith("frog_toy")]:
        del sys.modules[module]
    cache.cache_folder.cache_clear()
    compiler._announce.cache_clear()


@pytest.fixture
def load_toy(tmp_path, monkeypatch):
    """Imports the tiny package as a new process would."""
    (tmp_path / "frog_toy").mkdir()
    for name, source in {"__init__": "", "constants": "STEP = 1", "kernels": KERNELS}.items():
        (tmp_path / "frog_toy" / f"{name}.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setenv("FROG_CACHE_DIR", str(tmp_path / "cache"))
    yield lambda: forget_toy() or importlib.import_module("frog_toy.kernels")
    forget_toy()


def test_compiling_is_announced_once_on_standard_error_and_then_reused(load_toy, capsys):
    for notice in (COMPILING, ""):
        toy = load_toy()
        assert toy.doubled(toy.stepped(1)) == 4
        assert capsys.readouterr() == ("", notice)
    assert toy.stepped.stats.cache_hits


def test_an_edit_to_an_imported_file_is_not_missed(load_toy, tmp_path):
    assert load_toy().stepped(1) == 2
    (tmp_path / "frog_toy" / "constants.py").write_text("STEP = 5")
    assert load_toy().stepped(1) == 6


@pytest.mark.parametrize("files", ["*.nbi", "*.nbc"])
@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[: len(data) // 2], bytes.swapcase])
def test_a_damaged_cache_is_mended(load_toy, tmp_path, capsys, files, damage):
    load_toy().stepped(1)
    (file,) = (tmp_path / "cache").rglob(files)
    file.write_bytes(damage(file.read_bytes()))
    capsys.readouterr()
    for notice in (COMPILING, ""):
        assert load_toy().stepped(1) == 2
        assert capsys.readouterr().err == notice


def test_a_cache_that_goes_away_costs_only_a_compilation(load_toy, tmp_path):
    toy = load_toy()
    shutil.rmtree(tmp_path / "cache")
    (tmp_path / "cache").touch()
    assert toy.stepped(1) == 2


def test_a_lock_that_is_never_released_is_waited_for_once(load_toy, monkeypatch):
    toy, waits = load_toy(), []

    def stuck(path, timeout):
        waits.append(timeout)
        raise filelock.Timeout(str(path))

    monkeypatch.setattr(filelock, "FileLock", stuck)
    assert toy.doubled(toy.stepped(1)) == 4
    assert len(waits) == 1


def test_the_users_own_numba_cache_is_untouched(load_toy, tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "theirs"))
    load_toy().stepped(1)
    assert str(tmp_path / "theirs") == numba.config.CACHE_DIR
    assert {file.relative_to(tmp_path).parts[0] for file in tmp_path.rglob("*.nb?")} == {"cache"}


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({"FROG_CACHE_DIR": "ours", "NUMBA_CACHE_DIR": "numba"}, "ours"),
        ({"FROG_CACHE_DIR": "~/ours"}, "home/ours"),
        ({"FROG_CACHE_DIR": "", "NUMBA_CACHE_DIR": "numba", "XDG_CACHE_HOME": "xdg"}, "numba/frog-envs"),
        ({"XDG_CACHE_HOME": "xdg", "LOCALAPPDATA": "local"}, "xdg/frog-envs"),
        ({"LOCALAPPDATA": "local"}, "local/frog-envs"),
        ({}, "home/.cache/frog-envs"),
    ],
)
def test_where_the_cache_goes(tmp_path, monkeypatch, variables, expected):
    monkeypatch.chdir(tmp_path)
    for name in CACHE_VARIABLES:
        monkeypatch.delenv(name, raising=False)
    for name, value in {"HOME": str(tmp_path / "home"), **variables}.items():
        monkeypatch.setenv(name, value)
    assert cache.cache_folder.__wrapped__("frog_envs").parent == tmp_path / expected


def test_with_no_writable_folder_it_compiles_without_a_cache(tmp_path):
    (tmp_path / "file").touch()  # even root cannot make a folder inside a file
    code = """
        import frog_envs
        from frog_envs.engine import bits
        print(bits.lowest(40))
    """
    lowest, err = run_python(code, tmp_path, HOME=tmp_path / "file", **dict.fromkeys(CACHE_VARIABLES))
    assert (lowest, err.count("\n")) == (3, 1)
    assert "set FROG_CACHE_DIR to a writable folder" in err


@pytest.mark.parametrize(
    ("edited", "changed"),
    [
        ("frog_envs/games/flip_over_frog/rules.py", {"frog_envs", "frog_agents"}),
        ("frog_envs/games/mosquito_race/position.py", {"frog_envs", "frog_agents"}),
        ("frog_envs/engine/record.py", {"frog_envs", "frog_agents"}),
        ("frog_envs/engine/compiler.py", {"frog_envs", "frog_agents"}),
        ("frog_envs/engine/batch_kernels.py", {"frog_envs", "frog_agents"}),
        ("frog_agents/mosquito_race/scripts.py", {"frog_agents"}),
        ("frog_envs/aec.py", set()),
    ],
)
def test_the_folder_changes_with_the_sources_that_compiled_code_draws_on(
    tmp_path, monkeypatch, edited, changed
):
    packages = {package.__name__: package.__path__[0] for package in (frog_envs, frog_agents)}
    for name, root in packages.items():
        shutil.copytree(root, tmp_path / name, ignore=shutil.ignore_patterns("__pycache__", "*.safetensors"))
    monkeypatch.setattr(cache, "_root_of", lambda package: tmp_path / package)
    monkeypatch.setenv("FROG_CACHE_DIR", str(tmp_path / "cache"))
    before = {name: cache.cache_folder.__wrapped__(name) for name in packages}
    with (tmp_path / edited).open("a") as file:
        file.write("# edited\n")
    assert {name for name in packages if cache.cache_folder.__wrapped__(name) != before[name]} == changed


def test_the_sources_are_written_in_the_ways_that_the_cache_can_follow():
    packages = (frog_envs, frog_agents)
    followed = cache.compiled_sources({package.__name__ for package in packages})
    for file in (file for package in packages for file in Path(package.__path__[0]).rglob("*.py")):
        source = file.read_text(encoding="utf-8")
        if file in followed:
            assert not re.search(r"^(import frog_|from \.)", source, re.MULTILINE), file
        else:
            assert not re.search(r"@(compiled|(numba\.)?n?jit)", source), file
