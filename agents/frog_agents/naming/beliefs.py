"""`frog_agents.beliefs`, which takes its policy as users give agents."""

from collections.abc import Sequence

import numpy as np

from frog_agents.belief.model import Model
from frog_agents.belief.states import Beliefs, believed
from frog_agents.core.agent import AgentLike
from frog_agents.naming.players import LoadedPlayer
from frog_envs import Game
from frog_envs.errors import whole_number
from frog_envs.game import require_game

MAX_SAMPLES = 100_000  # each is a `State`, and a track may need many times as many worlds


def beliefs(
    game: Game,
    history: Sequence[str],
    seat: int,
    policy: AgentLike | None = None,
    samples: int = 1000,
    seed: int = 0,
) -> Beliefs:
    """The states that a seat cannot tell apart, and how likely each is.

    Args:
        game: The game.
        history: All that the seat has seen, as `state.history_for(seat)` gives it.
        seat: Whose history it is. It need not be that seat's turn.
        policy: How all the other seats play: any agent that has probabilities, by name or as an object.
            Without it, their moves say only that they were legal.
        samples: The most states to give. If more fit, they are sampled.
        seed: Makes that sample repeat.
    """
    require_game(game)
    seat, samples = (
        whole_number("seat", seat, 0, game.players - 1),
        whole_number("samples", samples, 1, MAX_SAMPLES),
    )
    seed = whole_number("seed", seed, 0)
    model = None if policy is None else Model(LoadedPlayer(policy, game, seed))
    return believed(game, history, seat, model, samples, np.random.default_rng(seed))
