"""Gives compiled code the answers of a game's Python methods: who witnesses a step, and what is revealed.

Python is asked once for each *case*: the values of those fields of the position that the method read. The
answers form a decision tree for each question, whose inner nodes test one word of the position's bytes.
Two positions reach the same answer only if they agree in all that the method read, so it is exact.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Any, NamedTuple, Protocol

import numpy as np

from frog_envs import Game
from frog_envs.engine.compiler import compiled
from frog_envs.engine.generator import wraps_around
from frog_envs.engine.structs import Array, new_structs

WITNESSES = 0  # a question. Whether step s is revealed is question REVEALS + s
REVEALS = 1
UNKNOWN = -1
_SLOT_BITS = 20
_MAX_NODES = 2 ** (_SLOT_BITS - 1)


class Branch(Protocol):
    node: Annotated[int, np.int32]
    child: Annotated[int, np.int32]  # 0 in an empty slot
    value: int


class Cases(NamedTuple):
    nodes: Array  # the word to test plus 1, or -1 less the answer, or 0; question q starts at node q
    branches: Array  # a hash table, which compares whole keys


@compiled
def answer(cases: Cases, words: Array, question: int) -> int:
    """A set of seats as bits, or 1 for yes and 0 for no, or UNKNOWN."""
    node = question
    while cases.nodes[node] > 0:
        node = _branch(cases.branches, node, words[cases.nodes[node] - 1]).child
        if node == 0:
            return UNKNOWN
    return -1 - cases.nodes[node]


@compiled
@wraps_around
def _branch(branches: Array, node: int, value: int) -> Any:
    """The slot of this branch, or the empty one where it belongs."""
    mixed = (np.uint64(np.int64(value)) + np.uint64(node * 1_000_003)) * np.uint64(0x9E3779B97F4A7C15)
    slot = np.int64(mixed >> np.uint64(64 - _SLOT_BITS))
    while branches[slot].child != 0 and (branches[slot].node != node or branches[slot].value != value):
        slot = (slot + 1) % branches.size
    return branches[slot]


@compiled
def _note(cases: Cases, used: int, words: Array, question: int, read: Array, given: int) -> int:
    """Returns the nodes now in use, or 0 if the case does not fit the tree or its room."""
    node = question
    for word in read:
        if used >= _MAX_NODES or (cases.nodes[node] != 0 and cases.nodes[node] != word + 1):
            return 0
        cases.nodes[node] = word + 1
        branch = _branch(cases.branches, node, words[word])
        if branch.child == 0:
            branch.node, branch.value, branch.child = node, words[word], used
            used += 1
        node = branch.child
    cases.nodes[node] = -1 - given
    return used


class Witnessing:
    """Asks a game about some positions, and keeps the answers in `cases`.

    Attributes:
        words: Each position's bytes, as whole numbers.
    """

    def __init__(self, game: Game, positions: Array) -> None:
        self._game, self._positions = game, positions
        size = math.gcd(positions.itemsize, 8)
        self.words = positions.view(f"i{size}").reshape(len(positions), -1)
        self._words_of = {
            name: range(start // size, -(-(start + kind.itemsize) // size))
            for name, (kind, start, *_) in (positions.dtype.fields or {}).items()
        }
        self._unwatchable: set[int] = set()
        self._forget()

    def _forget(self) -> None:
        self.cases = Cases(np.zeros(_MAX_NODES, np.int32), new_structs(Branch, 2**_SLOT_BITS))
        self._used = REVEALS + len(self._game.engine.step_names)

    def learn(self, row: int, question: int) -> None:
        given = self._ask(self._positions[row], question)
        fields = self._fields_read(self._positions[row], question, given)
        read = np.array([*dict.fromkeys(word for name in fields for word in self._words_of[name])], np.int64)
        while not (used := _note(self.cases, self._used, self.words[row], question, read, given)):
            self._forget()
        self._used = used

    def _ask(self, position: Any, question: int) -> int:
        if question == WITNESSES:
            return sum(1 << int(seat) for seat in self._game.step_witnesses(position))
        return int(bool(self._game.reveals(position, self._game.engine.step_names[question - REVEALS])))

    def _fields_read(self, position: Any, question: int, given: int) -> list[str]:
        """All of them, for a method that needs the real struct, as one that calls compiled code does."""
        read: list[str] = []

        def field(name: str) -> Any:
            read.append(name)
            return position[name]

        if question not in self._unwatchable:
            with suppress(Exception):
                if self._ask(_watched(field), question) == given and set(read) <= set(self._words_of):
                    return read
            self._unwatchable.add(question)
        return list(self._words_of)


def _watched(field: Callable[[str], Any]) -> Any:
    """Stands in for a position. It has no members of its own that could hide a field."""
    return type("Watched", (), dict.fromkeys(("__getattribute__", "__getitem__"), staticmethod(field)))()
