"""A solved game: its figures, its policy as a table or an agent, and its file."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import safetensors
from pydantic import TypeAdapter, ValidationError
from typing_extensions import TypedDict

from frog_agents.networks import checkpoint
from frog_agents.solving.information_sets import ARRAYS, InformationSets
from frog_envs import FrogError, Game
from frog_envs.engine.structs import Array
from frog_envs.errors import shown, whole_number
from frog_envs.files import write_atomically
from frog_envs.registry import load_stored
from frog_pickles import portable

FORMAT = "frog-solution"
FORMAT_VERSION = 1
SUFFIX = ".solution"
TABLE_HEADINGS = ("seat", "has seen", "plays")
_STOPS = {
    "target": "the target is reached",
    "iterations": "the limit on iterations is reached",
    "minutes": "the time is up",
    "signal": "it was interrupted",
}


class Measurement(TypedDict):
    iterations: int
    seconds: float
    exploitability: float
    nash_conv: float


@dataclass(frozen=True, eq=False)
class Figures:
    game: str
    env_version: int
    rules: dict[str, Any]
    reward: str
    values: list[float]
    exploitability: float
    nash_conv: float
    histories: int
    information_sets: int
    iterations: int
    seconds: float
    converges: bool
    stopped_by: Literal["target", "iterations", "minutes", "signal"]
    curve: list[Measurement] = field(repr=False)

    def size_in_words(self) -> str:
        return f"{self.histories:,} histories, {self.information_sets:,} information sets"

    def verdict(self) -> list[str]:
        """Sentences on how near to an equilibrium it is."""
        warning = "This game is not two-player zero-sum, so more iterations may come no nearer to one."
        reason = _STOPS[self.stopped_by]
        return [
            f"Stopped after {self.iterations:,} iterations and {self.seconds:.1f} s: {reason}.",
            f"Exploitability {self.exploitability:.2e} (NashConv {self.nash_conv:.2e}); 0 is an equilibrium.",
            *[warning] * (not self.converges),
            f"Returns by seat: {' '.join(f'{value:z.6f}' for value in self.values)}",
        ]


@portable
@dataclass(frozen=True, eq=False)
class Solution(Figures):
    """What `frog_train.solve` found: a policy for every seat, and how far it is from an equilibrium.

    Attributes:
        game: The game's name. `env_version`, `rules` and `reward` say the rest of what was solved.
        values: Each seat's return when all follow the solution.
        nash_conv: What best responses would gain over those, summed over the seats.
        exploitability: `nash_conv` for each seat; 0 in an equilibrium.
        histories: The nodes of the game's tree, chance and endings included.
        information_sets: Those in which a seat is to move, over all seats.
        iterations: Each improves every seat's policy once.
        seconds: The time taken, with the walk of the tree.
        converges: Whether more iterations are sure to approach an equilibrium. That takes one player, or two
            whose returns always have the same sum.
        stopped_by: "target", "iterations", "minutes" or "signal".
        curve: A dict for each measurement, with `iterations`, `seconds`, `exploitability` and `nash_conv`.
    """

    sets: InformationSets = field(repr=False)
    policy: Array = field(repr=False)

    def agent(self, seed: int | None = None) -> "SolutionAgent":
        """An agent that plays it, with `act_history` and `move_probabilities`."""
        return SolutionAgent(self, seed)

    def rows(self) -> list[dict[str, Any]]:
        """Each information set's `seat`, `history` and `probabilities`, by seat, shortest first."""
        known = [(*self.sets.seat_and_history(index), index) for index in range(len(self.sets))]
        known.sort(key=lambda row: (row[0], len(row[1]), [self.sets.token_of[name] for name in row[1]]))
        return [
            {"seat": seat, "history": history, "probabilities": self.probabilities_at(index)}
            for seat, history, index in known
        ]

    def table(self) -> list[list[str]]:
        """`rows` as text under `TABLE_HEADINGS`, without the moves that would round to 0."""
        return [
            [
                str(row["seat"]),
                ", ".join(row["history"]),
                ", ".join(
                    f"{move} {each:.3f}" for move, each in row["probabilities"].items() if each >= 5e-4
                ),
            ]
            for row in self.rows()
        ]

    def probabilities_at(self, index: int) -> dict[str, float]:
        probabilities = self.policy[self.sets.sequences(index)].tolist()
        return dict(zip(self.sets.move_names(index), probabilities, strict=True))

    def as_dict(self) -> dict[str, Any]:
        """The figures, as plain data."""
        return {each.name: getattr(self, each.name) for each in fields(Figures)}

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write it to a file, which `solution:FILE` then names as an agent."""
        facts, arrays = self.as_dict() | {"tokens": self.sets.tokens}, self.sets.arrays()
        content = checkpoint.pack(FORMAT, FORMAT_VERSION, facts, arrays | {"policy": self.policy})
        write_atomically(Path(path), content)

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> Self:
        """A stored solution. Its game need not be at hand."""
        if not os.path.isfile(path):  # noqa: PTH113  (Path.is_file raises for a name that is too long)
            raise FrogError(f"no solution at {shown(os.fspath(path), 300)}: there is no such file")
        facts, arrays = checkpoint.unpack(Path(path), FORMAT, FORMAT_VERSION, is_limited=False)
        try:
            figures = TypeAdapter(Figures).validate_python(facts)
            tokens = TypeAdapter(list[str]).validate_python(facts["tokens"])
            sets, policy = InformationSets(tokens, *(arrays[name] for name in ARRAYS)), arrays["policy"]
        except KeyError as error:
            raise FrogError(f"{path} is damaged: it lacks {error}") from None
        except ValidationError as error:
            problem = error.errors()[0]
            raise FrogError(f"{path} is damaged: at {list(problem['loc'])}: {problem['msg']}") from None
        is_policy = sets.are_sound() and policy.shape == sets.moves.shape and (policy >= 0).all()
        if not (is_policy and np.allclose(np.add.reduceat(policy, sets.firsts[:-1]), 1)):
            raise FrogError(f"{path} is damaged: its arrays do not make a policy")
        return cls(**vars(figures), sets=sets, policy=policy)

    def solved_game(self) -> Game:
        """The game, with the rules that were solved."""
        return load_stored(self.game, self.env_version, self.rules)

    def fitted_to(self, game: Game, name: str) -> Self:
        """Itself, unless the rules differ: a policy by histories holds for those that were solved alone."""
        if (solved := f"{self.game}_v{self.env_version}") != game.id:
            raise FrogError(f"{name} plays {solved}, not {game.id}")
        if differences := checkpoint.rule_differences(type(game)(self.rules), game):
            raise FrogError(f"{name} does not fit these rules: it was solved with {differences}")
        return self


@portable
class SolutionAgent:
    """Draws its moves from a solution's probabilities."""

    has_memory = False

    def __init__(self, solution: Solution, seed: int | None = None) -> None:
        self.solution = solution
        self.reset(seed)

    def reset(self, seed: int | None = None) -> None:
        self._rng = np.random.default_rng(None if seed is None else whole_number("seed", seed, 0))

    def act_history(self, history: Sequence[str]) -> str:
        """A move's name, for the seat whose `history_for` this is."""
        probabilities = self.move_probabilities(history)
        bounds = np.cumsum([*probabilities.values()])
        return [*probabilities][bounds.searchsorted(self._rng.random() * bounds[-1], "right")]

    def move_probabilities(self, history: Sequence[str]) -> dict[str, float]:
        """The probability of each legal move."""
        found = [self.solution.probabilities_at(index) for index in self.solution.sets.having(history)]
        if not found:
            raise FrogError(f"no seat of {self.solution.game} is to move after seeing {shown(history, 300)}")
        if any(each != found[0] for each in found):
            raise FrogError(f"several seats move after seeing {shown(history, 300)}, and play differently")
        return found[0]


def is_solution(path: Path) -> bool:
    """Whether a file says that it is one, whatever its name."""
    try:
        with safetensors.safe_open(path, "numpy") as file:
            return f'"format": "{FORMAT}"' in (file.metadata() or {}).get("frog", "")
    except (safetensors.SafetensorError, OSError):
        return False
