"""Follows what seats may believe as their games go on. docs/beliefs.md has the method."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np

from frog_agents.belief.model import Model
from frog_envs import Game
from frog_envs.engine.structs import Array
from frog_envs.worlds.listing import (
    NO_ACTION,
    Branches,
    Worlds,
    branches,
    given_branches,
    grown,
    positions_after,
)
from frog_envs.worlds.resampling import drawn_histories
from frog_envs.worlds.thinning import merged

ROOM = 2000  # worlds; a seat in two-player Flip Over Frog has at most 660 positions to tell apart
BRANCHES_PER_WORLD = 16  # of the room: any more are not played, even though many might merge

Place = tuple[int, int]  # a game's row, and a seat in it


class Coverage(Enum):
    HISTORIES = auto()  # every whole history that fits
    POSITIONS = auto()  # every position, with some of the histories that lead to it
    SAMPLE = auto()  # histories drawn at random, since there was no room for the positions


@dataclass
class Track:
    """One seat's worlds, for as much of its history as has been followed. None are left if none fitted."""

    seat: int
    history: list[str]
    worlds: Worlds
    coverage: Coverage = Coverage.HISTORIES
    drafts: Array | None = None  # in a sample, the whole history that each world keeps to

    @property
    def is_behind(self) -> bool:
        return self.worlds.size > 0 and self.worlds.length < len(self.history)


class Tracker:
    """Keeps a track for each place, so that a call pays only for the steps since the last.

    Args:
        model: How the other seats play. Without one, their moves say only that they were legal.
        samples: The histories to draw, on each call, for a track that has outgrown its room. It may be 0.
        room: The most worlds that a track lists.
        only_positions: Whether one history is enough for each position, which spares the model repeats.
    """

    def __init__(
        self,
        game: Game,
        model: Model | None,
        rng: np.random.Generator,
        samples: int,
        room: int = ROOM,
        only_positions: bool = False,
    ) -> None:
        self.game, self.model, self._rng, self._samples, self._room = game, model, rng, samples, room
        self._one_each = only_positions and (model is None or model.goes_by_position)
        self._tracks: dict[Place, Track] = {}

    def follow(self, places: Sequence[Place], histories: Sequence[Sequence[str]]) -> list[Track]:
        """Each place's track, up to the end of its `history_for`. The model is asked about all at once."""
        tracks = [self._resumed(place, list(each)) for place, each in zip(places, histories, strict=True)]
        behind = tracks
        while behind := [track for track in behind if track.is_behind]:
            ways = [self._branches(track) for track in behind]
            if self.model:
                _weigh_moves(self.model, behind, ways)
            for track, each in zip(behind, ways, strict=True):
                self._advance(track, each)
        for place, track in zip(places, tracks, strict=True):
            # Positions take most of the memory, and are soon played again.
            self._tracks[place] = replace(track, worlds=track.worlds._replace(positions=np.zeros(0)))
        return tracks

    def _resumed(self, place: Place, history: list[str]) -> Track:
        """It starts again in a new game, and wherever an earlier secret has since been revealed."""
        old, track = self._tracks.get(place), Track(place[1], history, self._start())
        if old is None or history[: len(old.history)] != old.history:
            return track
        if old.coverage is Coverage.SAMPLE:
            self._sample(track)
            return track
        positions = positions_after(self.game, old.worlds.steps)
        return replace(old, history=history, worlds=old.worlds._replace(positions=positions))

    def _start(self) -> Worlds:
        return Worlds.at_start(self.game, self.model.memory_size if self.model else 0)

    def _branches(self, track: Track) -> Branches:
        if track.drafts is not None:
            return given_branches(self.game, track.worlds, track.drafts[:, track.worlds.length])
        return branches(self.game, track.worlds, track.history[track.worlds.length], track.seat)

    def _advance(self, track: Track, ways: Branches) -> None:
        if track.drafts is not None:
            track.worlds, track.drafts = grown(self.game, track.worlds, ways), track.drafts[ways.weights > 0]
        elif worlds := self._listed(track, ways):
            track.worlds = worlds
        else:
            self._sample(track)

    def _listed(self, track: Track, ways: Branches) -> Worlds | None:
        """The worlds one step on, or None if there is no room for all their positions."""
        if np.count_nonzero(ways.weights) > BRANCHES_PER_WORLD * self._room:
            return None
        is_secret = track.history[track.worlds.length] not in self.game.engine.step_of
        worlds = grown(self.game, track.worlds, ways)
        if worlds.size <= self._room and not (self._one_each and is_secret and worlds.size):
            return worlds
        track.coverage = Coverage.POSITIONS
        worlds, has_all = merged(worlds, self._room, self._rng, self._one_each)
        return worlds if has_all else None

    def _sample(self, track: Track) -> None:
        """Start again with whole histories. Of a part of the list, few would fit what follows."""
        drawn = drawn_histories(self.game, track.history, self._samples, int(self._rng.integers(2**63)))
        track.drafts, counts = np.unique(drawn, axis=0, return_counts=True)
        track.worlds, track.coverage = self._start().chosen(np.zeros_like(counts), counts), Coverage.SAMPLE


def _weigh_moves(model: Model, tracks: Sequence[Track], ways: Sequence[Branches]) -> None:
    """Multiply each branch that is another seat's move by how likely the model was to make it."""
    questions, asking = [], []
    for track, each in zip(tracks, ways, strict=True):
        is_own = track.worlds.positions["player"][each.parents] == track.seat
        # The seat's own moves say nothing, but its memory is kept too, for those who play on from here.
        asked = np.flatnonzero((each.actions != NO_ACTION) & (~is_own | (model.memory_size > 0)))
        if asked.size:
            rows, answer_of = np.unique(each.parents[asked], return_inverse=True)
            questions.append((track.worlds, rows))
            asking.append((each, asked, answer_of, is_own[asked]))
    answers = model.ask(questions) if questions else []
    for (each, asked, answer_of, is_own), probabilities in zip(asking, answers, strict=True):
        each.weights[asked] *= np.where(
            is_own, 1, probabilities[answer_of, each.actions[asked]] + model.doubt
        )
