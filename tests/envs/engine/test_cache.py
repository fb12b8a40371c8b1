"""The compile cache, tried on a tiny package that compiles in a moment."""

import re
import shutil

import numba
import pytest

from envs_support import run_python
from frog_envs.engine import cache
from frog_envs.engine.fingerprint import fingerprint

COMPILING = "frog-envs: compiling; later runs reuse the result\n"
CACHE_VARIABLES = ("FROG_CACHE_DIR", "NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "LOCALAPPDATA")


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


def zeroed_inside(data):
    """Still a sound pickle, whose machine code would crash."""
    start = data.index(b"\x7fELF") + 64 if b"\x7fELF" in data else len(data) // 2
    return data[:start] + bytes(len(data[start : start + 256])) + data[start + 256 :]


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[: len(data) // 2], bytes.swapcase, zeroed_inside]
)
def test_a_damaged_cache_is_mended(load_toy, tmp_path, capsys, damage):
    load_toy().stepped(1)
    (file,) = (tmp_path / "cache").rglob("*.nbc")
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


def test_the_cache_needs_no_lock_and_leaves_nothing_else(load_toy, tmp_path, monkeypatch):
    monkeypatch.delattr("fcntl.flock")
    toy = load_toy()
    assert toy.doubled(toy.stepped(1)) == 4
    assert [file.suffix for file in (tmp_path / "cache" / "compiled").iterdir()] == [".nbc", ".nbc"]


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
    assert cache.cache_folder.__wrapped__().parent == tmp_path / expected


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
    ("imports", "step", "before", "after"),
    [
        ("import frog_toy.constants", "frog_toy.constants.STEP", "STEP = 1", "STEP = 5"),
        ("from . import constants as c", "c.STEP[1]", "STEP = (0, 1)", "STEP = (0, 5)"),
        ("from .constants import *", "STEP[0]", "STEP = np.array([1])", "STEP = np.array([5])"),
        ("from .constants import E", "E.A.value", "E = IntEnum('E', {'A': 1})", "E = IntEnum('E', {'A': 5})"),
        ("from .constants import f", "f()", "f = compiled(lambda: 1)", "f = compiled(lambda: 5)"),
        ("from .constants import f", "f()", "f = njit(lambda: N); N = 1", "f = njit(lambda: N); N = 5"),
    ],
)
def test_an_edit_is_seen_however_it_is_imported(load_toy, tmp_path, imports, step, before, after):
    compiled = "from frog_envs.engine.compiler import compiled"
    (tmp_path / "frog_toy" / "kernels.py").write_text(
        f"{compiled}\n{imports}\n@compiled\ndef stepped(number):\n    return number + {step}"
    )
    for constants, expected in ((before, 2), (after, 6)):
        (tmp_path / "frog_toy" / "constants.py").write_text(
            f"import numpy as np\nfrom enum import IntEnum\nfrom numba import njit\n{compiled}\n{constants}"
        )
        assert load_toy().stepped(1) == expected


def test_an_edit_that_changes_no_code_compiles_nothing(load_toy, tmp_path, capsys):
    load_toy().stepped(1)
    file = tmp_path / "frog_toy" / "kernels.py"
    file.write_text(f"# a remark\n{file.read_text().replace('2 *', '3 *')}")
    capsys.readouterr()
    toy = load_toy()
    assert (toy.stepped(1), capsys.readouterr().err) == (2, "")
    assert toy.doubled(1) == 3


@pytest.mark.parametrize("setting", ["OPT", "LOOP_VECTORIZE", "SLP_VECTORIZE", "BOUNDSCHECK"])
def test_code_made_under_other_settings_is_not_reused(load_toy, monkeypatch, setting):
    load_toy().stepped(1)
    usual = getattr(numba.config, setting)
    monkeypatch.setattr(numba.config, setting, type(usual)(0) if usual else 1)
    toy = load_toy()
    assert toy.stepped(1) == 2
    assert not toy.stepped.stats.cache_hits


def test_every_setting_of_numbas_is_in_the_key_or_known_not_to_change_code():
    harmless = (
        "CUDA|DUMP|DEBUG_PRINT|CACHE|THREAD|WARN|PROFIL|TYPEINFER|^IS_|^DEBUG$|DEBUG_FRONTEND|TRACE|HELP|COLOR|"
        "DEBUG_ARRAY_OPT_STATS|DEBUG_INLINE_CLOSURE|PARALLEL_DIAGNOSTICS|LLVM_PASS_TIMINGS|DEVELOPER_MODE|"
        "ANNOTATE|DIFF_IR|HTML|GDB_BINARY|JIT_COVERAGE|ENABLE_SYS_MONITORING|NRT_STATS|DISABLE_JIT|PYVERSION|"
        "MACHINE_BITS|USE_LLVMLITE_MEMORY_MANAGER"
    )
    keyed = (*cache.CODE_SETTINGS, "CPU_NAME", "CPU_FEATURES", "ENABLE_AVX", "DISABLE_INTEL_SVML")
    settings = [name for name in vars(numba.config) if name.isupper() and not name.startswith("_")]
    assert [name for name in settings if name not in keyed and not re.search(harmless, name)] == []


def test_a_functions_key_does_not_depend_on_what_was_compiled_before_it(load_toy):
    first = load_toy("""
        @compiled
        def length(numbers):
            return numbers.size

        @compiled
        def size(numbers):
            return length(numbers)
    """)
    second = load_toy()
    fingerprint(first.size.py_func)
    assert fingerprint(first.length.py_func) == fingerprint(second.length.py_func)


def test_a_cache_that_can_only_be_read_is_used(load_toy, monkeypatch, capsys):
    def refuse(*_, **__):
        raise PermissionError

    load_toy().stepped(1)
    monkeypatch.setattr("pathlib.Path.touch", refuse)  # root could write whatever the folder's mode
    capsys.readouterr()
    toy = load_toy()
    assert (toy.stepped(1), capsys.readouterr().err) == (2, "")
    toy.doubled(1)
    assert "set FROG_CACHE_DIR to a writable folder" in capsys.readouterr().err


def test_a_warm_start_loads_numbas_compiler_only_for_code_that_needs_it(load_toy, tmp_path):
    toy = load_toy("""
        from frog_envs.engine.compiler import compile_with

        @compile_with
        def hashed():
            return hash("frog") != 0
    """)
    toy.stepped(1), toy.hashed()
    code = """
        import json, sys
        from frog_toy import kernels
        print(json.dumps([kernels.stepped(1), "numba.np.arraymath" in sys.modules, kernels.hashed()]))
    """
    assert run_python(code, tmp_path) == ([2, False, True], "")
