"""What people need to be told about each game. Every game has one module here, with a `GUIDE`."""

import importlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

from frog_envs import Game, State
from frog_play.frames import Frame


class Choice(NamedTuple):
    """How a move is made in the drawing: pick something up, turn it, and click a target."""

    move: str
    label: str
    pick: str | None = None  # a move with nothing to pick up also gets a button
    turns: int = 0
    target: str | None = None
    touches: Sequence[str] = ()  # the other targets that the move changes


class Guide(ABC):
    variants: ClassVar[dict[str, dict[str, Any]]]  # the rule options on the browser's menu, by title
    quiet_moves: ClassVar[frozenset[str]] = frozenset()  # not told, and played for a person with no other

    @abstractmethod
    def rules(self, game: Game) -> list[str]:
        """The rules in brief, as paragraphs."""

    @abstractmethod
    def prompt(self, state: State) -> str:
        """What the seat to move has to decide."""

    @abstractmethod
    def choice(self, state: State, move: str, names: Sequence[str]) -> Choice:
        """How the seat to move makes a legal move."""

    @abstractmethod
    def narrate(self, frame: Frame, names: Sequence[str], viewer: int | None) -> str:
        """What happened in a frame, as far as the viewer may know. None knows everything."""

    def legend(self, state: State) -> list[str]:
        """Lines that explain the legal moves where there is no drawing."""
        return []

    def tied_table(self, before: State, step: str, after: State) -> State | None:
        """The table that a step ended in a tie, if the rules cleared it at once for a rematch."""
        return None


def guide_for(game_name: str) -> Guide:
    return importlib.import_module(f"{__name__}.{game_name}").GUIDE


def listed(words: Sequence[str]) -> str:
    """'a, b and c'."""
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else "".join(words)
