"""Takes a game apart into skill and luck: what each move cost, and what chance gave each seat."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from frog_agents.luck.accounting import luck_along, positions_of
from frog_agents.luck.values import span_of
from frog_envs import State
from frog_envs.engine.structs import Array
from frog_play.review.judge import Judge, Verdict

MISTAKE, BLUNDER = 0.03, 0.10  # the least cost of each, as a share of the `span`


class ReviewedMove(NamedTuple):
    """A seat's move. Its `cost` and `margin` are None if it could not be judged."""

    number: int  # its place in the record's moves, from 1
    seat: int
    move: str
    best: str
    cost: float | None
    margin: float | None  # half the 95% interval of the cost's sampling error; the judge's bias is not in it
    forced: bool
    span: float = 1.0  # from the worst result to the best

    @property
    def grade(self) -> str | None:
        if self.cost is None or self.cost < max(MISTAKE * self.span, self.margin or 0):
            return None
        return "blunder" if self.cost >= BLUNDER * self.span else "mistake"


@dataclass(frozen=True)
class Review:
    """All figures are in win chance, from 0 to 1, or else in the game's payoffs.

    Attributes:
        judge: The name of the agent that valued the moves.
        method: Sentences on how the figures were made, and how far to trust them.
        rough: Whether the judge is known to value this game poorly.
        moves: Every move of a seat, in the order of play.
        luck: By seat, how much chance's outcomes added to what could be expected of them.
        win_chances: By seat, before each step and after the last; or the expected payoffs.
        max_payoff: The game's, if it has payoffs.
    """

    judge: str
    method: str
    rough: bool
    moves: list[ReviewedMove]
    luck: list[float]
    win_chances: Array
    max_payoff: float | None = None

    @property
    def worst_first(self) -> list[ReviewedMove]:
        """The moves that were a choice: the mistakes, then the rest, each by cost."""
        chosen = (move for move in self.moves if not move.forced)
        return sorted(chosen, key=lambda move: (move.grade is None, -(move.cost or 0)))

    @property
    def costs(self) -> list[float]:
        """By seat, what all its moves cost."""
        return [sum(move.cost or 0.0 for move in self._of(seat)) for seat in range(len(self.luck))]

    @property
    def mistakes(self) -> list[int]:
        """By seat, the number of mistakes, blunders included."""
        return [sum(move.grade is not None for move in self._of(seat)) for seat in range(len(self.luck))]

    @property
    def course_name(self) -> str:
        return "expected_payoffs" if self.max_payoff else "win_chances"

    def to_json(self) -> dict[str, Any]:
        moves = [move._asdict() | {"grade": move.grade} for move in self.moves]
        return {
            "judge": self.judge,
            "method": self.method,
            "rough": self.rough,
            "moves": [{key: each for key, each in move.items() if key != "span"} for move in moves],
            "worst": [move.number for move in self.worst_first if move.grade],
            "luck": self.luck,
            "costs": self.costs,
            "mistakes": self.mistakes,
            self.course_name: self.win_chances.tolist(),
        } | ({"max_payoff": self.max_payoff} if self.max_payoff else {})

    def _of(self, seat: int) -> list[ReviewedMove]:
        return [move for move in self.moves if move.seat == seat]


def review(
    state: State, judge_name: str | None = None, on_fitting: Callable[[float], None] | None = None
) -> Review:
    """Review the game that led to a state, finished or not.

    If a value function must first be fitted to the rules, `on_fitting` gets the fraction of that done.
    """
    game, span = state.game, span_of(state.game)
    judge = Judge(game, judge_name, on_fitting)
    moves, replay = [], state.rewound()
    for number, name in enumerate(state.history, 1):
        if replay.player >= 0:
            forced = len(replay.legal_steps()) == 1
            best, cost, margin = Verdict(name, 0.0, 0.0) if forced else judge.verdict(replay, name)
            cost, margin = cost and cost * span, margin and margin * span
            moves.append(ReviewedMove(number, replay.player, name, best, cost, margin, forced, span))
        replay.play(name)
    positions, outlook = positions_of(state), judge.outlook
    luck = luck_along(outlook, positions, state.steps()).sum(axis=0).tolist()
    max_payoff = float(game.max_payoff) if game.has_payoffs else None
    course = outlook.win_chances(positions) * span - (max_payoff or 0)
    return Review(judge.name, judge.method, judge.is_rough, moves, luck, course, max_payoff)
