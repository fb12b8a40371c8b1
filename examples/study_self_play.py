"""Imitates `greedy` in Mosquito Race, improves on it against a pool, and measures each policy on the way.

The second run is held near the imitation by a term of our own. docs/self_play.md explains the settings.
"""

import argparse

import torch
from torch.nn.functional import kl_div

import frog_train

GAME = "mosquito_race"


def staying_near(anchor, weight=0.02):
    """An `extra_loss`: the KL divergence from a frozen network's policy."""

    def terms(network, minibatch):
        with torch.no_grad():
            logits, _ = anchor(minibatch.observations)
            wanted = logits.masked_fill(minibatch.masks == 0, -torch.inf).softmax(1)
        return {"anchor_kl": weight * kl_div(minibatch.logits.log_softmax(1), wanted, reduction="batchmean")}

    return terms


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=2_000_000)
    steps = parser.parse_args().steps
    pupil = frog_train.train(GAME, imitate="greedy", imitate_steps=steps // 10, steps=0, device="cpu")
    run = frog_train.train(
        GAME,
        start_from=pupil.out,
        steps=steps,
        keep_steps=steps // 4,
        opponents={"expert": 3, "greedy": 1},
        snapshots=4,
        snapshot_steps=steps // 8,
        pool_sampling="hard",
        extra_loss=staying_near(pupil.agent().network),
        optimizer=lambda parameters: torch.optim.AdamW(parameters, lr=0.002),
        device="cpu",
    )
    print({name: round(rate, 2) for name, rate in run.metrics[-1].items() if name.startswith("win_rate/")})
    for kept_at, policy in {0: pupil.out, **run.checkpoints}.items():
        result = frog_train.evaluate(GAME, policy, "expert", games=20_000)
        interval = f"{result.low:.3f} to {result.high:.3f}"
        print(f"{kept_at:>9,} steps, against expert: {result.win_rate:.3f} ({interval})")
