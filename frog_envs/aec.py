"""A game as a PettingZoo AEC environment."""

import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv
from pettingzoo.utils.env_logger import EnvLogger

from frog_envs.engine.generator import new_generators, seed_states
from frog_envs.engine.structs import OVER, Array
from frog_envs.env_arguments import game_from_keywords, require_action, start_of
from frog_envs.errors import IllegalMoveError, unknown, whole_number
from frog_envs.game import Game
from frog_envs.registry import game_class
from frog_envs.rendering import RENDER_FPS, RENDER_MODES, Renderer
from frog_envs.rewards import forfeit_rewards, forfeits, is_margin
from frog_envs.state import State
from frog_pickles import portable

_SET_BY_RESET = frozenset(
    (
        "rewards",
        "terminations",
        "truncations",
        "infos",
        "agent_selection",
        "num_agents",
        "agents",
        "game_state",
    )
)


@portable
class GameEnv(AECEnv):
    """Any game as a PettingZoo AEC environment. docs/pettingzoo.md tells how it behaves.

    It makes the checks of PettingZoo's usual wrappers itself, which costs far less than they do.

    Args:
        game: The game, with its rule options settled.
        render_mode: None, "ansi", "rgb_array" or "human". A rendering shows the secrets too.
        reward: "win" or "margin", paid at the end.
        on_illegal: What a masked action does: "raise", or "forfeit" the game.
        max_cycles: Truncate the episode after this many moves for each seat, whoever made them.

    Attributes:
        game_state: The game in progress. Read it or copy it, but make moves through `step`.
    """

    game_state: State
    infos: dict[str, dict[str, Any]]

    def __init__(
        self,
        game: Game,
        render_mode: str | None = None,
        reward: str = "win",
        on_illegal: str = "raise",
        max_cycles: int | None = None,
    ) -> None:
        super().__init__()
        self.game = game
        self.metadata = {
            "name": game.id,
            "render_modes": RENDER_MODES,
            "render_fps": RENDER_FPS,
            "is_parallelizable": False,
        }
        self.max_cycles = None if max_cycles is None else whole_number("max_cycles", max_cycles, 1)
        self._renderer = Renderer(render_mode)
        self._margin, self._forfeits = is_margin(reward, game), forfeits(on_illegal)
        self.possible_agents = [f"player_{seat}" for seat in range(game.players)]
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self.observation_spaces = {agent: _observation_space(game) for agent in self.possible_agents}
        self.action_spaces = {agent: spaces.Discrete(game.num_actions) for agent in self.possible_agents}
        self.state_space = spaces.Box(0, 1, game.new_state().global_state().shape, np.float32)
        self._has_reset = self._has_stepped = self._ended = False

    @property
    def render_mode(self) -> str | None:
        return self._renderer.mode

    @render_mode.setter
    def render_mode(self, mode: str | None) -> None:
        self._renderer, old = Renderer(mode), self._renderer
        old.close()

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Deal a new game. `options={"moves": [...]}` plays those names first; other options are ignored."""
        # The first reset makes the generator, so copies of a new environment deal different games.
        goes_on = seed is None and self._has_reset
        generators = self._generators if goes_on else new_generators(seed_states(seed, 1))
        state = start_of(self.game, options) or self.game.new_state()
        state.resolve_chance(generators)
        self._generators: Array = generators
        self.game_state, self._moves = state, 0
        self._has_reset, self._has_stepped, self._ended = True, True, False
        self.agents = self.possible_agents[:]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {agent: {} for agent in self.agents}
        self._skip_agent_selection = None
        self.agent_selection = self.agents[0]
        self._follow_game()

    def step(self, action: Any) -> None:
        if not self._has_reset:
            EnvLogger.error_step_before_reset()
        self._has_stepped = True
        agent, state = self.agent_selection, self.game_state
        if not self.agents:
            EnvLogger.warn_step_after_terminated_truncated()
        elif self.terminations[agent] or self.truncations[agent]:
            self._leave(action)
        else:
            try:
                state.play_action(action)
            except IllegalMoveError as error:
                self._refuse(action, error)
                return
            state.resolve_chance(self._generators)
            self._moves += 1
            self._follow_game()

    def observe(self, agent: str) -> dict[str, Array]:
        if not self._has_reset:
            EnvLogger.error_observe_before_reset()
        if agent not in self._seats:
            raise unknown("agent", agent, self.possible_agents)
        seen = self.game_state.observe(self._seats[agent])
        if self._ended:  # after a forfeit the rules still offer moves
            seen["action_mask"].fill(0)
        return seen

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        agent = self.agent_selection
        seen = self.observe(agent) if observe else None
        ended, truncated = self.terminations[agent], self.truncations[agent]
        return seen, self._cumulative_rewards[agent], ended, truncated, self.infos[agent].copy()

    def agent_iter(self, max_iter: int = 2**63) -> Any:
        if not self._has_reset:
            EnvLogger.error_agent_iter_before_reset()
        return _Turns(partial(self._turns, max_iter))

    def _turns(self, left: int) -> Iterator[str]:
        while self.agents and left > 0:
            if not self._has_stepped:
                raise AssertionError("need to call step() or reset() in a loop over `agent_iter`")
            self._has_stepped, left = False, left - 1
            yield self.agent_selection

    def state(self) -> Array:
        """Everything, for a central critic: each seat's observation, then what no seat need know."""
        if not self._has_reset:
            EnvLogger.error_state_before_reset()
        return self.game_state.global_state()

    def render(self) -> Any:
        if not self._has_reset:
            EnvLogger.error_render_before_reset()
        return self._renderer.render(self.game_state)

    def close(self) -> None:
        self._renderer.close()

    def _follow_game(self) -> None:
        player = self.game_state.player
        if player == OVER:
            self._end(self.game_state.results(self._margin)[1])
        else:
            self.agent_selection = self.possible_agents[player]
            if self.max_cycles is not None and self._moves >= self.max_cycles * self.game.players:
                self.truncations = dict.fromkeys(self.agents, True)
        if self._renderer.mode == "human":
            self.render()

    def _leave(self, action: Any) -> None:
        if action is None:  # a wrapper may have ended one seat's episode, but no game goes on without it
            for agent in self.agents:
                self.truncations[agent] = self.truncations[agent] or not self.terminations[agent]
        self._was_dead_step(action)

    def _refuse(self, action: Any, error: IllegalMoveError) -> None:
        hint = "; game_state.action_of(name) gives a name's action" if isinstance(action, str) else ""
        require_action(self.game, action, hint)
        if not self._forfeits:
            raise error
        warnings.warn(
            f"Illegal move made, game terminating with current player losing: {error}", stacklevel=3
        )
        self._end(forfeit_rewards(self.game, self.game_state.player, self._margin))

    def _end(self, rewards: list[float]) -> None:
        self._ended = True
        self.rewards = dict(zip(self.agents, rewards, strict=True))
        self._cumulative_rewards = dict(self.rewards)
        self.terminations = dict.fromkeys(self.agents, True)
        self.agent_selection = self.agents[0]

    def __getattr__(self, name: str) -> Any:
        if name in _SET_BY_RESET:
            raise AttributeError(f"{name} cannot be accessed before reset")
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")


class _Turns:
    """Can be looped over again, as PettingZoo's own iterable can."""

    def __init__(self, begin: Callable[[], Iterator[str]]) -> None:
        self._begin = begin

    def __iter__(self) -> Iterator[str]:
        return self._begin()


class NamedEnv(GameEnv):
    """The environment of one built-in game, which takes its rule options as keyword arguments."""

    game_id: ClassVar[str]

    def __init__(
        self,
        render_mode: str | None = None,
        *,
        reward: str = "win",
        on_illegal: str = "raise",
        max_cycles: int | None = None,
        **rules: Any,
    ) -> None:
        super().__init__(game_from_keywords(self.game_id, rules), render_mode, reward, on_illegal, max_cycles)


def env(
    game: Game | str,
    render_mode: str | None = None,
    *,
    reward: str = "win",
    on_illegal: str = "forfeit",
    max_cycles: int | None = None,
    **rules: Any,
) -> GameEnv:
    """The PettingZoo AEC environment of any game.

    Args:
        game: A game, or its name.
        render_mode: None, "ansi", "rgb_array" or "human".
        reward: "win" or "margin", paid at the end.
        on_illegal: What a masked action does: "forfeit" the game, or "raise".
        max_cycles: Truncate the episode after this many moves for each seat, whoever made them.
        **rules: Rule options.
    """
    game = game_from_keywords(game, rules)
    for own in NamedEnv.__subclasses__():
        if own.game_id == game.id and type(game) is game_class(game.id):
            return own(render_mode, reward=reward, on_illegal=on_illegal, max_cycles=max_cycles, **game.rules)
    return GameEnv(game, render_mode, reward, on_illegal, max_cycles)


_make = env  # a stored pickle of a game's `env` or `raw_env` may call it by this name


def _observation_space(game: Game) -> spaces.Dict:
    observation = spaces.Box(0, 1, (game.observation_size,), np.float32)
    return spaces.Dict(observation=observation, action_mask=spaces.Box(0, 1, (game.num_actions,), np.int8))
