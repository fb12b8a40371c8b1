"""The game's `move_features`: the counts of `afterstates`, and what the rivals have placed and flipped."""

from typing import Any, NamedTuple

import numpy as np

from frog_agents.belief.recalling import recalled
from frog_agents.games.flip_over_frog.features.afterstates import Room, describe
from frog_agents.games.flip_over_frog.features.layout import (
    by_lane,
    count_units,
    feature_units,
    new_board,
    new_room,
)
from frog_agents.inference.afterstates import Describer
from frog_agents.inference.lanes import LANES
from frog_envs import Game
from frog_envs.engine.compiler import compiled, compiled_apart
from frog_envs.engine.structs import Array
from frog_envs.games.flip_over_frog import rules
from frog_envs.games.flip_over_frog.observation import move_of, wrapped
from frog_envs.games.flip_over_frog.position import Position, Setup
from frog_pickles import portable


class Scaling(NamedTuple):
    """A feature is `(count - usual) * gain`."""

    usual: Array
    gain: Array


class Work(NamedTuple):
    room: Room
    table_counts: Array  # the room's counts, by count and lane
    colour_counts: Array
    per_colour: int  # the counts of each that are in use


@portable
class FeatureDescriber(Describer):
    """Describes many moves at once, and needs no secrets dealt."""

    def __init__(self, game: Game, lookahead: bool = True, is_scaled: bool = True) -> None:
        units = feature_units(game, lookahead)
        super().__init__(game, len(units))
        self.boards, self.lookahead = new_board(game, lookahead), lookahead
        usual, step = (units if is_scaled else np.full_like(units, (0, 1))).T
        self.usual, self.gain = usual.copy(), 1 / step

    def positions(self, observations: Array, seed: int = 0) -> Array:
        return recalled(self.game, observations)

    def in_torch(self) -> Any:
        from frog_agents.games.flip_over_frog.features.feature_tensors import FeatureTensors

        return FeatureTensors(self.game, self.boards[0], self.usual, self.gain)

    def _fill(self, positions: Array, rows: Array, actions: Array, inputs: Array) -> bool:
        room, (table, colour) = new_room(self.game, self.boards), count_units(self.game, self.lookahead)
        work = Work(room, by_lane(room.table)[0, : len(table)], by_lane(room.colours), len(colour))
        scaling = Scaling(self.usual, self.gain)
        return write_features(self.game.engine.setups, positions, rows, actions, work, scaling, inputs)


@compiled_apart
def write_features(
    setups: Array, positions: Array, rows: Array, actions: Array, work: Work, scaling: Scaling, out: Array
) -> bool:
    """Returns False at an illegal action. The one after the last stands for no move."""
    setup, (usual, gain) = setups[0], scaling
    for index, action in enumerate(actions):
        position = positions[rows[index]]
        if action < setup.actions and not rules.is_legal(setup, position, move_of(setup, position, action)):
            return False
    for first in range(0, rows.size, LANES):
        stop = min(first + LANES, rows.size)
        describe(setups, positions, rows[first:stop], actions[first:stop], work.room)
        for index in range(first, stop):
            features = out[index]
            written = copy_lane(setup, work, index - first, features)
            write_rivals_deeds(setup, positions[rows[index]], features[written:])
            for at in range(features.size):
                features[at] = (features[at] - usual[at]) * gain[at]
    return True


@compiled
def copy_lane(setup: Setup, work: Work, lane: int, features: Array) -> int:
    """Returns how many counts there were."""
    table, colours, at = work.table_counts, work.colour_counts, np.uint64(lane)
    for count in range(len(table)):
        features[count] = table[count, at]
    for colour in range(setup.colours):
        own = features[len(table) + colour * work.per_colour :]
        for count in range(work.per_colour):
            own[count] = colours[colour, count, at]
    return len(table) + setup.colours * work.per_colour


@compiled
def write_rivals_deeds(setup: Setup, position: Position, features: Array) -> None:
    own, at = int(position.colour[position.turn]), 0
    for deeds in (position.placed, position.raised, position.lowered):
        for rival in range(1, setup.players):
            seat = wrapped(position.turn + rival, setup.players)
            for offset in range(setup.colours):
                features[at], at = deeds[seat, wrapped(own + offset, setup.colours)], at + 1
