"""The units in which people see a game."""

from dataclasses import dataclass, field
from typing import NamedTuple

from frog_envs import State


class Step(NamedTuple):
    name: str
    witnesses: frozenset[int]
    veiled: str = "?"  # what the other seats are told

    def seen_by(self, viewer: int | None) -> bool:
        return viewer is None or viewer in self.witnesses


@dataclass
class Frame:
    """A seat's move with the chance that follows it, or a deal."""

    state: State  # after the steps, and without their history
    mover: int | None  # None for a deal
    steps: list[Step] = field(default_factory=list)
    tied: bool = False  # the state is the end of a deal that is played again
    revealed: list[tuple[int, Step]] = field(default_factory=list)  # earlier secret moves, each with its seat


def snapshot(state: State) -> State:
    """A copy without the history, so that a long game's frames take linear room."""
    return State.at(state.game, state.position)
