"""A plain network that rates each move by the position that it leaves. See docs/networks.md."""

import argparse

from torch import nn

import frog_agents
import frog_train


class Rater(frog_agents.AfterstateNetwork):
    inputs = "features"

    def __init__(self, game, units=96):
        super().__init__(game)
        self.layers = nn.Sequential(
            nn.Linear(self.input_size, units),
            nn.ReLU(inplace=True),
            nn.Linear(units, units // 2),
            nn.ReLU(inplace=True),
            nn.Linear(units // 2, 1),
        )

    def forward(self, afterstates):
        return self.layers(afterstates)[:, 0]


class ObservingRater(Rater):
    """It is given no features, so it serves any game that can deal its secrets."""

    inputs = "observation"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--inputs", choices=["features", "observation"], default="features")
    parser.add_argument("--augment", action="store_true")
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    run = frog_train.train(
        "flip_over_frog",
        network=Rater if args.inputs == "features" else ObservingRater,
        augment=args.augment,
        minutes=args.seconds / 60,
        seed=args.seed,
        evaluations=4,
    )
    for opponent, result in run.results.items():
        print(f"against {opponent}: {result.win_rate:.3f} ({result.low:.3f} to {result.high:.3f})")
