"""Tables and progress bars for people. Progress goes to standard error, and users' text is never markup."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, TextIO

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TaskProgressColumn, TextColumn
from rich.table import Table
from rich.text import Text

from frog_envs.engine import progress
from frog_envs.printing import command_line, printable, printable_on
from frog_train.system.wording import figure, figure_name, with_interval

if TYPE_CHECKING:
    from frog_envs import Game
    from frog_train.measure.figures import Evaluation
    from frog_train.selfplay.loop import Status
    from frog_train.selfplay.outcome import Run

SECONDS_BETWEEN_LINES = 15
SIGNALLED = 128  # plus the signal's number, as shells report it


def say(line: str, stream: TextIO | None = None) -> None:
    """Print one line that may hold users' text, by default on standard output."""
    print(printable_on(stream or sys.stdout, line), file=stream, flush=True)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = Table(box=None, pad_edge=False)
    for heading in headings:
        table.add_column(Text(printable_on(sys.stdout, heading)), overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable_on(sys.stdout, cell)) for cell in row))
    Console(width=None if sys.stdout.isatty() else 1000).print(table)


def print_evaluations(game: "Game", results: dict[str, "Evaluation"]) -> None:
    """One row for each opponent, which leads with what the agent played for."""
    rows = [_cells(game, opponent, result) for opponent, result in results.items()]
    print_table(list(rows[0]), (list(row.values()) for row in rows))


def _cells(game: "Game", opponent: str, result: "Evaluation") -> dict[str, str]:
    reward, (mean, interval) = result.reward, with_interval(*result.headline, result.reward)
    cells = {
        "against": opponent,
        "games": f"{result.games:,}",
        figure_name(reward): mean,
        "95% interval": interval,
    }
    if game.players == 1:
        return {name: cell for name, cell in cells.items() if name != "against"}
    cells |= {"win rate": f"{result.win_rate:.3f}", "ties": f"{result.ties:.3f}"}
    if reward != "payoff" or result.mean_score or result.opponent_mean_score:
        cells["mean score"] = f"{result.mean_score:.2f} v {result.opponent_mean_score:.2f}"
    by_seat = result.by_seat if reward == "win" else result.return_by_seat
    return cells | {"by seat": " ".join("-" if each is None else figure(each, reward) for each in by_seat)}


@contextmanager
def progress_bar(label: str, in_logs: bool = True) -> Iterator[Callable[[float, str], None]]:
    """Gives a function of the fraction done and a note. In a log or pipe, it writes a line now and then."""
    console = Console(stderr=True)
    if console.is_terminal:
        note = TextColumn("{task.fields[note]}", markup=False)
        columns = (TextColumn("{task.description}", markup=False), BarColumn(16), TaskProgressColumn(), note)
        with Progress(
            *columns, console=console, transient=True, refresh_per_second=4, redirect_stdout=False
        ) as bar:
            task = bar.add_task(label, total=1, note="")
            with progress.shown_by(partial(_show_compilation, bar, bar.add_task("", visible=False, note=""))):
                yield lambda done, text: bar.update(task, completed=done, note=printable(text))
        return
    last_line = time.monotonic()

    def write_line(done: float, text: str) -> None:
        nonlocal last_line
        if in_logs and time.monotonic() >= last_line + SECONDS_BETWEEN_LINES:
            last_line = time.monotonic()
            say(f"{label} {done:4.0%} {text}", sys.stderr)

    yield write_line


def _show_compilation(bar: Progress, task: TaskID, state: progress.Compilation | None) -> None:
    if state:
        note = printable(f"{state.function}: {state.step}")
        bar.update(task, description="compiling", total=1, completed=state.fraction, note=note)
    bar.update(task, visible=state is not None)


@contextmanager
def training_bar(game: "Game", baseline: str) -> Iterator[Callable[["Status"], None]]:
    against = f" v {baseline}" if game.players > 1 else ""
    with progress_bar("training") as show:

        def on_status(status: "Status") -> None:
            minutes, seconds = divmod(round(status.seconds_left), 60)
            rate = "" if status.win_rate is None else f", {status.win_rate:.2f}{against}"
            if status.mean_return is not None:
                rate = f", return {figure(status.mean_return, 'payoff')}{against}"
            show(
                status.progress, f"{status.steps_per_second:,.0f} steps/s, {minutes}:{seconds:02} left{rate}"
            )

        yield on_status


def report_stop(run: "Run", imports: Sequence[str] = ()) -> int:
    """The exit status after a run. If a signal stopped it, say how to go on."""
    if not run.signal:
        return 0
    again = command_line("frog", "train", "--resume", run.out, *(f"--import={each}" for each in imports))
    say(f"Stopped and saved. To go on: {again}", sys.stderr)
    return SIGNALLED + run.signal
