"""Positions that the seat to move cannot tell from the real one. None is drawn from the real secrets."""

import numpy as np

from frog_agents.belief.recalling import recalled
from frog_agents.core.game_agents import agents_of, kernels_for
from frog_agents.core.steps import joined, take
from frog_envs import State
from frog_envs.engine.generator import new_generators
from frog_envs.engine.structs import Array

REPLAYS = 100


def imagined_worlds(state: State, count: int, rng: np.random.Generator) -> Array | None:
    """`count` positions, or None if a game that cannot deal its secrets gave none by replaying."""
    game, seen = state.game, state.observe(state.player)
    if not agents_of(game).belief:
        return _by_replaying(state, count, rng)
    observations = seen["observation"][None]
    worlds = take(recalled(game, observations), np.zeros(count, int))
    generators = new_generators(rng.bit_generator.random_raw(count))
    kernels_for(game, "frog_agents.belief.kernels").deal_secrets(
        game.engine.setups, observations, worlds, generators
    )
    return worlds


def _by_replaying(state: State, count: int, rng: np.random.Generator) -> Array | None:
    """Plays the seat's own history again with other secrets, and keeps the games that look the same to it."""
    seat = state.player
    history, seen = state.history_for(seat), state.observe(seat)
    kept, weights = [], []
    for _ in range(REPLAYS if any(name.endswith("?") for name in history) else 1):
        world = state.rewound()
        weight = _replay(world, history, rng)
        looks = world.observe(seat)
        if weight and world.player == seat and all(np.array_equal(looks[key], seen[key]) for key in seen):
            kept.append(world.positions)
            weights.append(weight)
    if not kept:
        return None
    return take(joined(kept), rng.choice(len(kept), count, p=np.array(weights) / sum(weights)))


def _replay(world: State, history: list[str], rng: np.random.Generator) -> float:
    """Draws each hidden outcome anew. Returns how likely the seen ones then were: 0 if one is impossible."""
    weight = 1.0
    for name in history:
        chances = world.chances() or dict.fromkeys(world.legal_moves(), 1.0)
        kind = name.removesuffix(" ?")
        fitting = {
            each: chance
            for each, chance in chances.items()
            if (each.split()[0] == kind if kind != name else each == name)
        }
        if not fitting:
            return 0.0
        total = sum(fitting.values())
        place = int(np.searchsorted(np.cumsum(list(fitting.values())), rng.random() * total))
        world.play(list(fitting)[min(place, len(fitting) - 1)])
        weight *= total
    return weight
