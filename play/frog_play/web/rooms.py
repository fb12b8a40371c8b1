"""A game that the server holds, and what the page is shown of it."""

import secrets
import threading
from collections.abc import Callable
from typing import Any

from frog_agents import AgentError
from frog_agents.core.agent import ForfeitError
from frog_envs.errors import whole_number
from frog_envs.printing import printable
from frog_play.guides import rules_of
from frog_play.hints import value_in_words
from frog_play.story import Story, result_of
from frog_play.table import Table
from frog_play.web.reviews import ReviewedStory
from frog_play.web.shelf import Refused

Json = dict[str, Any]

_COVER: Json = {"svg": "", "log": [], "choices": [], "reminders": [], "news": []}


class Room:
    """A game being played or, without a table, one that is only looked through. Threads may share it.

    People who share the screen take turns to look at it. Between their turns it is *covered*, and a view
    then holds nothing of the game but whose turn it is.

    Args:
        source: Where in an opened file the game lies.
        again: The request that starts another such game.
    """

    def __init__(
        self,
        story: Story,
        table: Table | None = None,
        *,
        source: Json | None = None,
        again: Json | None = None,
        room_id: str | None = None,
    ) -> None:
        self.id, self.story = room_id or secrets.token_urlsafe(12), story
        self._table, self._source, self._again = table, source, again
        self._people = table.humans if table else []
        self._human = self._people[0] if len(self._people) == 1 else None  # who is looking at the screen
        self._failure: str | None = None
        self._reviewed: ReviewedStory | None = None
        # Agents think outside `_lock`, so that a slow one holds up neither a reload nor the end of the game.
        self._lock, self._thinking, self._advising = threading.Lock(), threading.Lock(), threading.Lock()

    @property
    def is_live(self) -> bool:
        return self._table is not None and not self.story.state.is_over

    @property
    def keeps_secrets(self) -> bool:
        return self.is_live and bool(self._people)

    def cover(self) -> None:
        """Where people share the screen, show none of them anything more."""
        with self._lock:
            if len(self._people) > 1:
                self._human = None

    def uncover(self, step: int) -> None:
        """Give the screen to the person who is to move."""
        with self._lock:
            table = self._live_table(step)
            if not table.awaits_human:
                raise Refused(409, "no person is to move")
            self._human = table.state.player

    def play(self, move: str, step: int) -> None:
        with self._lock:
            self._human_turn(step).play(move)

    def advance(self, step: int) -> None:
        with self._thinking:
            with self._lock:
                table = self._live_table(step)
                if table.awaits_human:
                    raise Refused(409, "it is your move")
                if table.awaits_rematch:
                    return table.advance()
                state = table.state.copy()
            try:
                move = table.reply_to(state)
            except AgentError as error:
                # The message may give away the agent's hand, so the game ends here.
                ending = "Game over" if isinstance(error, ForfeitError) else "The game stopped"
                with self._lock:
                    self._table, self._failure = None, printable(f"{ending}: {error}")
                return
            with self._lock:
                self._live_table(step).play(move)

    def resign(self) -> None:
        with self._lock:
            self._table = None

    def hint(self, step: int | None = None) -> Json:
        with self._lock:
            table = self._human_turn(self._step if step is None else step)
            state = table.state.copy()
        with self._advising:
            hint = table.adviser.hint(state)
        outlook = None if hint.value is None else value_in_words(hint.value, state.game)
        moves = [{"move": move, "probability": probability} for move, probability in hint.moves.items()]
        return {"source": printable(hint.source), "moves": moves, "value": hint.value, "outlook": outlook}

    def record(self) -> str:
        with self._lock:
            if self.keeps_secrets:
                raise Refused(403, "a record holds every secret, so it comes when the game has ended")
            return self.story.record().to_json() + "\n"

    def reviewed(self, judge: str, on_fitting: Callable[[float], None]) -> ReviewedStory:
        with self._lock:
            if self.is_live:
                raise Refused(403, "a review comes when the game has ended")
        with self._advising:
            self._reviewed = self._reviewed or ReviewedStory(self.story, judge, on_fitting)
            return self._reviewed

    def view(self, frame: int | None = None, viewer: int | None = None) -> Json:
        """All that the page gets. While a person plays, that is the present as their seat knows it."""
        with self._lock:
            story, last = self.story, len(self.story.frames) - 1
            if self.keeps_secrets:
                frame, viewer = last, self._human
            frame = last if frame is None else min(whole_number("frame", frame, 0), last)
            if viewer is not None:
                whole_number("seat", viewer, 0, story.game.players - 1)
            phase, status = self._phase()
            covered = self.keeps_secrets and self._human is None
            return {
                "id": self.id,
                "title": story.game.title,
                "rules": rules_of(story.game),
                "names": story.names,
                "people": story.people,
                "human": self._human,
                "viewer": viewer,
                "open": not self.keeps_secrets,
                "covered": covered,
                "source": self._source,
                "again": self._again,
                "phase": phase,
                "status": status,
                "step": self._step,
                "frame": frame,
                **(_COVER if covered else self._contents(frame, viewer, may_move=phase == "move")),
            }

    def _contents(self, frame: int, viewer: int | None, may_move: bool) -> Json:
        story = self.story
        moves = story.state.legal_moves() if may_move else []
        return {
            "svg": story.drawn(frame, viewer, front=min(story.people, default=0)),
            "log": [story.told(index, viewer) for index in range(len(story.frames))],
            "choices": [story.guide.choice(story.state, move, story.names)._asdict() for move in moves],
            **self._for_the_person(),
        }

    def _for_the_person(self) -> Json:
        story, seat = self.story, self._human
        if seat is None or not self.is_live:
            return {"reminders": [], "news": []}
        news = [
            {"frame": at, "urgent": story.guide.concerns(story.frames[at], seat)} for at in story.news(seat)
        ]
        return {"reminders": story.guide.reminders(story.frames[-1].state, seat), "news": news}

    @property
    def _step(self) -> int:
        return len(self.story.state.steps())

    def _phase(self) -> tuple[str, str]:
        story, table = self.story, self._table
        if table is None or not self.is_live:
            return "ended", self._failure or result_of(story.state, story.names, "{} ({})")
        if table.awaits_rematch:
            return "rematch", "A tie for the lead, so the game is played again."
        seat = story.state.player
        name = story.names[seat]
        if not table.awaits_human:
            return "agent", f"{name} is thinking…"
        if seat != self._human:
            return "handover", f"Pass the screen to {name}." if self._human is None else f"{name} is next."
        call = "Your move." if len(self._people) == 1 else f"Your move, {name}."
        return "move", f"{call} {story.guide.prompt(story.state)}"

    def _live_table(self, step: int) -> Table:
        if self._table is None or not self.is_live:
            raise Refused(409, "the game has ended")
        if step != self._step:
            raise Refused(409, "the game has moved on since this page last saw it")
        return self._table

    def _human_turn(self, step: int) -> Table:
        table = self._live_table(step)
        if table.state.player != self._human:
            raise Refused(409, "it is not your move")
        return table
