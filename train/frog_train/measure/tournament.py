"""The Python call for a tournament."""

import warnings
from collections.abc import Mapping
from typing import Any

from frog_envs import Game
from frog_envs.registry import as_game
from frog_train.measure.entrants import Agents
from frog_train.measure.evaluation import DEFAULT_GAMES
from frog_train.measure.round_robin import OnProgress, PathName, Tournament
from frog_train.measure.standings import Standings
from frog_train.workers.pool import open_workers


def tournament(
    game: Game | str,
    agents: Agents,
    games: int = DEFAULT_GAMES,
    *,
    seed: int = 0,
    rules: Mapping[str, Any] | None = None,
    checkpoints: bool = False,
    workers: int | None = None,
    cluster: str | None = None,
    out: PathName | None = None,
    record: PathName | None = None,
    on_progress: OnProgress | None = None,
) -> Standings:
    """Play every agent against every other, with rotated seats, and rate them on the Elo scale or by payoff.

    Args:
        game: A game, or its name.
        agents: Anything that `frog_agents.load` takes, as a list, or as a dict by the names to show. `random`
            is added if it is absent, since it is the zero of the scale. A pairing of two names is spread over
            the workers; one with a live object is played in this process.
        games: The games in each pairing.
        seed: Fixes the deals, the agents' moves and the bootstrap.
        rules: Rule options, on top of the game's.
        checkpoints: Whether each run folder among the agents stands for all the policies that it kept.
        workers: How many local processes; by default one for every core.
        cluster: The address of a Dask scheduler, whose workers are used instead.
        out: A folder in which to write `tournament.json`, for `frog report`.
        record: A record file, to which every game is added.
        on_progress: Called now and then with the games played and the games in all.

    Returns:
        The ratings and the win matrix. If the disk fills, they are still returned, with a warning.
    """
    round_robin = Tournament(as_game(game, **(rules or {})), agents, games, seed, checkpoints)
    with open_workers(workers, cluster) as opened:
        result, failure = round_robin.hold(opened, out, record, on_progress)
    if failure:
        warnings.warn(str(failure), stacklevel=2)
    return result
