"""A sweep's results, as stored. docs/sweeps.md describes the formats."""

from pathlib import Path
from statistics import fmean
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field

from frog_envs import FrogError
from frog_envs.validation import Settings, Whole
from frog_train.measure.intervals import margin_across_runs
from frog_train.runs.run_folder import policy_digest
from frog_train.sweeps.plan import label
from frog_train.system.stored import Rate, Stored

FILE_NAME = "sweep.json"
SCORE_FILE = "evaluation.json"


class Score(Stored):
    """A finished run's evaluation. It holds only for the policy, opponent and games that it names."""

    FORMAT: ClassVar[str] = "frog-sweep-evaluation"
    VERSION: ClassVar[int] = 2

    policy: str  # the SHA-256 of the file
    opponent: str
    games: Whole
    deal_seed: Whole = 0  # version 1 has none: it gave every run the deals of seed 0
    win_rate: Rate
    low: Rate
    high: Rate


def read_score(folder: Path) -> Score | None:
    """A run's evaluation, unless it cannot be read or the policy has changed since."""
    try:
        score = Score.read(folder / SCORE_FILE)
        return score if score.policy == policy_digest(folder) else None
    except (FrogError, OSError):
        return None


class RunResult(Settings):
    folder: Annotated[str, Field(pattern=r"^\w[\w-]*$")]  # within the sweep's
    seed: Whole
    status: Literal["finished", "unfinished", "failed"]
    deal_seed: Whole = 0  # as in a `Score`
    win_rate: Rate | None = None
    low: Rate | None = None
    high: Rate | None = None
    error: str | None = None


class PointResult(Settings):
    values: dict[str, Any]
    win_rate: Rate | None  # the mean over the finished runs
    low: Rate | None
    high: Rate | None
    runs: Annotated[list[RunResult], Field(min_length=1)]

    @classmethod
    def of(cls, values: dict[str, Any], runs: list[RunResult]) -> Self:
        """With the runs' mean win rate, and a 95% interval for it, which takes two finished runs."""
        rates = [run.win_rate for run in runs if run.win_rate is not None]
        margins = [(run.high - run.low) / 2 for run in runs if run.low is not None and run.high is not None]
        if len(margins) < 2 or len(rates) < 2:
            return cls(
                values=values, win_rate=fmean(rates) if rates else None, low=None, high=None, runs=runs
            )
        deal_seeds = [run.deal_seed for run in runs if run.win_rate is not None]
        mean, margin = fmean(rates), margin_across_runs(rates, fmean(margins), deal_seeds)
        return cls(
            values=values, win_rate=mean, low=max(mean - margin, 0), high=min(mean + margin, 1), runs=runs
        )

    @property
    def finished(self) -> int:
        return sum(run.status == "finished" for run in self.runs)


class SweepResult(Stored):
    FORMAT: ClassVar[str] = "frog-sweep"
    VERSION: ClassVar[int] = 2

    game: str  # with its version, as in "my_game_v1", unless that is 0
    opponent: str
    games: Whole
    ranking: list[PointResult]  # best first

    def rows(self) -> list[dict[str, Any]]:
        """A dict for each run, as `--csv` writes them. The `mean_` figures are those of all its seeds."""
        return [
            {"rank": None if point.win_rate is None else rank, **point.values, "opponent": self.opponent}
            | {f"mean_{name}": getattr(point, name) for name in ("win_rate", "low", "high")}
            | run.model_dump(exclude={"deal_seed"})
            for rank, point in enumerate(self.ranking, 1)
            for run in point.runs
        ]


def ranking_table(result: SweepResult) -> tuple[list[str], list[list[str]]]:
    """The ranking as headings and rows of text."""
    rows = [
        [
            "-" if point.win_rate is None else str(rank),
            label(point.values),
            "-" if point.win_rate is None else f"{point.win_rate:.3f}",
            "-" if point.low is None or point.high is None else f"{point.low:.3f} to {point.high:.3f}",
            f"{point.finished} of {len(point.runs)}",
            point.runs[0].folder.partition("-")[0] + "-seed*",
        ]
        for rank, point in enumerate(result.ranking, 1)
    ]
    return ["", "settings", "win rate", "95% interval", "seeds", "folders"], rows
