"""Turns whatever a user gives as an agent into an agent."""

import os
import sys
from pkgutil import resolve_name
from typing import Any

from frog_agents.core.agent import AgentLike, BuiltInAgent, has_memory_arrays, is_agent
from frog_agents.core.game_agents import agents_of, has_master
from frog_agents.core.random_agent import RandomAgent
from frog_agents.naming import external
from frog_agents.naming.spec import AgentSpec
from frog_agents.networks import checkpoint, pretrained
from frog_agents.networks.agent import Policy, policy_agent
from frog_agents.scripts.agents import scripted_agent
from frog_agents.search.guided import SearchAgent
from frog_agents.search.ismcts import IsmctsAgent
from frog_agents.solving.solution import Solution, SolutionAgent
from frog_envs import FrogError, Game
from frog_envs.errors import shown
from frog_envs.game import require_game


def load(name: AgentLike, game: Game, seed: int | None = None) -> Any:
    """An agent for a game. Every function that takes an agent takes what this one does.

    Args:
        name: A name such as "greedy" or "search:200:pretrained" (docs/agents.md lists them), the path of a
            trained policy, an agent object, a `Network`, a `Solution`, or a MaskablePPO model or its policy.
            An agent object is returned as it is. A network or model is not copied, so it plays as it now
            stands.
        game: The game that it is to play.
        seed: Makes the moves of a newly built agent repeat.
    """
    require_game(game)
    if not is_name(name):
        return _adopted(name, game, seed)
    spec = AgentSpec.parse(name)
    match spec.kind:
        case "random":
            return RandomAgent(game, seed)
        case "greedy" | "expert":
            return scripted_agent(game, seed, spec.kind)
        case "ismcts":
            return IsmctsAgent(game, seed, spec.simulations)
        case "sb3":
            return external.load_sb3(game, seed, *spec.files())
        case "solution":
            return Solution.read(*spec.files()).fitted_to(game, str(spec)).agent(seed)
        case "python":
            made = external.call_factory(spec.factory, game, seed)
            if not (is_agent(made) or _is_network(made) or external.is_sb3(made)):
                called = f"{spec.factory.partition(':')[2]}(game, seed)"
                raise FrogError(
                    f"agent {shown(name, 300)}: {called} gave {shown(made)}, which has no act method"
                )
            return _adopted(made, game, seed)
    return _trained(spec, game, seed)


def is_name(given: AgentLike) -> bool:
    """Whether it is a name or a path, and not a live object."""
    return isinstance(given, str | os.PathLike | AgentSpec)


def name_of(given: AgentLike) -> str:
    """What results and errors call an agent. A name stays as it was typed, and a path's loads again."""
    if isinstance(given, str):
        return given
    return str(AgentSpec.parse(given)) if is_name(given) else type(given).__name__


def _trained(spec: AgentSpec, game: Game, seed: int | None) -> Any:
    if spec.kind == "master" and not has_master(game):
        raise FrogError(f"master plays only Flip Over Frog for two, not {game!r}; try search:800:pretrained")
    weights = checkpoint.read(spec.weights_file(game), game)
    if spec.is_shipped:
        pretrained.warn_of_other_rules(weights.game, game)
    if spec.kind == "master":
        return resolve_name(str(agents_of(game).master))(game, seed, Policy(game, weights))
    if spec.kind == "search":
        return SearchAgent(game, seed, Policy(game, weights), spec.simulations)
    return policy_agent(game, seed, weights, likeliest=spec.kind == "argmax")


def _adopted(given: Any, game: Game, seed: int | None) -> Any:
    if isinstance(given, type):
        raise FrogError(f"{given.__name__} is a class, not an agent: give an instance of it")
    if _is_network(given):
        from frog_agents.networks.contract import admit  # it needs torch

        _require_same_fields(given, game)
        admit(given, game)
        return policy_agent(game, seed, given)
    if isinstance(given, Solution):
        given = given.agent(seed)
    if isinstance(given, SolutionAgent):
        given.solution.fitted_to(game, "the solution")
    if isinstance(given, BuiltInAgent) and given.game != game:
        raise FrogError(f"agent {name_of(given)} was loaded for {given.game!r}, not {game!r}")
    if has_memory_arrays(given) and _is_network(getattr(given, "network", None)):
        _require_same_fields(given.network, game)
    if is_agent(given):
        return given
    if external.is_sb3(given):
        return external.from_sb3(given, game, seed)
    raise FrogError(
        f"{shown(given)} is not an agent: it has no act method, or act_text or act_history, and is no "
        "Network or MaskablePPO model; an agent's name must be text or a path"
    )


def _require_same_fields(network: Any, game: Game) -> None:
    if (network.game.id, network.fields) != (game.id, game.observation_fields):
        raise FrogError(f"the network {name_of(network)} was built for {network.game!r}, not {game!r}")


def _is_network(given: Any) -> bool:
    module = sys.modules.get("frog_agents.networks.network")  # whoever has a network has imported it
    return module is not None and isinstance(given, module.Network)
