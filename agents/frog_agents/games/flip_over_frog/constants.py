"""What the network works out once from the rules, for both its torch and its compiled form."""

import itertools
from typing import NamedTuple

import numpy as np

from frog_agents.games.flip_over_frog.features.layout import count_units
from frog_envs import Game
from frog_envs.engine.structs import Array

CLUES = 11  # from a rival's deeds


class Assignments(NamedTuple):
    """The ways to give each rival one of the other colours: this game's classes of hidden worlds."""

    colours: Array  # by assignment and rival, counted on from the mover's colour
    sets: Array  # the sets of colours that they make
    set_of: Array  # by assignment


def assignments_of(game: Game) -> Assignments:
    others, rivals = range(game.options.colours - 1), game.players - 1
    colours, sets = list(itertools.permutations(others, rivals)), list(itertools.combinations(others, rivals))
    set_of = [sets.index(tuple(sorted(each))) for each in colours]
    return Assignments(np.array(colours), np.array(sets), np.array(set_of))


def guess_layout(game: Game, lookahead: bool) -> tuple[Array, int]:
    """The units of the guess's inputs, and its width. With lookahead it also reads the table as it stands."""
    clues, (table, colour) = np.tile(np.array([0, 1], np.float32), (CLUES, 1)), count_units(game, lookahead)
    return (np.concatenate([clues, colour, colour, table]), 64) if lookahead else (clues, 16)
