"""The two kinds of reward, and what an illegal action costs."""

from typing import TYPE_CHECKING

from frog_envs.errors import unknown

if TYPE_CHECKING:
    from frog_envs.game import Game


def is_margin(reward: str) -> bool:
    if reward not in ("win", "margin"):
        raise unknown("reward", reward, ("win", "margin"))
    return reward == "margin"


def forfeits(on_illegal: str) -> bool:
    if on_illegal not in ("raise", "forfeit"):
        raise unknown("on_illegal", on_illegal, ("raise", "forfeit"))
    return on_illegal == "forfeit"


def forfeit_rewards(game: "Game", offender: int, margin: bool) -> list[float]:
    """The offender gets the worst there is, and the others share the opposite."""
    loss = float(game.max_score) if margin else 1.0
    return [-loss if seat == offender else loss / (game.players - 1) for seat in range(game.players)]
