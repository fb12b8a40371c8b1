"""Measures `search:` against itself and its policy. See docs/search.md."""

import argparse
import time

from results import SEED, with_interval

import frog_envs
from frog_envs.engine.threads import limited_to
from frog_train import evaluate

FROG, RACE, POLICY = "flip_over_frog", "mosquito_race", "pretrained@1"
ROWS = {
    "fourfold": (FROG, f"search:200:{POLICY}", f"search:50:{POLICY}"),
    "fourfold-large": (FROG, f"search:800:{POLICY}", f"search:200:{POLICY}"),
    "race": (RACE, f"search:200:{POLICY}", POLICY),
}


def measure(row, games, seed):
    name, own, rival = ROWS[row]
    game = frog_envs.load(name)
    evaluate(game, own, rival, games=2)  # so that no compiling is timed
    start = time.process_time()
    result = evaluate(game, own, rival, games=games, seed=seed)
    times = f"{(time.process_time() - start) / games:.3f} s a game"
    print(
        f"| {name} | {own} | {rival} | {games:,} | {with_interval(result.as_dict())} |  {times}", flush=True
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", default=list(ROWS), help=f"of {', '.join(ROWS)}")
    parser.add_argument("--games", type=int, default=1600)
    parser.add_argument("--seed", type=int, default=SEED)
    args = parser.parse_args()
    for each in args.rows:
        with limited_to(1):
            measure(each, args.games, args.seed)
