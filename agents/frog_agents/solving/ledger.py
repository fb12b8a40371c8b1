"""What a walk of the tree writes down.

A *view* is a history as one seat has seen it, a list of *tokens*: the numbers of the names that
`history_for` gives. Views form a trie, so two are the same only if every token is, and no hash is trusted.
An information set is a view at which the seat is to move. A *sequence* is one move at one information set,
and stands for all of the seat's moves that lead there. Sequence s is the empty one of seat s, and view s too.
"""

from typing import Annotated, NamedTuple, Protocol

import numpy as np

from frog_envs.engine.compiler import compiled
from frog_envs.engine.limits import MAX_SEATS
from frog_envs.engine.structs import Array

Index = Annotated[int, np.int32]
NONE = -1

# Why a walk has stopped.
DONE, PAUSED, ASKING, TOO_DEEP, FORGETFUL, UNSURE_OF_MOVES = range(6)
# What an ending is worth to a seat.
RETURN, MARGIN, SHARE_OF_WIN = range(3)


class View(Protocol):
    parent: Index
    token: Index
    child: Index  # the one with the highest token
    sibling: Index  # the one with the next lower token
    information_set: Index


class InformationSet(Protocol):
    seat: Index
    view: Index
    parent: Index  # the sequence that leads to it
    first: Index  # its sequences follow on from this one, in the order of their actions
    size: Index
    example: Index  # one of its histories


class Example(Protocol):
    """A history, secrets included."""

    parent: Index
    choice: Index  # an action or outcome


class Node(Protocol):
    """A history on the way from the opening to where the walk stands."""

    left: int  # its steps still to be walked; NONE until they are listed
    probability: float  # chance's part in reaching it
    total_weight: float
    witnesses: int  # the seats that see the next step, as bits
    first: int  # its information set's first sequence
    example: int
    step: int  # the one that led here
    choice: int
    secret: int  # the depth of the latest step so far that a seat missed, or 0
    revealed: int  # the depth at which `step` was revealed, if that is not below the walk's
    views: Annotated[Array, np.int32, MAX_SEATS]
    sequences: Annotated[Array, np.int32, MAX_SEATS]


class Tally(Protocol):
    depth: int
    question: int  # while ASKING
    worth: int
    lowest_sum: float  # of the seats' payoffs at an ending
    highest_sum: float
    histories: int
    views: int  # this and the next three: the entries written in each table
    information_sets: int
    moves: int
    examples: int
    endings: int  # in the present block


class Path(NamedTuple):
    """Each array has a row for each depth."""

    nodes: Array
    positions: Array
    words: Array  # the positions as `witnessing` reads them
    choices: Array
    weights: Array
    mask: Array  # scratch, of one row


class Ledger(NamedTuple):
    tally: Array
    veiled: Array  # each step's token for a seat that misses it; to the others it is the step itself
    views: Array
    information_sets: Array
    moves: Array  # by sequence
    examples: Array
    ending_sequences: Array  # by ending and seat
    ending_payoffs: Array  # times chance's probability


@compiled
def view_after(views: Array, tally: Tally, parent: int, token: int, guess: int) -> int:
    """A view's child, made if it is new. The search starts at `guess` if that is a sibling on the way."""
    before = NONE
    at = guess if views[guess].parent == parent and views[guess].token >= token else views[parent].child
    while at != NONE and views[at].token > token:
        before, at = at, views[at].sibling
    if at != NONE and views[at].token == token:
        return at
    new = views[tally.views]
    new.parent, new.token, new.child, new.sibling, new.information_set = parent, token, NONE, at, NONE
    if before == NONE:
        views[parent].child = tally.views
    else:
        views[before].sibling = tally.views
    tally.views += 1
    return tally.views - 1
