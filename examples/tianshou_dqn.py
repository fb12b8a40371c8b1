"""Tianshou's multi-agent DQN, with a network for each seat. Needs `pip install tianshou`."""

import logging

from tianshou.algorithm import DQN, MultiAgentOffPolicyAlgorithm
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv, PettingZooEnv
from tianshou.trainer import OffPolicyTrainerParams
from tianshou.utils.net.common import Net

from frog_envs import flip_over_frog_v0

logging.getLogger("tianshou.data.stats").setLevel(logging.ERROR)  # it remarks on every return by seat


def make_env():
    return PettingZooEnv(flip_over_frog_v0.env(rematches=0, on_illegal="raise"))


def make_dqn(env):
    shape, actions = env.observation_space["observation"].shape, env.action_space
    network = Net(state_shape=shape, action_shape=actions.n, hidden_sizes=[128, 128])
    policy = DiscreteQLearningPolicy(model=network, action_space=actions, eps_training=0.1)
    # obs_next is the next mover's view. Two players alternate, so two steps on it is this seat's again.
    return DQN(policy=policy, optim=AdamOptimizerFactory(lr=1e-3), n_step_return_horizon=2)


env = make_env()
algorithm = MultiAgentOffPolicyAlgorithm(algorithms=[make_dqn(env) for _ in env.agents], env=env)
buffer = VectorReplayBuffer(20_000, 8)
collector = Collector(algorithm, DummyVectorEnv([make_env] * 8), buffer, exploration_noise=True)
result = algorithm.run_training(
    OffPolicyTrainerParams(
        training_collector=collector,
        max_epochs=1,
        epoch_num_steps=2_000,
        collection_step_num_env_steps=200,
        update_step_num_gradient_steps_per_sample=0.05,
        multi_agent_return_reduction=lambda returns: returns[:, 0],
        show_progress=False,
    )
)
print(f"trained on {collector.collect_step:,} steps of {collector.collect_episode} games")
