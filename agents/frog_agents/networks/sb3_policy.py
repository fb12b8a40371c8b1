"""A network that gives logits and values, as a policy for sb3-contrib's MaskablePPO."""

from typing import Any

from gymnasium import spaces
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor, nn

from frog_pickles import portable


@portable
class NetworkPolicy(MaskableActorCriticPolicy):
    """SB3's policy with `network` in place of its own layers and heads."""

    def __init__(
        self,
        observation_space: spaces.Space,
        action_space: spaces.Space,
        lr_schedule: Schedule,
        network: nn.Module,
        **arguments: Any,
    ) -> None:
        super().__init__(observation_space, action_space, lr_schedule, **arguments)
        self.action_net = self.value_net = nn.Identity()  # type: ignore[assignment]
        self._attach(network, lr_schedule(1))

    def _attach(self, network: nn.Module, learning_rate: float) -> None:
        self.mlp_extractor = _Heads(network)  # type: ignore[assignment]
        optimiser: Any = self.optimizer_class
        self.optimizer = optimiser(self.parameters(), lr=learning_rate, **self.optimizer_kwargs)

    def _build(self, lr_schedule: Schedule) -> None:
        """The constructor does this itself, once a module can be attached."""


@portable
class _Heads(nn.Module):
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        logits, values = self.network(features)
        return logits.contiguous(), values[:, None]

    def forward_actor(self, features: Tensor) -> Tensor:
        return self(features)[0]

    def forward_critic(self, features: Tensor) -> Tensor:
        return self(features)[1]
