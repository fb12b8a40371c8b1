"""Measures the luck adjustment, and rewrites the tables of docs/luck.md.

`variance`, `coverage` and `roughness` do not depend on the machine's load. `time` needs a quiet core.
"""

import argparse
import itertools
import os
import subprocess
import sys
import tempfile
import time
import tomllib

import numpy as np
from pages import DOCS, markdown_table, rewrite
from results import SEED
from review_time import played

import frog_agents
import frog_envs
from frog_agents.luck import fitting, luck_of
from frog_train import evaluate

TINY = tomllib.loads((DOCS.parent / "configs" / "flip_over_frog_tiny.toml").read_text())["rules"]
RACE, FLIP = "mosquito_race", "flip_over_frog"
MATCHES = 1000
FITS, REVIEWS = 4, 200
PAIRINGS = [  # game, players, agent, opponent, games
    (RACE, 2, "pretrained@1", "expert", 12_000),
    (RACE, 2, "expert", "greedy", 12_000),
    (RACE, 2, "greedy", "random", 6000),
    (RACE, 4, "pretrained@1", "expert", 6000),
    (FLIP, 2, "pretrained@1", "expert", 3600),
    (FLIP, 2, "greedy", "random", 2400),
    (FLIP, 4, "pretrained@1", "expert", 2400),
]


class Steady:
    """`greedy`, with one move for each observation for good, so that its exact win rate can be worked out."""

    def __init__(self, game):
        self._greedy, self._moves = frog_agents.load("greedy", game, SEED), {}

    def act(self, observation):
        key = observation["observation"].tobytes()
        if key not in self._moves:
            self._moves[key] = self._greedy.act(observation)
        return self._moves[key]


def variance(scale: float) -> str:
    rows, rng = [], np.random.default_rng(SEED)
    for name, players, agent, opponent, games in PAIRINGS:
        game, deals = frog_envs.load(name, players=players), max(round(games * scale / players), 12)
        plain, adjusted = (
            evaluate(game, agent, opponent, games=deals * players, seed=SEED, adjust_luck=adjust).shares
            for adjust in (False, True)
        )
        before, after = (shares.reshape(deals, players).sum(axis=1) for shares in (plain, adjusted))
        resampled = rng.integers(deals, size=(1000, deals))
        low, high = np.quantile(before[resampled].var(axis=1) / after[resampled].var(axis=1), [0.025, 0.975])
        rows.append(
            [
                f"{game.title}, {players}",
                f"`{agent}` v `{opponent}`",
                f"{len(plain):,}",
                f"{players * plain.var() / before.var():.2f}",
                f"{before.var() / after.var():.2f} ({low:.2f} to {high:.2f})",
            ]
        )
        print(*rows[-1], flush=True)
    return markdown_table(["game, players", "match", "games", "by pairing", "by adjusting as well"], rows)


def exact_share(state: frog_envs.State, agent: Steady, seat: int) -> float:
    """The mean share of the agent in that seat against `random`, over the whole tree."""
    if state.is_over:
        return (state.returns()[seat] + 1) / 2
    moves = state.legal_moves()
    if state.player == seat:
        moves = [state.move_name(agent.act(state.observe(seat)))]
    total = 0.0
    for move, probability in (state.chances() or dict.fromkeys(moves, 1 / len(moves))).items():
        child = state.copy()
        child.play(move)
        total += probability * exact_share(child, agent, seat)
    return total


def coverage(scale: float) -> str:
    tiny, race, matches = frog_envs.load(FLIP, **TINY), frog_envs.load(RACE), max(round(MATCHES * scale), 2)
    steady = Steady(tiny)
    exact = sum(exact_share(tiny.new_state(), steady, seat) for seat in range(2)) / 2
    long_match = evaluate(race, "expert", "greedy", games=1500 * matches, seed=SEED)
    truths = {"tiny": (exact, 0.0), "race": (long_match.win_rate, long_match.margin)}
    cases = [
        ("tiny", tiny, (steady, "random"), {"games": 240, "adjust_luck": True}),
        ("tiny", tiny, (steady, "random"), {"precision": 0.02}),
        ("tiny", tiny, (steady, "random"), {"precision": 0.02, "adjust_luck": True}),
        ("race", race, ("expert", "greedy"), {"games": 120, "adjust_luck": True}),
        ("race", race, ("expert", "greedy"), {"precision": 0.017, "adjust_luck": True}),
    ]
    rows = []
    for place, (label, game, agents, settings) in enumerate(cases):
        truth, doubt = truths[label]
        seeds = SEED + 1 + place * MATCHES + np.arange(matches)
        results = [evaluate(game, *agents, seed=seed, **settings) for seed in seeds]
        errors = np.array([result.win_rate - truth for result in results])
        flags = (
            f"--{name.replace('_', '-')} {value}".removesuffix(" True") for name, value in settings.items()
        )
        rows.append(
            [
                label,
                f"`{' '.join(flags)}`",
                f"{np.mean([result.games for result in results]):,.0f}",
                f"{truth:.4f}",
                f"{errors.mean():+.4f} ± {np.hypot(1.96 * errors.std() / matches**0.5, doubt):.4f}",
                f"{np.mean([result.low <= truth <= result.high for result in results]):.1%}",
            ]
        )
        print(*rows[-1], flush=True)
    return markdown_table(["rules", "flags", "mean games", "true rate", "mean error", "covered"], rows)


def roughness(scale: float) -> str:
    rows = []
    fitting.EFFORT = scale
    for players in (2, 4):
        game = frog_envs.load(RACE, players=players)
        fits = [fitting.fit(game, lambda done: None, seed) for seed in range(FITS)]
        for first in ("expert", "random"):
            names = [first, *["expert"] * (players - 1)]
            states = [played(game, names, SEED + each) for each in range(max(round(REVIEWS * scale), 2))]
            luck = 100 * np.array([[luck_of(state, fit).sum(axis=0) for state in states] for fit in fits])
            gaps = np.abs([one - other for one, other in itertools.combinations(luck, 2)])
            figures = (np.median(np.abs(luck)), *np.quantile(gaps, [0.5, 0.95, 1]))
            rows.append([str(players), f"`{first}` v `expert`", *(f"{each:.1f}" for each in figures)])
            print(*rows[-1], flush=True)
    headings = [
        "players",
        "games",
        "median size of luck",
        "median gap",
        "95% of gaps are within",
        "worst gap",
    ]
    return markdown_table(headings, rows)


def seconds(scale: float) -> str:
    rows = []
    for name, players in [(RACE, 2), (FLIP, 2), (FLIP, 4)][: None if scale == 1 else 1]:
        command = [
            sys.executable,
            "-m",
            "frog_train",
            "eval",
            name,
            "expert",
            "greedy",
            f"--players={players}",
        ]
        with tempfile.TemporaryDirectory() as folder:
            one_core = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
            environment, taken = os.environ | one_core | {"FROG_CACHE_DIR": folder}, []
            for flags in (["--adjust-luck"], ["--adjust-luck"], []):
                began = time.perf_counter()
                subprocess.run([*command, *flags], env=environment, check=True, capture_output=True)
                taken.append(f"{time.perf_counter() - began:.1f} s")
        rows.append([f"{frog_envs.load(name).title}, {players}", *taken])
        print(*rows[-1], flush=True)
    return markdown_table(["game, players", "first use", "later uses", "without `--adjust-luck`"], rows)


if __name__ == "__main__":
    tables = {"variance": variance, "coverage": coverage, "roughness": roughness, "time": seconds}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=tables)
    parser.add_argument("--scale", type=float, default=1, help="under 1, a trial that leaves the page alone")
    args = parser.parse_args()
    table = tables[args.table](args.scale)
    if args.scale == 1:
        rewrite(DOCS / "luck.md", args.table, table)
