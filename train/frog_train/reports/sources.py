"""Finds and reads what a report is about."""

import json
import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from frog_agents.naming.spec import is_zipped_run
from frog_agents.networks import checkpoint
from frog_agents.solving.solution import SUFFIX, Solution, is_solution
from frog_envs import FrogError
from frog_envs.formats import require_version
from frog_train.measure import standings
from frog_train.measure.standings import Standings
from frog_train.runs import run_folder
from frog_train.runs.metrics import read_metrics
from frog_train.runs.recipe import FORMAT_VERSION
from frog_train.sweeps import results
from frog_train.sweeps.results import PointResult, SweepResult, read_score
from frog_train.system.stored import Figures
from frog_train.system.user_text import read_toml

_MARKERS = (standings.FILE_NAME, results.FILE_NAME, run_folder.SETTINGS)


class Final(NamedTuple):
    """An evaluation of a run's finished policy."""

    opponent: str
    games: int
    reward: str
    figures: Figures


@dataclass(frozen=True)
class TrainingRun:
    folder: Path
    seed: Any
    settings: dict[str, Any]  # by name, with `game` and `rules.NAME`, and without the seed
    metrics: list[dict[str, Any]]
    finals: list[Final]


class SweepFolder(NamedTuple):
    result: SweepResult
    runs: dict[str, TrainingRun]  # those that have begun, by their folders' names


@dataclass
class Sources:
    tournaments: dict[Path, Standings] = field(default_factory=dict)
    sweeps: dict[Path, SweepFolder] = field(default_factory=dict)
    runs: list[TrainingRun] = field(default_factory=list)
    solutions: dict[Path, Solution] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)  # one for each thing that is left out


def read_sources(paths: Iterable[Path]) -> Sources:
    """What cannot be read is left out with a warning, unless nothing else is there."""
    sources = Sources()
    markers: dict[Path, Path] = {}
    for marker in (marker for path in paths for marker in _markers_in(path)):
        markers.setdefault(marker.resolve(), marker)
    for marker in markers.values():
        with _noting(sources.problems):
            if marker.name == run_folder.SETTINGS:
                sources.runs.append(_read_run(marker.parent))
            elif marker.name == results.FILE_NAME:
                sources.sweeps[marker.parent] = _read_sweep(marker, sources.problems)
            elif _is_solution(marker):
                sources.solutions[marker] = Solution.read(marker)
            else:
                name = marker.parent if marker.name == standings.FILE_NAME else marker
                sources.tournaments[name] = Standings.read(marker)
    if not (sources.tournaments or sources.sweeps or sources.runs or sources.solutions):
        raise FrogError(sources.problems[0])
    for problem in sources.problems:
        warnings.warn(f"{problem}; it is left out", stacklevel=2)
    return sources


@contextmanager
def _noting(problems: list[str]) -> Iterator[None]:
    try:
        yield
    except (FrogError, OSError) as error:
        problems.append(str(error))


def _markers_in(path: Path) -> list[Path]:
    """The files that say what a folder holds, or else what the folders just inside it hold."""
    if path.is_file() and (path.name in _MARKERS or path.suffix.lower() == ".json" or _is_solution(path)):
        return [path]
    if not path.is_dir():
        hint = "; give its folder" if path.name == checkpoint.FILE_NAME else ""
        hint = "; unzip it, and give the folder" if path.is_file() and is_zipped_run(path) else hint
        raise FrogError(f"{path} is not a folder{hint}" if path.exists() else f"there is no folder {path}")
    found = list(_markers_of([path])) or list(_markers_of(sorted(path.iterdir())))
    found += sorted(path.glob(f"*{SUFFIX}"))
    if not found:
        raise FrogError(f"{path} holds no run, sweep or tournament: it has none of {', '.join(_MARKERS)}")
    return found


def _is_solution(file: Path) -> bool:
    return file.suffix == SUFFIX or is_solution(file)


def _markers_of(folders: Iterable[Path]) -> Iterator[Path]:
    """Past any folder that may not be read, such as `lost+found`, for which `Path.is_file` raises."""
    return (folder / name for folder in folders for name in _MARKERS if os.path.isfile(folder / name))  # noqa: PTH113


def _read_sweep(path: Path, problems: list[str]) -> SweepFolder:
    result, runs = SweepResult.read(path), {}
    for each in (run for point in result.ranking for run in point.runs):
        if (path.parent / each.folder / run_folder.SETTINGS).is_file():
            with _noting(problems):
                # The very figures that the ranking is made of.
                figures = each.headline(result.reward)
                finals = (
                    [] if None in figures else [Final(result.opponent, result.games, result.reward, figures)]
                )
                runs[each.folder] = replace(_read_run(path.parent / each.folder), finals=finals)
    # The intervals stored in version 1 leave out the luck of the deals that its runs shared.
    ranking = [PointResult.of(point.values, point.runs) for point in result.ranking]
    return SweepFolder(result.model_copy(update={"ranking": ranking}), runs)


def _read_run(folder: Path) -> TrainingRun:
    """The settings stay plain data, so that no game or network has to be at hand, and none is imported."""
    path = folder / run_folder.SETTINGS
    tables = read_toml(path)
    require_version(path, tables.get("format_version", FORMAT_VERSION), FORMAT_VERSION)
    game, rules, train = tables.get("game"), tables.get("rules", {}), tables.get("train", {})
    if not (isinstance(game, str) and isinstance(rules, dict) and isinstance(train, dict)):
        raise FrogError(f"{path} is damaged: it needs a game, and [rules] and [train] must be tables")
    seed, rules = train.pop("seed", 0), {f"rules.{name}": value for name, value in rules.items()}
    settings = json.loads(json.dumps({"game": game.removesuffix("_v0"), **rules, **train}, default=str))
    return TrainingRun(folder, seed, settings, read_metrics(folder), _read_finals(folder))


def _read_finals(folder: Path) -> list[Final]:
    results = run_folder.read_results(folder)
    found = [
        Final(name, each.games, each.reward, each.headline(each.reward)) for name, each in results.items()
    ]
    if (score := read_score(folder)) and score.opponent not in results:
        reward = "win" if score.mean_return is None else "payoff"
        found.append(Final(score.opponent, score.games, reward, score.headline(reward)))
    return found


def grouped(runs: Sequence[TrainingRun], names: Sequence[str] | None = None) -> list[list[TrainingRun]]:
    """The runs, put together where they agree in the named settings: by default in all."""
    groups: dict[str, list[TrainingRun]] = {}
    for run in runs:
        key = run.settings if names is None else [run.settings.get(name) for name in names]
        groups.setdefault(json.dumps(key, sort_keys=True), []).append(run)
    return list(groups.values())
