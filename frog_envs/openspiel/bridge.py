"""A game as an OpenSpiel Python game. Actions are the environments' actions."""

import warnings
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from frog_envs.engine.structs import CHANCE, OVER
from frog_envs.errors import FrogError, IllegalMoveError, import_extra
from frog_envs.game import Game, require_game
from frog_envs.openspiel.parameters import parameters_of, rules_from
from frog_envs.openspiel.utilities import player_counts, utility_of
from frog_envs.registry import GAMES, game_class
from frog_envs.rewards import return_range
from frog_envs.state import State
from frog_envs.worlds.resampling import resampled

if TYPE_CHECKING:
    import pyspiel
else:
    pyspiel = import_extra("pyspiel", "openspiel")

_PLAYER_IDS = {CHANCE: int(pyspiel.PlayerId.CHANCE), OVER: int(pyspiel.PlayerId.TERMINAL)}
_types: dict[type[Game], Any] = {}


def to_openspiel(game: Game) -> "SpielGame":
    """The OpenSpiel game with the same rules."""
    return pyspiel.load_game(_registered(type(require_game(game))).short_name, parameters_of(game))


def register_games() -> None:
    """The built-in games. Another's code is imported, and so registered, only when it is named."""
    for name in GAMES:
        _registered(game_class(name))


class SpielGame(pyspiel.Game):
    _class: type[Game]

    def __init__(self, params: Mapping[str, Any] | None = None) -> None:
        self.frog_game = game = self._class(rules_from(params or {}))
        least, most = return_range(game)
        info = pyspiel.GameInfo(
            num_distinct_actions=game.num_actions,
            max_chance_outcomes=len(game.engine.step_names) - game.engine.num_moves,
            num_players=game.players,
            min_utility=least,
            max_utility=most,
            utility_sum=utility_of(game).total,
            max_game_length=min(int(game.max_length), 2**31 - 1),
        )
        _registered(type(game))
        super().__init__(_game_type(game), info, parameters_of(game))

    def new_initial_state(self) -> "SpielState":
        return SpielState(self)

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> "Observer":
        kind = iig_obs_type or pyspiel.IIGObservationType(perfect_recall=False)
        return Observer(self.frog_game, kind, params)

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return to_openspiel, (self.frog_game,)


class SpielState(pyspiel.State):
    """`frog_state` is the `State` behind it, to read but not to play on."""

    def __init__(self, game: SpielGame) -> None:
        super().__init__(game)
        self.frog_state: State = game.frog_game.new_state()

    def current_player(self) -> int:
        player = self.frog_state.player
        return _PLAYER_IDS.get(player, player)

    def is_terminal(self) -> bool:
        return self.frog_state.player == OVER

    def returns(self) -> list[float]:
        state, returns = self.frog_state, self.frog_state.returns()
        if state.is_over and state.game.has_payoffs and not (utility := utility_of(state.game)).fits(returns):
            problem = f"random games showed {state.game.name} as {utility.kind}, which some payoffs are not"
            warnings.warn(f"{problem}; do not trust algorithms that rely on it", stacklevel=2)
        return returns

    def chance_outcomes(self) -> list[tuple[int, float]]:
        weights, first = self.frog_state.chance_weights(), self.frog_state.game.engine.num_moves
        total = sum(weights.values())
        return [(step - first, weight / total) for step, weight in weights.items()]

    def resample_from_infostate(self, player: int, probability_sampler: Callable[[], float]) -> "SpielState":
        """A state that the player cannot tell from this one, with its secrets drawn afresh."""
        drawn, game = self.get_game().new_initial_state(), self.frog_state.game
        for step in resampled(self.frog_state, player, int(probability_sampler() * 2**53)).steps():
            if step >= game.engine.num_moves:
                drawn.apply_action(step - game.engine.num_moves)
            else:
                drawn.apply_action(drawn.frog_state.action_of(game.engine.step_names[step]))
        return drawn

    def _legal_actions(self, player: int) -> list[int]:
        return self.frog_state.observe(player)["action_mask"].nonzero()[0].tolist()

    def _apply_action(self, action: int) -> None:
        state = self.frog_state
        if state.player != CHANCE:
            state.play_action(action)
        elif state.game.engine.num_moves + action in state.legal_steps():
            state.play_step(state.game.engine.num_moves + action)
        else:
            raise IllegalMoveError(f"outcome {action} cannot happen now; chance has {self.legal_actions()}")

    def _action_to_string(self, player: int, action: int) -> str:
        state = self.frog_state
        if player == _PLAYER_IDS[CHANCE]:
            return state.game.engine.step_names[state.game.engine.num_moves + action]
        # An action is relative to its seat, so it has a name only while that seat is to move.
        return state.move_name(action) if player == state.player else f"action {action}"

    def __str__(self) -> str:
        return ", ".join(self.frog_state.history)


class Observer:
    """A seat's observation or, with perfect recall, all that it has seen: a string with no tensor."""

    def __init__(self, game: Game, kind: Any, params: Any) -> None:
        if params or not kind.public_info or kind.private_info != pyspiel.PrivateInfoType.SINGLE_PLAYER:
            raise FrogError(
                "the only observations are one player's, public facts included, with no parameters"
            )
        self._recalls = kind.perfect_recall
        self.tensor: Any = None
        self.dict = {}
        if not self._recalls:
            self.tensor = np.zeros(game.observation_size, np.float32)
            self.dict = {name: self.tensor[span] for name, span in game.observation_fields.items()}

    def set_from(self, state: SpielState, player: int) -> None:
        if not self._recalls:
            self.tensor[:] = state.frog_state.observe(player)["observation"]

    def string_from(self, state: SpielState, player: int) -> str:
        if self._recalls:
            return ", ".join([f"seat {player}", *state.frog_state.history_for(player)])
        return state.frog_state.describe(player)


def _registered(game_class: type[Game]) -> Any:
    """A game's OpenSpiel type, under which it can now be loaded by name."""
    if game_class not in _types:
        _types[game_class] = _game_type(game_class({}))
        # OpenSpiel lets go of what it is given after Python has shut down, which only a class survives.
        pyspiel.register_game(_types[game_class], type("SpielGame", (SpielGame,), {"_class": game_class}))
    return _types[game_class]


def _game_type(game: Game) -> Any:
    kinds, counts = pyspiel.GameType, player_counts(type(game))
    return kinds(
        short_name=f"python_{game.id if game.version else game.name}",
        long_name=game.title,
        dynamics=kinds.Dynamics.SEQUENTIAL,
        chance_mode=kinds.ChanceMode.EXPLICIT_STOCHASTIC,
        information=kinds.Information.IMPERFECT_INFORMATION,
        utility=getattr(kinds.Utility, utility_of(game).kind),
        reward_model=kinds.RewardModel.TERMINAL,
        max_num_players=max(counts),
        min_num_players=min(counts),
        provides_information_state_string=True,
        provides_information_state_tensor=False,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification=parameters_of(game),
    )
