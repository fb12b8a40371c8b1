"""Which agents a game can offer to people."""

from functools import lru_cache

from frog_agents.core.game_agents import agents_of, has_master
from frog_agents.networks import pretrained
from frog_envs import Game


@lru_cache(maxsize=64)
def has_pretrained(game: Game) -> bool:
    return pretrained.is_shipped_for(game)


def default_opponent(game: Game) -> str:
    """The strongest agent that answers at once."""
    return "pretrained" if has_pretrained(game) else agents_of(game).best_script or "random"


def built_in_opponents(game: Game) -> list[str]:
    """Those that the game has the parts for, from the weakest."""
    agents = agents_of(game)
    searches, trained = agents.belief is not None, has_pretrained(game)
    fits = {
        "random": True,
        "greedy": "greedy" in agents.script_names,
        "expert": "expert" in agents.script_names,
        "ismcts:1000": searches,
        "ismcts:10000": searches,
        "pretrained": trained,
        "search:200:pretrained": trained and searches,
        "master": trained and has_master(game),
    }
    return [name for name, fit in fits.items() if fit]
