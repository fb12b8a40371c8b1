"""Lists the worlds that fit a history, one step at a time. docs/beliefs.md has the method."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple, Self

import numpy as np

from frog_envs.engine.structs import Array
from frog_envs.game import Game
from frog_envs.state import State

NO_ACTION = -1  # for a step of chance's


class Worlds(NamedTuple):
    """Whole histories of one length, with a row for each."""

    steps: Array
    positions: Array  # where they lead
    weights: Array
    memories: Array  # by seat: what a policy with memory has made of that seat's turns

    @classmethod
    def at_start(cls, game: Game, memory_size: int = 0) -> Self:
        memories = np.zeros((1, game.players, memory_size), np.float32)
        return cls(np.zeros((1, 0), np.int32), game.engine.opening.copy(), np.ones(1), memories)

    @property
    def size(self) -> int:
        return len(self.weights)

    @property
    def length(self) -> int:
        return self.steps.shape[1]

    def chosen(self, rows: Array, weights: Array) -> "Worlds":
        """Copies of these rows, with new weights that are scaled to sum to 1."""
        steps, positions, _, memories = (each.take(rows, axis=0) for each in self)
        return Worlds(steps, positions, weights / weights.sum(), memories)

    def drawn(self, count: int, rng: np.random.Generator) -> "Worlds":
        """`count` worlds of equal weight, spread evenly over these."""
        return self.chosen(stratified(self.weights, count, rng), np.ones(count))


class Branches(NamedTuple):
    """The ways in which some worlds can go on by one step."""

    parents: Array  # each one's world
    steps: Array
    actions: Array  # as the seat that moves sees the step
    weights: Array


def stratified(weights: Array, count: int, rng: np.random.Generator) -> Array:
    """Rows in proportion to their weights, one from each of `count` equal stretches.

    Each has a random offset of its own: with one for all, they would beat against a list's regular pattern.
    """
    bounds = weights.cumsum()
    return bounds[:-1].searchsorted((np.arange(count) + rng.random(count)) * bounds[-1] / count, "right")


@lru_cache(maxsize=64)
def steps_by_name(game: Game) -> dict[str, Array]:
    """The steps that each name in a seat's history may stand for: one, or several if it is `draw ?`."""
    veiled = np.array(game.engine.veiled_names)
    secrets = {str(name): np.flatnonzero(veiled == name) for name in np.unique(veiled)}
    return secrets | {name: np.array([step]) for name, step in game.engine.step_of.items()}


def branches(game: Game, worlds: Worlds, name: str, seat: int) -> Branches:
    """The steps that the seat may be told of by this name, weighted by chance alone."""
    steps = steps_by_name(game)[name]
    weights, actions = _weighed(game, worlds, steps[None].repeat(worlds.size, axis=0))
    if name not in game.engine.step_of:
        weights[worlds.positions["player"] == seat] = 0  # no move is a secret from its mover
    weights *= worlds.weights[:, None]
    parents, columns = np.nonzero(weights)
    return Branches(parents, steps[columns], actions[parents, columns], weights[parents, columns])


def given_branches(game: Game, worlds: Worlds, steps: Array) -> Branches:
    """One step for each world, which was drawn with chance's probability, and so adds no weight."""
    actions = _weighed(game, worlds, steps[:, None].copy())[1][:, 0]
    return Branches(np.arange(worlds.size), steps, actions, worlds.weights.copy())


def _weighed(game: Game, worlds: Worlds, steps: Array) -> tuple[Array, Array]:
    probabilities, actions = np.empty(steps.shape), np.empty_like(steps)
    _kernels(game).weigh(game.engine.setups, worlds.positions, steps, probabilities, actions)
    return probabilities, actions


def grown(game: Game, worlds: Worlds, ways: Branches) -> Worlds:
    """A world for each branch that has any weight."""
    kept = np.flatnonzero(ways.weights)
    children = worlds.chosen(ways.parents[kept], ways.weights[kept])
    steps = np.column_stack([children.steps, ways.steps[kept].astype(np.int32)])
    _kernels(game).play(game.engine.setups, children.positions, steps, worlds.length)
    return children._replace(steps=steps)


def positions_after(game: Game, steps: Array) -> Array:
    """Where each row of steps leads."""
    positions = game.engine.opening.take(np.zeros(len(steps), np.int64))
    _kernels(game).play(game.engine.setups, positions, steps, 0)
    return positions


def state_after(game: Game, steps: Sequence[int] | Array) -> State:
    state = game.new_state()
    for step in np.asarray(steps).tolist():
        state.play_step(step)
    return state


def _kernels(game: Game) -> Any:
    return game.engine.specialise("frog_envs.worlds.kernels")
