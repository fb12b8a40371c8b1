"""What checking a game finds."""

from dataclasses import dataclass

from frog_envs.errors import FrogError
from frog_pickles import portable

CHECKS = {
    "indexing": "no index is out of range",
    "masks": "masks, legal moves and is_legal agree",
    "chance": "chance's probabilities sum to 1",
    "returns": "games end, with steady scores or payoffs in bounds",
    "observations": "observations are whole counts within their bounds",
    "copies": "copies and pickles are equal and independent",
    "replays": "the same steps give the same game",
    "batch": "Batch agrees with State",
    "secrets": "no seat is shown a secret",
    "search": "deal_secrets gives positions that fit the observation",
    "features": "move_features gives finite numbers of about unit size",
}
_STEPS_SHOWN = 200


@portable
@dataclass(frozen=True)
class Fault:
    """A check that failed.

    Attributes:
        check: Its name, such as "masks".
        problem: What went wrong.
        history: The shortest game found that has it, as names for `State.play`.
    """

    check: str
    problem: str
    history: list[str]

    def __str__(self) -> str:
        steps = ", ".join(self.history[:_STEPS_SHOWN]) + ", ..." * (len(self.history) > _STEPS_SHOWN)
        return f"{self.check}: {self.problem}\n  " + (f"after: {steps}" if steps else "before the first step")


@portable
@dataclass(frozen=True)
class CheckReport:
    """What was tried.

    Attributes:
        games: The random games that were played.
        cases: For each check, the positions on which it was made. With 0, it says nothing of the game.
        faults: At most one for each check.
    """

    games: int
    cases: dict[str, int]
    faults: list[Fault]


class CheckError(FrogError, AssertionError):
    """A game failed a check. `report` is the `CheckReport`."""

    def __init__(self, report: CheckReport) -> None:
        super().__init__(report)
        self.report = report

    def __str__(self) -> str:
        return "\n".join(map(str, self.report.faults))


class FailedError(Exception):
    """Raised by a check, with the problem in words."""


def require(holds: object, problem: str) -> None:
    if not holds:
        raise FailedError(problem)
