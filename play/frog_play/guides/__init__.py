"""How a game is told to people, and how they make its moves. `game.guide` names a game's own `Guide`."""

from collections.abc import Sequence
from pkgutil import resolve_name
from typing import Any, ClassVar, NamedTuple

from frog_envs import FrogError, Game, State
from frog_envs.drawing import art
from frog_envs.errors import shown
from frog_envs.registry import failure
from frog_play.frames import Frame

__all__ = ["Choice", "Frame", "Guide"]

YOU = "You"  # the name of the person's seat in the browser


class Choice(NamedTuple):
    """How a move is made in the browser: with a button, or by clicking in the drawing.

    Attributes:
        move: The move's name.
        label: What its button, hints and reviews call it.
        pick: The `data-pick` of something to pick up first. A move without one gets a button.
        turns: The quarter turns to give what was picked up.
        target: The `data-target` of the place to click.
        touches: The other targets that the move changes.
    """

    move: str
    label: str
    pick: str | None = None
    turns: int = 0
    target: str | None = None
    touches: Sequence[str] = ()


class Guide:
    """The plain guide, which fits any game: moves go by their names, and each has a button.

    A game's own guide is a subclass that overrides whatever it can say better.

    Attributes:
        variants: The rule options on the browser's menu, by title.
        quiet_moves: Moves that are not told, and are played for a person who has no other.
    """

    variants: ClassVar[dict[str, dict[str, Any]]] = {"Classic": {}}
    quiet_moves: ClassVar[frozenset[str]] = frozenset()

    def prompt(self, state: State) -> str:
        """What the seat to move in `state` has to decide."""
        return "Choose a move."

    def reminders(self, state: State, seat: int) -> list[str]:
        """Short sentences with what the person in `seat` should keep in mind in `state`."""
        return []

    def choice(self, state: State, move: str, names: Sequence[str]) -> Choice:
        """How the seat to move in `state` makes the legal `move`. `names` has each seat's name."""
        return Choice(move, move, target=move)

    def narrate(self, frame: Frame, names: Sequence[str], viewer: int | None) -> str:
        """What happened in `frame`, as far as the seat `viewer` may know. None knows everything."""
        told = [step.name if step.seen_by(viewer) else step.veiled for step in frame.steps]
        opening = "The game begins." if frame.mover is None else f"{names[frame.mover]} played {told.pop(0)}."
        return f"{opening} Chance: {', '.join(told)}." if told else opening

    def concerns(self, frame: Frame, seat: int) -> bool:
        """Whether another seat's move in `frame` was aimed at `seat`, which is then sure to be shown it."""
        return False

    def colour(self, state: State, seat: int) -> str:
        """The CSS colour that stands for `seat` in the review of a game that reached `state`."""
        return art.PAINTS[seat % len(art.PAINTS)].fill

    def legend(self, state: State) -> list[str]:
        """Lines that explain the legal moves of `state` in the terminal."""
        return []

    def tied_table(self, before: State, step: str, after: State) -> State | None:
        """The table that `step` ended in a tie, if the rules cleared it between `before` and `after`."""
        return None


def guide_for(game: Game) -> Guide:
    """The guide that a game names, which may be a class or an instance, or else the plain one."""
    if game.guide is None:
        return Guide()
    try:
        found = resolve_name(game.guide)
        guide = found() if isinstance(found, type) else found
    except Exception as error:
        raise FrogError(
            f"the guide of {game.name}, {shown(game.guide)}, fails as MODULE:NAME: {failure(error)}"
        ) from error
    if not isinstance(guide, Guide):
        raise FrogError(f"the guide of {game.name}, {shown(game.guide)}, is not a frog_play.guides.Guide")
    return guide


def rules_of(game: Game) -> list[str]:
    """The rules as paragraphs."""
    return game.rules_text().split("\n\n")


def mid_sentence(name: str) -> str:
    return name.lower() if name == YOU else name
