"""The states that fit a seat's history, or the reason why none does."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from frog_agents.belief.model import Model
from frog_agents.belief.tracking import ROOM, Coverage, Track, Tracker
from frog_envs import FrogError, Game, State
from frog_envs.engine.structs import Array
from frog_envs.errors import close_name, shown
from frog_envs.prompts import tidy_name
from frog_envs.worlds.listing import Worlds, state_after, steps_by_name
from frog_envs.worlds.thinning import merged
from frog_pickles import portable

FEWEST_DRAWS = 250  # weighing fewer by a policy would add a bias


@portable
@dataclass(frozen=True, eq=False)
class Beliefs:
    """What the game may be, for all that one seat knows.

    Attributes:
        states: Different states, with whole histories, that look the same to the seat; the likeliest first.
        weights: Their probabilities, which sum to 1.
        exact: Whether these are all such states. Otherwise they are a weighted sample.
    """

    states: list[State] = field(repr=False)
    weights: Array
    exact: bool


def believed(
    game: Game, history: Sequence[str], seat: int, model: Model | None, samples: int, rng: np.random.Generator
) -> Beliefs:
    names = checked_names(game, history)

    def followed(model: Model | None) -> Track:
        tracker = Tracker(game, model, rng, max(samples, FEWEST_DRAWS), max(samples, ROOM))
        return tracker.follow([(0, seat)], [names])[0]

    def cut(worlds: Worlds) -> Worlds:
        return merged(worlds, samples, rng)[0] if worlds.size > samples else worlds

    track = followed(model)
    if not track.worlds.size:
        raise _lost(track, model if model and followed(None).worlds.size else None)
    # Who saw what may be evidence too. Only Python can tell, and slowly, so a sample is tried first.
    worlds, sample = track.worlds, cut(track.worlds)
    states = [state_after(game, steps) for steps in sample.steps]
    if any(state.history_for(seat) != names for state in states):
        worlds = _looking_alike(game, worlds, names, seat)
        sample = cut(worlds)
        states = [state_after(game, steps) for steps in sample.steps]
    order = np.argsort(-sample.weights, kind="stable")
    is_exact = track.coverage is Coverage.HISTORIES and sample is worlds
    return Beliefs([states[row] for row in order], sample.weights[order], is_exact)


def checked_names(game: Game, history: Sequence[str]) -> list[str]:
    if not (isinstance(history, list | tuple) and all(isinstance(name, str) for name in history)):
        raise FrogError(f"history must be a list of names, as history_for(seat) gives, not {shown(history)}")
    names, known = [tidy_name(name) for name in history], steps_by_name(game)
    for place, name in enumerate(names):
        if name not in known:
            hint = f"; did you mean {nearest!r}?" if (nearest := close_name(name, list(known))) else ""
            raise FrogError(f"{_step(names, place)} is no move or outcome of {game!r}{hint}")
    return names


def _looking_alike(game: Game, worlds: Worlds, names: list[str], seat: int) -> Worlds:
    seen = [state_after(game, steps).history_for(seat) for steps in worlds.steps]
    rows = np.flatnonzero([each == names for each in seen])
    if not rows.size:
        place = next(place for place, name in enumerate(names) if name != seen[0][place])
        raise FrogError(
            f"{_step(names, place)} would look like {seen[0][place]!r} to seat {seat}: "
            f"give the history_for({seat}) of a state"
        )
    return worlds.chosen(rows, worlds.weights[rows])


def _lost(track: Track, blamed: Model | None) -> FrogError:
    step = _step(track.history, track.worlds.length - 1)
    cause = (
        f"if the other seats play as {shown(blamed.player.name)}" if blamed else "after the steps before it"
    )
    is_whole = blamed is None or blamed.goes_by_position or track.coverage is Coverage.HISTORIES
    if is_whole and track.coverage is not Coverage.SAMPLE:
        return FrogError(f"{step} cannot happen for seat {track.seat} {cause}")
    return FrogError(
        f"{step} cannot happen {cause} in any world that was sampled: "
        "it is impossible, or so unlikely that it needs more samples"
    )


def _step(names: Sequence[str], place: int) -> str:
    return f"step {place + 1} of the history, {shown(names[place])},"
