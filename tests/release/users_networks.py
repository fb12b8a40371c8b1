"""A user's networks. The stored samples name this module, so it must not move."""

from torch import nn

import frog_agents


class Plain(frog_agents.Network):
    def __init__(self, game, units=4):
        super().__init__(game)
        self.constant("offset", 0.5)
        self.body = nn.Sequential(nn.Linear(game.observation_size, units), nn.BatchNorm1d(units), nn.ReLU())
        self.action_out, self.value_out = nn.Linear(units, game.num_actions), nn.Linear(units, 1)

    def forward(self, observations):
        hidden = self.body(observations - self.offset)
        return self.action_out(hidden), self.value_out(hidden)[:, 0]


class Recurrent(frog_agents.Network):
    memory_size = 3

    def __init__(self, game):
        super().__init__(game)
        self.gru = nn.GRUCell(game.observation_size, self.memory_size)
        self.action_out = nn.Linear(self.memory_size, game.num_actions)
        self.value_out = nn.Linear(self.memory_size, 1)

    def forward(self, observations, memory):
        memory = self.gru(observations, memory)
        return self.action_out(memory), self.value_out(memory)[:, 0], memory
