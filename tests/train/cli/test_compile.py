"""`frog compile`, and the second core at a first run."""

from pathlib import Path

import pytest
from numba.core import event

import frog_envs
from envs_support import run_python
from frog_agents.inference.compiled import CompiledNetwork
from frog_train.cli import second_core

# In a new process every function that runs is looked for in the cache once, whether it is there or not.
REHEARSE_THEN_USE = """
    import gc, importlib, io, json, pkgutil, sys
    import frog_agents, frog_envs, frog_train
    from frog_agents.luck import fitting
    from frog_envs.engine.cache import CodeCache
    from frog_envs.engine.dispatch import CompiledFunction, _reached_from
    from frog_play.hints import Adviser
    from frog_play.samples import sample_picture
    from frog_train.cli import main
    from frog_train.cli.rehearsals import REHEARSED, Rehearsal

    fitting.EFFORT, stdout, sys.stdout = 0.002, sys.stdout, io.StringIO()
    fitting.ROUND, frog_agents.luck.store.cache_folder = 256, lambda: None
    for name in frog_envs.GAMES:
        for commands in REHEARSED:
            Rehearsal(commands, frog_envs.load(name), [name]).run(print)

    for package in (frog_envs, frog_agents, frog_train):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            if "@compiled" in open(module.module_finder.find_spec(module.name).origin).read():
                try:
                    importlib.import_module(module.name)
                except KeyError:  # it is loaded only for a game
                    pass
    functions = [each for each in gc.get_objects() if type(each) is CompiledFunction]
    run = [each for each in functions if each.overloads]
    home = lambda each: f"{each.py_func.__module__.partition('__')[0]}.{each.__name__}"
    reached = {home(each) for entry in run for each in (entry, *_reached_from(entry, bool))}
    unreached = {home(each) for each in functions if not each.__name__.startswith("_")} - reached
    for_other_games = (".engine.defaults.", ".guided_kernels.never", ".guided_kernels.leave", ".follow_view")
    unreached = [each for each in unreached if not any(name in each for name in for_other_games)]

    missed, load = [], CodeCache.load_overload
    CodeCache.load_overload = lambda self, *more: missed.append(self._function.__name__) or load(self, *more)
    sys.stdin = io.StringIO("hint\\\\n" + "1\\\\n" * 500)
    for name, *rules in (
        ["flip_over_frog", "--players=3"],
        ["flip_over_frog", "--rule=tiles=rotating"],
        ["mosquito_race", "--players=4"],
    ):
        game, briefly = [name, *rules], ["--steps=1", "--evaluations=0"]
        record, out = f"--record={name}.jsonl", f"--out={name}{rules[0][-1]}"
        for words in (
            ["eval", *game, "search:3:pretrained@1", "ismcts:3", "--games=12", record],
            ["eval", *game, "argmax:pretrained", "expert", "--games=24", "--adjust-luck"],
            ["eval", *game, "greedy", "--games=1200"],
            ["play", *game, "greedy"],
            ["replay", f"{name}.jsonl"],
            ["check", *game, "--games=2"],
            ["exploit", *game, "greedy", *briefly, "--algorithm=ppo", "--games=12", out],
        ):
            assert main(words) == 0, words
        sample_picture(name)
    for words in (
        ["solve", "flip_over_frog", TINY, "--iterations=2", "--out=tiny.solution"],
        ["exploit", "flip_over_frog", TINY, "greedy", "--exact"],
        ["train", "mosquito_race", "--network=afterstate", *briefly],
        ["train", "flip_over_frog", "--network=mlp", "--augment", *briefly],
    ):
        assert main(words) == 0, words
    print(json.dumps({"unreached": sorted(unreached), "missed": missed}), file=stdout)
"""


def test_the_rehearsals_reach_every_kernel_and_leave_the_commands_none_to_compile(tmp_path):
    tiny = f"--config={Path(__file__).parents[3] / 'configs' / 'flip_over_frog_tiny.toml'}"
    found, _ = run_python(REHEARSE_THEN_USE.replace("TINY", repr(tiny)), tmp_path, NUMBA_NUM_THREADS=2)
    assert found == {"unreached": [], "missed": []}


def test_it_compiles_a_game_from_outside_in_workers(frog, liars_dice, monkeypatch):
    from frog_train.cli import compile, rehearsals

    monkeypatch.setattr(compile, "REHEARSED", [rehearsals.rules])
    status, out, errors = frog("compile", "liars_dice", "--import", "liars_dice", "--workers", 1)
    assert (status, out.startswith("Compiled liars_dice_v0 into ")) == (0, True), errors


def test_a_mistake_is_named_before_any_work(frog, monkeypatch):
    assert "did you mean 'flip_over_frog'" in frog("compile", "flip_over_frogs")[2]
    monkeypatch.setattr("frog_train.cli.compile.cache_is_writable", lambda: False)
    status, _, errors = frog("compile")
    assert (status, "set FROG_CACHE_DIR" in errors) == (2, True)


@pytest.mark.parametrize(
    ("cores", "rules", "is_writable", "compiles", "workers"),
    [
        (2, {}, True, 2, 1),
        (1, {}, True, 1, 0),
        (2, {"bonus": 1}, True, 1, 0),  # which has no pretrained network
        (2, {}, False, 1, 0),
        (2, {}, True, 0, 0),
    ],
)
def test_a_second_core_helps_only_where_it_can(monkeypatch, cores, rules, is_writable, compiles, workers):
    game, sent = frog_envs.load("mosquito_race", **rules), []
    monkeypatch.setattr(second_core, "thread_count", lambda _: cores)
    monkeypatch.setattr(second_core, "cache_is_writable", lambda: is_writable)
    monkeypatch.setattr(second_core, "spread", lambda _, function, tasks, on_note: map(sent.append, tasks))

    def here(game):
        for _ in range(compiles):
            with event.trigger_event("numba:compile"):
                pass

    second_core.warm_up_on_two_cores(game, here, print)
    assert sent == [(print, game)] * workers


def test_the_warm_up_reaches_the_networks_kernel(monkeypatch):
    calls = []
    monkeypatch.setattr(CompiledNetwork, "_entry", property(lambda _: lambda *_: calls.append(1)))
    second_core.warm_up_network(frog_envs.load("flip_over_frog"))
    assert calls == [1]
