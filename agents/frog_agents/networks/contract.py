"""Tries a user's network on some positions, to check what the library relies on. See docs/networks.md."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

import numpy as np
import torch
from torch.nn.parameter import is_lazy

from frog_agents.core.random_agent import RandomAgent
from frog_agents.inference.afterstates import afterstates
from frog_agents.networks.afterstate_network import AfterstateNetwork
from frog_agents.networks.isolation import isolated
from frog_agents.networks.network import MoveRater, Network, is_built_in, label
from frog_agents.networks.torch_runner import TorchRunner
from frog_envs import Batch, FrogError, Game
from frog_envs.engine.structs import Array
from frog_envs.errors import shown, whole_number

POSITIONS = 1000
TRIAL_ROWS = 7
_GAMES = 10  # so that the positions run through whole games
_ROUNDING = {"rtol": 1e-3, "atol": 1e-4}
_FINE_ROUNDING = {"rtol": 1e-5, "atol": 1e-6}  # the same shapes take the same kernels
_COARSE_ROUNDING = {"rtol": 0.05, "atol": 0.05}  # another number of rows may take another 16-bit kernel

Arrays = tuple[Array, ...]


def admit(network: Network, game: Game, is_stored: bool = False) -> None:
    """Refuse a network that cannot play soundly. A stored one that can play at all gets only a warning."""
    if isinstance(network, AfterstateNetwork) and not is_stored:
        _warn_if_moves_look_alike(network, game)
    if is_built_in(type(network)):
        return
    whole_number(f"{label(network)}'s memory_size", network.memory_size, 0)
    with isolated(), blaming_forward(network):
        fault = _changes_itself(network, game) or _mixes_rows(network, game)
    if fault and not is_stored:
        raise FrogError(f"{label(network)} {fault}")
    if fault:
        warnings.warn(f"{label(network)} {fault}", stacklevel=2)


def plays_alike(network: Network, other: Network, game: Game) -> bool:
    rows = trial_rows(game, network.memory_size)
    return _agree(_outputs(network, rows), _outputs(other, rows))


def _warn_if_moves_look_alike(network: AfterstateNetwork, game: Game) -> None:
    """As they do where chance follows a move, and the observation does not show what was tried."""
    observations, masks = trial_rows(game, 0)
    rows, _, inputs = afterstates(game, observations, masks, network.inputs)
    choices = [inputs[rows == row] for row in np.flatnonzero(masks.sum(1) > 1)]
    if 3 * sum(not np.ptp(each, axis=0).any() for each in choices) > len(choices):
        warnings.warn(
            f"{label(network)} often cannot tell moves apart: in {game.name} they leave the same "
            f'{network.inputs}. It needs inputs = "features", with move_features that show the move',
            stacklevel=3,
        )


def _changes_itself(network: Network, game: Game) -> str | None:
    """The fault, if playing changes the network's own weights or buffers. They are then put back."""
    state = network.state_dict(keep_vars=True)
    before = {
        name: each.detach().clone()
        for name, each in state.items()
        if torch.is_tensor(each) and not is_lazy(each)
    }
    if plays_alike(network, network, game):
        return None
    state = network.state_dict()
    if changed := [name for name, each in before.items() if not each.equal(state[name])]:
        network.load_state_dict(before, strict=False)
        return f"changes its own {', '.join(changed)} as it plays; do that only if self.training"
    warnings.warn(
        f"{label(network)} gives other outputs for the same rows and seed, so its games may not repeat: "
        "draw from torch's global random generator, and keep nothing between calls but its memory",
        stacklevel=3,
    )
    return None


def _mixes_rows(network: Network, game: Game) -> str | None:
    rows = trial_rows(game, network.memory_size)
    together, alone = _outputs(network, rows), _outputs(network, tuple(each[3:4] for each in rows))
    if not _agree(together, _outputs(network, rows)):
        return None  # no difference could be laid to the other rows
    # A row that keeps its place keeps its noise.
    among_copies = _outputs(network, tuple(each[[3] * TRIAL_ROWS] for each in rows))
    is_noisy = not _agree(together, _outputs(network, rows, seed=1))
    own = tuple(each[3:4] for each in together)
    # A rater has a row for each legal move, so its shapes follow the other positions.
    rounding = _ROUNDING if isinstance(network, MoveRater) else _FINE_ROUNDING
    if _agree(own, tuple(each[3:4] for each in among_copies), rounding) and (
        is_noisy or _agree(own, alone, _COARSE_ROUNDING)
    ):
        return None
    return (
        "gives a row outputs that depend on the other rows, which are other games: look for a mean, "
        "softmax or normalisation over dimension 0, or a layer that lacks batch_first=True"
    )


def _outputs(network: Network, rows: Arrays, seed: int = 0) -> Arrays:
    observations, masks, *memory = rows
    rng = np.random.default_rng(seed)
    return TorchRunner(network).opinion(observations, masks, next(iter(memory), None), rng=rng)


def _agree(first: Arrays, second: Arrays, within: dict[str, float] = _ROUNDING) -> bool:
    pairs = zip(first, second, strict=True)
    return all(np.allclose(*pair, within["rtol"], within["atol"]) for pair in pairs)


@lru_cache(maxsize=16)
def trial_rows(game: Game, memory_size: int) -> Arrays:
    """Observations and masks from all stages of a game, with the zeros that a memory starts from."""
    observations, masks = (each[::41][:TRIAL_ROWS].copy() for each in positions(game))
    return observations, masks, *([np.zeros((TRIAL_ROWS, memory_size), np.float32)] if memory_size else [])


def positions(game: Game, seed: int = 0) -> tuple[Array, Array]:
    """The observations and masks of `POSITIONS` positions from random games."""
    batch, agent, seen = Batch(game, _GAMES, seed, skip_forced=True), RandomAgent(game, seed), []
    for _ in range(POSITIONS // _GAMES):
        seen.append((batch.observations.copy(), batch.masks.copy()))
        batch.step(agent.act_batch(batch.observations, batch.masks))
    observations, masks = zip(*seen, strict=True)
    return np.concatenate(observations), np.concatenate(masks)


@contextmanager
def blaming(what: str, advice: str = "") -> Iterator[None]:
    """Name the step at which a user's code failed."""
    try:
        yield
    except FrogError:
        raise
    except Exception as error:
        raise FrogError(f"{what} raised {shown(error, 300)}{advice}") from error


@contextmanager
def blaming_forward(network: Network) -> Iterator[None]:
    weight, advice = next(network.parameters(), torch.empty(0, dtype=torch.float32)), ""
    if weight.dtype == torch.float64:
        advice = "; observations are float32, so call .float() on a network made under a float64 default"
    elif not weight.is_cpu:
        advice = f"; on {weight.device}, a tensor that it keeps must be a parameter or a buffer"
    taken = "afterstates" if isinstance(network, AfterstateNetwork) else "observations"
    with blaming(f"{label(network)}: forward({taken}{', memory' * bool(network.memory_size)})", advice):
        yield
