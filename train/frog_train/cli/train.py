"""Train an agent by self-play, and measure it against random and greedy."""

import argparse
import json
import shlex
from dataclasses import asdict

from frog_envs import FrogError
from frog_envs.games import game_name
from frog_train import run_folder
from frog_train.cli import flags
from frog_train.cli.display import print_evaluations, training_bar
from frog_train.evaluation import evaluate
from frog_train.recipe import DEFAULT_MINUTES, Recipe, check_tables, recipe_from, with_budget
from frog_train.user_text import read_toml

FINAL_OPPONENTS = ("random", "greedy")
SIGNALLED = 128


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flags.add_game(parser, optional=True)
    parser.add_argument("--config", type=flags.path, metavar="FILE", help="a TOML recipe; flags override it")
    flags.add_budget(parser, f"{DEFAULT_MINUTES:g}")
    parser.add_argument("--out", type=flags.path, metavar="DIR", help="a new run folder (default: under runs/)")
    parser.add_argument("--resume", type=flags.path, metavar="DIR", help="continue a run; a budget counts on from there")
    parser.add_argument("--device", help="auto, cpu, cuda, cuda:N or mps")
    parser.add_argument("--threads", type=flags.count, metavar="N", help="the cores to use")
    flags.add_json(parser)


def run(args: argparse.Namespace) -> int:
    recipe = _recipe_to_resume(args) if args.resume else _new_recipe(args)
    from frog_train import training  # loads torch, which takes seconds

    with training_bar(recipe.train.baseline) as on_status:
        if args.resume:
            done = training.resume(args.resume, args.steps, args.minutes, on_status)
        else:
            done = training.train(recipe, args.out, on_status)
    opponents = () if done.signal else FINAL_OPPONENTS
    with training.using_threads(recipe.train.threads):
        results = {name: evaluate(recipe.game, str(done.out.absolute()), name) for name in opponents}
    if args.json:
        totals = {"steps": done.steps, "seconds": done.seconds, "out": str(done.out), "finished": not done.signal}
        against = {name: asdict(result) for name, result in results.items()}
        print(json.dumps(totals | {"game": recipe.game.name, "rules": recipe.game.rules, "against": against}))
    else:
        print(f"{recipe.game.title}: {done.steps:,} steps in {done.seconds:,.0f} s, saved in {done.out}")
        if done.signal:
            print(f"Stopped early. To go on: {shlex.join(['frog', 'train', '--resume', str(done.out)])}")
        else:
            print_evaluations(results)
    return SIGNALLED + done.signal if done.signal else 0


def _new_recipe(args: argparse.Namespace) -> Recipe:
    if not args.game and not args.config:
        raise FrogError("name a game, or give --config FILE or --resume DIR")
    tables = read_toml(args.config) if args.config else {}
    rules, changes = flags.rules_from(args), flags.settings_from(args, "steps", "minutes", "seed", "device", "threads")
    try:
        check_tables(tables)
        name = args.game or tables.get("game")
        if name is not None and game_name(tables.get("game", name)) != game_name(name):
            raise FrogError(f"the recipe is for {game_name(tables['game'])}, not {game_name(name)}")
        train = tables.get("train", {})
        merged = {"rules": flags.with_rules(tables.get("rules", {}), rules), "train": with_budget(train, changes)}
        return recipe_from(merged | ({} if name is None else {"game": name}))
    except FrogError as error:
        if not args.config:
            raise
        raise FrogError(f"with {args.config}: {error}") from None


def _recipe_to_resume(args: argparse.Namespace) -> Recipe:
    given = [*flags.settings_from(args, "config", "out", "players", "seed", "device", "threads")]
    if given or args.rule:
        settings = args.resume / run_folder.SETTINGS
        raise FrogError(f"--{[*given, 'rule'][0]} does not go with --resume: the run keeps the settings in {settings}")
    recipe = run_folder.read_settings(args.resume)
    if args.game and game_name(args.game) != recipe.game.name:
        raise FrogError(f"{args.resume} is a run of {recipe.game.name}, not {game_name(args.game)}")
    return recipe
