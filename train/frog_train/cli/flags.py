"""The arguments that several commands share."""

import argparse
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import frog_envs
from frog_agents.naming.spec import AgentSpec
from frog_envs import FrogError, Game
from frog_envs.errors import prefixed, shown
from frog_envs.registry import game_class, game_names
from frog_train.runs.defaults import ALGORITHMS
from frog_train.runs.recipe import DEFAULT_MINUTES, check_tables
from frog_train.runs.request import with_rules
from frog_train.runs.settings import MAX_SEED
from frog_train.system.spreadsheets import require_csv_place
from frog_train.system.user_text import parse_count, parse_rule, read_toml

LEARNER_FLAGS = (
    "track_exploitability",
    "algorithm",
    "network",
    "evaluations",
    "keep_steps",
    "augment",
    "reward",
)


def add_game(parser: argparse.ArgumentParser, optional: bool = False) -> None:
    """GAME, --players, --rule and --seed."""
    games = f"{', '.join(game_names())}, or a game of your own with --import"
    parser.add_argument("game", nargs="?" if optional else None, help=games)
    parser.add_argument("--players", type=count, metavar="N", help="the number of seats")
    parser.add_argument(
        "--rule", action="append", default=[], metavar="NAME=VALUE", help="a rule option; may be repeated"
    )
    parser.add_argument("--seed", type=seed, metavar="S", help="makes the result repeat")


def game_name(text: str) -> str:
    """The name and version that a game's name stands for."""
    found = game_class(text)
    return f"{found.name}_v{found.version}"


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object, for programs")


def add_record(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--record", type=path, metavar="FILE", help="add the games to this JSON Lines file")


def add_workers(parser: argparse.ArgumentParser) -> None:
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--workers", type=count, metavar="N", help="local processes (default: all cores)")
    where.add_argument(
        "--cluster", metavar="ADDRESS", help="use the workers of a Dask scheduler at HOST:PORT"
    )


def add_csv(parser: argparse.ArgumentParser, rows: str) -> None:
    parser.add_argument(
        "--csv", type=_csv_place, metavar="FILE", help=f"also write {rows}, for a spreadsheet"
    )


def _csv_place(text: str) -> Path:
    file = path(text)
    try:
        require_csv_place(file)
    except (FrogError, OSError) as error:
        raise argparse.ArgumentTypeError(str(error)) from None
    return file


def count(text: str) -> int:
    """An argparse type: a whole number, also as 1e6 or 1_000_000."""
    try:
        return parse_count(text)
    except FrogError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def seed(text: str) -> int:
    number = count(text)
    if not 0 <= number <= MAX_SEED:
        raise argparse.ArgumentTypeError(f"a seed runs from 0 to {MAX_SEED}, not {shown(text)}")
    return number


def rules_from(args: argparse.Namespace) -> dict[str, Any]:
    """The rule options that --rule and --players give."""
    pairs = [parse_rule(text) for text in args.rule]
    pairs += [] if args.players is None else [("players", args.players)]
    rules: dict[str, Any] = {}
    for name, value in pairs:
        rules[name] = _merged(name, rules.get(name, value), value)
    return rules


def _merged(name: str, earlier: Any, later: Any) -> Any:
    if isinstance(earlier, dict) and isinstance(later, dict):
        return earlier | {
            key: _merged(f"{name}.{key}", earlier.get(key, new), new) for key, new in later.items()
        }
    if str(earlier).lower() != str(later).lower():
        raise FrogError(f"rule option {name} is given twice, as {shown(earlier)} and {shown(later)}")
    return later


def game_from(args: argparse.Namespace, agents: Iterable[str] = (), config: Path | None = None) -> Game:
    """The game that the arguments name. The first trained agent's rules hold where no flag says otherwise."""
    name = game_name(args.game)
    trained = next(filter(None, (AgentSpec.parse(each).stored_game() for each in agents)), None)
    brought = trained.rules if trained and trained.id == name else {}
    written = _rules_in(config, name) if config else {}
    return frog_envs.load(name, **with_rules(with_rules(brought, written), rules_from(args)))


def _rules_in(config: Path, game: str) -> dict[str, Any]:
    tables = read_toml(config)
    with prefixed(f"{config}: "):
        check_tables(tables)
        if game_name(tables.get("game", game)) != game:
            raise FrogError(f"the recipe is for {game_name(tables['game'])}, not {game}")
    return tables.get("rules", {})


def add_training(parser: argparse.ArgumentParser) -> None:
    """--config, a budget, --out, the hardware, and `LEARNER_FLAGS`."""
    parser.add_argument("--config", type=path, metavar="FILE", help="a TOML recipe; flags override it")
    budget = parser.add_mutually_exclusive_group()
    budget.add_argument(
        "--minutes", type=float, metavar="M", help=f"train this long (default: {DEFAULT_MINUTES:g})"
    )
    budget.add_argument("--steps", type=count, metavar="N", help="train for this many decisions")
    parser.add_argument("--out", type=path, metavar="DIR", help="a new run folder (default: under runs/)")
    parser.add_argument("--device", help="auto, cpu, cuda, cuda:N or mps")
    parser.add_argument("--threads", type=count, metavar="N", help="the cores to use (default: all)")
    parser.add_argument("--processes", type=count, metavar="N", help="share the games among N processes")
    parser.add_argument(
        "--algorithm", metavar="NAME", help=f"{', '.join(ALGORITHMS)} (default: the network's)"
    )
    parser.add_argument("--network", metavar="NAME", help="own, mlp, cells or python:MODULE:CLASS")
    parser.add_argument(
        "--evaluations", type=count, metavar="N", help="win rates to log on the way (default: 20)"
    )
    parser.add_argument(
        "--track-exploitability", action="store_true", default=None, help="log it too, in a small game"
    )
    parser.add_argument("--keep-steps", type=count, metavar="N", help="keep the policy every N steps")
    parser.add_argument(
        "--augment", action=argparse.BooleanOptionalAction, help="learn under the game's symmetries"
    )
    parser.add_argument("--reward", metavar="KIND", help="play for a win (default), or the margin of score")


def training_settings(args: argparse.Namespace) -> dict[str, Any]:
    return settings_from(args, "steps", "minutes", "seed", "device", "threads", "processes", *LEARNER_FLAGS)


def settings_from(args: argparse.Namespace, *names: str) -> dict[str, Any]:
    """Those of the named flags that were given."""
    return {name: getattr(args, name) for name in names if getattr(args, name) is not None}


def path(text: str) -> Path:
    """An argparse type. An empty path, as from an unset shell variable, would mean the current folder."""
    if not text:
        raise argparse.ArgumentTypeError("the path is empty")
    return Path(os.path.expanduser(text))  # noqa: PTH111  (Path.expanduser raises for an unknown user)
