"""Estimates the size of a game's tree, and refuses one that would not fit in memory."""

from typing import NamedTuple

import numpy as np

from frog_agents.core import steps
from frog_envs import CHANCE, OVER, FrogError, Game
from frog_envs.engine.memory import memory_limit
from frog_envs.engine.structs import Array

MAX_DEPTH = 1000
_SAMPLE, _ROUGH_SAMPLE = 2**14, 2**10  # the second once the game is sure to be refused
_HOPELESS = 1e11
_BEYOND_COUNTING = 1e250
_BYTES_PER_PAYOFF = 20  # 12 as the walk notes it, and 8 once it is sorted, with 4 for each other seat


class Size(NamedTuple):
    histories: float
    endings: float


def estimate_size(game: Game) -> Size:
    """Rubinstein's stochastic enumeration: a sample of each level tells how much wider the next one is."""
    rng, positions = np.random.default_rng(0), game.engine.opening
    width, histories, endings = 1.0, 0.0, 0.0
    for depth in range(MAX_DEPTH):
        histories += width
        endings += width * float(np.mean(positions["player"] == OVER))
        rows, choices = _continuations(game, positions)
        if not rows.size or histories > _BEYOND_COUNTING:
            return Size(histories, histories if rows.size else endings)
        width *= rows.size / positions.size
        count = min(rows.size, _SAMPLE if histories < _HOPELESS else _ROUGH_SAMPLE)
        kept = rng.choice(rows.size, count, replace=False)
        positions = steps.after(game, steps.take(positions, rows[kept]), choices[kept], depth + 1)
    raise too_long(game, histories)


def _continuations(game: Game, positions: Array) -> tuple[Array, Array]:
    """For each action or outcome that can follow: the row of its position, and its number."""
    players = positions["player"]
    seated, drawing = np.flatnonzero(players >= 0), np.flatnonzero(players == CHANCE)
    movers, actions = np.nonzero(steps.views(game, steps.take(positions, seated), players[seated])[1])
    with np.errstate(invalid="ignore"):  # the walk reports faulty weights
        draws, outcomes = np.nonzero(steps.outcome_probabilities(game, steps.take(positions, drawing)) > 0)
    return np.concatenate([seated[movers], drawing[draws]]), np.concatenate([actions, outcomes])


def bytes_for_endings(game: Game, endings: float) -> float:
    return endings * game.players * (_BYTES_PER_PAYOFF + 4 * (game.players - 1))


def require_room(game: Game, size: Size, needed: float) -> None:
    """Raise unless `needed` bytes are at most half of the memory."""
    room = memory_limit() // 2
    if needed > room:
        raise too_large(
            game,
            size,
            f"need over {_rounded(needed / 2**30)} GiB; the limit is {room / 2**30:.1f} GiB, "
            "half of this machine's memory",
        )


def too_large(game: Game, size: Size, problem: str) -> FrogError:
    count = f"{'more than' if size.histories > _BEYOND_COUNTING else 'about'} {_rounded(size.histories)}"
    return FrogError(
        f"{game.title} with these rules is too large to solve exactly: it has {count} histories, which "
        f"{problem}. docs/solving.md has rules that fit"
    )


def too_long(game: Game, histories: float) -> FrogError:
    return FrogError(
        f"{game.title} with these rules has games too long to solve exactly: "
        f"the limit is {MAX_DEPTH:,} steps, and those alone make about {_rounded(histories)} histories"
    )


def _rounded(number: float) -> str:
    return f"{float(f'{number:.2g}'):,.12g}"
