"""An agent's exact exploitability on small rules, from OpenSpiel's best response."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

import frog_agents
from frog_agents import AgentError
from frog_agents.core.agent import AgentLike, needs_copies, uses_history
from frog_agents.core.lineup import Lineup
from frog_agents.core.random_agent import RandomAgent
from frog_agents.naming.loading import name_of
from frog_agents.naming.players import load_players
from frog_envs import Batch, FrogError, Game, State
from frog_envs.engine.structs import Array
from frog_envs.errors import import_extra, shown, whole_number
from frog_envs.game import require_game
from frog_train.measure.tree_size import count_histories

SAMPLES = 200


@dataclass(frozen=True)
class ExactResult:
    """What a perfect opponent, with perfect recall, gains when the agent fills all the other seats.

    Attributes:
        nash_conv: The return that a best response gains over the agent, summed over the seats.
        exploitability: `nash_conv` for each seat; 0 in an equilibrium.
        win_rate: The best response's win rate, averaged over the seats. No learned exploiter can beat it.
        by_seat: Its win rate in each seat.
        histories: The nodes of the game's tree.
        observations: The different observations at which the agent moves.
        samples: None if the agent's move probabilities are exact. Otherwise they were estimated from this
            many calls for each observation, and the figures are exact only for that estimate.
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
    game: Game, agent: AgentLike, *, samples: int = SAMPLES, seed: int = 0
) -> ExactResult:
    """Walk the whole game against an agent without memory. A game that is too large is refused at once."""
    require_game(game)
    samples, seed = whole_number("samples", samples, 1), whole_number("seed", seed, 0)
    histories = count_histories(game)
    pyspiel = import_extra("pyspiel", "openspiel")
    from frog_envs.openspiel import to_openspiel

    name, player = name_of(agent), frog_agents.load(agent, game, seed)
    if uses_history(player) and not (needs_copies(player) and _has_probabilities(player)):
        raise FrogError(
            f"agent {shown(name)} may keep memory or read the game's history; "
            "exact exploitability needs an agent that goes by its observation alone"
        )

    bridged = to_openspiel(game)
    states, row_of = _decisions(bridged.new_initial_state())
    if not states:
        raise FrogError(
            f"no seat ever moves in {game.title} with these rules, so there is nothing to exploit"
        )
    batch = Batch(game, len(states), seed, restart=False)
    batch.place(np.concatenate([state.positions for state in states]))
    lineup = Lineup(batch, load_players([player], game))
    lineup.names = [name]
    lineup.reset(seed)
    probabilities = _stated_probabilities(player, name, batch)
    sampled = probabilities is None
    probabilities = _sampled_probabilities(lineup, samples) if probabilities is None else probabilities
    choices = [
        [(int(action), row[action]) for action in np.flatnonzero(mask)]
        for row, mask in zip(probabilities, batch.masks, strict=True)
    ]
    policy = {information: choices[row] for information, row in row_of.items()}

    # The cache lets OpenSpiel walk the Python game once, not once for each seat.
    cached = pyspiel.load_game(f"cached_tree(game={bridged})")
    root, players = cached.new_initial_state(), game.players
    best = [
        pyspiel.TabularBestResponse(cached, seat, policy).value_from_state(root) for seat in range(players)
    ]
    by_seat = [(value * (players - 1) + 1) / players for value in best]
    nash_conv = sum(best)  # the agent's own returns sum to zero
    return ExactResult(
        agent=name,
        nash_conv=nash_conv,
        exploitability=nash_conv / players,
        win_rate=sum(by_seat) / players,
        by_seat=by_seat,
        histories=histories,
        observations=len(states),
        samples=samples if sampled else None,
    )


def _decisions(root: Any) -> tuple[list[State], dict[str, int]]:
    """A state for each different observation of a seat to move, and each information state's among them."""
    states: list[State] = []
    row_seen: dict[bytes, int] = {}
    row_of: dict[str, int] = {}
    waiting = [root]
    while waiting:
        node = waiting.pop()
        state = node.frog_state
        if state.player >= 0:
            seen = state.observe(state.player)
            row = row_seen.setdefault(
                seen["observation"].tobytes() + seen["action_mask"].tobytes(), len(states)
            )
            if row == len(states):
                states.append(state)
            row_of[node.information_state_string()] = row
        waiting += [node.child(action) for action in node.legal_actions()]
    return states, row_of


def _has_probabilities(agent: Any) -> bool:
    return callable(getattr(agent, "probabilities", None))


def _stated_probabilities(agent: Any, name: str, batch: Batch) -> Array | None:
    """Each action's probability in each game, if the agent can say."""
    if isinstance(agent, RandomAgent):
        probabilities = batch.masks / batch.masks.sum(axis=1, keepdims=True)
    elif _has_probabilities(agent):
        try:
            probabilities = np.array(
                agent.probabilities(batch.observations.copy(), batch.masks.copy()), np.float64
            )
        except Exception as error:
            raise AgentError(f"agent {name!r} raised {shown(error, 300)}", name) from error
    else:
        return None
    fits = probabilities.shape == batch.masks.shape and (probabilities >= 0).all()
    if not (fits and np.allclose((probabilities * batch.masks).sum(axis=1), 1, atol=1e-3)):
        raise AgentError(f"agent {name!r} must give probabilities that sum to 1 over the legal actions", name)
    probabilities *= batch.masks
    return probabilities / probabilities.sum(axis=1, keepdims=True)


def _sampled_probabilities(lineup: Lineup, samples: int) -> Array:
    size = lineup.batch.size
    counts = np.zeros(lineup.batch.masks.shape)
    movers, actions = np.zeros(size, np.int64), np.zeros(size, np.int64)
    for _ in range(samples):
        lineup.choose(movers, actions)
        counts[np.arange(size), actions] += 1
    return counts / samples
