"""TorchRL's PettingZooWrapper, with a masked policy for each seat. Needs `pip install torchrl`."""

import torch
from tensordict.nn import TensorDictModule, TensorDictSequential
from torchrl.envs import ExplorationType, PettingZooWrapper, check_env_specs, set_exploration_type
from torchrl.modules import MaskedCategorical, ProbabilisticActor

from frog_envs import flip_over_frog_v0

aec = flip_over_frog_v0.env(on_illegal="raise")
env = PettingZooWrapper(aec, use_mask=True, seed=0)
check_env_specs(env)


def make_actor(agent):
    network = torch.nn.Linear(aec.game.observation_size, aec.game.num_actions)
    return ProbabilisticActor(
        TensorDictModule(network, [(agent, "observation", "observation")], [(agent, "logits")]),
        in_keys={"logits": (agent, "logits"), "mask": (agent, "action_mask")},
        out_keys=[(agent, "action")],
        distribution_class=MaskedCategorical,
    )


policy = TensorDictSequential(*map(make_actor, env.group_map))
with torch.no_grad(), set_exploration_type(ExplorationType.RANDOM):
    game = env.rollout(1_000, policy)
print(f"{len(game)} steps;", {agent: game["next", agent, "reward"].sum().item() for agent in env.group_map})
