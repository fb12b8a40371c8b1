"""Train an agent by self-play, and measure it against random and greedy."""

import argparse
import json

from frog_agents.core.game_agents import OWN
from frog_envs import FrogError
from frog_train.cli import flags, study_flags
from frog_train.cli.display import print_evaluations, progress_bar, report_stop, say, training_bar
from frog_train.cli.second_core import warm_up_network, warm_up_on_two_cores, warm_up_training
from frog_train.runs import run_folder
from frog_train.runs.recipe import Recipe
from frog_train.runs.request import requested_recipe
from frog_train.system.launcher import is_torchrun_follower


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flags.add_game(parser, optional=True)
    flags.add_training(parser)
    study_flags.add_to(parser)
    parser.add_argument(
        "--resume", type=flags.path, metavar="DIR", help="continue a run; a budget counts on from there"
    )
    flags.add_json(parser)


def run(args: argparse.Namespace) -> int:
    if is_torchrun_follower():
        return _follow()
    if args.resume:
        recipe = _recipe_to_resume(args)
    elif args.game or args.config:
        settings = flags.training_settings(args) | study_flags.settings(args)
        recipe = requested_recipe(args.game, args.config, flags.rules_from(args), settings)
    else:
        raise FrogError("name a game, or give --config FILE or --resume DIR")
    if recipe.train.network == OWN:
        warm_up_on_two_cores(recipe.game, here=warm_up_training, in_worker=warm_up_network)
    with progress_bar("loading torch"):
        from frog_train.selfplay import outcome, training

    with training_bar(recipe.game, recipe.train.baseline) as on_status:
        if args.resume:
            hardware = flags.settings_from(args, "device", "threads", "processes")
            done = training.resume(args.resume, args.steps, args.minutes, on_status, hardware=hardware)
        else:
            done = training.train(recipe, args.out, on_status)
    done = outcome.with_results(done)
    if args.json:
        totals = {
            "steps": done.steps,
            "seconds": done.seconds,
            "out": str(done.out),
            "finished": not done.signal,
        }
        against = {name: result.as_dict() for name, result in done.results.items()}
        print(json.dumps(totals | {"game": recipe.game.name, "rules": recipe.game.rules, "against": against}))
    else:
        say(f"{recipe.game.title}: {done.steps:,} steps in {done.seconds:,.0f} s, saved in {done.out}")
        if done.results:
            print_evaluations(recipe.game, done.results)
    return report_stop(done, args.imports)


def _follow() -> int:
    """The first process reads the arguments, and says all that there is to say."""
    from frog_train.selfplay.processes.joining import torchrun_team
    from frog_train.selfplay.stages import follow

    follow(torchrun_team())
    return 0


def _recipe_to_resume(args: argparse.Namespace) -> Recipe:
    fixed = ("config", "out", "players", "seed", *flags.LEARNER_FLAGS, *study_flags.NAMES)
    given = [name.replace("_", "-") for name in flags.settings_from(args, *fixed)]
    if given or args.rule:
        settings = args.resume / run_folder.SETTINGS
        raise FrogError(
            f"--{[*given, 'rule'][0]} does not go with --resume: the run keeps the settings in {settings}"
        )
    recipe = run_folder.read_settings(args.resume)
    if args.game and flags.game_name(args.game) != recipe.game.id:
        raise FrogError(f"{args.resume} is a run of {recipe.game.id}, not {flags.game_name(args.game)}")
    return recipe
