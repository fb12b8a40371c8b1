"""Finds where the attacks gain on Flip Over Frog's `pretrained`, for the tables in docs/exploitability.md."""

from dataclasses import asdict
from functools import partial

import numpy as np
from pages import DOCS, markdown_table, rewrite
from results import SEED, gather, with_interval

import frog_agents
import frog_envs
from frog_agents.belief.tracking import Tracker
from frog_train import evaluate
from frog_train.attacks.best_response import SIMULATIONS
from frog_train.attacks.inferring import InferringSearch, PatientSearch

GAME, CANDID, DISCREET = frog_envs.load("flip_over_frog"), "pretrained@2", "pretrained@3"
EARLY, LATE = range(7, 37), range(7)  # the tiles left
DEALS = 100


class PartialSearch(InferringSearch):
    """Outside its part of the deal, it plays as the victim would."""

    def __init__(self, *arguments, tiles, reads_moves=True):
        self.tiles, self.reads_moves = tiles, reads_moves
        super().__init__(*arguments)

    def reset(self, seed=None):
        self.model = self.model if self.reads_moves else None
        super().reset(seed)

    def act_with_histories(self, observations, masks, places, histories):
        counts, fields = observations * GAME.observation_scale, GAME.observation_fields
        tiles = sum(counts[:, fields[name]].sum(axis=1) for name in ("pile", "hand_sizes")).round()
        actions = self._victim.act_batch(observations, masks)
        rows = np.flatnonzero(np.isin(tiles, self.tiles))
        seats = ([each[row] for row in rows] for each in (places, histories))
        actions[rows] = super().act_with_histories(observations[rows], masks[rows], *seats)
        return actions


ATTACKS = {
    "`inferring search`": InferringSearch,
    "`patient search`": PatientSearch,
    "`inferring search`, only before the last six tiles": partial(PartialSearch, tiles=EARLY),
    "`inferring search`, only in the last six": partial(PartialSearch, tiles=LATE),
    "the same, reading nothing from the moves": partial(PartialSearch, tiles=LATE, reads_moves=False),
}
WHOLE, PATIENT, BEFORE, IN_LAST, UNREAD = ATTACKS
ROWS = [
    *((CANDID, name, 400) for name in (BEFORE, IN_LAST, UNREAD)),
    (DISCREET, WHOLE, 300),
    *((DISCREET, name, 720) for name in (PATIENT, IN_LAST)),
]


def attack(victim, name, games):
    attacker = ATTACKS[name](GAME, 0, frog_agents.load(victim, GAME).policy, SIMULATIONS)
    return asdict(evaluate(GAME, attacker, victim, games=games, seed=SEED))


def leak(victim):
    """The probability that a rival's exact beliefs give to its colour, as the pile runs out in self-play."""
    agent, rng, found = frog_agents.load(victim, GAME, SEED), np.random.default_rng(SEED), []
    model = InferringSearch(GAME, 0, agent.policy, 1).model
    while len(found) < DEALS:
        state, seat = GAME.new_state(), len(found) % 2
        state.play_chance(rng)
        while state.position.pile_size and not state.is_over:
            state.play(agent.act(state.observe(state.player)))
            state.play_chance(rng)
        if not state.is_over:
            tracker = Tracker(GAME, model, rng, 0, only_positions=True)
            worlds = tracker.follow([(0, seat)], [state.history_for(seat)])[0].worlds
            found.append(worlds.weights @ (worlds.positions["colour"] == state.position.colour).all(axis=1))
    return {"mean": np.mean(found), "margin": 1.96 * np.std(found, ddof=1) / np.sqrt(DEALS)}


def main():
    work = {f"{victim} {name}": partial(attack, victim, name, games) for victim, name, games in ROWS}
    results = gather(__doc__, work | {f"{each} leak": partial(leak, each) for each in (CANDID, DISCREET)})
    if results is None:
        return
    rows = [
        (
            f"`{victim}`",
            name,
            str(games),
            with_interval(found),
            ", ".join(f"{each:.2f}" for each in found["by_seat"]),
        )
        for victim, name, games in ROWS
        for found in [results[f"{victim} {name}"]]
    ]
    leaks = [
        "{mean:.2f} ± {margin:.2f} for `{0}`".format(each, **results[f"{each} leak"])
        for each in (CANDID, DISCREET)
    ]
    rewrite(
        DOCS / "exploitability.md",
        "weak-points",
        markdown_table(("agent", "attack", "games", "the attack's win rate", "by its seat"), rows)
        + f"\n\nAs the pile runs out in {DEALS} deals of self-play, a rival's exact beliefs give the "
        f"agent's true colour a mean probability of\n{' and '.join(leaks)}. Blindly it is 0.33.",
    )


if __name__ == "__main__":
    main()
