"""Opponents whose moves the Gymnasium tests can predict."""

import numpy as np

import frog_envs

IDS = {"flip_over_frog": "frog_envs:FlipOverFrog-v0", "mosquito_race": "frog_envs:MosquitoRace-v0"}


class First:
    """Takes the first legal action, and notes the size of each call."""

    def __init__(self):
        self.calls = []

    def act(self, observation):
        return int(observation["action_mask"].argmax())

    def act_batch(self, observations, masks):
        self.calls.append(len(masks))
        return masks.argmax(axis=1)


class Last:
    def act(self, observation):
        return int(np.flatnonzero(observation["action_mask"])[-1])


def legal_actions(masks, rng):
    return (masks * (1 + rng.random(masks.shape))).argmax(axis=-1)


def finished_history(name, seed=0, **rules):
    state, rng = frog_envs.load(name, **rules).new_state(), np.random.default_rng(seed)
    while not state.is_over:
        state.play(str(rng.choice(state.legal_moves())))
    return state.history, state.returns()
