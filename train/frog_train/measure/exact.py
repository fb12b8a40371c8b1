"""An agent's exact exploitability, from a best response over the whole tree."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from frog_agents.core.agent import AgentLike
from frog_agents.luck.estimates import as_win_chance
from frog_agents.naming.players import LoadedPlayer
from frog_agents.solving.ledger import MARGIN, RETURN, SHARE_OF_WIN
from frog_agents.solving.passes import appraised
from frog_agents.solving.policies import PolicyReader
from frog_agents.solving.walking import OnStatus, walk
from frog_envs import FrogError, Game
from frog_envs.engine.threads import limited_to, thread_count
from frog_envs.errors import whole_number
from frog_envs.game import require_game
from frog_envs.rewards import is_margin
from frog_pickles import portable
from frog_train.runs.request import requested_reward

SAMPLES = 200
KEYWORDS = ("reward", "seed", "threads")  # those of `exploit` that apply


@portable
@dataclass(frozen=True)
class ExactResult:
    """What a perfect opponent, with perfect recall, gains when the agent fills all the other seats.

    Attributes:
        nash_conv: The return that a best response gains over the agent, summed over the seats.
        exploitability: `nash_conv` for each seat; 0 in an equilibrium.
        win_rate: The most that any opponent can win, averaged over the seats. No learned exploiter beats it.
        by_seat: That win rate in each seat.
        histories: The nodes of the game's tree.
        observations: The different observations at which the agent moves.
        samples: None if the agent's move probabilities are exact. Otherwise they were estimated from this
            many tries, and the figures are exact only for that estimate.
    """

    agent: str
    nash_conv: float
    exploitability: float
    win_rate: float
    by_seat: list[float]
    histories: int
    observations: int
    samples: int | None

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)


def exact_exploitability(
    game: Game,
    agent: AgentLike,
    *,
    samples: int = SAMPLES,
    seed: int = 0,
    reward: str = "win",
    on_progress: OnStatus | None = None,
) -> ExactResult:
    """Walk the whole game against an agent. A game that is too large is refused at once."""
    margin, players = is_margin(reward, require_game(game)), game.players
    samples, seed = whole_number("samples", samples, 1), whole_number("seed", seed, 0)
    player = LoadedPlayer(agent, game, seed)
    reader = PolicyReader(walk(game, MARGIN if margin else RETURN, on_progress))
    policy, is_estimate = reader.read(player, samples, seed)
    found, histories = appraised(reader.tree, policy), reader.tree.histories
    observations = len(reader.observations.examples)
    del reader  # so that two trees are never held at once
    if margin or game.has_payoffs:  # the response that wins most often is then another
        by_seat = appraised(walk(game, SHARE_OF_WIN, on_progress), policy).best
    else:
        by_seat = as_win_chance(found.best, game).tolist()
    return ExactResult(
        agent=player.name,
        nash_conv=found.nash_conv,
        exploitability=found.exploitability,
        win_rate=sum(by_seat) / players,
        by_seat=by_seat,
        histories=histories,
        observations=observations,
        samples=samples if is_estimate else None,
    )


def exact_as_asked(
    game: Game,
    agent: AgentLike,
    config: Any,
    keywords: Mapping[str, Any],
    on_progress: OnStatus | None = None,
) -> ExactResult:
    """For `exploit`, most of whose keywords are for training. Those that are None were not given."""
    given = {name: value for name, value in keywords.items() if value is not None}
    if unused := next((name for name in given if name not in KEYWORDS), None):
        raise FrogError(f"{unused} does not go with exact=True, which neither trains nor plays")
    reward = requested_reward(given.get("reward"), config)
    with limited_to(thread_count(given.get("threads"))):
        return exact_exploitability(
            game, agent, seed=given.get("seed", 0), reward=reward, on_progress=on_progress
        )


class ExploitabilityTracker:
    """Measures one policy after another on a tree that is walked once."""

    def __init__(self, game: Game, reward: str = "win") -> None:
        self._reader = PolicyReader(walk(game, MARGIN if is_margin(reward, game) else RETURN))

    def measure(self, agent: AgentLike) -> float:
        tree = self._reader.tree
        policy, _ = self._reader.read(LoadedPlayer(agent, tree.game), SAMPLES, 0)
        return appraised(tree, policy).exploitability
