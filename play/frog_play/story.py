"""A game as people follow it: frames to look at, and a sentence for each."""

from collections.abc import Sequence
from typing import Self

from frog_envs import CHANCE, Game, State
from frog_envs.drawing import draw
from frog_envs.errors import MissingPartError
from frog_envs.printing import printable
from frog_envs.records import Record
from frog_play.frames import Frame, Step, snapshot
from frog_play.guides import guide_for, listed

HUMAN = "human"  # a person's name in a record
LONGEST_NAME = 40


class Story:
    """A `viewer` is a seat, which is shown only what it may know, or None for everything.

    Attributes:
        players: Each seat's name in the record.
        names: What sentences and drawings call each seat.
        people: The seats that people played.
    """

    def __init__(self, game: Game, players: Sequence[str], names: Sequence[str] = ()) -> None:
        self.game, self.guide = game, guide_for(game)
        self.players, self.names = list(players), _distinct(names or players)
        self.people = [seat for seat, name in enumerate(players) if name == HUMAN]
        self.state = game.new_state()
        self.frames = [Frame(snapshot(self.state), None)]

    @classmethod
    def of(cls, record: Record, names: Sequence[str] = ()) -> Self:
        story = cls(record.game, record.players, names)
        for move in record.moves:
            story.play(move)
        return story

    def play(self, name: str) -> None:
        """Play a move or an outcome. If it is illegal, raise and change nothing."""
        game, before = self.game, snapshot(self.state)
        self.state.play(name)
        if before.player == CHANCE:
            witnesses = game.witnesses(before.position)
            if self.frames[-1].tied:
                self.frames.append(Frame(before, None))
        else:
            witnesses = set(range(game.players))
            if name not in self.guide.quiet_moves:
                self.frames.append(Frame(before, before.player))
        frame, tied = self.frames[-1], self.guide.tied_table(before, name, self.state)
        frame.steps.append(Step(name, frozenset(witnesses)))
        frame.state, frame.tied = tied or snapshot(self.state), tied is not None

    def told(self, index: int, viewer: int | None) -> str:
        return self.guide.narrate(self.frames[index], self.names, viewer)

    def drawn(self, index: int, viewer: int | None, front: int = 0) -> str:
        frame = self.frames[index]
        return draw(frame.state, viewer, [step.name for step in frame.steps], self.names, front)

    def news(self, seat: int) -> range:
        """The frames from the seat's last move on."""
        own = (index for index, frame in enumerate(self.frames) if frame.mover == seat)
        return range(max(own, default=0), len(self.frames))

    def frame_of_steps(self) -> list[int]:
        """The frame that each step of the history lies in."""
        return [index for index, frame in enumerate(self.frames) for _ in frame.steps]

    def result(self) -> str:
        return result_of(self.state, self.names)

    def record(self) -> Record:
        return Record(self.game, self.players, self.state.history)


def result_of(state: State, names: Sequence[str], name_and_score: str = "{} {}") -> str:
    """Who won, with the scores, or that the game is unfinished."""
    if not state.is_over:
        return "The game is unfinished."
    winners = [names[seat] for seat in winners_of(state)]
    tally = ", ".join(map(name_and_score.format, names, state.scores()))
    return f"{listed(winners)} {'won' if len(winners) == 1 else 'shared the win'}. Scores: {tally}."


def winners_of(state: State) -> list[int]:
    """The seats that won or shared the win; none until the game is over."""
    scores = state.scores()
    return [seat for seat, score in enumerate(scores) if state.is_over and score == max(scores)]


def require_drawing(game: Game, needed_by: str) -> None:
    if not game.can_draw:
        raise MissingPartError(game.name, "a drawing, the method draw(scene)", f"{needed_by} needs")


def seat_names(players: Sequence[str]) -> list[str]:
    """Names that match the text view, which calls a seat player_0."""
    return [f"player_{seat} ({printable(name, LONGEST_NAME - 11)})" for seat, name in enumerate(players)]


def _distinct(names: Sequence[str]) -> list[str]:
    """Short, printable names, with the seat's number where one is missing or shared."""
    short = [printable(name, LONGEST_NAME).strip() for name in names]
    return [name if name and short.count(name) == 1 else f"{name} #{seat}" for seat, name in enumerate(short)]
