"""Players for whatever users give as agents."""

from collections.abc import Sequence
from typing import Any

from frog_agents.core.agent import AgentLike
from frog_agents.core.player import Player
from frog_agents.naming.loading import is_name, load, name_of
from frog_agents.naming.spec import AgentSpec
from frog_agents.networks.agent import MemoryAgent, PolicyAgent
from frog_envs import Game
from frog_pickles import portable


@portable
class LoadedPlayer(Player):
    """The player for whatever `load` takes. Where a live agent would be copied, a name is loaded again."""

    def __init__(self, given: AgentLike, game: Game, seed: int = 0) -> None:
        super().__init__(load(given, game, seed), game, name_of(given))
        self.given = given

    @property
    def runs_network(self) -> bool:
        return isinstance(self.agent, PolicyAgent | MemoryAgent)

    def rebuild(self, seed: int) -> None:
        is_factory = is_name(self.given) and AgentSpec.parse(self.given).kind == "python"
        if is_factory and not hasattr(self.agent, "reset"):
            self.agent = load(self.given, self.game, seed)

    def _instance(self, row: int, seat: int, seed: int) -> Any:
        if not is_name(self.given):
            return super()._instance(row, seat, seed)
        if not self._instances:
            return self.agent
        if (row, seat) in self._instances and hasattr(self.agent, "reset"):
            return self._instances[row, seat]
        return load(self.given, self.game, seed)


def load_players(agents: Sequence[AgentLike], game: Game, seed: int = 0) -> list[Player]:
    """Agent `i` is built with `seed + i`, which is the only seed that an agent without `reset` gets."""
    return [LoadedPlayer(agent, game, seed + index) for index, agent in enumerate(agents)]
