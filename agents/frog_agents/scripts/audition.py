"""Tells which of two scripts plays better under some rules, from seeded games between them."""

import numpy as np

from frog_agents.core.agent import BuiltInAgent
from frog_agents.core.lineup import Lineup
from frog_agents.core.player import Player
from frog_envs import Batch
from frog_envs.engine.generator import seed_states
from frog_envs.engine.structs import Array

DEALS_PER_ROUND = 200
MOST_DECISIONS = 2_000_000  # in all the games, finished ones too: about a second's worth
CLEAR = 3.5  # standard errors
LEAST_SPREAD = 0.3  # a few deals that all come out level prove little
_SEED = 0xA0D1


def is_outplayed(expert: BuiltInAgent, greedy: BuiltInAgent) -> bool:
    """Whether `expert`, alone among copies of `greedy`, gets less than an equal share."""
    game, players = expert.game, expert.game.players
    batch = Batch(game, DEALS_PER_ROUND * players, 0, restart=False, skip_forced=True, threads=1)
    lineup = Lineup(batch, [Player(expert, game, "expert"), Player(greedy, game, "greedy")])
    seats = np.arange(batch.size) % players
    lineup.seating[:] = np.arange(players) != seats[:, None]
    returns, decisions = np.empty(0), 0
    while decisions < MOST_DECISIONS:
        batch.deal_from(seed_states(_SEED + len(returns), DEALS_PER_ROUND).repeat(players))
        by_game, made = _play(lineup, seats)
        returns, decisions = np.append(returns, by_game.reshape(-1, players).mean(1)), decisions + made
        if abs(returns.mean()) >= CLEAR * max(returns.std(), LEAST_SPREAD) / np.sqrt(len(returns)):
            break
    return bool(returns.mean() < -1e-6)  # an exact draw can round to a little less


def _play(lineup: Lineup, seats: Array) -> tuple[Array, int]:
    """The return of each game's seat, and the decisions that the games took."""
    batch, rows = lineup.batch, np.arange(len(seats))
    returns, decisions = batch.rewards[rows, seats].astype(np.float64), int(batch.done.sum())
    for _ in lineup.play(~batch.done):
        returns, decisions = returns + batch.rewards[rows, seats], decisions + batch.size
    return returns, decisions
