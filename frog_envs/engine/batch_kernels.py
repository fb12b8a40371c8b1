"""Compiled steps for many games at once. `specialise` loads this module once for each game."""

from typing import Any

from numba import prange

from frog_envs.engine.compiler import compiled, compiled_apart, compiled_parallel
from frog_envs.engine.generator import Generator
from frog_envs.engine.interface import Rules
from frog_envs.engine.limits import MAX_DEALS, NO_TURN, require_sound
from frog_envs.engine.prefetch import prepare_to_write
from frog_envs.engine.structs import OVER, Array
from frog_envs.errors import RulesError

rules: Rules = globals()["rules"]
kernels: Any = globals()["kernels"]

ROWS_AHEAD = 2
FAILED = -1


@compiled
def tally_of(tallies: Array, row: int) -> Any:
    """A built-in game always ends, and never on the deal. So its rows share one tally, which stays 0."""
    return tallies[0 if rules.is_built_in else row]


@compiled
def count(setup: Any, position: Any, tally: Any, steps: int) -> None:
    if not rules.is_built_in:
        tally.length += steps
        require_sound(setup, position, tally.length)


@compiled_apart
def deal(setup: Any, position: Any, generator: Generator, tally: Any, margin: bool, restart: bool) -> None:
    """With `restart`, games that end before any move are tallied and passed by."""
    for _ in range(MAX_DEALS):
        kernels.start(setup, position)
        drawn = kernels.resolve_chance(setup, position, generator)
        if rules.is_built_in:
            return
        tally.length = drawn
        if position.player != OVER or not restart:
            return
        tally.unplayed_games += 1
        for seat in range(setup.players):
            tally.unplayed_rewards[seat] += kernels.payoff(setup, position, seat, margin)
    raise RulesError("returns", NO_TURN)


@compiled
def pay(setup: Any, position: Any, margin: bool, rewards: Array, final_scores: Array) -> None:
    """Write a game's results, which are 0 until it is over."""
    for seat in range(setup.players):
        rewards[seat] = kernels.payoff(setup, position, seat, margin)
        final_scores[seat] = kernels.score(setup, position, seat) if position.player == OVER else 0


@compiled
def show(setup: Any, position: Any, observation: Array, mask: Array) -> int:
    """Write the view of the seat to move (of seat 0, in a finished game), and return who is to move."""
    kernels.write_view(setup, position, max(position.player, 0), observation, mask)
    return position.player


@compiled
def only_action(mask: Array) -> int:
    """The one legal action, or -1 where there are more or none."""
    legal, found = 0, 0
    for action in range(mask.size):
        legal += int(mask[action])
        found += int(mask[action]) * action
    return found if legal == 1 else -1


@compiled_apart
def first_refused(
    first: int, stop: int, setups: Array, positions: Array, actions: Array, where: Array
) -> int:
    """The first row with an illegal action, or the batch's size if there is none."""
    for row in range(first, stop):
        moving = where[row] and positions[row].player != OVER
        if moving and not kernels.allows(setups[0], positions[row], actions[row]):
            return row
    return positions.size


@compiled
def begin(setups: Array, where: Array, deals: bool, modes: Any, arrays: Any) -> None:
    """Deal new games, or else resolve chance in the positions that are there. Then show them."""
    positions, generators, tallies, observations, masks, player, done, rewards, final_scores = arrays
    margin, restart, _ = modes
    setup = setups[0]
    for row in range(positions.size):
        if where[row]:
            position, tally = positions[row], tally_of(tallies, row)
            if deals:
                deal(setup, position, generators[row], tally, margin, restart)
            else:
                count(setup, position, tally, kernels.resolve_chance(setup, position, generators[row]))
            done[row] = position.player == OVER
            pay(setup, position, margin, rewards[row], final_scores[row])
            player[row] = show(setup, position, observations[row], masks[row])


@compiled
def observe(setups: Array, positions: Array, rows: Array, seats: Array, seen: Array, masks: Array) -> None:
    for index in range(rows.size):
        kernels.write_view(setups[0], positions[rows[index]], seats[index], seen[index], masks[index])


@compiled_apart
def play(first: int, stop: int, setups: Array, actions: Array, where: Array, modes: Any, arrays: Any) -> None:
    positions, generators, tallies, observations, masks, player, done, rewards, final_scores = arrays
    margin, restart, skip_forced = modes
    setup = setups[0]
    for row in range(first, stop):
        # The caller has read these rows, so a worker would wait for each to come from another core.
        prepare_to_write(observations, row + ROWS_AHEAD)
        prepare_to_write(masks, row + ROWS_AHEAD)
        position, generator, tally = positions[row], generators[row], tally_of(tallies, row)
        done[row] = False
        for seat in range(setup.players):
            rewards[row, seat] = final_scores[row, seat] = 0
        action = actions[row] if where[row] and position.player != OVER else -1
        while action >= 0:
            rules.play_move(setup, position, rules.move_of(setup, position, action))
            count(setup, position, tally, 1 + kernels.resolve_chance(setup, position, generator))
            if position.player == OVER:
                done[row] = True
                pay(setup, position, margin, rewards[row], final_scores[row])
                if restart:
                    deal(setup, position, generator, tally, margin, restart)
            player[row] = show(setup, position, observations[row], masks[row])
            action = only_action(masks[row]) if skip_forced and not done[row] else -1


@compiled
def step(
    first: int, stop: int, setups: Array, actions: Array, where: Array, modes: Any, arrays: Any, _: Array
) -> int:
    """Plays every action or none, and returns what `first_refused` does."""
    refused = first_refused(first, stop, setups, arrays[0], actions, where)
    if refused == actions.size:
        play(first, stop, setups, actions, where, modes, arrays)
    return refused


@compiled_apart
def try_to_play(
    first: int, stop: int, setups: Array, actions: Array, where: Array, modes: Any, arrays: Any
) -> bool:
    """An error would be lost in a parallel loop."""
    try:
        play(first, stop, setups, actions, where, modes, arrays)
    except Exception:
        return False
    return True


@compiled
def share_of(rows: int, thread: int, threads: int) -> tuple[int, int]:
    return rows * thread // threads, rows * (thread + 1) // threads


@compiled_parallel
def step_parallel(
    threads: int,
    rows: int,
    setups: Array,
    actions: Array,
    where: Array,
    modes: Any,
    arrays: Any,
    refusals: Array,
) -> int:
    """`step` on several threads, or FAILED if the rules raised. `refusals` has each one's verdict."""
    # A parallel loop takes no tuples of arrays, so they cross it one by one.
    positions, generators, tallies, observations, masks, player, done, rewards, final_scores = arrays
    margin, restart, skip_forced = modes
    for thread in prange(threads):  # each checks its own games, which so stay in its core's cache
        first, stop = share_of(rows, int(thread), threads)
        refusals[thread] = first_refused(first, stop, setups, positions, actions, where)
    refused = rows
    for each in range(threads):
        refused = min(refused, refusals[each])
    if refused == rows:
        for thread in prange(threads):
            first, stop = share_of(rows, int(thread), threads)
            shared = (
                positions,
                generators,
                tallies,
                observations,
                masks,
                player,
                done,
                rewards,
                final_scores,
            )
            if not try_to_play(first, stop, setups, actions, where, (margin, restart, skip_forced), shared):
                refusals[thread] = FAILED
        for each in range(threads):
            refused = min(refused, refusals[each])
    return refused
