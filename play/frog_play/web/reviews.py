"""A review, laid out by the frames that the page shows."""

import itertools
from collections.abc import Callable
from typing import Any

from frog_agents.luck import positions_of
from frog_envs import State
from frog_envs.drawing import draw
from frog_envs.printing import printable
from frog_play.review import review
from frog_play.story import Story
from frog_play.web.shelf import Refused


class ReviewedStory:
    def __init__(self, story: Story, judge: str, on_fitting: Callable[[float], None]) -> None:
        self._story, self._review = story, review(story.state, judge, on_fitting=on_fitting)
        self._moves = {move.number: move for move in self._review.moves if not move.forced}
        self._positions = positions_of(story.state)

    def to_json(self) -> dict[str, Any]:
        """As `frog review --json`, with the moves' frames and labels, win chances by frame, and colours."""
        whole, frames = self._review.to_json(), self._story.frame_of_steps()
        ends = itertools.accumulate(len(frame.steps) for frame in self._story.frames)
        moves = [
            move | {"frame": frames[move["number"] - 1], **self._choices(move["number"])}
            for move in whole["moves"]
            if not move["forced"]
        ]
        name = self._review.course_name
        course = [whole[name][end] for end in ends]
        state, method = self._story.state, printable(whole["method"])
        colours = [self._story.guide.colour(state, seat) for seat in range(state.game.players)]
        return whole | {"moves": moves, name: course, "method": method, "colours": colours}

    def table_before(self, number: int) -> dict[str, str]:
        """The table as the mover saw it when choosing the record's move of that number."""
        if number not in self._moves:
            raise Refused(404, "no seat had a choice at that move")
        state, story = self._before(number), self._story
        frame = story.frame_of_steps()[number - 2] if number > 1 else 0
        return {"svg": draw(state, state.player, story.recent(frame, state.player), story.names)}

    def _before(self, number: int) -> State:
        return State.at(self._story.game, self._positions[number - 1])

    def _choices(self, number: int) -> dict[str, Any]:
        move, story = self._moves[number], self._story
        return {
            key: story.guide.choice(self._before(number), name, story.names)._asdict()
            for key, name in (("played", move.move), ("better", move.best))
        }
