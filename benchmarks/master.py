"""Measures `master`, and rewrites the tables in docs/master.md."""

import tempfile
import time
from dataclasses import asdict
from functools import partial
from pathlib import Path

import numpy as np
from pages import DOCS, markdown_table, rewrite
from results import SEED, gather, with_interval

import frog_agents
import frog_envs
import frog_train
from frog_envs.engine.threads import limited_to
from frog_train.measure.intervals import margin_across_runs

GAME, RIVAL = frog_envs.load("flip_over_frog"), "search:800:pretrained@2"
MATCHES, GAMES = range(14), 60  # several short matches, so that --keep can go on after a stop
CONFIGS, STEPS = Path(__file__).parents[1] / "configs", 1_000_000
SOLVABLE = [("tiny", 0), ("tiny", 1), ("tiny", 2), ("small", 0)]
TIMED_GAMES = 6


def match(number):
    return asdict(frog_train.evaluate(GAME, "master", RIVAL, games=GAMES, seed=SEED + number))


def pooled(matches):
    rates = [each["win_rate"] for each in matches]
    reach = np.mean([each["high"] - each["low"] for each in matches]) / 2
    mean, margin = np.mean(rates), margin_across_runs(rates, reach, MATCHES)
    by_seat = np.mean([each["by_seat"] for each in matches], axis=0)
    return {"win_rate": mean, "low": mean - margin, "high": mean + margin, "by_seat": by_seat}


def exact(rules, seed):
    with tempfile.TemporaryDirectory() as scratch:
        config, out = CONFIGS / f"flip_over_frog_{rules}.toml", Path(scratch) / "run"
        run = frog_train.train(config=config, steps=STEPS, seed=seed, threads=1, evaluations=0, out=out)
        names = {"policy": out, "master": f"master:{out}"}
        return {
            key: frog_train.exploit(run.recipe.game, name, exact=True).exploitability
            for key, name in names.items()
        }


def timing():
    """The first game is not counted, since it loads the compiled code."""
    master, rival = (frog_agents.load(name, GAME, SEED) for name in ("master", "pretrained"))
    rng, seconds = np.random.default_rng(SEED), []
    for number in range(TIMED_GAMES + 1):
        state = GAME.new_state()
        state.play_chance(rng)
        while not state.is_over:
            if state.player == number % 2:
                history, start = state.history_for(state.player), time.perf_counter()
                state.play(master.act_history(history))
                seconds += [time.perf_counter() - start] * (number > 0)
            else:
                state.play(rival.act(state.observe(state.player)))
            state.play_chance(rng)
    return {"median": np.median(seconds), "mean": np.mean(seconds), "most": max(seconds)}


def main():
    work = {f"exact {rules} {seed}": partial(exact, rules, seed) for rules, seed in SOLVABLE}
    matches = {f"match {number:02}": partial(match, number) for number in MATCHES}
    with limited_to(1):
        results = gather(__doc__, work | matches | {"timing": timing})
    if results is None:
        return
    found = pooled([results[name] for name in matches])
    by_seat = ", ".join(f"{rate:.3f}" for rate in found["by_seat"])
    played = [(f"`{RIVAL}`", str(GAMES * len(matches)), with_interval(found), by_seat)]
    exactly = [
        (rules, str(seed), *(f"{each:.4f}" for each in (policy, master)), f"{master / policy:.2f}")
        for rules, seed in SOLVABLE
        for policy, master in [results[f"exact {rules} {seed}"].values()]
    ]
    parts = {
        "match": markdown_table(("against", "games", "win rate", "by seat"), played),
        "exact": markdown_table(("rules", "seed", "the policy", "`master` on it", "ratio"), exactly),
        "timing": "In {} games on one core, a move took {median:.2f} s at the median, "
        "{mean:.2f} s on average, and at most {most:.1f} s.".format(TIMED_GAMES, **results["timing"]),
    }
    for name, text in parts.items():
        rewrite(DOCS / "master.md", name, text)


if __name__ == "__main__":
    main()
