"""What the page may ask for. A request gives only keys of this menu, never rules or an agent's own name."""

import contextlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import frog_agents
import frog_envs
from frog_agents.core.game_agents import agents_of, has_master
from frog_agents.naming.spec import AgentSpec
from frog_agents.networks import checkpoint
from frog_envs import FrogError, Game
from frog_envs.engine.limits import MAX_SEATS
from frog_envs.errors import shown, unknown
from frog_envs.printing import printable
from frog_play.guides import guide_for, rules_of
from frog_play.opponents import built_in_opponents, default_opponent
from frog_play.review.judge import can_judge
from frog_play.story import require_drawing

PERSON = "you"


class MenuEntry(NamedTuple):
    game: Game
    variant: str
    agents: dict[str, str]  # each key's agent
    default: str  # the key of the agent that is chosen at first


class Menu:
    """Every variant for every number of players, with the built-in agents and the `guests` that fit it.

    `first` is the setup that the page opens with. It, and each trained guest's rules, join the variants.
    """

    def __init__(self, guests: Sequence[str] = (), first: Game | None = None) -> None:
        guests = list(dict.fromkeys(guests))
        extra = [*filter(None, [first, *(AgentSpec.parse(guest).stored_game() for guest in guests)])]
        for game in extra:
            require_drawing(game, "the browser")
        variants = _variants(extra)
        fitting = {game: _agents(game, guests) for game in variants}
        self.setups = {
            str(key): MenuEntry(game, variants[game], *fitting[game]) for key, game in enumerate(variants)
        }
        opening = extra[0] if extra else next(iter(variants))
        self.first = next(key for key, setup in self.setups.items() if setup.game == opening)
        for guest in guests:
            _require_loads(guest, [opening, *variants])

    def seats(self, setup_key: str, agent_keys: Sequence[str]) -> tuple[Game, list[str | None]]:
        """The game and each seat's agent, with None for a person."""
        if setup_key not in self.setups:
            raise FrogError(f"unknown setup {shown(setup_key)}; reload the page")
        game, _, agents, _ = self.setups[setup_key]
        if len(agent_keys) != game.players:
            raise FrogError(f"this game needs {game.players} seats")
        for key in agent_keys:
            if key != PERSON and key not in agents:
                raise unknown("opponent", key, agents)
        return game, [agents.get(key) for key in agent_keys]

    def game_named(self, name: str) -> Game:
        games = {_key(setup.game): setup.game for setup in reversed(self.setups.values())}
        if name not in games:
            raise unknown("game", name, games)
        return games[name]

    def judge_for(self, game: Game) -> str:
        """`pretrained`, or else a guest that was trained for these rules, or else the default opponent."""
        offered = [
            name for each in self.setups.values() if each.game == game for name in each.agents.values()
        ]
        trained = [name for name in offered if AgentSpec.parse(name).uses_policy]
        return next((name for name in trained if can_judge(name, game)), default_opponent(game))

    def to_json(self) -> dict[str, Any]:
        setups = [
            {
                "key": key,
                "game": _key(game),
                "title": game.title,
                "players": game.players,
                "variant": variant,
                "agents": {key: printable(name) for key, name in agents.items()},
                "default": default,
                "rules": rules_of(game),
            }
            for key, (game, variant, agents, default) in self.setups.items()
        ]
        return {"setups": setups, "first": self.first}


def _key(game: Game) -> str:
    return game.id if game.version else game.name


def _variants(extra: Sequence[Game]) -> dict[Game, str]:
    plain = [frog_envs.load(name) for name in (*frog_envs.GAMES, *(game.id for game in extra))]
    named = [(game.id, *variant) for game in plain for variant in guide_for(game).variants.items()]
    for game in extra:
        rules = {name: value for name, value in game.changed_rules.items() if name != "players"}
        title = ", ".join(f"{name}={value}" for name, value in rules.items())
        named.append((game.id, title or "Default", rules))
    variants: dict[Game, str] = {}
    for name, title, rules in named:
        for players in range(1, MAX_SEATS + 1):
            with contextlib.suppress(FrogError):  # too few or too many players for these rules
                variants.setdefault(frog_envs.load(name, **rules | {"players": players}), title)
    return variants


def _agents(game: Game, guests: Sequence[str]) -> tuple[dict[str, str], str]:
    built_in = {name: name for name in built_in_opponents(game)}
    invited = {
        guest if guest in built_in else f"guest-{number}": guest
        for number, guest in enumerate(guests)
        if _may_fit(AgentSpec.parse(guest), game)
    }
    return built_in | invited, next(iter(invited), default_opponent(game))


def _may_fit(guest: AgentSpec, game: Game) -> bool:
    """Whether an agent can play these rules, as far as can be told without loading it."""
    if guest.kind in ("ismcts", "search") and not agents_of(game).belief:
        return False
    if guest.kind == "master" and not has_master(game):
        return False
    if guest.kind == "solution":
        return guest.stored_game() == game
    if not guest.uses_policy:
        return guest.kind not in ("greedy", "expert") or guest.kind in agents_of(game).script_names
    try:
        checkpoint.read(guest.weights_file(game), game)
    except FrogError:
        return False
    return True


def _require_loads(guest: str, games: Sequence[Game]) -> None:
    """A mistake in a name should stop the command, not surprise the first game."""
    errors = []
    for game in games:
        try:
            frog_agents.load(guest, game, 0)
            return
        except FrogError as error:
            errors.append(error)
    raise errors[0]
