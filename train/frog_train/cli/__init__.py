"""The `frog` command. Each subcommand is a module here with `add_arguments(parser)` and `run(args)`."""

import argparse
import gc
import importlib
import importlib.util
import io
import os
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NoReturn

from frog_train.system.signals import interruptible

COMMANDS = {
    "train": "train an agent by self-play",
    "eval": "measure an agent against an opponent",
    "tournament": "play a round robin, and rate the agents",
    "exploit": "train a best response to an agent",
    "solve": "find an equilibrium of a small game",
    "sweep": "train and rank a grid of settings",
    "report": "write an HTML page about runs, sweeps, tournaments and solutions",
    "export": "write a trained policy as ONNX",
    "play": "play against an agent in the terminal",
    "replay": "check, step through or animate a recorded game",
    "review": "find a recorded game's mistakes and luck",
    "serve": "play in the browser",
    "check": "test a game's rules",
    "compile": "compile ahead of time, for an image or a cluster",
}
MISTAKE = 2
INTERRUPTED = 130
OBJECTS_BETWEEN_COLLECTIONS = 50_000


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        _complain(self.prog, "error", message)
        raise SystemExit(MISTAKE)


def main(argv: Sequence[str] | None = None) -> int:
    words, prog = list(sys.argv[1:] if argv is None else argv), "frog"
    if argv is None:  # the process is ours, and importing numba and torch makes a million lasting objects
        gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # no name may cost a finished result
    try:
        with interruptible(), warnings.catch_warnings():
            name = _command(words)
            prog = f"frog {name}"
            warnings.showwarning = lambda message, *_, **__: _complain(prog, "warning", str(message))
            return _run(name, prog, words[1:])
    except KeyboardInterrupt:
        print(f"{prog}: interrupted", file=sys.stderr)
        return INTERRUPTED
    except ModuleNotFoundError as error:
        package = (error.name or "").partition(".")[0]
        if not package or importlib.util.find_spec(package):
            raise  # the package is there, so this is a fault in it or in us
        advice = "in the frog-envs checkout, `pip install .` brings all that the commands need"
        _complain(prog, "error", f"this needs the package {package}, which is not installed; {advice}")
        return MISTAKE


def _run(name: str, prog: str, words: list[str]) -> int:
    with _showing(f"{prog}: starting"):  # imported only now, so that `frog --help` answers at once
        command = importlib.import_module(f"{__name__}.{name}")
    from frog_envs import FrogError
    from frog_envs.importing import import_users
    from frog_train.system.cores import shorten_torch_waits

    if name in ("train", "exploit"):
        shorten_torch_waits()
    parser = _Parser(prog=prog, description=command.__doc__, allow_abbrev=False)
    command.add_arguments(parser)
    parser.add_argument(
        "--import",
        action="append",
        default=[],
        dest="imports",
        metavar="MODULE",
        help="first import a module with your own game or network; may be repeated",
    )
    args, unknown = parser.parse_known_intermixed_args(words)
    if unknown:
        flags = list(parser._option_string_actions)  # noqa: SLF001  (argparse has no public list)
        parser.error(f"unknown argument {unknown[0]!r}{_nearest(unknown[0].partition('=')[0], flags)}")
    try:
        for module in args.imports:
            import_users(module)
        status = command.run(args) or 0
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the exit would flush again
        return 1
    except (FrogError, OSError) as error:
        _complain(prog, "error", str(error))
        return MISTAKE


@contextmanager
def _showing(text: str) -> Iterator[None]:
    """A line in the terminal that is wiped afterwards."""
    terminal = sys.stderr if sys.stderr and sys.stderr.isatty() else io.StringIO()
    print(text, end="\r", file=terminal, flush=True)
    try:
        yield
    finally:
        print(" " * len(text), end="\r", file=terminal, flush=True)


def _command(words: list[str]) -> str:
    listing = "\n".join(f"  {name:<12}{summary}" for name, summary in COMMANDS.items())
    parser = _Parser(
        prog="frog",
        usage="frog COMMAND ...",
        description="Train, evaluate and play agents for flip_over_frog, mosquito_race or your own game.",
        epilog=f"commands:\n{listing}\n\n`frog COMMAND --help` gives a command's arguments.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    parser.add_argument("command", nargs="?", help=argparse.SUPPRESS)
    args = parser.parse_args(words[:1] or ["--help"])
    if args.version:
        print(f"frog-envs {importlib.import_module('importlib.metadata').version('frog-envs')}")
        parser.exit()
    if args.command not in COMMANDS:
        parser.error(f"unknown command {args.command!r}{_nearest(args.command or '', list(COMMANDS))}")
    return args.command


def _nearest(word: str, known: list[str]) -> str:
    from frog_envs.errors import close_name

    nearest = close_name(word, known)
    return f"; did you mean {nearest!r}?" if nearest else "; see --help"


def _complain(prog: str, kind: str, message: str) -> None:
    from frog_envs.printing import printable

    print(f"{prog}: {kind}: {printable(' '.join(message.splitlines()))}", file=sys.stderr)
