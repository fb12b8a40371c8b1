"""Turns a walk's ledger into a tree, in an order that lets threads share the passes over it."""

from itertools import pairwise

import numpy as np

from frog_agents.core import steps
from frog_agents.solving.information_sets import InformationSets
from frog_agents.solving.ledger import NONE, Tally
from frog_agents.solving.tree import WORK_PER_THREAD, SequenceForm, Territory, Tree, spans
from frog_envs import Game
from frog_envs.engine.compiler import compiled
from frog_envs.engine.structs import Array
from frog_envs.rewards import largest_return

_MOST_BRANCHES = 256


def arranged(
    game: Game,
    tally: Tally,
    tokens: list[str],
    views: Array,
    information_sets: Array,
    moves: Array,
    examples: Array,
    blocks: list[tuple[Array, Array]],
) -> Tree:
    """The tree from the written part of each table. It empties `blocks` as it goes, to save memory."""
    # The order must follow from the rules alone, so that a policy fits the tree of any reward. The endings in
    # `blocks` do not, as those worth nothing are left out. About half of all histories are endings.
    players, branches = game.players, min(int(tally.histories) // 2 // WORK_PER_THREAD + 1, _MOST_BRANCHES)
    order, territories = _divided(information_sets, players, branches)
    sets = steps.take(information_sets, order)
    firsts = np.concatenate([[players], sets["size"]]).cumsum().astype(np.uint32)
    former = np.concatenate([np.arange(players), spans(sets["first"], sets["size"])])
    renumbered = np.empty(len(moves), np.uint32)
    renumbered[former] = np.arange(len(moves), dtype=np.uint32)
    form = SequenceForm(firsts, renumbered[sets["parent"]], *_by_sequence(blocks, renumbered, players))
    named = InformationSets(
        tokens, views["parent"].copy(), views["token"].copy(), sets["view"].copy(), firsts, moves[former]
    )
    is_constant_sum = bool(tally.highest_sum - tally.lowest_sum <= 1e-9 * largest_return(game))
    return Tree(
        game,
        int(tally.histories),
        is_constant_sum,
        named,
        form,
        territories,
        examples,
        sets["example"].copy(),
    )


def _divided(sets: Array, players: int, wanted: int) -> tuple[Array, list[Territory]]:
    """An order for the information sets, with about `wanted` branches for each seat."""
    parts = np.zeros(len(sets), np.uint16)  # 0 for the trunk
    owners = np.repeat(np.arange(len(sets), dtype=np.int32), sets["size"])
    above = np.concatenate([np.full(players, NONE, np.int32), owners])[sets["parent"]]
    grain = len(owners) // (players * wanted) + 1 if wanted > 1 else 0  # which leaves all in the trunk
    _find_branches(above, sets["size"].copy(), grain, np.zeros_like(parts), parts)
    count = int(parts.max(initial=0)) + 1
    keys = sets["seat"].astype(np.uint16) * np.uint16(count) + parts
    bounds = [*pairwise([0, *np.bincount(keys, minlength=players * count).cumsum().tolist()])]
    seats = (bounds[seat * count : (seat + 1) * count] for seat in range(players))
    territories = [Territory(trunk, [each for each in rest if each[0] < each[1]]) for trunk, *rest in seats]
    return keys.argsort(kind="stable"), territories


@compiled
def _find_branches(above: Array, sizes: Array, grain: int, below: Array, parts: Array) -> None:
    """The trunk ends with the first information sets that have at most `grain` sequences from there on.

    `above` is the information set before each, and `below` gets the branch of those after it.
    """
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
