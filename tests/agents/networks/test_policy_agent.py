import numpy as np
import pytest

import frog_agents
import frog_envs
from frog_envs import FrogError
from network_support import Gru, Plain


def midgame(game):
    batch, mover = frog_envs.Batch(game, 8, 0, skip_forced=True), frog_agents.load("random", game, 0)
    for _ in range(12):
        batch.step(mover.act_batch(batch.observations, batch.masks))
    return batch.observations, batch.masks


@pytest.mark.parametrize(
    "spoil", [lambda x: x * np.nan, lambda x: x * 255, lambda x: 2 * x - 1, lambda x: x / 2]
)
@pytest.mark.parametrize("agent", ["pretrained", "argmax:pretrained", Plain, Gru])
@pytest.mark.parametrize("name", frog_envs.GAMES)
def test_what_is_no_observation_is_refused(name, agent, spoil):
    game = frog_envs.load(name)
    agent = frog_agents.load(agent if isinstance(agent, str) else agent(game), game)
    observations, masks = midgame(game)
    seen = {"observation": spoil(observations[0]), "action_mask": masks[0]}
    for method in (agent.act, agent.assess):
        with pytest.raises(FrogError, match="rescaled"):
            method(seen)


@pytest.mark.parametrize("name", frog_envs.GAMES)
def test_argmax_states_its_own_probabilities(name):
    game = frog_envs.load(name)
    agent, (observations, masks) = frog_agents.load("argmax:pretrained", game), midgame(game)
    certain = np.eye(game.num_actions)[agent.act_batch(observations, masks)]
    assert (agent.probabilities(observations, masks) == certain).all()
    probabilities, value = agent.assess({"observation": observations[0], "action_mask": masks[0]})
    assert (probabilities == certain[0]).all()
    assert value == pytest.approx(agent.values(observations, masks)[0], abs=1e-5)
