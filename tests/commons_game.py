"""A toy with payoffs of any sum and secret moves, for 1 to 8 players. Options vary it, for one compilation.

The weather is drawn. Each seat then secretly gives 0, 1 or 2 seeds, which cost it 1 each. In the sun every
seed gives each seat 1.5, and in the rain 0.5. So a seat does best to give 2 in the sun, and 0 in the rain.
"""

from enum import IntEnum
from typing import Annotated, Protocol

import numpy as np

from frog_envs import CHANCE, OVER, Game
from frog_envs.authoring import Array, GameOptions, below, compiled, get, hot, put
from frog_envs.drawing import art, layout


class Leak(IntEnum):
    NONE = 0
    OBSERVATION = 1
    MASK = 2
    DESCRIPTION = 3
    DRAWING = 4
    FIRST_WORD = 5


class Options(GameOptions):
    players: int = 2
    leak: int = 0
    shared: bool = False  # the seats share their costs, and so have one payoff
    rent: float = 0.0
    bound: float = 0.0  # in place of the true max_payoff


class Position(Protocol):
    player: int
    sun: int
    turns: int
    given: Annotated[Array, np.int8, 8]


@compiled
def start(setup, position):
    position.player = CHANCE


@compiled
def weight(setup, position, outcome):
    return 1.0


@compiled
def play_outcome(setup, position, outcome):
    position.sun, position.player = outcome, 0


@compiled
def is_legal(setup, position, move):
    return not (setup.leak == Leak.MASK and position.turns and move == position.given[0])


@compiled
def play_move(setup, position, move):
    position.given[position.player] = move
    position.turns += 1
    position.player = OVER if position.turns == setup.players else position.turns


@compiled
def payoff(setup, position, seat):
    total = 0
    for each in range(setup.players):
        total += position.given[each]
    cost = total / setup.players if setup.shared else position.given[seat]
    return (0.5 + position.sun) * total - cost - setup.rent


@compiled
def observe(setup, position, seat, observation):
    observation[setup.at.seat + seat] = 1
    observation[setup.at.sun] = position.sun
    put(setup, observation, setup.at.given, position.given[0 if setup.leak == Leak.OBSERVATION else seat])


@compiled
def deal_secrets(setup, observation, position, generator):
    position.player = position.turns = hot(observation, setup.at.seat, setup.players)
    position.sun = get(setup, observation, setup.at.sun)
    for seat in range(position.turns):
        position.given[seat] = below(generator, 3)


class Commons(Game):
    name = "commons"
    title = "Commons"

    @property
    def max_payoff(self):
        return self.options.bound or 3 * self.players + abs(self.options.rent)

    def move_names(self):
        return ["keep all" if self.options.leak == Leak.FIRST_WORD else "give 0", "give 1", "give 2"]

    def outcome_names(self):
        return ["rain", "sun"]

    def observation_bounds(self):
        return {"seat": np.ones(self.players), "sun": 1, "given": 2}

    def move_witnesses(self, position):
        return set()

    def reveals(self, position, name):
        return position.player == OVER

    def describe(self, position, seat):
        shown = position.given if self.options.leak == Leak.DESCRIPTION else position.turns
        return f"{super().describe(position, seat)}\n{shown}"

    def draw(self, scene):
        def holding(scene, seat):
            is_shown = scene.sees_hand(seat) or self.options.leak == Leak.DRAWING
            note = f"gave {scene.position.given[seat]}" if is_shown else ""
            return layout.Holding(art.badge(art.PAINTS[seat], seat), note, [], 100)

        return [layout.pond(), *layout.panels(scene, holding), f"<desc>{', '.join(scene.recent)}</desc>"]


def commons(leak=Leak.NONE, **rules):
    return Commons({"leak": int(leak), **rules})


def after(game, *names):
    state = game.new_state()
    for name in names:
        state.play(name)
    return state
