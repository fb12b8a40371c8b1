"""Backpropagation through time, for networks with memory."""

import torch
from torch import Tensor

from frog_agents.networks.network import Network
from frog_train.selfplay.playing.actor import Rollout


def replay(network: Network, rollout: Rollout, rows: Tensor) -> tuple[Tensor, Tensor]:
    """The logits and values at `rows`, from their games played again so that gradients cross turns."""
    width, device = rollout.dones.shape[1], rows.device
    games, columns = (rows % width).unique(return_inverse=True)
    chosen, everyone = games.cpu().numpy(), torch.arange(len(games), device=device)
    memories, outputs = torch.from_numpy(rollout.first_memory[chosen]).to(device), []
    for step in range(rollout.length):
        observations, masks, seats, dones = (
            torch.from_numpy(each[step, chosen]).to(device)
            for each in (rollout.observations, rollout.masks, rollout.seats, rollout.dones)
        )
        logits, values, memory = network.masked(observations, masks, memories[everyone, seats])
        moved = seats[:, None] == torch.arange(network.game.players, device=device)
        memories = torch.where(moved[:, :, None], memory[:, None], memories) * ~dones[:, None, None]
        outputs.append((logits, values))
    logits, values = (torch.stack(each) for each in zip(*outputs, strict=True))
    steps = rows // width
    return logits[steps, columns], values[steps, columns]
