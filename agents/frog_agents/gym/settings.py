"""The arguments that the single, vector and SB3 views share, and the spaces that follow from them."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded

from frog_envs import FrogError, Game, IllegalMoveError
from frog_envs.env_arguments import game_from_keywords
from frog_envs.errors import shown, whole_number
from frog_envs.rendering import RENDER_FPS, RENDER_MODES, Renderer
from frog_envs.rewards import forfeit_rewards, forfeits, is_margin
from frog_pickles import portable

METADATA: dict[str, Any] = {"render_modes": RENDER_MODES, "render_fps": RENDER_FPS}
OPPONENT_FORFEITED = "opponent_forfeited"  # a key of the last step's info


@portable
class ViewSettings:
    """A view's keyword arguments, checked. `LearnerEnv` lists them."""

    def __init__(
        self,
        game: Game | str,
        /,
        seat: int | None = None,
        reward: str = "win",
        on_illegal: str = "forfeit",
        render_mode: str | None = None,
        mask_in_observation: bool | Sequence[str] = False,
        **rules: Any,
    ) -> None:
        self.game = game = game_from_keywords(game, rules)
        self.seat = None if seat is None else whole_number("seat", seat, 0, game.players - 1)
        self.margin, self._forfeits = is_margin(reward, game), forfeits(on_illegal)
        self.renderer, self.keys = Renderer(render_mode), _keys(mask_in_observation)
        self.action_space: spaces.Discrete = spaces.Discrete(game.num_actions)
        seen = spaces.Box(0, 1, (game.observation_size,), np.float32)
        self.observation_space: spaces.Space[Any] = seen
        if self.keys:
            mask = spaces.Box(0, 1, (game.num_actions,), np.int8)
            self.observation_space = spaces.Dict(self.packed(seen, mask))

    def packed(self, observation: Any, mask: Any) -> Any:
        """An observation as the learner gets it."""
        return {self.keys[0]: observation, self.keys[1]: mask} if self.keys else observation

    def penalty(self, problem: str) -> float:
        """The learner's reward for a masked action, unless that is an error."""
        if not self._forfeits:
            raise IllegalMoveError(problem) from None
        # One wording, which Python shows once: a learner that ignores masks forfeits thousands of games.
        warnings.warn(
            "Illegal move made, game terminating with the learner losing. "
            "Pick from action_masks(), or pass on_illegal='raise' to see the move.",
            stacklevel=4,
        )
        return forfeit_rewards(self.game, 0, self.margin)[0]

    @property
    def walkover(self) -> float:
        """The learner's reward when an opponent forfeits."""
        return forfeit_rewards(self.game, 0, self.margin)[-1]


def unready() -> ResetNeeded:
    return ResetNeeded("call reset() first, and again after an opponent has failed")


def _keys(option: Any) -> tuple[str, ...]:
    if isinstance(option, bool):
        return ("observation", "action_mask") if option else ()
    is_pair = isinstance(option, list | tuple) and len(option) == 2
    if not (is_pair and all(isinstance(key, str) for key in option) and option[0] != option[1]):
        wanted = "True, False, or two keys such as ('obs', 'mask')"
        raise FrogError(f"mask_in_observation must be {wanted}, not {shown(option)}")
    return tuple(option)
