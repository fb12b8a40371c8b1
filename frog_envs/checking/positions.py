"""The checks that look at one position. Each raises `FailedError`, and returns whether it applied."""

import copy
import pickle
from typing import Any

import numpy as np

from frog_envs.checking.faults import require
from frog_envs.engine.checked import with_bounds_checked
from frog_envs.engine.generator import new_generators, seed_states
from frog_envs.engine.structs import CHANCE, Array, new_structs
from frog_envs.state import State

_ASKED_AGAIN = 4

LARGEST_FEATURE = 100


def masks(state: State) -> bool:
    game, player = state.game, state.player
    if player < 0:
        return False
    moves, accepted, back = np.zeros((3, game.num_actions), np.int64)
    _kernels(state).survey_actions(game.engine.setups, state.positions, moves, accepted, back)
    require(accepted.any(), f"seat {player} is to move, but no move is legal")
    names, mask = game.engine.step_names, state.observe(player)["action_mask"]
    for action in np.flatnonzero(mask != accepted)[:1]:
        verdict = "legal" if accepted[action] else "illegal"
        require(False, f"{names[moves[action]]!r} is {verdict}, but the mask has {mask[action]} for it")
    require((back == np.arange(len(back)))[accepted == 1].all(), "action_of does not undo move_of")
    listed, legal = state.legal_steps(), moves[accepted == 1].tolist()
    for step in sorted({*listed} ^ {*legal})[:1]:
        require(False, f"legal_moves and is_legal disagree on {names[step]!r}")
    require(len(listed) == len(legal), "legal_moves lists a move twice")
    return True


def chance(state: State) -> bool:
    if state.player != CHANCE:
        return False
    engine = state.game.engine
    weights = np.zeros(len(engine.step_names) - engine.num_moves)
    total = _kernels(state).survey_outcomes(engine.setups, state.positions, weights)
    for outcome in np.flatnonzero(~(np.isfinite(weights) & (weights >= 0)))[:1]:
        require(False, f"{engine.step_names[engine.num_moves + outcome]!r} has the weight {weights[outcome]}")
    require(weights.any(), "chance is to move, but no outcome has any weight")
    require(
        abs(weights.sum() - total) <= 1e-9 * weights.sum(),
        f"the probabilities do not sum to 1: the weights add up to {weights.sum()}, but total_weight is "
        f"{total}",
    )
    return True


def returns(state: State) -> bool:
    if not state.is_over:
        return False
    # The engine itself holds payoffs to their bound, and works any other returns out from scores.
    game, (scores, payoffs) = state.game, state.results(margin=False)
    names = "score", "payoff" if game.has_payoffs else "score"
    for _ in range(_ASKED_AGAIN):
        for name, first, again in zip(names, (scores, payoffs), state.results(False), strict=True):
            require(
                again == first, f"{name} gives another result each time; all luck must be chance's outcomes"
            )
    require(
        min(scores) >= 0 and max(scores) <= game.max_score,
        f"the scores {scores} are not all from 0 to max_score, {game.max_score}",
    )
    return True


def observations(state: State) -> bool:
    game, everything = state.game, state.global_state()
    size = game.players * game.observation_size
    views, secrets = everything[:size].reshape(game.players, -1), everything[size:]
    counts = views * game.observation_scale
    sound = (views >= 0) & (views <= 1) & (np.abs(counts - np.rint(counts)) < 1e-3)
    for seat, entry in np.argwhere(~sound)[:1]:
        require(
            False,
            f"seat {seat} observes {views[seat, entry]:g} at {entry_name(state, entry)}, which is no "
            f"whole count over its bound of {game.observation_scale[entry]:g}; write counts with put",
        )
    require(((secrets >= 0) & (secrets <= 1)).all(), "secrets() gives a value outside 0 to 1")
    return True


def copies(state: State) -> bool:
    asked = copy.deepcopy(state)
    asked.legal_steps(), asked.global_state(), asked.scores()
    changed = differences(asked.positions, state.positions)
    require(not changed, f"observe, is_legal, weight, score or payoff changes the position's {changed}")
    return True


def shares_nothing(state: State, step: int) -> bool:
    setups = state.game.engine.setups
    before = np.frombuffer(setups.tobytes(), setups.dtype)
    state.play_step(step)
    changed = differences(setups, before)
    require(not changed, f"the rules change the setup's {changed}, which all games and copies share")
    return False  # the position is counted by `copies`


def pickles(state: State) -> bool:
    again = pickle.loads(pickle.dumps(state))
    require(again.game == state.game, f"a pickle of {state.game!r} opens as {again.game!r}")
    changed = differences(again.positions, state.positions)
    require(not changed, f"a pickle has another {changed}")
    return True


def replays(state: State, step: int) -> bool:
    one, *others = (state.copy() for _ in range(3))
    one.play_step(step)
    for other in others:
        other.play_step(step)
        changed = differences(one.positions, other.positions)
        name = state.game.engine.step_names[step]
        require(
            not changed, f"{name!r} gives another {changed} each time; all luck must be chance's outcomes"
        )
    return True


def search(state: State, deal_secrets: Any, seed: int) -> bool:
    if state.player < 0:
        return False
    game, seen = state.game, state.observe(state.player)
    dealt, generators = new_structs(game.engine.Position), new_generators(seed_states(seed, 1))
    with_bounds_checked(deal_secrets)(game.engine.setup, seen["observation"], dealt[0], generators[0])
    imagined = State.at(game, dealt[0])
    require(
        imagined.player == state.player, f"deal_secrets has {imagined.player} to move, not {state.player}"
    )
    again = imagined.observe(state.player)
    for entry in np.flatnonzero(again["observation"] != seen["observation"])[:1]:
        require(False, f"after deal_secrets the seat observes another {entry_name(state, entry)}")
    require((again["action_mask"] == seen["action_mask"]).all(), "after deal_secrets other moves are legal")
    return True


def features(state: State, move_features: Any, names: list[str]) -> bool:
    if state.player < 0:
        return False
    engine = state.game.engine
    for move in state.legal_steps():
        written, name = np.zeros(len(names), np.float32), engine.step_names[move]
        try:
            with_bounds_checked(move_features)(engine.setup, state.copy().positions[0], move, written)
        except IndexError:
            require(False, f"for {name!r} an index is out of range; it has {len(names)} features")
        for at in np.flatnonzero(~(np.abs(written) <= LARGEST_FEATURE))[:1]:
            require(False, f"{name!r} gives {names[at]} = {written[at]:g}, beyond {LARGEST_FEATURE}")
    return True


def entry_name(state: State, entry: int) -> str:
    """Such as "hand[2]"."""
    name, where = next(each for each in state.game.observation_fields.items() if entry < each[1].stop)
    return f"{name}[{entry - where.start}]"


def differences(one: Array, other: Array) -> str:
    """The fields in which two arrays of structs differ."""
    if one.tobytes() == other.tobytes():
        return ""
    return ", ".join(name for name in one.dtype.names or () if not np.array_equal(one[name], other[name]))


def _kernels(state: State) -> Any:
    return state.game.engine.specialise("frog_envs.checking.kernels")
