"""Play a round robin with rotated seats, and rate the agents by Elo or by payoff, with random at 0."""

import argparse

from frog_train.cli import flags
from frog_train.cli.display import print_table, progress_bar, say
from frog_train.measure import standings
from frog_train.measure.evaluation import DEFAULT_GAMES
from frog_train.measure.round_robin import Tournament
from frog_train.system.spreadsheets import write_csv
from frog_train.system.wording import figure, rating_cells
from frog_train.workers.pool import open_workers


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flags.add_game(parser)
    parser.add_argument("agents", nargs="+", metavar="agent", help="as for frog eval; random is always added")
    parser.add_argument(
        "--games",
        type=flags.count,
        default=DEFAULT_GAMES,
        metavar="N",
        help="a pairing (default: %(default)s)",
    )
    parser.add_argument(
        "--out", type=flags.path, metavar="DIR", help="keep the result there, for frog report"
    )
    parser.add_argument(
        "--checkpoints", action="store_true", help="every policy that a run kept plays (see keep_steps)"
    )
    flags.add_workers(parser)
    flags.add_csv(parser, "a row for each agent")
    flags.add_record(parser)
    flags.add_json(parser)


def run(args: argparse.Namespace) -> None:
    game = flags.game_from(args, args.agents)
    round_robin = Tournament(game, args.agents, args.games, args.seed or 0, args.checkpoints)
    with open_workers(args.workers, args.cluster) as workers, progress_bar("playing") as show:
        result, failure = round_robin.hold(
            workers, args.out, args.record, lambda played, total: show(played / total, f"{played:,} games")
        )
    if args.json:
        print(result.to_json())
    else:
        _print(game.title, result)
    if args.csv:
        write_csv(args.csv, result.rows())
    if failure:
        raise failure


def _print(title: str, result: standings.Standings) -> None:
    say(f"{title}, {result.players} players, {result.games:,} games a pairing")
    rows = [
        [str(rank), each.agent, *rating_cells(each.rating, each.low, each.high, result.reward)]
        for rank, each in enumerate(result.ratings, 1)
    ]
    headings = ["", "agent", "rating", "95% interval"]
    if not result.checkpoints:
        _print_beside_matrix(headings, rows, result.ranked_matrix(), result)
    else:  # the whole matrix would be too wide
        print_table(headings, rows)
        lasts, matrix = result.cross_play()
        if len(lasts) > 1:
            print("\nCross-play of each run's last policy")
            rows = [[str(place), agent] for place, agent in enumerate(lasts, 1)]
            _print_beside_matrix(["", "agent"], rows, matrix, result)
    for agent, count in result.forfeits().items():
        say(f"{agent} forfeited {count:,} game{'s' * (count != 1)} by giving no legal move.")


def _print_beside_matrix(
    headings: list[str], rows: list[list[str]], matrix: list[list[float | None]], result: standings.Standings
) -> None:
    cells = [["-" if rate is None else figure(rate, result.reward) for rate in rates] for rates in matrix]
    print_table(
        [*headings, *(f"v {row[0]}" for row in rows)],
        [row + rates for row, rates in zip(rows, cells, strict=True)],
    )
    players = result.players
    others = "the column's" if players == 2 else f"{players - 1} copies of the column's"
    if result.reward == "win":
        print(f"Win rates are the row's agent against {others}; an equal share is {1 / players:.3f}.")
    else:
        print(f"Mean returns are the row's agent against {others}. A rating is their mean, less random's.")
