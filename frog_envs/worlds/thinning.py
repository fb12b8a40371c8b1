"""Keeps a list of worlds short. Every world's weight stays what it was on average, so there is no bias."""

import numpy as np

from frog_envs.engine.structs import Array
from frog_envs.worlds.listing import Worlds, stratified


def thinned(weights: Array, most: int, rng: np.random.Generator) -> Array:
    """New weights, of which at most `most` are not 0 (Fearnhead and Clifford's optimal resampling).

    Those above a threshold stay. The others are drawn in proportion, and each draw gets the threshold.
    """
    if np.count_nonzero(weights) <= most:
        return weights
    rising = np.sort(weights)
    largest, rest = rising[::-1][:most], rising.cumsum()[::-1][:most]
    thresholds = rest / (most - np.arange(most))
    is_small = weights <= thresholds[np.argmax(largest <= thresholds)]
    small, left = weights * is_small, most - int((~is_small).sum())
    draws = np.bincount(stratified(small, left, rng), minlength=len(weights))
    return np.where(is_small, draws * small.sum() / left, weights)


def merged(
    worlds: Worlds, most: int, rng: np.random.Generator, one_each: bool = False
) -> tuple[Worlds, bool]:
    """At most `most` worlds, in the order of their positions, and whether every position is still there.

    Each position keeps its exact weight, if there is room for them all. The histories that stand for it are
    drawn from those that led there: one, or else as many as its share of the room that is left.
    """
    group_of = np.unique(worlds.positions.view(f"V{worlds.positions.itemsize}"), return_inverse=True)[1]
    totals, sizes = np.bincount(group_of, worlds.weights), np.bincount(group_of)
    kept = thinned(totals, most, rng)
    spare = 0 if one_each else most - np.count_nonzero(kept)
    counts = (kept > 0) + (kept * spare).astype(np.int64)

    # Group g is laid out from g to g + 1, and its draws are stratified there.
    order, groups = group_of.argsort(kind="stable"), np.arange(len(totals)).repeat(counts)
    turns = np.arange(len(groups)) - (counts.cumsum() - counts)[groups]
    points = groups + (turns + rng.random(len(groups))) / counts[groups]
    places = (worlds.weights / totals[group_of])[order].cumsum().searchsorted(points, "right")
    stops = sizes.cumsum()[groups]
    places, draws = np.unique(places.clip(stops - sizes[groups], stops - 1), return_inverse=True)
    weights = np.bincount(draws, kept[groups] / counts[groups])
    return worlds.chosen(order[places], weights), len(totals) <= most
