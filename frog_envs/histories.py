"""Follows a batch's games with states, for those who need the moves as well as the position."""

from typing import TYPE_CHECKING

import numpy as np

from frog_envs.engine.generator import new_generators
from frog_envs.engine.limits import MAX_DEALS
from frog_envs.engine.structs import Array
from frog_envs.state import State

if TYPE_CHECKING:
    from frog_envs.game import Game


def dealt(game: "Game", generators: Array, restart: bool) -> State:
    """The game that a batch deals with this generator."""
    for _ in range(MAX_DEALS):  # after which the batch itself raises
        state = game.new_state()
        state.resolve_chance(generators)
        if not (restart and state.is_over):
            break
    return state


class Histories:
    """Plays each step of a batch again on a `State`, which draws the same outcomes from the same generator.

    `generator_states` are always those from before the batch's own step.
    """

    def __init__(self, game: "Game", positions: Array, restart: bool, skip_forced: bool) -> None:
        self.game, self._restart, self._skip_forced = game, restart, skip_forced
        self.states = [State.at(game, position) for position in positions]

    def deal(self, where: Array, generator_states: Array, positions: Array | None = None) -> None:
        """Follow new games, from the opening or else from these positions, which are by game."""
        for row in np.flatnonzero(where).tolist():
            generators = new_generators(generator_states[row : row + 1])
            if positions is None:
                self.states[row] = dealt(self.game, generators, self._restart)
            else:
                self.states[row] = State.at(self.game, positions[row])
                self.states[row].resolve_chance(generators)

    def step(self, where: Array, generator_states: Array, actions: Array) -> None:
        for row in np.flatnonzero(where).tolist():
            state, generators = self.states[row], new_generators(generator_states[row : row + 1])
            if state.is_over:
                continue
            state.play_action(int(actions[row]))
            state.resolve_chance(generators)
            while self._skip_forced and len(steps := state.legal_steps()) == 1:
                state.play_step(steps[0])
                state.resolve_chance(generators)
            if state.is_over and self._restart:
                self.states[row] = dealt(self.game, generators, restart=True)

    def prepend(self, row: int, start: State) -> None:
        """Give a game that was placed at a state's position that state's history too."""
        state = start.copy()
        for step in self.states[row].steps():
            state.play_step(step)
        self.states[row] = state
