"""The network `cells` as a policy for stock MaskablePPO."""

import itertools
import warnings
from collections.abc import Iterator, Mapping
from numbers import Integral
from typing import Any

import torch
from gymnasium import spaces
from stable_baselines3.common.type_aliases import Schedule
from torch import nn

import frog_envs
from frog_agents.games.flip_over_frog.cells import CellLayers, Layout
from frog_agents.networks.sb3_policy import NetworkPolicy
from frog_envs import FrogError
from frog_envs.games.flip_over_frog.position import MAX_SHAPES

_MARK = "follows_sb3_arguments"  # among the weights of layers that `net_arch` or `activation_fn` shaped


class BoardPolicy(NetworkPolicy):
    """A policy for Flip Over Frog that shares its weights over the cells: `MaskablePPO(BoardPolicy, env)`.

    SB3 gives the first three arguments. The others go in `policy_kwargs`.

    Args:
        observation_space: Of any Gymnasium or SB3 view of Flip Over Frog.
        action_space: Of the same view.
        lr_schedule: The learning rate's schedule.
        width: The units in each of a cell's layers.
        depth: The number of those layers.
        rules: The game's rule options. They are needed only where the spaces fit several boards, and an
            error then asks for them.
        net_arch: The units in each of a cell's layers, as a list, in place of `width` and `depth`. The policy
            and the value share those layers, so of a dict only `pi` counts.
        activation_fn: The class of the activation. The default is ReLU.
        **arguments: As for SB3's `MlpPolicy`, such as `optimizer_class`.
    """

    __module__ = "frog_agents"  # SB3 stores a model's policy class by this path

    def __init__(
        self,
        observation_space: spaces.Space,
        action_space: spaces.Space,
        lr_schedule: Schedule,
        width: int = 32,
        depth: int = 2,
        rules: Mapping[str, Any] | None = None,
        net_arch: list[int] | dict[str, list[int]] | None = None,
        activation_fn: type[nn.Module] | None = None,
        **arguments: Any,
    ) -> None:
        self._layout, self._plain_widths = (
            _layout(observation_space, action_space, rules),
            [width] * max(depth, 1),
        )
        widths = _widths(net_arch) or self._plain_widths
        layers = CellLayers(self._layout, widths, activation_fn() if activation_fn else None)
        super().__init__(observation_space, action_space, lr_schedule, layers, **arguments)
        if net_arch or activation_fn:
            self.register_buffer(_MARK, torch.ones(()))
        self._own_arguments = {
            "width": width,
            "depth": depth,
            "rules": rules,
            "net_arch": net_arch,
            "activation_fn": activation_fn,
        }

    def load_state_dict(self, state_dict: Mapping[str, Any], *others: Any, **named: Any) -> Any:
        """Weights without the mark are those of plain layers, whatever arguments were saved beside them."""
        if hasattr(self, _MARK) and _MARK not in state_dict:
            delattr(self, _MARK)
            layers = CellLayers(self._layout, self._plain_widths).to(self.device)
            self._attach(layers, self.optimizer.defaults["lr"])
        return super().load_state_dict(state_dict, *others, **named)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return super()._get_constructor_parameters() | self._own_arguments


def _widths(net_arch: Any) -> list[int] | None:
    """The widths that `net_arch` asks for. A bad one only warns, or a model saved with it could not load."""
    widths = net_arch.get("pi") if isinstance(net_arch, dict) else net_arch
    if (
        isinstance(widths, list | tuple)
        and widths
        and all(isinstance(n, Integral) and int(n) > 0 for n in widths)
    ):
        if isinstance(net_arch, dict) and net_arch.get("vf", widths) != widths:
            warnings.warn("BoardPolicy's value shares the layers of 'pi', so 'vf' is ignored", stacklevel=3)
        return list(widths)
    if net_arch is not None:
        warnings.warn(f"BoardPolicy ignores net_arch={net_arch!r}: give a list of widths", stacklevel=3)
    return None


def _layout(observations: spaces.Space, actions: spaces.Space, rules: Mapping[str, Any] | None) -> Layout:
    possible = _layouts() if rules is None else [Layout.of(frog_envs.load("flip_over_frog", **rules))]
    sizes = (observations.shape, getattr(actions, "n", None))
    fitting = {
        each for each in possible if ((each.observation_size,), each.pieces * each.size**2 + 1) == sizes
    }
    if not fitting:
        raise FrogError(
            f"BoardPolicy is for Flip Over Frog, and {observations} with {actions} does not fit "
            + ("any of its rules; use 'MlpPolicy' for other games" if rules is None else "the rules given")
        )
    if len(fitting) > 1:
        raise FrogError("these spaces fit several boards; pass policy_kwargs={'rules': game.rules}")
    return fitting.pop()


def _layouts() -> Iterator[Layout]:
    """Those of all the allowed rules. SB3 tells a policy the spaces, and not the game."""
    for size, colours, shapes in itertools.product(range(2, 7), range(2, 5), range(1, MAX_SHAPES + 1)):
        for players, rotations in itertools.product(range(2, colours + 1), range(shapes, 4 * shapes + 1)):
            board, tiles = (2 * colours + 1) * size**2, 2 * (colours * shapes + 1)
            entries = board + tiles + 3 * players * (colours + 1) + colours + 2
            yield Layout(size, colours, entries, colours * rotations + 1, rotations > shapes)
