"""Trains a user's small GRU in the race with default settings, and measures it against `random`."""

import argparse
import json

from results import SEED
from torch import nn

import frog_agents
import frog_train


class SmallGru(frog_agents.Network):
    memory_size = 32

    def __init__(self, game):
        super().__init__(game)
        self.gru = nn.GRUCell(game.observation_size, self.memory_size)
        self.action_out = nn.Linear(self.memory_size, game.num_actions)
        self.value_out = nn.Linear(self.memory_size, 1)

    def forward(self, observations, memory):
        memory = self.gru(observations, memory)
        return self.action_out(memory), self.value_out(memory)[:, 0], memory


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    run = frog_train.train("mosquito_race", network=SmallGru, minutes=args.seconds / 60, seed=args.seed)
    result = frog_train.evaluate("mosquito_race", run.agent(), "random", games=48_000, seed=SEED + args.seed)
    print(json.dumps(result.as_dict() | {"steps": run.steps, "seed": SEED + args.seed}))
