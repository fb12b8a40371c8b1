"""A game as people follow it: frames to look at, and a sentence for each."""

from collections.abc import Sequence
from typing import Self

from frog_envs import CHANCE, Game, State
from frog_envs.drawing import draw
from frog_envs.errors import MissingPartError
from frog_envs.printing import printable
from frog_envs.prompts import tidy_name
from frog_envs.records import Record
from frog_envs.wording import listed
from frog_play.frames import Frame, Step, snapshot
from frog_play.guides import guide_for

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
        self._secret_moves: list[tuple[int, Frame, int]] = []  # each one's seat, frame and place in that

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
            if self.frames[-1].tied:
                self.frames.append(Frame(before, None))
        elif name not in self.guide.quiet_moves:
            self.frames.append(Frame(before, before.player))
        frame, tied = self.frames[-1], self.guide.tied_table(before, name, self.state)
        witnesses = frozenset(game.step_witnesses(before.position))
        if before.player != CHANCE and len(witnesses) < game.players:
            self._secret_moves.append((before.player, frame, len(frame.steps)))
        frame.steps.append(
            Step(name, witnesses, game.engine.veiled_names[game.engine.step_of[tidy_name(name)]])
        )
        frame.state, frame.tied = tied or snapshot(self.state), tied is not None
        self._reveal()

    def _reveal(self) -> None:
        """A frame never tells what came to be known after it: the one that reveals a move tells it again."""
        game, last, kept = self.game, self.frames[-1], []
        for seat, frame, place in self._secret_moves:
            step = frame.steps[place]
            if not game.reveals(self.state.position, step.name):
                kept.append((seat, frame, place))
            elif frame is last:
                frame.steps[place] = step._replace(witnesses=frozenset(range(game.players)))
            else:
                last.revealed.append((seat, step))
        self._secret_moves = kept

    def told(self, index: int, viewer: int | None) -> str:
        frame = self.frames[index]
        news = [
            f"{self.names[seat]} had played {step.name}."
            for seat, step in frame.revealed
            if not step.seen_by(viewer)
        ]
        return " ".join([self.guide.narrate(frame, self.names, viewer), *news])

    def drawn(self, index: int, viewer: int | None, front: int = 0) -> str:
        return draw(self.frames[index].state, viewer, self.recent(index, viewer), self.names, front)

    def recent(self, index: int, viewer: int | None) -> list[str]:
        """A frame's steps for a drawing, which may well mark the last move, and so gets no secret one."""
        steps, veils = self.frames[index].steps, self.game.has_secret_moves
        return [step.veiled if veils and not step.seen_by(viewer) else step.name for step in steps]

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
    """Who won, with the scores or payoffs, or that the game is unfinished."""
    if not state.is_over:
        return "The game is unfinished."
    if state.game.has_payoffs:  # whoever has the highest need not have beaten anybody
        payoffs = (f"{payoff + 0.0:+.10g}" for payoff in state.returns())
        return f"Payoffs: {', '.join(map(name_and_score.format, names, payoffs))}."
    winners = [names[seat] for seat in state.winners()]
    tally = ", ".join(map(name_and_score.format, names, state.scores()))
    return f"{listed(winners)} {'won' if len(winners) == 1 else 'shared the win'}. Scores: {tally}."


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
