"""The kinds of reward, their bounds, and what an illegal action costs."""

import contextlib
import math
import random
import warnings
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from frog_envs.errors import FrogError, RulesError, unknown

if TYPE_CHECKING:
    from frog_envs.game import Game

_GAMES_TRIED = 100


def is_margin(reward: str, game: "Game | None" = None) -> bool:
    if reward not in ("win", "margin"):
        raise unknown("reward", reward, ("win", "margin"))
    if reward == "margin" and game is not None and game.has_payoffs:
        raise FrogError(f'reward="margin" is for games with scores; the payoff of {game.name} is its reward')
    return reward == "margin"


def reward_kind(game: "Game", reward: str = "win") -> str:
    """What a return then is: "win", "margin" or "payoff"."""
    return "margin" if is_margin(reward, game) else "payoff" if game.has_payoffs else "win"


def largest_return(game: "Game", margin: bool = False) -> float:
    """No return lies further from 0."""
    return float(game.max_payoff if game.has_payoffs else max(game.max_score, 1) if margin else 1)


def return_range(game: "Game", margin: bool = False) -> tuple[float, float]:
    """The least and the most that a seat can get from a game that is played out."""
    most = largest_return(game, margin)
    return (-most if margin or game.has_payoffs else -1 / (game.players - 1)), most


def forfeits(on_illegal: str) -> bool:
    if on_illegal not in ("raise", "forfeit"):
        raise unknown("on_illegal", on_illegal, ("raise", "forfeit"))
    return on_illegal == "forfeit"


def forfeit_rewards(game: "Game", offender: int, margin: bool) -> list[float]:
    """The offender gets the worst there is. The others share the opposite, unless the game has payoffs.

    There they get 0, since they may be the offender's partners.
    """
    if game.has_payoffs:
        return [-largest_return(game) if seat == offender else 0.0 for seat in range(game.players)]
    loss = float(game.max_score) if margin else 1.0
    return [-loss if seat == offender else loss / (game.players - 1) for seat in range(game.players)]


def random_returns(game: "Game", games: int) -> Iterator[list[float]]:
    """The returns of some games, always the same, in which every step is as likely as any other."""
    rng = random.Random(0)
    for _ in range(games):
        state = game.new_state()
        while not state.is_over:
            state.play_step(rng.choice(state.legal_steps()))
        yield state.returns()


@lru_cache(maxsize=64)
def seems_constant_sum(game: "Game") -> bool:
    """Whether what one seat gains the others lose. With payoffs, it is judged from some random games."""
    if not game.has_payoffs:
        return True
    first, *others = map(sum, random_returns(game, _GAMES_TRIED))
    return all(math.isclose(each, first, abs_tol=1e-9 * largest_return(game)) for each in others)


def equal_return(game: "Game") -> float:
    """What each of equal players gets, in a game that `seems_constant_sum`."""
    return sum(next(random_returns(game, 1))) / game.players if game.has_payoffs else 0.0


@lru_cache(maxsize=64)
def seats_always_tie(game: "Game") -> bool:
    """Whether every seat had the same return in each of some random games, as partners do."""
    with contextlib.suppress(RulesError):  # the caller meets it too, and can say where
        return all(min(each) == max(each) for each in random_returns(game, _GAMES_TRIED))
    return False


def warn_if_seats_always_tie(game: "Game") -> None:
    """Partners who share a score get the return 0 whatever they play, so nothing can be learnt of them."""
    if not (game.has_payoffs or game.engine.rules.is_built_in) and seats_always_tie(game):
        warnings.warn(
            f"all seats tied in each of {_GAMES_TRIED} random games of {game.name}, with the return 0. "
            "If they play together, give the game a payoff function; see docs/own_games.md",
            stacklevel=3,
        )
