"""The steps of `listing`, and the walk of `resampling`. `specialise` loads this module once for each game."""

from typing import Any

from frog_envs.engine.compiler import compiled, compiled_apart
from frog_envs.engine.generator import Generator, below, uniform
from frog_envs.engine.interface import Rules
from frog_envs.engine.limits import require_sound
from frog_envs.engine.structs import CHANCE, OVER, Array
from frog_envs.worlds.listing import NO_ACTION
from frog_envs.worlds.resampling import SECRET, Clues, Draft

rules: Rules = globals()["rules"]
kernels: Any = globals()["kernels"]


@compiled
def probability(setup: Any, position: Any, step: int) -> float:
    """Chance's probability of an outcome, or 1 for a legal move. It is 0 for any other step."""
    if position.player != CHANCE:
        return 1.0 * (
            position.player != OVER and step < setup.moves and rules.is_legal(setup, position, step)
        )
    first, stop = rules.outcomes(setup, position)
    if not first <= step - setup.moves < stop:
        return 0.0
    return rules.weight(setup, position, step - setup.moves) / rules.total_weight(setup, position)


@compiled_apart
def play_step(setup: Any, position: Any, step: int, length: int) -> None:
    if position.player == CHANCE:
        rules.play_outcome(setup, position, step - setup.moves)
    else:
        rules.play_move(setup, position, step)
    require_sound(setup, position, length)


@compiled
def weigh(setups: Array, positions: Array, steps: Array, probabilities: Array, actions: Array) -> None:
    """Each position has a row of steps, and of both results."""
    for row in range(positions.size):
        setup, position = setups[0], positions[row]
        for column in range(steps.shape[1]):
            probabilities[row, column] = probability(setup, position, steps[row, column])
            actions[row, column] = NO_ACTION
            if position.player >= 0 and probabilities[row, column] > 0:
                actions[row, column] = rules.action_of(setup, position, steps[row, column])


@compiled
def play(setups: Array, positions: Array, steps: Array, first: int) -> None:
    """Play each position's row of steps, from `first` on."""
    for row in range(positions.size):
        for place in range(first, steps.shape[1]):
            play_step(setups[0], positions[row], int(steps[row, place]), place + 1)


@compiled_apart
def replay(setup: Any, position: Any, generator: Generator, clues: Clues, trial: Draft, length: int) -> bool:
    """Play the trial's first steps, drawing the marked ones. Returns whether they fit the clues."""
    steps, probabilities, redrawn = trial
    kernels.start(setup, position)
    for place in range(length):
        if position.player == CHANCE and redrawn[place]:
            steps[place] = setup.moves + kernels.outcome_at(setup, position, uniform(generator))
        elif redrawn[place]:  # a secret move: proposing the illegal ones too makes all equally likely
            steps[place] = below(generator, setup.moves)
        step = steps[place]
        if step == SECRET or clues.kind_of[step] != clues.kinds[place]:
            return False
        probabilities[place] = probability(setup, position, step)
        if probabilities[place] == 0:
            return False
        play_step(setup, position, step, place + 1)
        if clues.players.size and position.player != clues.players[place]:
            return False
    return True


@compiled
def copy(source: Draft, target: Draft, length: int) -> None:
    for place in range(length):
        target.steps[place], target.probabilities[place] = source.steps[place], source.probabilities[place]
        target.redrawn[place] = False


@compiled_apart
def mix(
    setups: Array,
    positions: Array,
    generators: Array,
    clues: Clues,
    current: Draft,
    trial: Draft,
    length: int,
    proposals: int,
) -> None:
    """Try changes to the secrets among the first steps: two change places, or a few are drawn afresh."""
    generator, secrets = generators[0], clues.secrets
    while secrets.size and secrets[-1] >= length:
        secrets = secrets[:-1]
    for _ in range(proposals if secrets.size else 0):
        copy(current, trial, length)
        one, other = secrets[below(generator, secrets.size)], secrets[below(generator, secrets.size)]
        if uniform(generator) < 0.4:
            trial.steps[one], trial.steps[other] = trial.steps[other], trial.steps[one]
        else:
            trial.redrawn[one] = True
            while uniform(generator) < 0.4:  # some secrets can only change together, as a card and its theft
                trial.redrawn[secrets[below(generator, secrets.size)]] = True
        if replay(setups[0], positions[0], generator, clues, trial, length):
            ratio = 1.0
            for place in range(length):
                # A fresh draw's probability cancels against that of proposing it.
                if not trial.redrawn[place]:
                    ratio *= trial.probabilities[place] / current.probabilities[place]
            if uniform(generator) < ratio:
                copy(trial, current, length)


@compiled
def lengthen(
    setups: Array,
    positions: Array,
    generators: Array,
    clues: Clues,
    current: Draft,
    trial: Draft,
    fitted: int,
    proposals: int,
) -> int:
    """Fit further steps, changing earlier secrets wherever the next does not fit. Returns how many do."""
    for _ in range(proposals):
        if fitted == clues.steps.size:
            break
        copy(current, trial, fitted + 1)
        trial.redrawn[fitted] = current.steps[fitted] == SECRET
        if replay(setups[0], positions[0], generators[0], clues, trial, fitted + 1):
            fitted += 1
            copy(trial, current, fitted)
        else:
            mix(setups, positions, generators, clues, current, trial, fitted, 1)
    return fitted
