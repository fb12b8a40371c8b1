"""Lays out a report: a section for each tournament, each sweep and each set of comparable runs."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from importlib import resources
from pathlib import Path
from typing import Any

import jinja2

from frog_agents.solving.solution import TABLE_HEADINGS, Solution
from frog_envs.printing import printable
from frog_train.measure.standings import Standings
from frog_train.reports import charts
from frog_train.reports.charts import Chart, chart
from frog_train.reports.sources import Sources, SweepFolder, TrainingRun, grouped
from frog_train.runs.old_formats import MISSING_BASELINE_GAMES
from frog_train.sweeps.plan import label
from frog_train.sweeps.results import ranking_table
from frog_train.system.wording import figure_name, rating_cells, with_interval

MOST_RANKED = 30  # in a sweep's chart; its table has them all
MOST_METRICS = 12
MOST_UNFOLDED = 12  # rows
MOST_INFORMATION_SETS = 1000  # in the table of a solution
MOST_PHONE_COLUMNS = 5
LONGEST_UNBROKEN = 12  # a longer word may be broken, so that a table fits a phone
_NOT_CURVES = ("steps", "seconds")

Group = tuple[str, list[TrainingRun]]


@dataclass(frozen=True)
class Part:
    """A chart, a table or both. A folded part opens on a click."""

    title: str
    note: str = ""
    chart: Chart | None = None
    headings: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    folded: bool = False

    @property
    def is_wide(self) -> bool:
        return len(self.headings) > MOST_PHONE_COLUMNS


@dataclass(frozen=True)
class Section:
    title: str
    summary: str
    parts: list[Part] = field(default_factory=list)


def render(sources: Sources) -> str:
    with charts.report_style():
        sections = [
            *(_tournament(path, result) for path, result in sources.tournaments.items()),
            *(_sweep(path, sweep) for path, sweep in sources.sweeps.items()),
            *map(_runs, grouped(sources.runs, ["game", "rules.players", "baseline"])),
            *(_solution(path, solution) for path, solution in sources.solutions.items()),
        ]
    if sources.problems:
        problems = Part("Causes", headings=["error"], rows=[[each] for each in sources.problems])
        sections.append(Section("Left out", "These could not be read.", [problems]))
    jinja = jinja2.Environment(
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    template = resources.files(__package__).joinpath("page.html").read_text(encoding="utf-8")
    return jinja.from_string(template).render(sections=sections, has_long_word=_has_long_word, pieces=_pieces)


def _pieces(text: str) -> list[str]:
    """A line may break before a setting's number, so that it need not break within it."""
    return re.split(r"(?<==)(?=[0-9])", text)


def _has_long_word(text: str) -> bool:
    return any(len(word) > LONGEST_UNBROKEN for word in printable(text).split())


def _tournament(path: Path, result: Standings) -> Section:
    ratings, reward, even = result.ratings, result.reward, _equal_share(result)
    others = "the column's" if result.players == 2 else f"{result.players - 1} copies of the column's"
    rated = Part(
        "Ratings",
        "Bradley-Terry ratings on the Elo scale, with random at 0, and 95% bootstrap intervals."
        if even
        else "Each agent's mean return against all the agents, less that of random, with 95% intervals.",
        chart(
            charts.intervals, [(each.agent, each.rating, each.low, each.high) for each in ratings], "rating"
        ),
        ["", "agent", "rating", "95% interval"],
        [
            [str(rank), each.agent, *rating_cells(each.rating, each.low, each.high, reward)]
            for rank, each in enumerate(ratings, 1)
        ],
    )
    matrix = Part(
        "Win matrix" if even else "Return matrix",
        f"The {figure_name(reward)} of the row's agent against {others}."
        + (f" An equal share is {even:.3f}." if even else ""),
        chart(charts.win_matrix, [each.agent for each in ratings], result.ranked_matrix(), even),
    )
    pairings = [
        [each.agent, each.opponent, *with_interval(*each.headline(reward), reward), f"{each.ties:.3f}"]
        for each in result.pairings
    ]
    headings = ["agent", "opponent", figure_name(reward), "95% interval", "ties"]
    forfeits = [[agent, f"{count:,}"] for agent, count in result.forfeits().items()]
    forfeited = Part("Forfeits", "Games lost by giving no legal move.", None, ["agent", "games"], forfeits)
    game = f"{result.game}_v{result.env_version}" if result.env_version else result.game
    rules = [[name, _text(value)] for name, value in result.rules.items()]
    return Section(
        f"Tournament {path}",
        f"{game}, {result.players} players, {result.games:,} games a pairing, seed {result.seed}",
        [
            *_over_training(result, matrix.note),
            rated,
            matrix,
            *([forfeited] if forfeits else []),
            Part("Pairings", headings=headings, rows=pairings, folded=True),
            Part("Rules", headings=["option", "value"], rows=rules, folded=True),
        ],
    )


def _equal_share(result: Standings) -> float | None:
    return 1 / result.players if result.reward == "win" else None


def _over_training(result: Standings, matrix_note: str) -> Iterator[Part]:
    """What a tournament of runs' checkpoints adds."""
    runs = [
        (run, [(steps, each.rating, each.low, each.high) for steps, each in rated.items()])
        for run, rated in result.ratings_by_steps().items()
    ]
    if runs:
        kept = {each.agent for each in result.checkpoints}
        levels = [(each.agent, each.rating) for each in result.ratings if each.agent not in kept]
        drawn = runs[: len(charts.COLOURS)]
        note = "The rating of each kept policy, in a band of its 95% interval."
        note += f" Only the first {len(drawn)} of {len(runs)} runs are drawn." if drawn != runs else ""
        yield Part("Rating over training", note, chart(charts.rating_curves, drawn, levels))
    if len(runs) > 1:
        _, matrix = result.cross_play()  # under the runs' names, which a phone has room for
        picture = chart(charts.win_matrix, [run for run, _ in runs], matrix, _equal_share(result))
        yield Part("Cross-play", f"The last policy of each run. {matrix_note}", picture)


def _sweep(path: Path, sweep: SweepFolder) -> Section:
    result = sweep.result
    measure = f"{figure_name(result.reward)} against {result.opponent}"
    ranked = [
        (f"{rank}. {label(point.values)}", *point.headline(result.reward))
        for rank, point in enumerate(result.ranking[:MOST_RANKED], 1)
        if point.win_rate is not None
    ]
    drawn = chart(charts.intervals, ranked, measure) if ranked else None
    parts = [
        Part("Ranking", "Means over seeds, with 95% intervals across seeds.", drawn, *ranking_table(result))
    ]
    failures = [
        [label(point.values), str(run.seed), run.error or ""]
        for point in result.ranking
        for run in point.runs
        if run.status == "failed"
    ]
    if failures:
        parts.append(Part("Failed runs", headings=["settings", "seed", "error"], rows=failures))
    groups = []
    for point in result.ranking:
        if runs := [sweep.runs[run.folder] for run in point.runs if run.folder in sweep.runs]:
            groups.append((label(point.values), runs))
    finished = sum(each.finished for each in result.ranking)
    total = sum(len(each.runs) for each in result.ranking)
    summary = (
        f"{result.game}, {finished:,} of {total:,} runs finished, {measure} in {result.games:,} games a run"
    )
    return Section(f"Sweep {path}", summary, [*parts, *_training(groups, is_sweep=True)])


def _solution(path: Path, solution: Solution) -> Section:
    curve = [(each["iterations"], each["exploitability"]) for each in solution.curve]
    note = " ".join(solution.verdict())
    parts = [Part("Convergence", note, chart(charts.convergence, curve))]
    if solution.information_sets <= MOST_INFORMATION_SETS:
        rows = solution.table()
        parts.append(Part("Policy", headings=TABLE_HEADINGS, rows=rows, folded=len(rows) > MOST_UNFOLDED))
    rules = [[name, _text(value)] for name, value in (solution.rules | {"reward": solution.reward}).items()]
    parts.append(Part("Rules", headings=["option", "value"], rows=rules, folded=True))
    return Section(f"Solution {path}", f"{solution.game}: {solution.size_in_words()}", parts)


def _runs(runs: list[TrainingRun]) -> Section:
    groups = [
        (f"{seeds[0].folder}" + (f" and {len(seeds) - 1} more" if seeds[1:] else ""), seeds)
        for seeds in grouped(runs)
    ]
    settings = runs[0].settings
    title = f"Run {runs[0].folder}" if len(runs) == 1 else f"{len(runs):,} runs of {settings['game']}"
    summary = f"{settings['game']}, {settings.get('rules.players', 2)} players"
    return Section(title, summary, list(_training(groups, is_sweep=False)))


def _training(groups: Sequence[Group], is_sweep: bool) -> Iterator[Part]:
    """Results, curves and settings for groups of runs, each of which differ in their seeds alone."""
    every = [run for _, runs in groups for run in runs]
    if not every:
        return
    named = [
        (f"{name}, seed {run.seed}" if is_sweep else str(run.folder), run)
        for name, runs in groups
        for run in runs
    ]
    yield _final_evaluations(named)
    yield from _curves(groups, every)
    names = dict.fromkeys(name for run in every for name in run.settings)
    varied = [name for name in names if len(grouped(every, [name])) > 1]
    headings = ["folder", "seed", "steps done", "seconds", *varied]
    rows = [_run_row(run, varied) for run in every]
    yield Part("Runs", headings=headings, rows=rows, folded=len(rows) > MOST_UNFOLDED)
    shared = [[name, _text(value)] for name, value in every[0].settings.items() if name not in varied]
    title = "Shared settings" if every[1:] else "Settings"
    yield Part(title, headings=["setting", "value"], rows=shared, folded=True)


def _final_evaluations(named: Sequence[tuple[str, TrainingRun]]) -> Part:
    measures = sorted({figure_name(each.reward) for _, run in named for each in run.finals})
    rows = [
        [name, each.opponent, f"{each.games:,}", *with_interval(*each.figures, each.reward)]
        for name, run in named
        for each in run.finals
    ]
    note = "The finished policy, on deals that training never saw." if rows else ""
    if missing := sum(not run.finals for _, run in named):
        which = "This run" if len(named) == 1 else f"{missing:,} of the {len(named):,} runs"
        note += f" {which} stored none, being unfinished or older; frog eval measures a run at any time."
    headings = [
        "run",
        "against",
        "games",
        " or, with a sign, ".join(measures[::-1]) or "win rate",
        "95% interval",
    ]
    return Part("Final evaluation", note.strip(), None, headings, rows, folded=len(rows) > MOST_UNFOLDED)


def _curves(groups: Sequence[Group], every: Sequence[TrainingRun]) -> Iterator[Part]:
    measured = [
        (name, lines) for name, runs in groups if (lines := [run.metrics for run in runs if run.metrics])
    ]
    drawn = measured[: len(charts.COLOURS)]
    names = dict.fromkeys(name for _, runs in drawn for lines in runs for line in lines for name in line)
    note = "A line is the mean over seeds, and its band spans lowest to highest."
    note += f" Only the first {len(drawn)} of {len(measured):,} are drawn." if drawn != measured else ""
    # Runs that play for different things have only their win rates in common.
    has_returns = all(any("mean_return" in line for line in lines) for _, runs in drawn for lines in runs)
    metric = "mean_return" if has_returns and "mean_return" in names else "win_rate"
    if metric in names:
        baselines = {_text(run.settings.get("baseline", "the baseline")) for run in every}
        measure = (
            f"{metric.replace('_', ' ')} against {baselines.pop() if len(baselines) == 1 else 'the baseline'}"
        )
        games = {_text(run.settings.get("baseline_games", MISSING_BASELINE_GAMES)) for run in every}
        how = f"Quick checks during training, of {' or '.join(sorted(games))} games each, so they are noisy."
        yield Part("Learning curves", f"{how} {note}", chart(charts.learning_curves, drawn, metric, measure))
    else:
        yield Part("Learning curves", "No win rate has been measured during training.")
    if others := [name for name in names if name not in (*_NOT_CURVES, metric)][:MOST_METRICS]:
        picture = chart(charts.other_curves, drawn, others)
        yield Part("Other metrics", f"By steps. {note}", picture, folded="win_rate" in names)


def _run_row(run: TrainingRun, varied: Sequence[str]) -> list[str]:
    last = run.metrics[-1] if run.metrics else {}
    figures = [f"{last[name]:,.0f}" if name in last else "-" for name in ("steps", "seconds")]
    return [
        str(run.folder),
        str(run.seed),
        *figures,
        *(_text(run.settings.get(name, "-")) for name in varied),
    ]


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
