"""One game in progress."""

import operator
from typing import TYPE_CHECKING, Any, SupportsIndex

import numpy as np

from frog_envs.drawing import draw
from frog_envs.engine.structs import CHANCE, OVER, Array
from frog_envs.errors import FrogError, IllegalMoveError, close_name, shown, whole_number
from frog_envs.prompts import answer_in, names_meant, past_in_words, request_for, tidy_name
from frog_pickles import portable

if TYPE_CHECKING:
    from frog_envs.game import Game

_FIRST_STEPS = 256  # room in a new `_trail`, which holds the number of steps and then the steps
_NAMES_SHOWN = 12


@portable
class State:
    """A position and the steps that led to it. Chance is a player, so the caller draws its outcomes."""

    __slots__ = ("_origin", "_player", "_trail", "game", "positions")

    def __init__(self, game: "Game") -> None:
        self._begin(game, game.engine.opening)

    @classmethod
    def at(cls, game: "Game", position: Any) -> "State":
        """A state that starts from a copy of one of the game's position structs, with no history."""
        state = cls.__new__(cls)
        state._begin(game, np.frombuffer(position.tobytes(), game.engine.opening.dtype))  # noqa: SLF001
        return state

    def _begin(self, game: "Game", origin: Array) -> None:
        self.game, self._origin = game, origin
        self.positions = _copied(origin)  # an array of one, which numba takes faster than a bare struct
        self._trail = np.zeros(_FIRST_STEPS, np.int32)
        self._player = int(self.positions["player"][0])

    @property
    def player(self) -> int:
        """The seat to move, or `CHANCE`, or `OVER`."""
        return self._player

    @property
    def is_over(self) -> bool:
        return self._player == OVER

    @property
    def history(self) -> list[str]:
        """Every name played, secrets included."""
        return [self.game.engine.step_names[step] for step in self.steps()]

    def history_for(self, seat: int) -> list[str]:
        """The history with the outcomes and moves that the seat has not seen hidden, as in `draw ?`."""
        return [name for _, name in self._seen_by(self._seat(seat))]

    def _seen_by(self, seat: int) -> list[tuple[int, str]]:
        """Each step's player, and its name as far as the seat has seen it."""
        game, names, replay, players = self.game, self.history, self.rewound(), []
        steps, has_secret_moves = self.steps(), game.has_secret_moves
        hidden: list[int] = []
        for index, step in enumerate(steps):
            players.append(replay.player)
            may_be_secret = replay.player == CHANCE or has_secret_moves
            if may_be_secret and seat not in game.step_witnesses(replay.position):
                hidden.append(index)
            replay.play_step(step)
            position = replay.position
            hidden = [secret for secret in hidden if not game.reveals(position, names[secret])]
        for secret in hidden:
            names[secret] = game.engine.veiled_names[steps[secret]]
        return list(zip(players, names, strict=True))

    def legal_moves(self) -> list[str]:
        """The names of the seat's moves, or of chance's outcomes."""
        return [self.game.engine.step_names[step] for step in self.legal_steps()]

    def chances(self) -> dict[str, float]:
        """Each outcome's probability at a chance step. Empty at any other."""
        weights = self.chance_weights()
        total = sum(weights.values())
        return {self.game.engine.step_names[step]: weight / total for step, weight in weights.items()}

    def play(self, move: str | SupportsIndex) -> None:
        """Play a name in any letter case, or the mover's action. If illegal, raise and change nothing."""
        if isinstance(move, str):
            step = self.game.engine.step_of.get(tidy_name(move))
            if step not in self.legal_steps():
                raise self.refusal(move)
            self.play_step(step)
        else:
            self.play_action(move)

    def play_chance(self, rng: np.random.Generator | int | None = None) -> None:
        """Draw outcomes until a seat is to move or the game is over. `rng` may also be a seed."""
        draw = getattr(rng, "random", None)
        if draw is None:
            seed = None if rng is None else whole_number("a seed for rng", rng, 0)
            draw = np.random.default_rng(seed).random
        engine = self.game.engine
        while self._player == CHANCE:
            self.play_step(int(engine.kernels.chance_step(engine.setups, self.positions, float(draw()))))

    def observe(self, seat: int) -> dict[str, Array]:
        """What the seat may know, and its legal actions, in new arrays."""
        game, engine = self.game, self.game.engine
        if type(seat) is not int or not 0 <= seat < game.players:
            seat = self._seat(seat)
        observation, mask = np.empty(game.observation_size, np.float32), np.empty(game.num_actions, np.int8)
        engine.kernels.observe(engine.setups, self.positions, seat, observation, mask)
        return {"observation": observation, "action_mask": mask}

    def move_name(self, action: SupportsIndex) -> str:
        """The name of an action, legal or not, for the seat to move."""
        game = self._require_seat()
        action = whole_number("action", action, 0, game.num_actions - 1)
        return game.engine.step_names[game.engine.kernels.move_of(game.engine.setups, self.positions, action)]

    def action_of(self, name: str) -> int:
        """The action, legal or not, that a name stands for, for the seat to move."""
        game = self._require_seat()
        if not isinstance(name, str):
            raise FrogError(f"a move's name is text, not {shown(name)}")
        name = tidy_name(name)
        move = game.engine.step_of.get(name, game.engine.num_moves)
        if move < game.engine.num_moves:
            action = int(game.engine.kernels.action_of(game.engine.setups, self.positions, move))
            if action < game.num_actions and self.move_name(action) == name:
                return action
        raise self.refusal(name)

    def scores(self) -> list[int]:
        """Each seat's score as things stand, which may be a secret until the end. All 0 without `score`."""
        return self.results(margin=False)[0]

    def returns(self) -> list[float]:
        """Each seat's payoff, or else a zero-sum return from who has won: all 0 until the game is over."""
        return self.results(margin=False)[1]

    def describe(self, seat: int | None = None) -> str:
        """The table as text: what the seat may know or, without one, everything."""
        viewer = None if seat is None else self._seat(seat)
        return self.game.describe(self.position, viewer)

    def to_svg(self, seat: int | None = None) -> str:
        """The table as an SVG drawing: what the seat may know or, without one, everything."""
        viewer = None if seat is None else self._seat(seat)
        if viewer is not None and self.game.has_secret_moves:
            return draw(self, viewer, self.history_for(viewer))
        return draw(self, viewer, self.history)

    def prompt(self, seat: int) -> str:
        """For a text agent: the rules, what the seat has seen, its legal moves, and how to answer."""
        game, seat = self.game, self._seat(seat)
        idle = "The game is over." if self.is_over else "It is not your turn."
        return "\n\n".join(
            [
                f"You are playing {game.title}.",  # the same for every seat comes first, for prefix caches
                f"# Rules\n\n{game.rules_text()}",
                f"# The game so far\n\nYou are player_{seat}.\n{past_in_words(self._seen_by(seat), seat)}",
                f"# The table now\n\n{self.describe(seat)}",
                f"# Your move\n\n{request_for(self.legal_moves()) if self._player == seat else idle}",
            ]
        )

    def parse_move(self, reply: str) -> str:
        """The name of the legal move in a text agent's reply, or an `IllegalMoveError` that says why not.

        The answer is the last text in square brackets, or else the whole reply, once any reasoning in
        `<think>` tags is left out. Letter case, spacing, quotes, Markdown emphasis and a final stop are
        forgiven, but a move is never guessed from prose.
        """
        if not isinstance(reply, str):
            raise IllegalMoveError(f"a reply must be text, not {shown(reply)}")
        if self._player == CHANCE:
            raise IllegalMoveError("no seat is to move: chance is")
        answer, engine, legal = answer_in(reply), self.game.engine, self.legal_moves()
        meant = names_meant(answer, engine.step_names[: engine.num_moves])
        if len(meant) == 1 and meant[0] in legal:
            return meant[0]
        if len(meant) == 1 or self.is_over:
            raise self.refusal(answer)
        raise IllegalMoveError(
            f"{shown(answer)} is not the name of a move; end with one legal move in square brackets: "
            f"{_some(legal)}"
        )

    def copy(self) -> "State":
        """An independent copy."""
        copy = State.__new__(State)
        copy.game, copy.positions = self.game, _copied(self.positions)
        copy._origin, copy._player, copy._trail = self._origin, self._player, self._trail.copy()  # noqa: SLF001
        return copy

    def rewound(self) -> "State":
        """A new state at the position where this one's history starts."""
        return State.at(self.game, self._origin[0])

    # The members below are how this project's packages work with steps, which are numbers. They may change.

    @property
    def position(self) -> Any:
        return self.positions[0]

    def steps(self) -> list[int]:
        return self._trail[1 : self._trail[0] + 1].tolist()

    def legal_steps(self) -> list[int]:
        return self._list_steps()[0].tolist()

    def chance_weights(self) -> dict[int, float]:
        """The outcomes at a chance step, with weights in proportion to their probabilities."""
        if self._player != CHANCE:
            return {}
        steps, weights = self._list_steps()
        return dict(zip(steps.tolist(), weights.tolist(), strict=True))

    def _list_steps(self) -> tuple[Array, Array]:
        engine = self.game.engine
        steps, weights = np.empty(len(engine.step_names), np.int64), np.empty(len(engine.step_names))
        found = engine.kernels.list_steps(engine.setups, self.positions, steps, weights)
        return steps[:found], weights[:found]

    def play_step(self, step: int) -> None:
        """Play a move or outcome that is known to be legal."""
        engine = self.game.engine
        self._player = int(engine.kernels.play_step(engine.setups, self.positions, step, self._trail))
        self._keep_room()

    def play_action(self, action: Any) -> None:
        game, number = self.game, action if type(action) is int else as_action(action)
        if not 0 <= number < game.num_actions:
            raise self.refusal(action)
        player = game.engine.kernels.play_action(game.engine.setups, self.positions, number, self._trail)
        if player < OVER:
            raise self.refusal(action)
        self._player = int(player)
        self._keep_room()

    def resolve_chance(self, generators: Array) -> None:
        """`play_chance` with a compiled generator: it draws what a `Batch` with that generator would."""
        while self._player == CHANCE:
            kernels, setups = self.game.engine.kernels, self.game.engine.setups
            self._player = int(kernels.play_chance(setups, self.positions, generators, self._trail))
            self._keep_room()

    def _keep_room(self) -> None:
        if self._trail.item(0) + 2 > len(self._trail):
            self._trail = np.concatenate([self._trail, self._trail])

    def global_state(self) -> Array:
        """Every seat's observation, then what none of them need hold."""
        views = [self.observe(seat)["observation"] for seat in range(self.game.players)]
        return np.concatenate([*views, self.game.secrets(self.positions)[0]], dtype=np.float32)

    def results(self, margin: bool) -> tuple[list[int], list[float]]:
        """Each seat's score and return."""
        game = self.game
        scores, payoffs = np.empty(game.players, np.int64), np.empty(game.players)
        game.engine.kernels.results(game.engine.setups, self.positions, margin, scores, payoffs)
        return scores.tolist(), payoffs.tolist()

    def standings(self) -> list[int] | list[float]:
        """What decides who wins: each seat's payoff if the game has them, and otherwise its score."""
        return self.returns() if self.game.has_payoffs else self.scores()

    def winners(self) -> list[int]:
        """The seats that won or shared the win; none until the game is over."""
        standings = self.standings() if self.is_over else []
        return [seat for seat, standing in enumerate(standings) if standing == max(standings)]

    def _seat(self, seat: int) -> int:
        return whole_number("seat", seat, 0, self.game.players - 1)

    def _require_seat(self) -> "Game":
        if self._player < 0:
            raise FrogError(f"no seat is to move: {'the game is over' if self.is_over else 'chance is'}")
        return self.game

    def refusal(self, move: Any) -> IllegalMoveError:
        """The error for a name or action that is not legal now."""
        what, legal = shown(move), self.legal_moves()
        if not isinstance(move, str):
            number = as_action(move)
            named = self._player >= 0 and 0 <= number < self.game.num_actions
            what = f"action {number} ({self.move_name(number)})" if named else f"action {what}"
        if self.is_over:
            return IllegalMoveError(f"{what} is illegal: the game is over")
        nearest = close_name(move, legal) if isinstance(move, str) else None
        hint = f" did you mean {nearest!r}?" if nearest else ""
        who = "chance" if self._player == CHANCE else f"seat {self._player}"
        return IllegalMoveError(f"{what} is illegal for {who};{hint} legal moves: {_some(legal)}")

    def __copy__(self) -> "State":
        return self.copy()

    def __deepcopy__(self, memo: dict[int, Any]) -> "State":
        return self.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        return _replayed, (self.game, self.history, self._origin)

    def __str__(self) -> str:
        return self.describe()

    def _repr_svg_(self) -> str | None:
        return self.to_svg() if self.game.can_draw else None

    def __repr__(self) -> str:
        return f"<State of {self.game!r} after {self._trail[0]} steps>"


def _some(names: list[str]) -> str:
    more = f" and {len(names) - _NAMES_SHOWN} more" if len(names) > _NAMES_SHOWN else ""
    return ", ".join(names[:_NAMES_SHOWN]) + more


def as_action(action: Any) -> int:
    """The integer that an action stands for, or -1 if it is no integer."""
    try:
        return -1 if isinstance(action, bool) else operator.index(action)
    except TypeError:
        return -1


def _copied(records: Array) -> Array:
    # NumPy copies records field by field; their bytes go ten times as fast.
    return np.frombuffer(bytearray(records.view(np.uint8)), records.dtype)


def _replayed(game: "Game", history: list[str], origin: Array | None = None) -> State:
    state = State(game) if origin is None else State.at(game, origin[0])
    for name in history:
        state.play(name)
    return state
