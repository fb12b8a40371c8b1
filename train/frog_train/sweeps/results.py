"""A sweep's results, as stored. docs/sweeps.md describes the formats."""

from pathlib import Path
from statistics import fmean
from typing import Annotated, Any, ClassVar, Literal, Self, cast

from pydantic import Field

from frog_envs import FrogError
from frog_envs.validation import Whole
from frog_train.measure.intervals import margin_across_runs
from frog_train.runs.run_folder import policy_digest
from frog_train.sweeps.plan import label
from frog_train.system.stored import RETURN_FIGURES, WIN_FIGURES, Figures, Rate, Reward, Stored, WithReturns
from frog_train.system.wording import figure_name, with_interval

FILE_NAME = "sweep.json"
SCORE_FILE = "evaluation.json"


class Score(WithReturns, Stored):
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


class RunResult(WithReturns):
    folder: Annotated[str, Field(pattern=r"^\w[\w-]*$")]  # within the sweep's
    seed: Whole
    status: Literal["finished", "unfinished", "failed"]
    deal_seed: Whole = 0  # as in a `Score`
    win_rate: Rate | None = None
    low: Rate | None = None
    high: Rate | None = None
    error: str | None = None


class PointResult(WithReturns):
    values: dict[str, Any]
    win_rate: Rate | None  # the mean over the finished runs
    low: Rate | None
    high: Rate | None
    runs: Annotated[list[RunResult], Field(min_length=1)]

    @classmethod
    def of(cls, values: dict[str, Any], runs: list[RunResult]) -> Self:
        """With the means of the runs' figures, and 95% intervals for them, which take two finished runs."""
        rate, low, high = _across(runs, "win")
        returns: dict[str, Any] = dict(zip(RETURN_FIGURES, _across(runs, "payoff"), strict=True))
        return cls(
            values=values,
            win_rate=rate,
            low=low and max(low, 0),
            high=high and min(high, 1),
            runs=runs,
            **returns,
        )

    @property
    def finished(self) -> int:
        return sum(run.status == "finished" for run in self.runs)


class SweepResult(Stored):
    FORMAT: ClassVar[str] = "frog-sweep"
    VERSION: ClassVar[int] = 2
    LATER: ClassVar[tuple[str, ...]] = ("reward",)

    game: str  # with its version, as in "my_game_v1", unless that is 0
    opponent: str
    games: Whole
    ranking: list[PointResult]  # best first
    reward: Reward = "win"  # by which it is ranked

    def rows(self) -> list[dict[str, Any]]:
        """A dict for each run, as `--csv` writes them. The `overall_` figures are those of all its seeds."""
        names = WIN_FIGURES if self.reward == "win" else (*RETURN_FIGURES, *WIN_FIGURES)
        return [
            {"rank": None if point.win_rate is None else rank, **point.values, "opponent": self.opponent}
            | {f"overall_{name}": getattr(point, name) for name in names}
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
            *with_interval(*point.headline(result.reward), result.reward),
            f"{point.finished} of {len(point.runs)}",
            point.runs[0].folder.partition("-")[0] + "-seed*",
        ]
        for rank, point in enumerate(result.ranking, 1)
    ]
    return ["", "settings", figure_name(result.reward), "95% interval", "seeds", "folders"], rows


def _across(runs: list[RunResult], reward: str) -> Figures:
    known = [(run.deal_seed, *each) for run in runs if None not in (each := run.headline(reward))]
    if len(known) < 2:
        return known[0][1] if known else None, None, None
    deal_seeds, figures, lows, highs = zip(*cast(Any, known), strict=True)
    mean, margin = fmean(figures), margin_across_runs(figures, (fmean(highs) - fmean(lows)) / 2, deal_seeds)
    return mean, mean - margin, mean + margin
