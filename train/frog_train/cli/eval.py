"""Measure an agent against an opponent. Seats rotate, and every rotation gets the same deals."""

import argparse
import json
import sys

from frog_agents.luck import value_function
from frog_agents.naming.spec import AgentSpec
from frog_envs import FrogError, Game
from frog_train.cli import flags
from frog_train.cli.display import print_evaluations, print_table, progress_bar, say
from frog_train.cli.second_core import warm_up_network, warm_up_on_two_cores, warm_up_play
from frog_train.measure.evaluation import DEFAULT_GAMES, Evaluator, MatchSettings, roughly
from frog_train.measure.figures import Evaluation
from frog_train.measure.matches import MAX_GAMES
from frog_train.measure.outcomes import Outcomes
from frog_train.measure.recording import recording
from frog_train.system.spreadsheets import write_csv


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flags.add_game(parser)
    parser.add_argument("agent", help="random, greedy, expert, ismcts:N, pretrained, a run folder, ...")
    parser.add_argument(
        "opponent", nargs="?", default="random", help="fills the other seats (default: random)"
    )
    parser.add_argument(
        "--games",
        type=flags.count,
        metavar="N",
        help=f"default: {DEFAULT_GAMES:,}; with --precision it is the limit (default: {MAX_GAMES:,})",
    )
    parser.add_argument(
        "--adjust-luck", action="store_true", help="subtract each game's luck, for a narrower interval"
    )
    parser.add_argument(
        "--precision", type=float, metavar="P", help="play until the 95%% interval is within P either way"
    )
    parser.add_argument("--unpaired", action="store_true", help="a new deal for every game, for making data")
    parser.add_argument(
        "--reward",
        default="win",
        metavar="KIND",
        help="win (default), or margin: the lead in score",
    )
    flags.add_record(parser)
    flags.add_csv(parser, "the figures as one row")
    flags.add_json(parser)


def run(args: argparse.Namespace) -> None:
    names = (args.agent, args.opponent)
    game = flags.game_from(args, names)
    if game.players == 1 and args.opponent != "random":
        raise FrogError(f"{game.name} has one player here, so there is no seat for an opponent")
    settings = MatchSettings(
        args.games, args.seed or 0, args.adjust_luck, args.precision, args.unpaired, args.reward
    )
    if any(spec.is_shipped for spec in list(map(AgentSpec.parse, names))):
        warm_up_on_two_cores(game, here=warm_up_network, in_worker=warm_up_play)
    evaluator = Evaluator(game, names, settings)  # any mistake shows before the record's file is touched

    def on_forecast(games: int) -> None:
        say(f"A precision of {args.precision:g} takes {roughly(games)}.", sys.stderr)

    with recording(args.record, game) as recorder:
        if args.adjust_luck:
            with progress_bar("fitting") as show:
                value_function(game, lambda done: show(done, "a value function"))
        with progress_bar("playing") as show:

            def on_games(outcomes: Outcomes) -> None:
                recorder.add(names, outcomes)
                show(evaluator.played / evaluator.expected, f"{evaluator.played:,} games")

            result = evaluator.run(on_games, on_forecast, keep_histories=args.record is not None)
        if args.json:
            facts = {"game": game.name, "rules": game.rules, "agent": args.agent, "opponent": args.opponent}
            chosen = {
                name: value for name, value in vars(settings).items() if name not in ("games", "reward")
            }
            print(json.dumps(result.as_dict() | facts | chosen))
        else:
            _print_result(args, game, result)
        if args.csv:
            write_csv(args.csv, [{"agent": args.agent, "opponent": args.opponent} | result.rows()[0]])


def _print_result(args: argparse.Namespace, game: Game, result: Evaluation) -> None:
    agent = f"{args.agent}, adjusted for luck" if args.adjust_luck else args.agent
    share = f" (an equal share is {1 / game.players:.3f})" if result.reward == "win" else ""
    say(f"{game.title}, {game.players} player{'s' * (game.players > 1)}{share}: {agent}")
    print_evaluations(game, {args.opponent: result})
    if result.reward == "win":
        _print_win_rates(result, args.adjust_luck)
    print(f"\nA game took {result.mean_moves:.1f} moves on average.")
    if result.forfeits or result.opponent_forfeits:
        say(
            f"Forfeits: {result.forfeits:,} by {args.agent}, {result.opponent_forfeits:,} by {args.opponent}."
        )


def _print_win_rates(result: Evaluation, is_adjusted: bool) -> None:
    rows = [
        [f"in seat {seat}", f"{rate:.3f}", f"{interval[0]:.3f} to {interval[1]:.3f}"]
        for seat, (rate, interval) in enumerate(zip(result.by_seat, result.by_seat_intervals, strict=True))
        if interval
    ]
    if is_adjusted:
        plain = f"{result.plain_low:.3f} to {result.plain_high:.3f}"
        rows.append(["plain, luck left in", f"{result.plain_win_rate:.3f}", plain])
    print()
    print_table(["", "win rate", "95% interval"], rows)
