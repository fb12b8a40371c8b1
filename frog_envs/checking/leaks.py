"""Two games that differ only in what a seat has not seen must look the same to it."""

import random
from collections.abc import Callable, Iterator

import numpy as np

from frog_envs.checking.faults import require
from frog_envs.checking.positions import entry_name
from frog_envs.engine.structs import CHANCE
from frog_envs.game import Game
from frog_envs.state import State

_SLOW_EVERY = 8  # steps; a secret lasts for many


def paired_games(game: Game, seat: int, rng: random.Random, limit: int) -> Iterator[tuple[State, State]]:
    """Two states after each step. They share all that the seat sees, for as long as they can."""
    one, other = game.new_state(), game.new_state()
    # Secrets that often differ soon leave a rival no move that both of its hands allow.
    rate = rng.choice((1.0, 0.4, 0.15))
    for _ in range(limit):
        # The final results are public, so only endings that share them need look alike.
        if one.player != other.player or (one.is_over and one.results(False) != other.results(False)):
            return
        yield one, other
        steps = one.legal_steps(), other.legal_steps()
        shared = sorted({*steps[0]} & {*steps[1]})
        if is_secret(one, seat) and is_secret(other, seat) and (not shared or rng.random() < rate):
            chosen = [rng.choice(each) for each in steps]
        elif shared:
            chosen = [rng.choice(shared)] * 2
        else:
            return
        one.play_step(chosen[0])
        other.play_step(chosen[1])


def is_secret(state: State, seat: int) -> bool:
    return not state.is_over and seat not in state.game.step_witnesses(state.position)


def _require_same_first_word(state: State, seat: int) -> None:
    """Secret steps that are told in different ways are no secret. A move may be revealed at once."""
    game, is_chance, told = state.game, state.player == CHANCE, set()
    for step in state.legal_steps():
        if not is_chance:
            after = state.copy()
            after.play_step(step)
            if game.reveals(after.position, game.engine.step_names[step]):
                continue
        told.add(game.engine.veiled_names[step].split()[0])
    kind = "outcome" if is_chance else "move"
    require(len(told) <= 1, f"seat {seat} is told a secret {kind}'s first word, here one of {sorted(told)}")


def look_alike(one: State, other: State, seat: int) -> bool:
    """Returns whether the two differed, in secrets alone."""
    if is_secret(one, seat):
        _require_same_first_word(one, seat)
    if one.steps() == other.steps():
        return False
    shown = _first_difference(one, other, seat)
    if shown and one.history_for(seat) != other.history_for(seat):
        return False  # the rules have revealed it
    swaps = [f"{b!r} for {a!r}" for a, b in zip(one.history, other.history, strict=True) if a != b]
    require(not shown, f"seat {seat} is shown a secret: its {shown} changes with {' and '.join(swaps[:4])}")
    return True


def _first_difference(one: State, other: State, seat: int) -> str:
    seen, again = one.observe(seat), other.observe(seat)
    for entry in np.flatnonzero(seen["observation"] != again["observation"])[:1]:
        return f"observation at {entry_name(one, entry)}"
    if (seen["action_mask"] != again["action_mask"]).any():
        return "mask"
    if one.is_over and one.game.ends_face_up:
        return ""
    views: dict[str, Callable[[State, int], str]] = {"description": State.describe}
    if one.is_over or len(one.steps()) < _SLOW_EVERY or len(one.steps()) % _SLOW_EVERY == 0:
        if one.history_for(seat) != other.history_for(seat):
            return "history"
        views |= {"prompt": State.prompt} | ({"drawing": State.to_svg} if one.game.can_draw else {})
    return next((name for name, view in views.items() if view(one, seat) != view(other, seat)), "")
