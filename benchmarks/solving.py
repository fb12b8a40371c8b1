"""Measures the solver, beside OpenSpiel and LiteEFG, and rewrites the tables in docs/solving.md.

LiteEFG asks for an older JAX than ours, which its tabular part never loads. So install it apart:
    pip install --no-deps --target build/rivals LiteEFG==1.0.0 pandas python-dateutil six pytz
    PYTHONPATH=build/rivals python benchmarks/solving.py
"""

import contextlib
import importlib
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any
from unittest import mock

import pyspiel
from learning_rows import DICE, ROOT, frog
from pages import DOCS, markdown_table, rewrite
from results import Result, gather

import frog_train

ITERATIONS, TIMED_ITERATIONS = 2000, 50  # OpenSpiel's time for the first is scaled up from the second
TARGET = 1e-3
MOST_SECONDS = 90  # for a rival to reach it
CHECK_EVERY = 10  # iterations, off a rival's clock
ROUNDS, CORES = 5, 2
KUHN = ("kuhn_poker", "--import", "kuhn_poker")
SMALL, SOLVABLE = (f"configs/flip_over_frog_{name}.toml" for name in ("small", "solvable"))


def ours(**limits: Any) -> Result:
    """With the walk and every measurement, once the compiled code is loaded."""
    sys.path.append(str(ROOT / "examples" / DICE))
    solve = partial(frog_train.solve, importlib.import_module(DICE).LiarsDice({}), threads=1, **limits)
    solution = solve()
    seconds = statistics.median(timed(solve) for _ in range(ROUNDS))
    return {"seconds": seconds, "iterations": solution.iterations, "exploitability": solution.exploitability}


def timed(work: Callable[[], object], times: int = 1) -> float:
    began = time.process_time()
    for _ in range(times):
        work()
    return time.process_time() - began


def openspiel_cfr() -> Result:
    seconds = timed(pyspiel.CFRSolver(pyspiel.load_game(DICE)).evaluate_and_update_policy, TIMED_ITERATIONS)
    return {"seconds": seconds * ITERATIONS / TIMED_ITERATIONS, "iterations": ITERATIONS}


def race(iterate: Callable[[], object], measure: Callable[[], float]) -> Result:
    """Only a rival's iterations are timed: neither its loading of the game, nor its measurements."""
    seconds, iterations, exploitability = 0.0, 0, 1.0
    while exploitability > TARGET and seconds < MOST_SECONDS:
        seconds += timed(iterate, CHECK_EVERY)
        iterations, exploitability = iterations + CHECK_EVERY, measure()
    return {"seconds": seconds, "iterations": iterations, "exploitability": exploitability}


def openspiel_cfr_plus() -> Result:
    game = pyspiel.load_game(DICE)
    solver = pyspiel.CFRPlusSolver(game)
    return race(
        solver.evaluate_and_update_policy, lambda: pyspiel.exploitability(game, solver.average_policy())
    )


@cache
def liteefg_home() -> tempfile.TemporaryDirectory[str]:
    """LiteEFG keeps its converted games in the home folder."""
    return tempfile.TemporaryDirectory()


def liteefg(algorithm: str, **parameters: float) -> Result:
    try:
        library = importlib.import_module("LiteEFG")
    except ModuleNotFoundError:
        raise SystemExit(__doc__) from None
    with mock.patch.dict(os.environ, HOME=liteefg_home().name), contextlib.redirect_stdout(sys.stderr):
        env = library.OpenSpielEnv(pyspiel.load_game(DICE))
        graph = getattr(library.baselines, algorithm).graph(**parameters)
    env.set_graph(graph)
    averages_itself = algorithm == "DCFR"
    strategy = graph.current_strategy("average-iterate") if averages_itself else graph.current_strategy()
    kind = "default" if averages_itself else "linear-avg-iterate"

    def iterate() -> None:
        graph.update_graph(env)
        if not averages_itself:
            env.update_strategy(strategy)

    return race(iterate, lambda: statistics.mean(env.exploitability(strategy, kind)))


def command(*words: object, trained_first: tuple[object, ...] = ()) -> Result:
    """A whole command, from the start of its process to the end."""
    with tempfile.TemporaryDirectory() as scratch:
        if trained_first:
            frog(
                Path(scratch), "train", *trained_first, "--steps", 10_000, "--evaluations", 0, "--out", "run"
            )
        began = time.monotonic()
        found = frog(Path(scratch), *words, cores=CORES)
        kept = {key: found.get(key) for key in ("histories", "iterations", "exploitability", "peak_mib")}
        return kept | {"seconds": time.monotonic() - began}


def exact(*game: object) -> Result:
    return command("exploit", game[0], "run", "--exact", *game[1:], trained_first=game)


def dice(sides: int) -> tuple[object, ...]:
    return DICE, "--import", DICE, "--rule", f"sides={sides}"


def recipe(file: str) -> tuple[object, ...]:
    return "flip_over_frog", "--config", ROOT / file


def kuhn(seed: int) -> Result:
    with tempfile.TemporaryDirectory() as scratch:
        frog(
            Path(scratch),
            "train",
            *KUHN,
            "--minutes",
            0.5,
            "--seed",
            seed,
            "--evaluations",
            0,
            "--out",
            "run",
        )
        return {"exploitability": frog(Path(scratch), "exploit", *KUHN, "run", "--exact")["exploitability"]}


RACES = {
    f"{ITERATIONS:,} iterations": {
        "ours": partial(ours, target=0, iterations=ITERATIONS),
        f"OpenSpiel's C++ CFR, scaled up from {TIMED_ITERATIONS}": openspiel_cfr,
    },
    f"to exploitability {TARGET:g}": {
        "ours": partial(ours, target=TARGET),
        "OpenSpiel's C++ CFR+": openspiel_cfr_plus,
        "LiteEFG's discounted CFR": partial(liteefg, "DCFR"),
        "LiteEFG's discounted CFR, with our gamma of 4": partial(liteefg, "DCFR", gamma=4),
        "LiteEFG's CFR+": partial(liteefg, "CFRplus"),
        "LiteEFG's predictive CFR+": partial(liteefg, "PCFR"),
    },
}
COMMANDS = {
    "`--exact` of a network, Liar's Dice with 8 sides": partial(exact, *dice(8)),
    f"`--exact` of a network, `{SMALL}`": partial(exact, *recipe(SMALL)),
    **{
        f"`solve --iterations 100`, Liar's Dice with {sides} sides": partial(
            command, "solve", *dice(sides), "--iterations", 100
        )
        for sides in (8, 9, 10)
    },
    f"`solve --minutes 10`, `{SOLVABLE}`": partial(command, "solve", *recipe(SOLVABLE), "--minutes", 10),
}
SELF_PLAY = {f"Kuhn poker, seed {seed}": partial(kuhn, seed) for seed in range(3)}


def race_table(results: dict[str, Result]) -> str:
    rows = []
    for work, solvers in RACES.items():
        for solver in solvers:
            found, own = results[f"{work}: {solver}"], results[f"{work}: ours"]
            is_short = found["iterations"] != ITERATIONS and found["exploitability"] > TARGET
            over, ratio = "over " * is_short, found["seconds"] / own["seconds"]
            figures = [f"{found['iterations']:,}", f"{found['seconds']:,.2f}", f"{ratio:,.0f}x"]
            rows.append([work * (solver == "ours"), solver, *(over + each for each in figures)])
    return markdown_table(["work", "solver", "iterations", "seconds", "times ours"], rows)


def command_table(results: dict[str, Result]) -> str:
    rows = (
        [
            name,
            f"{found['histories']:,}",
            f"{found['exploitability']:.1e} after {found['iterations']:,}" if found["iterations"] else "",
            f"{found['seconds']:,.1f}",
            f"{found['peak_mib']:,.0f}",
        ]
        for name, found in results.items()
        if name in COMMANDS
    )
    return markdown_table(["command", "histories", "exploitability, iterations", "seconds", "peak MiB"], rows)


def main() -> None:
    races = {f"{work}: {solver}": run for work, solvers in RACES.items() for solver, run in solvers.items()}
    # Commands go first: a child's peak memory counts from its parent's, which the rivals would swell.
    if results := gather(__doc__, COMMANDS | SELF_PLAY | races):
        chips = ", ".join(f"{results[name]['exploitability']:.4f}" for name in SELF_PLAY)
        rewrite(DOCS / "solving.md", "races", race_table(results))
        rewrite(DOCS / "solving.md", "sizes", command_table(results))
        text = f"Three seeds of `frog train kuhn_poker`, 30 s on one core, are exploitable by {chips} chips."
        rewrite(DOCS / "solving.md", "kuhn", text)


if __name__ == "__main__":
    main()
