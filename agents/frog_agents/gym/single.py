"""One game as a Gymnasium environment."""

import warnings
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np

from frog_agents.core.agent import AgentLike, ForfeitError
from frog_agents.core.player import Player
from frog_agents.gym.opponents import ViewPool
from frog_agents.gym.seeding import draw, generator_states, seed_from
from frog_agents.gym.settings import METADATA, OPPONENT_FORFEITED, ViewSettings, unready
from frog_envs import OVER, Game, IllegalMoveError
from frog_envs.engine.generator import new_generators
from frog_envs.engine.structs import Array
from frog_envs.env_arguments import require_action, start_of
from frog_envs.errors import whole_number
from frog_envs.rendering import Renderer
from frog_pickles import portable


@portable
class LearnerEnv(gymnasium.Env[Any, Any]):
    """One learner against agents. A step plays the learner's action and every reply.

    Args:
        game: A game, or its name.
        opponent: Whatever `frog_agents.load` takes, or a list of such, drawn from for each seat and episode.
        **arguments: `seat`, `reward`, `on_illegal`, `render_mode`, `mask_in_observation` and rule options,
            which docs/gymnasium.md explains.
    """

    metadata = METADATA

    def __init__(
        self, game: Game | str, opponent: AgentLike | Sequence[AgentLike] = "random", **arguments: Any
    ) -> None:
        self._settings = settings = ViewSettings(game, **arguments)
        self.game = settings.game
        self.observation_space, self.action_space = settings.observation_space, settings.action_space
        self._pool = ViewPool(self.game, opponent)
        self._seated: dict[int, Player] = {}
        self._state, self._seat = self.game.new_state(), 0
        self._payoff: float | None = None  # known once the game is over, which may be before a step says so
        self._is_seeded = self._is_ready = self._has_ended = self._is_walkover = False

    @property
    def seat(self) -> int:
        """The learner's seat in this episode."""
        return self._seat

    @property
    def opponent(self) -> Any:
        """The opponent of the next episode, as it was given. Assigning to it calls `set_opponent`."""
        return self._pool.given

    @opponent.setter
    def opponent(self, opponent: Any) -> None:
        self.set_opponent(opponent)

    def set_opponent(self, opponent: AgentLike | Sequence[AgentLike]) -> None:
        """Play against another opponent, from the next episode on.

        Args:
            opponent: An agent, or a list of them to draw from.
        """
        self._pool = ViewPool(self.game, opponent, self._pool.new_seed())

    @property
    def render_mode(self) -> str | None:
        return self._settings.renderer.mode

    @render_mode.setter
    def render_mode(self, mode: str | None) -> None:
        self._settings.renderer, old = Renderer(mode), self._settings.renderer
        old.close()

    @property
    def np_random(self) -> np.random.Generator:
        """Assigning a generator seeds every draw from then on, in the episode in progress too."""
        return super().np_random

    @np_random.setter
    def np_random(self, generator: np.random.Generator) -> None:
        self._seed(seed_from(generator))
        self._np_random, self._np_random_seed = generator, -1

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Deal a new game, and play up to the learner's turn.

        Args:
            seed: Fixes the deals, seats and opponents' moves of this episode and the later ones.
            options: `{"moves": [...]}` plays those names first. Other keys are ignored.
        """
        state = start_of(self.game, options) or self.game.new_state()
        if seed is not None:
            super().reset(seed=whole_number("seed", seed, 0))
        if seed is not None or not self._is_seeded:
            self._seed(self.np_random_seed)
        self._state, self._payoff = state, None
        self._is_ready = self._has_ended = self._is_walkover = False
        self._take_seats()
        self._play_opponents()
        return self._seen()

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Play an action and the replies to it.

        Args:
            action: One that the mask allows.
        """
        if not self._is_ready:
            raise unready()
        if self._payoff is None:
            try:
                self._state.play_action(action)
            except IllegalMoveError as error:
                require_action(self.game, action)
                self._payoff = self._settings.penalty(str(error))
            else:
                self._play_opponents()
        reward = 0.0
        if self._has_ended:
            warnings.warn("step() after the episode has ended does nothing; call reset()", stacklevel=2)
        elif self._payoff is not None:
            reward, self._has_ended = self._payoff, True
        observation, info = self._seen()
        return observation, reward, self._has_ended, False, info

    def action_masks(self) -> Array:
        """1 for each legal action."""
        if not self._is_ready:
            raise unready()
        return self._observe()[1]

    def render(self) -> Any:
        if not self._is_ready:
            raise unready()
        return self._settings.renderer.render(self._state)

    def close(self) -> None:
        self._settings.renderer.close()

    def _seed(self, seed: int) -> None:
        deals, self._draws, moves = generator_states(seed).tolist()
        self._generators = new_generators(np.array([deals], np.uint64))
        self._pool.reset(moves, rebuild=not self._is_seeded)
        self._is_seeded = True

    def _take_seats(self) -> None:
        seats, pool = range(self.game.players), self._pool.players
        self._seat = self._draw(len(seats)) if self._settings.seat is None else self._settings.seat
        self._seated = {seat: pool[self._draw(len(pool)) if len(pool) > 1 else 0] for seat in seats}
        del self._seated[self._seat]
        for player in pool:
            if player.remembers:
                own = np.array([seat for seat, each in self._seated.items() if each is player], np.int64)
                player.sit(np.zeros_like(own), own, self._pool.new_seed)

    def _draw(self, limit: int) -> int:
        self._draws, number = draw(self._draws, limit)
        return number

    def _play_opponents(self) -> None:
        state, self._is_ready = self._state, False
        state.resolve_chance(self._generators)
        try:
            while (player := self._seated.get(state.player)) is not None:
                state.play_action(player.choose(state))
                state.resolve_chance(self._generators)
        except ForfeitError:
            self._payoff, self._is_walkover = self._settings.walkover, True
        if state.player == OVER:  # rounded as a batch's rewards are, so that all the views pay the same
            self._payoff = float(np.float32(state.results(self._settings.margin)[1][self._seat]))
        self._is_ready = True

    def _observe(self) -> tuple[Array, Array]:
        seen = self._state.observe(self._seat)
        if self._has_ended:  # after a forfeit the rules still offer moves
            seen["action_mask"].fill(0)
        return seen["observation"], seen["action_mask"]

    def _seen(self) -> tuple[Any, dict[str, Any]]:
        settings = self._settings
        if settings.renderer.mode == "human":
            self.render()
        observation, mask = self._observe()
        info = {"action_mask": mask, "seat": self._seat}
        if self._is_walkover and self._has_ended:
            info[OPPONENT_FORFEITED] = True
        return settings.packed(observation, mask.copy()) if settings.keys else observation, info
