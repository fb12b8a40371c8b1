import io
import sys

from frog_envs.engine import progress

CALLER = """
    @compiled
    def caller(number):
        return doubled(stepped(number))
"""


def test_each_step_of_a_compilation_can_be_watched_and_asked_for(load_toy):
    seen = []
    with progress.shown_by(lambda state: seen.append((state, progress.compilation()))):
        load_toy(CALLER).caller(1)
        load_toy().caller(1)  # from the cache, which shows nothing
    *shown, last = [state for state, asked in seen if state is asked]
    assert last is None
    assert [state.step for state in shown] == [
        "translating",
        "translated kernels.stepped",
        "translated kernels.doubled",
        "optimising",
        "making machine code",
    ]
    assert str(shown[0]) == "compiling kernels.caller: translating"
    fractions = [state.fraction for state in shown]
    assert fractions == sorted(set(fractions))
    assert (fractions[0], fractions[-1] < 1) == (0, True)


def test_a_terminal_shows_a_bar_that_fits_and_is_then_wiped(load_toy, monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", terminal)
    monkeypatch.setenv("COLUMNS", "70")
    load_toy(CALLER).caller(1)
    notice, *lines = filter(None, terminal.getvalue().split("\r"))
    assert notice == "frog-envs: compiling; later runs reuse the result\n"
    assert {len(line) for line in lines} == {69}
    assert lines[-3].rstrip() == "[###########     ]  70% compiling kernels.caller: optimising"
    assert lines[-1].isspace()
