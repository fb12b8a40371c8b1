"""Which agents a game can offer to people."""

from functools import lru_cache

from frog_agents.core.game_agents import can_search, has_script
from frog_agents.networks import pretrained
from frog_envs import FrogError, Game


@lru_cache(maxsize=64)
def has_pretrained(game: Game) -> bool:
    try:
        pretrained.file_for(game)
    except FrogError:
        return False
    return True


def best_script(game: Game) -> str | None:
    return next((name for name in ("expert", "greedy") if has_script(game, name)), None)


def default_opponent(game: Game) -> str:
    """The strongest agent that answers at once."""
    return "pretrained" if has_pretrained(game) else best_script(game) or "random"


def built_in_opponents(game: Game) -> list[str]:
    """Those that the game has the parts for, from the weakest."""
    searches, trained = can_search(game), has_pretrained(game)
    fits = {
        "random": True,
        "greedy": has_script(game, "greedy"),
        "expert": has_script(game, "expert"),
        "ismcts:1000": searches,
        "ismcts:10000": searches,
        "pretrained": trained,
        "search:200:pretrained": trained and searches,
    }
    return [name for name, fit in fits.items() if fit]
