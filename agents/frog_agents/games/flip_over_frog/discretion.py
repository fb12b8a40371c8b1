"""Play that keeps the mover's colour to itself. docs/networks.md has the method.

The moves are rated for every colour that the mover might have, and each colour then leans towards what the
others would do. This is the Blahut-Arimoto iteration, which trades return against the information given away.
"""

from typing import Any

import numpy as np

from frog_agents.inference.dense import dot
from frog_envs import Game
from frog_envs.engine.compiler import compiled_apart
from frog_envs.engine.structs import Array
from frog_envs.errors import whole_number

MOST_DISCRETION = 200
CANDID_TILES, ROUNDS_PER_TILE = 4, 10  # the last moves gain too much by the truth to hide it
LEAST_LOGIT = -40.0  # so that no product underflows
LEAST_SHARE = 1e-12


def rounds_by_tiles(game: Game, discretion: Any) -> Array:
    """The rounds for a move, by the tiles that are left before it. One round is the plain softmax."""
    most = whole_number("discretion", discretion, 1, MOST_DISCRETION)
    tiles = np.arange(sum(game.options.supply) + 1)
    return (1 + ROUNDS_PER_TILE * (tiles - CANDID_TILES)).clip(1, most)


@compiled_apart
def discreet_probabilities(ratings: Array, sharpness: float, rounds: int, shares: Array) -> None:
    """Fills `shares` for the first colour. `ratings` are by colour and move, and are overwritten."""
    colours, moves = len(ratings), shares.size
    for liking in ratings:
        best = liking[0]
        for move in range(moves):
            best = max(best, liking[move])
        for move in range(moves):
            liking[move] = np.exp(max((liking[move] - best) * sharpness / rounds, LEAST_LOGIT))
    for move in range(moves):
        shares[move] = 1
    for _ in range(rounds - 1):  # `shares` are those that an onlooker sees
        for liking in ratings:
            liking[-1] = 1 / (dot(shares, liking, moves) * colours)
        for move in range(moves):
            gain = 0.0
            for liking in ratings:
                gain += liking[move] * liking[-1]
            shares[move] = max(shares[move] * gain, LEAST_SHARE)
    total = dot(shares, ratings[0], moves)
    for move in range(moves):
        shares[move] *= ratings[0, move] / total
