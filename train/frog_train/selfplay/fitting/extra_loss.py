"""The setting `extra_loss`: a user's terms, which are added to an algorithm's loss and logged."""

from collections.abc import Callable, Mapping
from typing import Any

from torch import Tensor

from frog_agents.networks.contract import blaming
from frog_agents.networks.network import Network
from frog_envs import FrogError
from frog_envs.errors import shown
from frog_train.runs.metrics import is_built_in_metric


def extra_terms(function: Callable[..., Any], network: Network, minibatch: Any) -> dict[str, Tensor]:
    """What the function gives, if that is finite numbers under names of their own."""
    with blaming("extra_loss(network, minibatch)", f"; a minibatch has {', '.join(vars(minibatch))}"):
        terms = function(network, minibatch)
    if not isinstance(terms, Mapping):
        raise FrogError(f'extra_loss must give a dict such as {{"my_loss": tensor}}, not {shown(terms)}')
    for name, term in terms.items():
        if not (isinstance(name, str) and name.strip() and name.isprintable()):
            raise FrogError(f"extra_loss must name each term with text, not {shown(name)}")
        if is_built_in_metric(name):
            raise FrogError(f"extra_loss cannot call a term {name!r}, which is a built-in metric")
        if not (isinstance(term, Tensor) and term.is_floating_point()):
            raise FrogError(f"extra_loss must give {name!r} as a tensor of floats, not {shown(term)}")
        if term.numel() != 1:
            raise FrogError(f"extra_loss gave {name!r} the shape {tuple(term.shape)}; take its mean")
        if not term.isfinite():
            raise FrogError(f"extra_loss gave {name!r} the value {term.item()}")
    return {name: term.reshape(()) for name, term in terms.items()}
