"""A game's tree in sequence form: all that CFR and a best response need of it."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from frog_agents.core import steps
from frog_agents.solving.information_sets import InformationSets
from frog_envs import CHANCE, Game, State
from frog_envs.engine.structs import Array

WORK_PER_THREAD = 200_000  # endings; fewer would not repay the waking of a thread


class SequenceForm(NamedTuple):
    """Indices are unsigned, which spares compiled code a test for negative ones."""

    firsts: Array  # as in `InformationSets`
    parents: Array  # the sequence that leads to each information set
    entries: Array  # where each sequence's endings start in the next two arrays
    others: Array  # the other seats' sequences at an ending
    payoffs: Array  # the seat's own there, times chance's probability


class Territory(NamedTuple):
    """One seat's information sets, as spans. No two branches hang from one sequence of the trunk."""

    trunk: tuple[int, int]
    branches: list[tuple[int, int]]


@dataclass(frozen=True, eq=False)
class Tree:
    """All that a walk has found.

    Attributes:
        territories: By seat.
        trail: The examples of `ledger`.
        examples: For each information set, the one of its histories that the walk met first.
    """

    game: Game
    histories: int
    is_constant_sum: bool
    sets: InformationSets
    form: SequenceForm
    territories: list[Territory]
    trail: Array
    examples: Array

    def positions(self, indices: Array) -> Array:
        """The positions of these information sets' examples."""
        chains = [self.examples[indices]]
        while chains[-1].any():
            chains.append(self.trail["parent"][chains[-1]])
        positions = steps.take(self.game.engine.opening, np.zeros(len(indices), int))
        packed = positions.view(f"V{positions.itemsize}")
        for examples in reversed(chains[:-1]):
            rows = np.flatnonzero(examples)
            moved = steps.after(self.game, steps.take(positions, rows), self.trail["choice"][examples[rows]])
            packed[rows] = moved.view(packed.dtype)
        return positions

    def state(self, index: int) -> State:
        """An information set's example."""
        example, choices, state = self.examples.item(index), [], self.game.new_state()
        while example:
            example, choice = self.trail.item(example)
            choices.append(choice)
        for choice in reversed(choices):
            if state.player == CHANCE:
                state.play_step(self.game.engine.num_moves + choice)
            else:
                state.play_action(choice)
        return state

    def following(self, sequences: Array) -> tuple[Array, Array]:
        """The information sets next after these sequences, and which of them leads to each."""
        order, starts = self._by_parent
        counts = starts[sequences + 1] - starts[sequences]
        return order[spans(starts[sequences], counts)], np.repeat(np.arange(len(sequences)), counts)

    @cached_property
    def _by_parent(self) -> tuple[Array, Array]:
        counts = np.bincount(self.form.parents, minlength=len(self.sets.moves))
        return self.form.parents.argsort(kind="stable"), np.concatenate([[0], counts.cumsum()])

    def sequences(self, indices: Array) -> Array:
        """Those of these information sets, in order."""
        firsts = self.form.firsts.view(np.int32)
        return spans(firsts[indices], firsts[indices + 1] - firsts[indices])


def spans(starts: Array, sizes: Array) -> Array:
    """Ranges of these starts and sizes, joined."""
    return np.repeat(starts + sizes - sizes.cumsum(), sizes) + np.arange(sizes.sum())
