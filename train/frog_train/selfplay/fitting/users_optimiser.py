"""The setting `optimizer`: any torch optimiser, on the run's schedule, and stored without a pickle."""

import json
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor

from frog_agents.networks.building import as_array
from frog_agents.networks.contract import blaming
from frog_agents.networks.network import Network
from frog_envs import FrogError
from frog_envs.engine.structs import Array
from frog_envs.errors import shown

_LAYOUT = "layout"  # the array that holds `state_dict()` as JSON, with a name in place of each tensor
_TENSOR = "$tensor"


class UsersOptimiser:
    """Each of its groups starts at the learning rate that the user gave it."""

    def __init__(self, make: Callable[..., Any], network: Network) -> None:
        with blaming("optimizer(parameters)"):
            self._inner = inner = make(list(network.parameters()))
        if not isinstance(inner, torch.optim.Optimizer):
            raise FrogError(f"optimizer(parameters) must give a torch.optim.Optimizer, not {shown(inner)}")
        self._name = type(inner).__name__
        moved = {weight for group in inner.param_groups for weight in group["params"]}
        if not moved <= set(network.parameters()):
            raise FrogError(
                f"the optimizer {self._name} holds weights other than the parameters it was given"
            )
        if isinstance(inner, torch.optim.LBFGS):
            raise FrogError("the optimizer LBFGS needs a closure, and training gives each gradient only once")
        if any(group.get("lr") is None for group in inner.param_groups):
            raise FrogError(f"the optimizer {self._name} has no lr, which the schedule needs")
        self._first_rates = [float(group["lr"]) for group in inner.param_groups]

    def schedule(self, share: float) -> float:
        """Set each group to this share of its first learning rate. Gives the first group's."""
        for group, rate in zip(self._inner.param_groups, self._first_rates, strict=True):
            group["lr"] = rate * share
        return self._first_rates[0] * share

    def step(self) -> None:
        with blaming(f"the optimizer {self._name}: step()"):
            self._inner.step()

    def arrays(self) -> dict[str, Array]:
        arrays: dict[str, Array] = {}

        def stored(value: Any) -> Any:
            if isinstance(value, np.generic):
                return value.item()
            if not isinstance(value, Tensor):
                raise FrogError(
                    f"the optimizer {self._name} keeps a {type(value).__name__} in its state_dict, and a "
                    "checkpoint holds only tensors, numbers, text, and lists or dicts of them"
                )
            arrays[name := str(len(arrays))] = as_array(value)
            return {_TENSOR: name}

        layout = json.dumps([self._name, self._inner.state_dict()], default=stored)
        return arrays | {_LAYOUT: np.frombuffer(layout.encode(), np.uint8)}

    def restore(self, arrays: Mapping[str, Array]) -> None:
        def opened(table: dict[str, Any]) -> Any:
            if _TENSOR in table:
                return torch.tensor(arrays[table[_TENSOR]])
            return {int(key) if key.isdecimal() else key: value for key, value in table.items()}

        if _LAYOUT not in arrays:
            raise ValueError("it was made without an optimizer of your own")
        name, state = json.loads(arrays[_LAYOUT].tobytes(), object_hook=opened)
        if name != self._name:
            raise ValueError(f"its optimizer was {name}, and now is {self._name}")
        self._inner.load_state_dict(state)
