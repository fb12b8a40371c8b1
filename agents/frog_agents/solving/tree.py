"""A game's tree in sequence form, arranged so that threads can share the passes over it."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from frog_agents.core import steps
from frog_agents.solving.information_sets import InformationSets
from frog_agents.solving.ledger import NONE
from frog_envs import CHANCE, Game, State
from frog_envs.engine.compiler import compiled
from frog_envs.engine.structs import Array

_WORK_PER_BRANCH = 200_000  # endings and sequences; less would not repay the waking of a thread
_MOST_BRANCHES = 256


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
    is_zero_sum: bool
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


def arranged(
    game: Game,
    histories: int,
    tokens: list[str],
    views: Array,
    information_sets: Array,
    moves: Array,
    examples: Array,
    blocks: list[tuple[Array, Array]],
) -> Tree:
    """The tree from a finished ledger. It empties `blocks` as it goes, to save memory."""
    players, work = game.players, sum(len(block) for block, _ in blocks) + len(moves)
    order, territories = _divided(information_sets, players, min(work // _WORK_PER_BRANCH, _MOST_BRANCHES))
    sets = steps.take(information_sets, order)
    firsts = np.concatenate([[players], sets["size"]]).cumsum().astype(np.uint32)
    former = np.concatenate([np.arange(players), spans(sets["first"], sets["size"])])
    renumbered = np.empty(len(moves), np.uint32)
    renumbered[former] = np.arange(len(moves), dtype=np.uint32)
    is_zero_sum = all(_sum_to_zero(payoffs) for _, payoffs in blocks)
    form = SequenceForm(firsts, renumbered[sets["parent"]], *_by_sequence(blocks, renumbered, players))
    named = InformationSets(
        tokens, views["parent"].copy(), views["token"].copy(), sets["view"].copy(), firsts, moves[former]
    )
    return Tree(game, histories, is_zero_sum, named, form, territories, examples, sets["example"].copy())


def _sum_to_zero(payoffs: Array) -> bool:
    return bool((abs(sum(payoffs.T)) <= 1e-9 * abs(payoffs[:, 0])).all())


def _divided(sets: Array, players: int, wanted: int) -> tuple[Array, list[Territory]]:
    """An order for the information sets, with about `wanted` branches for each seat."""
    parts = np.zeros(len(sets), np.uint16)  # 0 for the trunk
    if wanted > 1:
        owners = np.concatenate([[NONE] * players, np.arange(len(sets))]).astype(np.int32)
        above = np.repeat(owners, np.concatenate([[1] * players, sets["size"]]))[sets["parent"]]
        grain = int(sets["size"].sum()) // (players * wanted) + 1
        _find_branches(above, sets["size"].copy(), grain, np.zeros_like(parts), parts)
    count = int(parts.max()) + 1
    keys = sets["seat"].astype(np.uint16) * np.uint16(count) + parts
    bounds = [*pairwise([0, *np.bincount(keys, minlength=players * count).cumsum().tolist()])]
    seats = (bounds[seat * count : (seat + 1) * count] for seat in range(players))
    territories = [Territory(trunk, [each for each in rest if each[0] < each[1]]) for trunk, *rest in seats]
    return keys.argsort(kind="stable"), territories


@compiled
def _find_branches(above: Array, sizes: Array, grain: int, below: Array, parts: Array) -> None:
    """The trunk ends with the first information sets that have at most `grain` sequences from there on."""
    for index in range(above.size - 1, -1, -1):
        if above[index] != NONE:
            sizes[above[index]] += sizes[index]
    filled = 0
    for index in range(above.size):
        if above[index] != NONE and sizes[above[index]] <= grain:
            parts[index] = below[index] = below[above[index]]
        elif sizes[index] <= grain:
            below[index] = 1 + filled // grain
            filled += sizes[index]


def _by_sequence(blocks: list[tuple[Array, Array]], renumbered: Array, players: int) -> tuple[Array, ...]:
    """A counting sort: the last three arrays of `SequenceForm`."""
    entries = np.zeros(len(renumbered) + 1, np.int64)
    for block in blocks:
        _count(*block, renumbered, entries)
    np.cumsum(entries, out=entries)
    others, payoffs = np.empty((entries[-1], players - 1), np.uint32), np.empty(entries[-1])
    while blocks:
        _place(*blocks.pop(), entries, others, payoffs)
    return entries.view(np.uint64), others, payoffs


@compiled
def _count(sequences: Array, earned: Array, renumbered: Array, counts: Array) -> None:
    for ending in range(len(sequences)):
        for seat in range(sequences.shape[1]):
            sequences[ending, seat] = renumbered[sequences[ending, seat]]
            counts[sequences[ending, seat]] += earned[ending, seat] != 0


@compiled
def _place(sequences: Array, earned: Array, entries: Array, others: Array, payoffs: Array) -> None:
    """Each sequence's entry moves back from the end of its endings to their start."""
    for ending in range(len(sequences)):
        for seat in range(sequences.shape[1]):
            if earned[ending, seat] != 0:
                entries[sequences[ending, seat]] -= 1
                entry = entries[sequences[ending, seat]]
                payoffs[entry] = earned[ending, seat]
                for other in range(others.shape[1]):
                    others[entry, other] = sequences[ending, other + (other >= seat)]
