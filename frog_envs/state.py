"""One game in progress."""

import difflib
import operator
from typing import TYPE_CHECKING, Any, SupportsIndex

import numpy as np

from frog_envs.engine.record import CHANCE, OVER, Array
from frog_envs.errors import FrogError, IllegalMoveError, shown, whole_number

if TYPE_CHECKING:
    from frog_envs.game import Game

_SPARE_STEPS = 64  # the trail keeps this much room: more than an action and all the chance after it
_NAMES_SHOWN = 12


class State:
    """A position and the steps that led to it. Chance is a player, so the caller draws its outcomes."""

    __slots__ = ("_player", "_positions", "_trail", "game")

    def __init__(self, game: "Game") -> None:
        self.game = game
        self._positions = _copied(game._opening)
        self._trail = np.zeros(4 * _SPARE_STEPS, np.int32)
        self._player = int(self._positions["player"][0])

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
        return [self.game._step_names[step] for step in self._steps()]

    def history_for(self, seat: int) -> list[str]:
        """The history with the outcomes that the seat has not seen hidden, as in `draw ?`."""
        seat, game = self._seat(seat), self.game
        names, replay = self.history, State(game)
        hidden: list[int] = []
        for index, step in enumerate(self._steps()):
            if replay._player == CHANCE and seat not in game._witnesses(replay._position):
                hidden.append(index)
            replay._play_step(step)
            position = replay._position
            hidden = [secret for secret in hidden if not game._reveals(position, names[secret])]
        for secret in hidden:
            names[secret] = f"{names[secret].split()[0]} ?"
        return names

    def legal_moves(self) -> list[str]:
        """The names of the seat's moves, or of chance's outcomes."""
        return [self.game._step_names[step] for step in self._legal_steps()]

    def chances(self) -> dict[str, float]:
        """Each outcome's probability at a chance step. Empty at any other."""
        weights = self._weights()
        total = sum(weights.values())
        return {self.game._step_names[step]: weight / total for step, weight in weights.items()}

    def play(self, move: str | SupportsIndex) -> None:
        """Play a name, or an action of the seat to move. If illegal, raise and change nothing."""
        if isinstance(move, str):
            step = self.game._step_of.get(move)
            if step not in self._legal_steps():
                raise self._illegal(move)
            self._play_step(step)
        else:
            self._play_action(move)

    def play_chance(self, rng: np.random.Generator | int | None = None) -> None:
        """Draw outcomes until a seat is to move or the game is over. `rng` may also be a seed."""
        draw = getattr(rng, "random", None)
        if draw is None:
            draw = np.random.default_rng(
                None if rng is None else whole_number("a seed for rng", rng, 0)
            ).random
        game = self.game
        while self._player == CHANCE:
            self._play_step(int(game._kernels.chance_step(game._setups, self._positions, float(draw()))))

    def observe(self, seat: int) -> dict[str, Array]:
        """What the seat may know, and its legal actions, in new arrays."""
        return self._observe(self._seat(seat))

    def move_name(self, action: SupportsIndex) -> str:
        """The name of an action, legal or not, for the seat to move."""
        game = self._require_seat()
        action = whole_number("action", action, 0, game.num_actions - 1)
        return game._step_names[game._kernels.move_of(game._setups, self._positions, action)]

    def action_of(self, name: str) -> int:
        """The action, legal or not, that a name stands for, for the seat to move."""
        game = self._require_seat()
        if not isinstance(name, str):
            raise FrogError(f"a move's name is text, not {shown(name)}")
        move = game._step_of.get(name, game._num_moves)
        if move < game._num_moves:
            action = int(game._kernels.action_of(game._setups, self._positions, move))
            if action < game.num_actions and self.move_name(action) == name:
                return action
        raise self._illegal(name)

    def scores(self) -> list[int]:
        """Each seat's score as things stand, which may be a secret until the end."""
        return self._results(margin=False)[0]

    def returns(self) -> list[float]:
        """Each seat's zero-sum return: all 0 until the game is over."""
        return self._results(margin=False)[1]

    def describe(self, seat: int | None = None) -> str:
        """The table as text: what the seat may know or, without one, everything."""
        viewer = None if seat is None else self._seat(seat)
        return self.game._text.describe(self.game.options, self._position, viewer)

    def to_svg(self, seat: int | None = None) -> str:
        """The table as an SVG drawing: what the seat may know or, without one, everything."""
        from frog_envs.drawing import draw

        return draw(self, None if seat is None else self._seat(seat), self.history)

    def copy(self) -> "State":
        twin = State.__new__(State)
        twin.game, twin._player = self.game, self._player
        twin._positions, twin._trail = _copied(self._positions), self._trail.copy()
        return twin

    @property
    def _position(self) -> Any:
        return self._positions[0]

    def _steps(self) -> list[int]:
        return self._trail[1 : self._trail[0] + 1].tolist()

    def _legal_steps(self) -> list[int]:
        return self._list_steps()[0].tolist()

    def _weights(self) -> dict[int, float]:
        """The outcomes at a chance step, with odds in proportion."""
        if self._player != CHANCE:
            return {}
        steps, weights = self._list_steps()
        return dict(zip(steps.tolist(), weights.tolist(), strict=True))

    def _list_steps(self) -> tuple[Array, Array]:
        game = self.game
        steps, weights = np.empty(len(game._step_names), np.int64), np.empty(len(game._step_names))
        found = game._kernels.list_steps(game._setups, self._positions, steps, weights)
        return steps[:found], weights[:found]

    def _play_step(self, step: int) -> None:
        """Play a move or outcome that is known to be legal."""
        game = self.game
        self._player = int(game._kernels.play_step(game._setups, self._positions, step, self._trail))
        self._keep_room()

    def _play_action(self, action: Any) -> None:
        game, number = self.game, action if type(action) is int else as_action(action)
        if not 0 <= number < game.num_actions:
            raise self._illegal(action)
        player = game._kernels.play_action(game._setups, self._positions, number, self._trail)
        if player < OVER:
            raise self._illegal(action)
        self._player = int(player)
        self._keep_room()

    def _resolve_chance(self, generators: Array) -> None:
        """`play_chance` with a compiled generator: it draws what a `Batch` with that generator would."""
        if self._player == CHANCE:
            game = self.game
            self._player = int(
                game._kernels.play_chance(game._setups, self._positions, generators, self._trail)
            )
            self._keep_room()

    def _keep_room(self) -> None:
        if self._trail.item(0) + _SPARE_STEPS > len(self._trail):
            self._trail = np.concatenate([self._trail, self._trail])

    def _observe(self, seat: int) -> dict[str, Array]:
        game = self.game
        observation, mask = np.empty(game.observation_size, np.float32), np.empty(game.num_actions, np.int8)
        game._kernels.observe(game._setups, self._positions, seat, observation, mask)
        return {"observation": observation, "action_mask": mask}

    def _everything(self) -> Array:
        """Every seat's observation, then what none of them need hold."""
        views = [self._observe(seat)["observation"] for seat in range(self.game.players)]
        return np.concatenate([*views, self.game._secrets(self._position)], dtype=np.float32)

    def _results(self, margin: bool) -> tuple[list[int], list[float]]:
        """Each seat's score and payoff."""
        game = self.game
        scores, payoffs = np.empty(game.players, np.int64), np.empty(game.players)
        game._kernels.results(game._setups, self._positions, margin, scores, payoffs)
        return scores.tolist(), payoffs.tolist()

    def _seat(self, seat: int) -> int:
        return whole_number("seat", seat, 0, self.game.players - 1)

    def _require_seat(self) -> "Game":
        if self._player < 0:
            raise FrogError(f"no seat is to move: {'the game is over' if self.is_over else 'chance is'}")
        return self.game

    def _illegal(self, move: Any) -> IllegalMoveError:
        what, legal = shown(move), self.legal_moves()
        if not isinstance(move, str):
            number = as_action(move)
            named = self._player >= 0 and 0 <= number < self.game.num_actions
            what = f"action {number} ({self.move_name(number)})" if named else f"action {what}"
        if self.is_over:
            return IllegalMoveError(f"{what} is illegal: the game is over")
        nearest = difflib.get_close_matches(move[:200].lower(), legal, n=1) if isinstance(move, str) else []
        hint = f" did you mean {nearest[0]!r}?" if nearest else ""
        more = f" and {len(legal) - _NAMES_SHOWN} more" if len(legal) > _NAMES_SHOWN else ""
        who = "chance" if self._player == CHANCE else f"seat {self._player}"
        return IllegalMoveError(
            f"{what} is illegal for {who};{hint} legal moves: {', '.join(legal[:_NAMES_SHOWN])}{more}"
        )

    def __copy__(self) -> "State":
        return self.copy()

    def __deepcopy__(self, memo: dict[int, Any]) -> "State":
        return self.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        return _replayed, (self.game, self.history)

    def __str__(self) -> str:
        return self.describe()

    def _repr_svg_(self) -> str:
        return self.to_svg()

    def __repr__(self) -> str:
        return f"<State of {self.game!r} after {self._trail[0]} steps>"


def as_action(action: Any) -> int:
    """The integer that an action stands for, or -1 if it is no integer."""
    try:
        return -1 if isinstance(action, bool) else operator.index(action)
    except TypeError:
        return -1


def _copied(records: Array) -> Array:
    # NumPy copies records field by field; their bytes go ten times as fast.
    return np.frombuffer(bytearray(records.view(np.uint8)), records.dtype)


def _replayed(game: "Game", history: list[str]) -> State:
    state = State(game)
    for name in history:
        state.play(name)
    return state
