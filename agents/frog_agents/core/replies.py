"""Turns what an agent replies into a legal action."""

from numbers import Integral
from typing import Any

from frog_envs import IllegalMoveError, State
from frog_envs.errors import shown
from frog_envs.state import as_action


def legal_action(state: State, reply: Any) -> int:
    """The action for a reply that is a legal action or a legal move's name. Any other is refused."""
    if isinstance(reply, str):
        if reply in state.legal_moves():
            return state.action_of(reply)
        raise state.refusal(str(reply))
    number = as_action(reply)
    if 0 <= number < state.game.num_actions and state.observe(state.player)["action_mask"][number]:
        return number
    if isinstance(reply, bool) or (number == -1 and not isinstance(reply, Integral)):
        raise IllegalMoveError(f"{shown(reply)} is neither a whole number nor a move's name")
    raise state.refusal(reply)


def retry_prompt(prompt: str, reply: str, reason: str) -> str:
    """What a text agent is asked after a reply that named no legal move."""
    return (
        f"{prompt}\n\nYour reply was {shown(reply, 300)}. It was refused: {reason}\n"
        "Answer again, with one legal move in square brackets. A second such reply forfeits the game."
    )
