"""The information sets of a game by their histories."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from frog_agents.solving.ledger import NONE
from frog_envs.engine.structs import Array
from frog_pickles import portable

ARRAYS = ("view_parents", "view_tokens", "views", "firsts", "moves")


@portable
@dataclass(frozen=True, eq=False)
class InformationSets:
    """They are numbered seat by seat, each after those that lead to it. `ledger` defines the terms.

    Attributes:
        tokens: Each token's name. A move's token is its number.
        view_parents, view_tokens: The trie of views.
        views: By information set.
        firsts: Each one's first sequence, and then the number of sequences.
        moves: By sequence.
    """

    tokens: list[str]
    view_parents: Array
    view_tokens: Array
    views: Array
    firsts: Array
    moves: Array

    def __len__(self) -> int:
        return len(self.views)

    @property
    def players(self) -> int:
        return int(self.firsts[0])

    def sequences(self, index: int) -> slice:
        return slice(self.firsts.item(index), self.firsts.item(index + 1))

    def move_names(self, index: int) -> list[str]:
        return [self.tokens[move] for move in self.moves[self.sequences(index)].tolist()]

    def seat_and_history(self, index: int) -> tuple[int, list[str]]:
        view, names = self.views.item(index), []
        while (parent := self.view_parents.item(view)) != NONE:
            names.append(self.tokens[self.view_tokens.item(view)])
            view = parent
        return view, names[::-1]

    def having(self, history: Sequence[str]) -> list[int]:
        """Those with this history: at most one for each seat."""
        views = [self._view_of(seat, history) for seat in range(self.players)]
        return [index for view in views if view != NONE and (index := self._set_at.item(view)) != NONE]

    def _view_of(self, seat: int, history: Sequence[str]) -> int:
        (keys, order), view = self._sorted_views, seat
        for name in history:
            key = view * len(self.tokens) + self.token_of.get(name, 0)
            place = min(int(keys.searchsorted(key)), len(keys) - 1)
            if name not in self.token_of or keys.item(place) != key:
                return NONE
            view = order.item(place)
        return view

    @cached_property
    def token_of(self) -> dict[str, int]:
        return {name: token for token, name in enumerate(self.tokens)}

    @cached_property
    def _sorted_views(self) -> tuple[Array, Array]:
        keys = self.view_parents.astype(np.int64) * len(self.tokens) + self.view_tokens
        order = keys.argsort()
        return keys[order], order

    @cached_property
    def _set_at(self) -> Array:
        found = np.full(len(self.view_parents), NONE, np.int32)
        found[self.views] = np.arange(len(self))
        return found

    def normalised(self, weights: Array) -> Array:
        """A *policy*, the probability of each sequence's last move, in proportion to `weights`."""
        starts = np.concatenate([np.arange(self.players), self.firsts[:-1]])
        sizes = np.diff(starts, append=len(weights))
        weights = np.where(np.repeat(np.add.reduceat(weights, starts) > 0, sizes), weights, 1.0)
        weights /= np.repeat(np.add.reduceat(weights, starts), sizes)
        return weights

    def arrays(self) -> dict[str, Array]:
        return {name: getattr(self, name) for name in ARRAYS}

    def are_those_of(self, other: "InformationSets") -> bool:
        is_same = (np.array_equal(own, getattr(other, name)) for name, own in self.arrays().items())
        return self.tokens == other.tokens and all(is_same)

    def are_sound(self) -> bool:
        """Whether the arrays, as read from a file, fit each other."""
        if not all(
            each.ndim == 1 and each.size and each.dtype.kind in "iu" for each in self.arrays().values()
        ):
            return False
        parents, players = self.view_parents, self.players
        return bool(
            len(parents) == len(self.view_tokens)
            and (len(self.firsts), self.firsts[-1]) == (len(self) + 1, len(self.moves))
            and (self.firsts[1:] > self.firsts[:-1]).all()
            and players > 0
            and (parents[:players] == NONE).all()
            and _are_within(parents[players:], np.arange(players, len(parents)))
            and _are_within(self.view_tokens[players:], len(self.tokens))
            and _are_within(self.moves, len(self.tokens))
            and _are_within(self.views, len(parents))
        )


def _are_within(indices: Array, limits: Array | int) -> bool:
    return bool(((indices >= 0) & (indices < limits)).all())
