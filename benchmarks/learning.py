"""Measures what minutes of training and of exploiting give, and rewrites those tables in docs/strength.md."""

import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass

from pages import DOCS, markdown_table, rewrite
from results import SEED, Result, gather, verdict, with_interval

FROG, RACE = "flip_over_frog", "mosquito_race"
GAMES = {FROG: 2400, RACE: 48_000}
ONE_CORE = os.environ | {"NUMBA_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
MOST_FOR_AN_EXPLOITER = 0.55


@dataclass(frozen=True)
class Training:
    arguments: str
    opponent: str
    target: float | None = None

    def measure(self) -> Result:
        game = self.arguments.split()[0]
        with tempfile.TemporaryDirectory() as run:
            trained = frog("train", *self.arguments.split(), "--out", run)
            played = frog("eval", game, run, self.opponent, "--games", GAMES[game], "--seed", SEED)
        return played | {key: trained[key] for key in ("steps", "peak_mib")}


@dataclass(frozen=True)
class Exploit:
    arguments: str

    def measure(self) -> Result:
        games = 2 * GAMES[self.arguments.split()[0]]
        with tempfile.TemporaryDirectory() as run:
            return frog("exploit", *self.arguments.split(), "--games", games, "--out", run)


TRAININGS = [
    Training(f"{FROG} --minutes 1", "random", 0.80),
    Training(f"{FROG} --minutes 5", "greedy", 0.65),
    *(Training(f"{FROG} --minutes 10 --seed {seed}", "ismcts:1000", 0.50) for seed in (1, 2, 3)),
    *(Training(f"{FROG} --minutes 1 --players {players}", "random", 1 / players) for players in (3, 4)),
    Training(f"{FROG} --minutes 1 --rule tiles=rotating", "random", 0.50),
    Training(f"{RACE} --minutes 1", "random", 0.72),
    Training(f"{RACE} --minutes 5", "greedy", 0.51),
    *(Training(f"{RACE} --minutes 1 --players {players}", "random", 1 / players) for players in (3, 4)),
]
EXPLOITS = [
    Exploit(f"{FROG} pretrained --minutes 10"),
    Exploit(f"{FROG} pretrained --minutes 10 --warm"),
    Exploit(f"{RACE} pretrained --minutes 10"),
]


def frog(*words: object) -> Result:
    command = [sys.executable, "-m", "frog_train", *map(str, words), "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=ONE_CORE) as process:
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"frog {' '.join(command[3:])} failed")
    return json.loads(printed) | {"peak_mib": usage.ru_maxrss / 1024}  # Linux counts in KiB


def main() -> None:
    results = gather(__doc__, {row.arguments: row.measure for row in (*TRAININGS, *EXPLOITS)})
    if results is None:
        return
    trainings = [
        (
            f"`{row.arguments}`",
            f"{result['steps'] / 1e6:.1f}M",
            f"{result['peak_mib']:.0f}",
            f"`{row.opponent}`",
            with_interval(result),
            verdict(row.target, result),
        )
        for row in TRAININGS
        for result in [results[row.arguments]]
    ]
    exploits = [
        (
            f"`{row.arguments}`",
            f"{result['steps'] / 1e6:.1f}M",
            with_interval(result),
            verdict(MOST_FOR_AN_EXPLOITER, result, under=True),
        )
        for row in EXPLOITS
        for result in [results[row.arguments]]
    ]
    page = DOCS / "strength.md"
    rewrite(
        page,
        "training",
        markdown_table(("`frog train`", "steps", "peak MiB", "against", "win rate", "target"), trainings),
    )
    rewrite(
        page,
        "exploits",
        markdown_table(("`frog exploit`", "steps", "exploiter's win rate", "target"), exploits),
    )


if __name__ == "__main__":
    main()
