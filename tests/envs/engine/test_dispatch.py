"""Entries and parts: what is compiled, and how often. All of it rests on numba's internals."""

import gc
import pickle

import cloudpickle
import numba
import numpy as np
import pytest
from llvmlite.binding import ffi
from numba.core import errors, event

from frog_envs.engine.compile_errors import CompileError

CALLER = """
    @compiled
    def caller(number):
        return doubled(1) + doubled(2) + doubled(number) + stepped(number)
"""


def compiled_by(function, *arguments):
    """The result, and the names of our functions that were compiled for it."""
    with event.install_recorder("numba:compile") as events:
        result = function(*arguments)
    functions = (each.data["dispatcher"].py_func for _, each in events.buffer if each.is_start)
    return result, sorted(each.__name__ for each in functions if each.__module__.startswith("frog_"))


def test_a_function_is_compiled_once_whatever_constants_it_is_given(load_toy):
    assert compiled_by(load_toy(CALLER).caller, 5) == (22, ["caller", "doubled", "stepped"])


def test_a_part_has_no_machine_code_until_python_calls_it(load_toy):
    toy = load_toy(CALLER)
    toy.caller(5)
    (part,) = toy.doubled.parts.overloads.values()
    assert not toy.caller.targetctx.codegen()._engine.is_symbol_defined(part.fndesc.mangled_name)
    assert "cpython" not in part.library.get_llvm_str()
    assert compiled_by(toy.doubled, 4) == (8, ["doubled"])


def test_an_edit_compiles_only_what_depends_on_it(load_toy, tmp_path):
    load_toy(CALLER).caller(5)
    (tmp_path / "frog_toy" / "constants.py").write_text("STEP = 2")
    assert compiled_by(load_toy().caller, 5) == (23, ["caller", "stepped"])
    assert compiled_by(load_toy().caller, 5) == (23, [])


def test_keywords_defaults_and_constants_that_choose_a_type_are_passed(load_toy):
    toy = load_toy("""
        @compiled
        def chosen(mixed, index, times=3):
            return mixed[index] * times

        @compiled
        def caller():
            return chosen((1, 0.5), 1) + chosen((1, 0.5), times=10, index=0)
    """)
    assert toy.caller() == 11.5


def test_closures_and_fields_chosen_by_name_still_compile(load_toy):
    toy = load_toy("""
        @compiled
        def field(struct, name):
            return struct[name]

        @compiled
        def caller(structs):
            def more(number):
                return number + field(structs[0], "second")

            return more(field(structs[0], "first"))
    """)
    assert toy.caller(np.array([(1, 2)], [("first", np.int64), ("second", np.int8)])) == 3


def test_a_part_can_print_and_raise_even_from_the_cache(load_toy, capsys):
    source = """
        @compiled
        def shout(number):
            print(number)
            if number < 0:
                raise ValueError("too small")

        @compiled
        def caller(number):
            shout(number + {})
    """
    for more in (0, 1, 1):
        toy = load_toy(source.format(more))
        with pytest.raises(ValueError, match="too small"):
            toy.caller(-5)
        assert capsys.readouterr().out == f"{more - 5}\n"


def test_recursions_work_in_every_process(load_toy):
    source = """
        @compiled
        def is_even(number):
            return True if number == 0 else is_odd(number - 1)

        @compiled
        def is_odd(number):
            return False if number == 0 else is_even(number - 1)

        @compiled
        def total(number):
            if number == 0:
                return 0
            return doubled(number) + total(number - 1)

        @compiled
        def caller(number):
            return total(number) + is_even(number)
    """.replace("@compiled", "@compiled_apart")
    for _ in range(2):
        toy = load_toy(f"\n        from frog_envs.engine.compiler import compiled_apart{source}")
        assert (toy.is_odd(3), toy.caller(4)) == (True, 21)


def test_a_users_own_numba_function_can_call_ours(load_toy):
    doubled = load_toy().doubled
    assert numba.njit(lambda numbers: doubled(numbers.sum()))(np.arange(4)) == 12


def test_numbas_helpers_stay_private_to_each_part(load_toy):
    toy = load_toy("""
        @compiled
        def least(number):
            return min(abs(number), int(2.5))

        @compiled
        def caller(number):
            return least(number)
    """)
    assert toy.caller(40) == 2
    for part in toy.least.parts.overloads.values():
        shared = [each for each in part.library.get_defined_functions() if each.linkage.name != "internal"]
        assert [each.name for each in shared] == [part.fndesc.mangled_name]


def test_a_copy_in_a_worker_uses_the_cache(load_toy):
    toy = load_toy()
    toy.doubled(1)
    content = cloudpickle.dumps(toy.doubled)
    del toy.doubled._memo[toy.doubled._uuid]  # or it would unpickle as itself
    assert compiled_by(pickle.loads(content), 2) == (4, [])


def test_a_failure_names_the_part_and_leaves_python_and_numba_as_they_were(load_toy):
    def settings():
        return gc.get_threshold(), errors.termcolor(), list(ffi.lib._lock._cblist)

    before = settings()
    toy = load_toy("""
        @compiled
        def wrong(number):
            return number.length

        @compiled
        def caller():
            return wrong(1)
    """)
    with pytest.raises(CompileError, match=r"kernels.py, line 15 does not compile.*length"):
        toy.caller()
    assert settings() == before
