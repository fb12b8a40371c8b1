"""Train and evaluate a grid of settings times seeds, and rank it. Run it again to finish the rest."""

import argparse
import json
import sys
from pathlib import Path

from frog_envs.printing import command_line
from frog_train.cli import flags
from frog_train.cli.display import SIGNALLED, print_table, progress_bar, say
from frog_train.sweeps.plan import label
from frog_train.sweeps.results import SweepResult, ranking_table
from frog_train.sweeps.runner import Sweep
from frog_train.sweeps.sweep_file import read_plan
from frog_train.system.signals import stop_requests
from frog_train.system.spreadsheets import write_csv
from frog_train.system.wording import figure_name
from frog_train.workers.pool import open_workers

RUN_FAILED = 1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=flags.path, help="a TOML recipe with a [grid] and a [sweep] table")
    parser.add_argument("--out", type=flags.path, metavar="DIR", help="default: the file's name, under runs/")
    budget = parser.add_mutually_exclusive_group()
    budget.add_argument(
        "--minutes", type=float, metavar="M", help="for each run, in place of the file's budget"
    )
    budget.add_argument("--steps", type=flags.count, metavar="N", help="likewise")
    parser.add_argument(
        "--dry-run", action="store_true", help="check the file and list its runs; write nothing"
    )
    flags.add_workers(parser)
    flags.add_csv(parser, "a row for each run")
    flags.add_json(parser)


def run(args: argparse.Namespace) -> int:
    plan = read_plan(args.file, flags.settings_from(args, "steps", "minutes"))
    sweep = Sweep(plan, args.out or Path("runs", args.file.stem))
    if args.dry_run:
        _list_runs(sweep, args.json)
        return 0
    total = len(plan.runs)
    if sweep.scores:
        _say(f"{len(sweep.scores):,} of {total:,} runs are finished already")
    if others := sweep.others():
        _say(f"{sweep.folder} also holds {others:,} run(s) of other settings, which are kept but not ranked")
    threads = max(max(point.recipe.train.threads, point.recipe.train.processes or 1) for point in plan.points)
    with (
        open_workers(args.workers, args.cluster, threads) as workers,
        stop_requests() as stops,
        progress_bar("sweeping") as show,
    ):
        sweep.run(
            workers, stops, lambda done: show(done, f"{len(sweep.scores):,} of {total:,} runs finished")
        )
    if args.json:
        print(json.dumps(json.loads(sweep.result().to_json()) | {"out": str(sweep.folder)}))
    else:
        _print(sweep.result(), sweep.folder)
    for each in plan.runs:
        if each.name in sweep.errors:
            _say(f"the run with {each} failed: {sweep.errors[each.name]}")
    if args.csv:
        write_csv(args.csv, sweep.result().rows())
    if stops:
        _say("stopped early; the same command goes on from here")
    return SIGNALLED + stops[0] if stops else RUN_FAILED if sweep.errors else 0


def _say(message: str) -> None:
    say(f"frog sweep: {message}", sys.stderr)


def _list_runs(sweep: Sweep, as_json: bool) -> None:
    plan = sweep.plan
    runs = [(each, sweep.run_result(each).status) for each in plan.runs]
    if as_json:
        listed = [
            {"folder": each.name, "status": status, "recipe": each.recipe.to_tables()}
            for each, status in runs
        ]
        print(json.dumps({"opponent": plan.settings.opponent, "games": plan.settings.games, "runs": listed}))
        return
    say(
        f"{len(runs):,} runs, each measured in {plan.settings.games:,} games against {plan.settings.opponent}"
    )
    rows = ([label(each.point.values), str(each.seed), each.name, status] for each, status in runs)
    print_table(["settings", "seed", "folder", "status"], rows)


def _print(result: SweepResult, folder: Path) -> None:
    figures = f"{figure_name(result.reward).capitalize()}s"
    say(f"{figures} against {result.opponent}, in {result.games:,} games a run")
    print_table(*ranking_table(result))
    say(f"Saved in {folder}. For charts: {command_line('frog', 'report', folder)}")
