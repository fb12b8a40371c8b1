"""Networks as users write them."""

import random
from contextlib import contextmanager

import numpy as np
import torch
from torch import nn

import frog_agents


class Plain(frog_agents.Network):
    def __init__(self, game, Units=8):  # a capital, which a recipe must keep
        super().__init__(game)
        self.body = nn.Linear(game.observation_size, Units)
        self.head, self.critic = nn.Linear(Units, game.num_actions), nn.Linear(Units, 1)

    def forward(self, observations):
        hidden = self.body(observations).tanh()
        return self.head(hidden), self.critic(hidden)[:, 0]


class Gru(Plain):
    memory_size = 8

    def __init__(self, game):
        super().__init__(game)
        self.body = nn.GRUCell(game.observation_size, self.memory_size)

    def forward(self, observations, memory):
        memory = self.body(observations, memory)
        return self.head(memory), self.critic(memory)[:, 0], memory


class Zoo(Plain):
    """Every kind of weight and buffer that an optimiser or a checkpoint might stumble on."""

    def __init__(self, game):
        super().__init__(game)
        self.body = nn.LazyLinear(16)
        self.norm, self.batch_norm, self.dropout = nn.LayerNorm((4, 4)), nn.BatchNorm1d(4), nn.Dropout(0.1)
        self.conv, self.places = nn.Conv1d(4, 4, 3, padding=1), nn.Embedding(4, 4, sparse=True)
        self.attention = nn.MultiheadAttention(4, 2, batch_first=True)
        self.lstm = nn.LSTM(4, 2, batch_first=True)
        self.scale = nn.Parameter(torch.tensor(1.0))
        self.unused, self.frozen = nn.Linear(3, 3), nn.Linear(8, 8).requires_grad_(False)
        self.register_buffer("causal", torch.full((4, 4), -torch.inf).triu(1))

    def forward(self, observations):
        rows = self.body(observations).unflatten(1, (4, 4)) + self.places(torch.arange(4))
        rows = self.dropout(self.batch_norm(self.conv(self.norm(rows))))
        rows = rows + self.attention(rows, rows, rows, attn_mask=self.causal)[0]
        hidden = self.frozen(self.lstm(rows)[0].flatten(1)) * self.scale
        return self.head(hidden), self.critic(hidden)[:, 0]


class Noisy(Plain):
    """It draws from every global generator, when it is built and when it plays."""

    def __init__(self, game):
        super().__init__(game)
        self.register_buffer("offset", torch.tensor(np.random.rand() + random.random()))

    def forward(self, observations):
        noise = torch.randn(observations.shape) + np.random.rand() + random.random()
        return super().forward(observations + noise - self.offset)


class Rater(frog_agents.AfterstateNetwork):
    inputs = "features"

    def __init__(self, game, units=8):
        super().__init__(game)
        self.body = nn.Sequential(nn.Linear(self.input_size, units), nn.ReLU(), nn.Linear(units, 1))

    def forward(self, afterstates):
        return self.body(afterstates)[:, 0]


class ObservingRater(Rater):
    inputs = "observation"


def giving(outputs):
    class Wrong(Plain):
        def forward(self, observations):
            return outputs(*super().forward(observations))

    return Wrong


def generator_states():
    return torch.get_rng_state().tolist(), str(np.random.get_state()), random.getstate()


@contextmanager
def float64_default():
    torch.set_default_dtype(torch.float64)
    try:
        yield
    finally:
        torch.set_default_dtype(torch.float32)
