import numpy as np

import frog_agents
import frog_envs
from frog_train.attacks.inferring import InferringSearch


def test_the_victims_moves_give_its_colour_away():
    game = frog_envs.load("flip_over_frog")
    batch, victim = frog_envs.Batch(game, 40, 0), frog_agents.load("pretrained@1", game, 0)
    attacker = InferringSearch(game, 0, victim.network, 4)
    memory = np.zeros((batch.size, attacker.memory_size), np.float32)
    for _ in range(13):
        actions, memory = attacker.act_with_memory(batch.observations, batch.masks, memory)
        batch.step(actions)
        batch.step(victim.act_batch(batch.observations, batch.masks))
    evidence = attacker.evidence(batch.observations, memory)
    assert evidence.any(1).mean() > 0.9
    assert (evidence.argmax(1) == victim.network.labels(batch.positions)).mean() > 0.6  # blindly, a third
