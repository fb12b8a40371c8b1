"""Brings objects that were pickled with an earlier layout up to date. `frog_pickles.homes` names these.

Each function takes a new, empty object, and the attributes that its pickle holds.
"""

from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from frog_agents.core.game_agents import OWN
from frog_agents.gym.games import LearnerGames
from frog_agents.gym.members import ManyViews
from frog_agents.gym.opponents import ViewPool
from frog_agents.networks.agent import Policy
from frog_agents.networks.checkpoint import Architecture, Checkpoint

Attributes = dict[str, Any]


def policy_agent(agent: Any, old: Attributes) -> None:
    """The old agent held a torch network with other layers than today's. Only the weights carry over."""
    network, game = old.pop("network"), old["game"]
    weights = {name: tensor.cpu().numpy() for name, tensor in network.state_dict().items()}
    saved = Checkpoint(Path("the pickle"), game, Architecture(OWN, network.settings), weights)
    vars(agent).update(old, policy=Policy(game, saved))


def counts(module: Any, old: Attributes) -> None:
    """It made Flip Over Frog's counts itself, and holds nothing that does not follow from the rules."""
    board = old["board"]
    module.__init__(old["game"], "lookahead" in board.dtype.names and bool(board["lookahead"][0]))
    module.to(old["_buffers"]["table_units"].device)


def single_view(view: Any, old: Attributes) -> None:
    """The old view held a batch of one game, where today's holds a `State`."""
    tables = _tables(old)
    view.__init__(tables.game, tables._lineup.agents, **_arguments(tables))
    del old["render_mode"]
    vars(view).update(old)
    _restore_pool(view._pool, tables)
    view._pool._rng, batch = tables._lineup._rng, tables._batch
    view._state, view._generators, view._draws = batch.state(0), batch._generators, int(tables._luck[0])
    view._seat, seating = int(tables.seats[0]), tables._lineup.seating[0].tolist()
    view._seated = {seat: view._pool.players[index] for seat, index in enumerate(seating) if index >= 0}
    view._is_seeded, view._is_ready, view._has_ended = True, bool(tables._ready[0]), bool(tables.ended[0])
    if view._has_ended or view._state.is_over:
        view._payoff = float(tables._payoffs[0])


def vector_view(view: Any, old: Attributes) -> None:
    sb3_view(view, old)
    view._spec, view.copy, view.observation_mode = vars(view).pop("spec", None), True, "same"


def sb3_view(view: Any, old: Attributes) -> None:
    tables = _tables(old)
    games = LearnerGames(tables.game, tables.size, opponent=tables._lineup.agents, **_arguments(tables))
    games.arguments["opponent"] = tables._lineup._given
    games.opponents.leave(np.arange(tables.size))  # which seats the pool in the lineup
    _restore_pool(games.opponents._pools[0], tables)
    lineup = games.opponents.lineup
    lineup.batch = games._batch = tables._batch
    lineup.seating, lineup._rng = tables._lineup.seating, tables._lineup._rng
    games.seats, games._draws, games._payoffs = tables.seats, tables._luck, tables._payoffs
    games.done, games._terminated, games._ready = tables.ended, tables.ended.copy(), tables._ready
    games._seeded[:] = True
    ManyViews.__init__(view, games)
    vars(view).update(old)


def _tables(old: Attributes) -> Any:
    """What held a view's games. Its lineup loads as today's class, whose properties would hide its fields."""
    tables = old.pop("_tables")
    tables._lineup = SimpleNamespace(**vars(tables._lineup))
    return tables


def _arguments(tables: Any) -> Attributes:
    return {
        "seat": tables._seat,
        "reward": "margin" if tables._margin else "win",
        "on_illegal": "forfeit" if tables._forfeits else "raise",
        "render_mode": tables.render_mode,
    }


def _restore_pool(pool: ViewPool, tables: Any) -> None:
    """Give a pool of the pickled agents their names, and the instances that sit in games."""
    lineup = tables._lineup
    pool.given, pool.names = lineup._given, lineup.names
    for (index, row, seat), instance in lineup._instances.items():
        pool.players[index]._instances[row, seat] = instance
