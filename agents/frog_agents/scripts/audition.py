"""Tells which of two scripts plays better under some rules, from seeded games between them."""

import numpy as np

from frog_agents.core.agent import BuiltInAgent
from frog_envs import Batch
from frog_envs.engine.generator import seed_states
from frog_envs.engine.structs import Array

DEALS_PER_ROUND = 200
MOST_DECISIONS = 2_000_000  # in all the games, finished ones too: about a second's worth
CLEAR = 3.5  # standard errors
LEAST_SPREAD = 0.3  # a few deals that all come out level prove little
_SEED = 0xA0D1


def is_outplayed(agent: BuiltInAgent, rival: BuiltInAgent) -> bool:
    """Whether the agent, alone among copies of the rival, gets less than an equal share."""
    players = agent.game.players
    batch = Batch(agent.game, DEALS_PER_ROUND * players, 0, restart=False, skip_forced=True, threads=1)
    returns, decisions = np.empty(0), 0
    while decisions < MOST_DECISIONS:
        batch.deal_from(seed_states(_SEED + len(returns), DEALS_PER_ROUND).repeat(players))
        by_game, made = _play(batch, agent, rival)
        returns, decisions = np.append(returns, by_game.reshape(-1, players).mean(1)), decisions + made
        if abs(returns.mean()) >= CLEAR * max(returns.std(), LEAST_SPREAD) / np.sqrt(len(returns)):
            break
    return bool(returns.mean() < -1e-6)  # an exact draw can round to a little less


def _play(batch: Batch, agent: BuiltInAgent, rival: BuiltInAgent) -> tuple[Array, int]:
    """The agent's return in each game, in each seat by turns, and the decisions that it took."""
    rows = np.arange(batch.size)
    seats, actions = rows % batch.game.players, np.zeros(batch.size, np.int64)
    returns, decisions = batch.rewards[rows, seats].astype(np.float64), int(batch.done.sum())
    while (running := batch.player >= 0).any():
        is_agents = batch.player == seats
        for player, chosen in ((agent, is_agents), (rival, running & ~is_agents)):
            if chosen.any():
                actions[chosen] = player.act_batch(batch.observations[chosen], batch.masks[chosen])
        batch.step(actions)
        returns, decisions = returns + batch.rewards[rows, seats], decisions + batch.size
    return returns, decisions
