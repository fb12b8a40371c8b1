"""Trains a network of its own in several processes, then rates the policies that it kept on the way.

`python examples/several_processes.py` uses two local processes. Under `torchrun` it uses all that torchrun
started, on any number of machines. docs/processes.md explains both.
"""

import argparse

from torch import nn

import frog_agents
import frog_train


class WideNet(frog_agents.Network):
    """Processes pay when the network, and not the optimiser, takes most of the time."""

    def __init__(self, game, width=128):
        super().__init__(game)
        self.body = nn.Sequential(
            nn.Linear(game.observation_size, width), nn.LayerNorm(width), nn.ReLU(), nn.Linear(width, width)
        )
        self.action_out = nn.Linear(width, game.num_actions)
        self.value_out = nn.Linear(width, 1)

    def forward(self, observations):
        hidden = self.body(observations).relu()
        return self.action_out(hidden), self.value_out(hidden)[:, 0]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=3_000_000)
    parser.add_argument("--processes", type=int, default=2)
    args = parser.parse_args()
    run = frog_train.train(
        "mosquito_race",
        network=WideNet,
        steps=args.steps,
        batch_size=4096,  # shared among the processes
        processes=args.processes,
        keep_steps=args.steps // 4,
    )
    if run.results:  # under torchrun, only the first process has them
        print(f"{run.steps / run.seconds:,.0f} steps a second")
        standings = frog_train.tournament("mosquito_race", [run.out, "greedy"], checkpoints=True)
        for row in standings.rows():
            print(f"{row['rating']:5.0f}  {row['agent']}")
