"""The training runs behind the docs' tables, each in processes of its own."""

import json
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from results import FIRST, SEED, Result

ROOT = Path(__file__).parents[1]
FROG, RACE, DICE, LEDUC = "flip_over_frog", "mosquito_race", "liars_dice", "leduc_poker"
SOLVABLE = (DICE, LEDUC)
GAMES = {FROG: 2400, RACE: 48_000}
THREAD_LIMITS = ("NUMBA_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS")


@dataclass(frozen=True)
class Job:
    """How a row is run: its seed, and the share of its budget."""

    seed: int
    scale: float


@dataclass(frozen=True)
class Row:
    table: str
    work: str  # the arguments of `frog`, or a script
    minutes: float
    against: str = "greedy"
    seeds: int = 3
    also: str = ""  # a second opponent
    cores: int = 1  # a row with two has the machine to itself
    curve: str = ""  # its name in the chart
    steps: int = 0  # the budget, where rows are compared at equal steps; `minutes` is then a guess

    @property
    def name(self) -> str:
        return f"{self.work}, {self.steps} steps" if self.steps else f"{self.work}, {self.minutes:g} min"

    def measure(self, job: Job) -> Result:
        with tempfile.TemporaryDirectory() as scratch:
            method = {"train": self._train, "exploit": self._exploit}.get(self.work.split()[0], self._script)
            return method(job, Path(scratch))

    def _train(self, job: Job, scratch: Path) -> Result:
        game = self.work.split()[1]
        extra = ["--import", game] * (game in SOLVABLE)
        points = ["--evaluations", 20 if self.curve else 0]
        trained = frog(scratch, *self._command(job), "--out", "run", *points, *extra, cores=self.cores)
        if game in SOLVABLE:
            found = frog(scratch, "exploit", game, "run", "--exact", *extra)
        else:
            games = max(int(GAMES[game] * job.scale), 12)
            found, *others = (
                frog(scratch, "eval", game, "run", opponent, "--games", games, "--seed", SEED + job.seed)
                for opponent in filter(None, (self.against, self.also))
            )
        lines = map(json.loads, (scratch / "run" / "metrics.jsonl").read_text().splitlines())
        curve = [(line["seconds"], line["win_rate"]) for line in lines if self.curve and "win_rate" in line]
        keys = ["exploitability"] if game in SOLVABLE else ["win_rate", "low", "high", "seed"]
        kept = {key: trained[key] for key in ("steps", "seconds", "peak_mib")}
        if self.also:
            kept["also"] = {key: others[0][key] for key in keys}
        return kept | {key: found[key] for key in keys} | {"curve": curve}

    def _exploit(self, job: Job, scratch: Path) -> Result:
        found = frog(scratch, *self._command(job))
        return {
            key: found[key] for key in ("steps", "peak_mib", "win_rate", "low", "high", "best", "attacks")
        }

    def _script(self, job: Job, scratch: Path) -> Result:
        seconds, (script, *flags) = 60 * self.minutes * job.scale, self.work.split()
        printed, peak = python(
            scratch, ROOT / script, *flags, "--seconds", seconds, "--seed", job.seed, cores=self.cores
        )
        if printed.startswith("{"):
            return json.loads(printed) | peak
        figures = re.search(rf"against {self.against}: (\S+) \((\S+) to (\S+)\)", printed).groups()
        return dict(zip(("win_rate", "low", "high"), map(float, figures), strict=True)) | peak

    def _command(self, job: Job) -> list[object]:
        budget = (
            ["--imitate-steps" if self.table == "imitation" else "--steps", int(self.steps * job.scale)]
            if self.steps
            else ["--minutes", self.minutes * job.scale]
        )
        return [*self.work.split(), *budget, "--seed", job.seed, "--threads", self.cores]


ROWS = [
    Row("learning", f"train {FROG}", 1, also=FIRST, cores=2, curve="sarsa, own network"),
    Row("learning", f"train {FROG} --algorithm ppo --network cells", 2, curve="ppo, cells"),
    Row("learning", f"train {FROG} --algorithm maskable_ppo", 1, curve="maskable_ppo, cells"),
    Row("learning", "examples/maskable_ppo.py", 5),
    Row("learning", f"train {RACE}", 1),
    Row("learning", f"train {RACE} --algorithm maskable_ppo", 2),
    Row("dice", f"train {LEDUC}", 5),
    Row("dice", f"train {DICE}", 5),
    Row("dice", "benchmarks/nfsp.py", 5, seeds=1),
    Row("networks", "examples/conv_network.py", 1, seeds=1),
    Row("networks", "examples/gru_network.py", 1, seeds=1),
    Row("afterstates", "examples/afterstate_network.py", 1, cores=2),
    Row("afterstates", "examples/afterstate_network.py --inputs observation --augment", 1, cores=2),
    Row("afterstates", "examples/afterstate_network.py --inputs observation --augment", 10, seeds=1, cores=2),
    Row("own-learner", "examples/own_learner.py", 1, seeds=1),
    Row("imitation", f"train {RACE} --imitate expert --steps 0", 0.2, "expert", steps=1_000_000),
    Row("processes", f"train {RACE} --processes 1", 0.5, cores=2, steps=5_000_000),
    Row("processes", f"train {RACE} --processes 2", 0.3, cores=2, steps=5_000_000),
    Row("users-defaults", "benchmarks/race_gru.py", 0.5, "random", cores=2),
]
LONG_ROWS = [
    Row("learning", f"train {FROG}", 10, FIRST),
    Row("exploits", f"exploit {FROG} pretrained@2 --search-games 720", 0.5, seeds=1),
    Row("exploits", f"exploit {RACE} pretrained --search-games 720", 0.5, seeds=1),
]


def frog(folder: Path, *words: object, cores: int = 1) -> Result:
    printed, peak = python(folder, "-m", "frog_train", *words, "--json", cores=cores)
    return json.loads(printed) | peak


def python(folder: Path, *words: object, cores: int = 1) -> tuple[str, Result]:
    """What Python prints when it runs this checkout, and its peak memory."""
    paths = [ROOT / each for each in ("", "agents", "play", "train", f"examples/{DICE}", "examples/games")]
    env = (
        os.environ
        | dict.fromkeys(THREAD_LIMITS, str(cores))
        | {"PYTHONPATH": os.pathsep.join(map(str, paths))}
    )
    command = [sys.executable, *map(str, words)]
    with (
        tempfile.TemporaryFile("w+") as errors,
        subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=errors, cwd=folder, env=env, text=True
        ) as process,
    ):
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            errors.seek(0)
            raise RuntimeError(f"{' '.join(command)} failed:\n{errors.read()[-2000:]}")
    return printed, {"peak_mib": usage.ru_maxrss / 1024}  # Linux counts in KiB
