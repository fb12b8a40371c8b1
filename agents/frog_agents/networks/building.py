"""Finds a network's class by its name, builds it, and gives it its weights."""

import importlib.metadata
import inspect
import json
import operator
import sys
from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any

import numpy as np
import torch
from torch import Tensor

from frog_agents.core.game_agents import AFTERSTATE, agents_of
from frog_agents.inference.compiled import NotFiniteError
from frog_agents.networks.afterstate_network import AfterstateMlp, AfterstateNetwork
from frog_agents.networks.checkpoint import Architecture, Checkpoint, require_plausible, rule_differences
from frog_agents.networks.compiling import weights_for
from frog_agents.networks.contract import TRIAL_ROWS, admit, blaming, blaming_forward
from frog_agents.networks.isolation import isolated
from frog_agents.networks.mlp import Mlp
from frog_agents.networks.network import OUTPUTS, Network, is_built_in, label, require_shapes
from frog_envs import Batch, FrogError, Game
from frog_envs.engine.structs import Array
from frog_envs.errors import prefixed, shown, suggestion, whole_number
from frog_envs.importing import import_users

ENTRY_POINTS = "frog_agents.networks"
_SCRIPT = "__main__"


def built_in(game: Game) -> dict[str, type[Network]]:
    """The networks that a game has by a plain name."""
    classes = {"mlp": Mlp, AFTERSTATE: AfterstateMlp, **agents_of(game).networks}
    return {name: resolve_name(each) if isinstance(each, str) else each for name, each in classes.items()}


def class_name(network_class: type) -> str:
    """What recipes and checkpoints call a user's class."""
    return f"python:{_home(network_class.__module__)}:{network_class.__qualname__}"


def architecture_of(network: Network) -> Architecture:
    """What builds a network like this one, though it may have been built by hand."""
    if isinstance(known := getattr(network, "architecture", None), Architecture):
        return known
    if not network.made_with:
        raise FrogError(
            f"{label(network)} cannot be built again from a file: after the game, its class must take only "
            "numbers, text, booleans, and lists or dicts of them"
        )
    return Architecture(class_name(type(network)), json.loads(network.made_with))


def _home(module: str) -> str:
    """A script has another name in the workers that `multiprocessing` spawns."""
    return _SCRIPT if module == "__mp_main__" else module


def class_for_recipe(name: str, game: Game) -> type[Network]:
    """A recipe is the user's own instruction, so the module that it names is imported."""
    return _users_class(name) if name.startswith("python:") else _built_in_class(name, game)


def _users_class(name: str) -> type[Network]:
    _, module_name, attribute = name.split(":")
    module_name = _home(module_name)
    if found := _imported_class(name) or (module_name == _SCRIPT and _imported_class(name, as_script=True)):
        return found
    try:
        found = operator.attrgetter(attribute)(import_users(module_name))
    except AttributeError:
        raise FrogError(f"network {shown(name, 300)}: module {module_name} has no {attribute}") from None
    except FrogError as error:
        raise FrogError(f"network {shown(name, 300)}: {error}") from error
    return require_network_class(found)


def reads_afterstates(name: str, network_class: type | None = None) -> bool:
    """Give the class if it is at hand, as several may share a name."""
    try:
        return issubclass(network_class or _users_class(name), AfterstateNetwork)
    except FrogError:  # the run reports it as it starts
        return False


def require_network_class(given: Any) -> type[Network]:
    if not (isinstance(given, type) and issubclass(given, Network)):
        advice = "; give the class, and not an instance" if isinstance(given, Network) else ""
        raise FrogError(f"a network must be a subclass of frog_agents.Network, not {shown(given)}{advice}")
    return given


def _built_in_class(name: str, game: Game) -> type[Network]:
    networks = built_in(game)
    if name not in networks:
        hint = suggestion(name, [*networks, "python:MODULE:CLASS"])
        raise FrogError(f"{game.name} has no network {shown(name)}; {hint}")
    return networks[name]


def class_for_file(name: str, game: Game) -> type[Network]:
    """A file is anybody's, so it gets only what is built in, imported already, or installed as a plug-in."""
    if not name.startswith("python:"):
        return _built_in_class(name, game)
    if found := _imported_class(name) or _imported_class(name, as_script=True):
        return found
    for point in importlib.metadata.entry_points(group=ENTRY_POINTS):
        if f"python:{point.module}:{point.attr}" == name:
            return class_for_recipe(name, game)
    module, _, attribute = name.removeprefix("python:").partition(":")
    how = "--import MODULE" if _home(module) == _SCRIPT else f"--import {module}"
    where = "a script or notebook" if _home(module) == _SCRIPT else f"the module {module}"
    raise FrogError(
        f"its network is the class {shown(attribute)} from {where}, and a file never imports code: "
        f"if you trust that code, define or import the class first, or pass {how}"
    )


def _imported_class(name: str, as_script: bool = False) -> type[Network] | None:
    """Looks among the subclasses, as even reading a module's attribute can import something.

    With `as_script`, a class that was in `__main__` then, or is now, is known by its own name alone.
    """
    module, _, attribute = name.removeprefix("python:").partition(":")
    classes = Network.__subclasses__()
    for each in classes:
        classes += each.__subclasses__()
    found = [
        each
        for each in classes
        if each.__qualname__ == attribute
        and (len(homes := {_home(module), _home(each.__module__)}) == 1 or (as_script and _SCRIPT in homes))
    ]
    # A notebook keeps every version of a class. The one that its name now stands for is meant.
    current = [each for each in found if vars(sys.modules.get(each.__module__, sys)).get(attribute) is each]
    return next(reversed(current or found), None)


def new_network(
    game: Game, architecture: Architecture, seed: int = 0, network_class: type[Network] | None = None
) -> Network:
    """An untrained network, in evaluation mode. Without `network_class`, it must be a built-in one."""
    network_class = network_class or _built_in_class(architecture.name, game)
    name, options = f"network {network_class.__qualname__}", architecture.options
    try:
        inspect.signature(network_class).bind(game, **options)
    except TypeError as error:
        raise FrogError(f"{name} cannot be made from (game, **{options}): {error}") from None
    with isolated(seed):
        with blaming(f"making {name}"):
            network = network_class(game, **options)
            network.eval()
        if not is_built_in(network_class):
            _first_call(network, game)
    network.architecture = architecture
    return network


def _first_call(network: Network, game: Game) -> None:
    """Run a network once, to give lazy layers their weights and to check that its outputs suit the losses."""
    size = whole_number(f"{label(network)}'s memory_size", network.memory_size, 0)
    if size and isinstance(network, AfterstateNetwork):
        raise FrogError(f"{label(network)} has a memory_size, but an AfterstateNetwork can have no memory")
    with torch.no_grad(), blaming_forward(network):
        outputs = _first_outputs(network, Batch(game, TRIAL_ROWS, 0))
    for name, output in outputs.items():
        if output.dtype != torch.float32:
            raise FrogError(f"{label(network)}: forward must give its {name} as float32, not {output.dtype}")
        if not output.isfinite().all():
            raise NotFiniteError.of(label(network), name)
    if not any(weight.requires_grad for weight in network.parameters()):
        raise FrogError(f"{label(network)} has no weights to train")


def _first_outputs(network: Network, batch: Batch) -> dict[str, Tensor]:
    observations = torch.from_numpy(batch.observations)
    if isinstance(network, AfterstateNetwork):
        return {"returns": network.ratings(observations, torch.from_numpy(batch.masks))}
    memory = [torch.zeros(batch.size, network.memory_size)] if network.memory_size else []
    shapes = [batch.masks.shape, (batch.size,), *(each.shape for each in memory)]
    return dict(zip(OUTPUTS, require_shapes(network, network(observations, *memory), shapes), strict=False))


def network_from(saved: Checkpoint, game: Game, network_class: type[Network] | None = None) -> Network:
    """The trained network in a checkpoint. By default, its class is found by name."""
    name, options = saved.network
    with prefixed(f"{saved.path}: "):
        network_class = network_class or class_for_file(name, game)
    is_users = not is_built_in(network_class)
    if name.startswith("python:"):
        name = class_name(network_class)  # a script's class may have moved
    try:
        if not is_users:
            require_plausible(options, saved.weights)
        network = new_network(game, Architecture(name, options), 0, network_class)
        load_weights(network, weights_for(game, saved.game, saved.network, saved.weights))
        if not all(weight.isfinite().all() for weight in network.parameters()):
            raise FrogError("it holds numbers that are not finite")
    except (FrogError, RuntimeError, TypeError) as error:
        cause = " ".join(str(error).split())[:300]
        verdict = "is damaged, or its network's class has changed" if is_users else "is damaged"
        if is_users and saved.game != game:
            verdict = f"was trained with {rule_differences(saved.game, game)}"
        raise FrogError(f"{saved.path} {verdict}: its weights do not fit its network: {cause}") from None
    with prefixed(f"{saved.path}: "):
        admit(network, game, is_stored=True)
    return network


def weights_of(network: Network) -> dict[str, Array]:
    return {name: as_array(tensor) for name, tensor in network.state_dict().items()}


def as_array(tensor: Tensor) -> Array:
    """A copy. NumPy has no bfloat16, but float32 holds each one exactly."""
    return (tensor.float() if tensor.dtype == torch.bfloat16 else tensor).detach().cpu().numpy().copy()


def load_weights(network: Network, weights: Mapping[str, Array]) -> None:
    network.load_state_dict({name: torch.from_numpy(np.array(array)) for name, array in weights.items()})
