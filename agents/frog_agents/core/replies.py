"""Turns what an agent replies into a legal action."""

from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np

from frog_envs import FrogError, IllegalMoveError, State
from frog_envs.engine.structs import Array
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


def legal_probabilities(given: Any, legal: Sequence[str]) -> Array:
    """What `move_probabilities` gave, in the order of the legal moves. One that it left out has 0."""
    if not (
        isinstance(given, Mapping)
        and all(isinstance(each, Real) and float(each) >= 0 for each in given.values())
    ):
        raise FrogError(f"must give a dict of probabilities by move's name, not {shown(given)}")
    for name in (name for name, probability in given.items() if probability and name not in legal):
        raise FrogError(f"gives a probability to {shown(name)}, which is no legal move")
    probabilities = np.array([given.get(name, 0) for name in legal], np.float64)
    if not abs(probabilities.sum() - 1) < 1e-4:
        raise FrogError(f"gives probabilities that sum to {probabilities.sum():g}, not 1")
    return probabilities / probabilities.sum()


def masked_probabilities(given: Any, masks: Array) -> Array:
    """What `probabilities` gave, with 0 for the illegal actions."""
    try:
        probabilities = np.array(given, np.float64)
        fits = probabilities.shape == masks.shape and (probabilities >= 0).all()
    except (TypeError, ValueError):
        fits = False
    if not (fits and (abs((probabilities * masks).sum(axis=1) - 1) <= 1e-3).all()):
        raise FrogError("must give probabilities that sum to 1 over the legal actions")
    return probabilities * masks


def retry_prompt(prompt: str, reply: str, reason: str) -> str:
    """What a text agent is asked after a reply that named no legal move."""
    return (
        f"{prompt}\n\nYour reply was {shown(reply, 300)}. It was refused: {reason}\n"
        "Answer again, with one legal move in square brackets. A second such reply forfeits the game."
    )
