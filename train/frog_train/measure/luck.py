"""Takes the luck out of a match's results. docs/luck.md has the method."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from frog_agents.core.random_agent import RandomAgent
from frog_agents.core.steps import Ply, joined, take, views, walk
from frog_agents.luck import ValueFunction
from frog_agents.luck.accounting import chance_luck, step_luck
from frog_envs.engine.structs import CHANCE, Array

STEPS_AT_ONCE = 2048
FOLDS = 10
RIDGE = 0.2  # about one game's squared luck; it keeps a weight near 0 until there is evidence


def luck_by_game(
    values: ValueFunction, generator_states: Array, actions: Array, seats: Array, agents: Sequence[Any]
) -> Array:
    """The luck of each game's `seats`, in two columns: from chance, and from the moves of `random`.

    The games are played again from their first generator states, with their rows of `actions`.
    """
    game, made = values.game, np.zeros(len(seats), np.int64)
    luck = np.zeros((len(seats), 2, game.players))
    # A subclass may sample otherwise. Trained policies' sampling holds too little luck to be worth it.
    samplers = [place for place, agent in enumerate(agents) if type(agent) is RandomAgent]

    def recorded(rows: Array, _: Array) -> Array:
        made[rows] += 1
        return actions[rows, made[rows] - 1]

    for rows, positions, choices, _ in _merged(walk(game, generator_states, recorded)):
        movers = positions["player"]
        drawn = movers == CHANCE
        np.add.at(luck[:, 0], rows[drawn], chance_luck(values, take(positions, drawn), choices[drawn]))
        sampled = ~drawn & np.isin(movers != seats[rows], samplers)
        if sampled.any():
            before = take(positions, sampled)
            _, masks = views(game, before, movers[sampled])
            uniform = masks / masks.sum(axis=1, keepdims=True)
            np.add.at(luck[:, 1], rows[sampled], step_luck(values, before, uniform, choices[sampled]))
    return luck[np.arange(len(seats)), :, seats].astype(np.float32)


def _merged(plies: Iterable[Ply]) -> Iterator[Ply]:
    """Several plies as one, as the values of a few positions take nearly as long as those of many."""
    waiting: list[Ply] = []
    for ply in plies:
        if waiting and len(waiting) * len(waiting[0].rows) >= STEPS_AT_ONCE:
            yield Ply(*map(joined, zip(*waiting, strict=True)))
            waiting = []
        waiting.append(ply)
    yield Ply(*map(joined, zip(*waiting, strict=True)))


def without_luck(shares: Array, luck: Array, games_per_deal: int) -> Array:
    """Each share less its luck, weighted by how well luck foretells results between these agents.

    A deal's weights are fitted to other deals alone, so that weighted luck still has a mean of exactly 0.
    """
    folds, adjusted = np.arange(len(shares)) // games_per_deal % FOLDS, shares.copy()
    for held_out in (folds == fold for fold in range(FOLDS)):
        if not held_out.all():
            others, results = luck[~held_out].astype(np.float64), shares[~held_out]
            spread = others.T @ others + RIDGE * np.eye(luck.shape[1])
            weights = np.linalg.solve(spread, others.T @ (results - results.mean()))
            adjusted[held_out] -= luck[held_out] @ weights
    return adjusted
