"""What a gradient step minimises. docs/learners.md has the equations."""

import torch
from torch import Tensor
from torch.nn.functional import mse_loss

from frog_train.runs.recipe import TrainSettings

LEAST_PROBABILITY = 1e-30

Figures = dict[str, Tensor]


def ppo_loss(
    logits: Tensor,
    values: Tensor,
    actions: Tensor,
    old_probabilities: Tensor,
    advantages: Tensor,
    returns: Tensor,
    settings: TrainSettings,
    entropy_weight: float,
) -> tuple[Tensor, Figures]:
    """PPO's clipped objective (Schulman and others, 2017), and its terms. The logits are masked already.

    The KL term makes it magnetic mirror descent (Sokota and others, 2023), with a uniform magnet.
    """
    # A softmax of its own, since exp is slow where it underflows.
    probabilities, log_probabilities, clip = logits.softmax(1), logits.log_softmax(1), settings.clip_range
    old = old_probabilities.gather(1, actions[:, None])[:, 0].clamp(min=LEAST_PROBABILITY)
    log_ratio = log_probabilities.gather(1, actions[:, None])[:, 0] - old.log()
    ratio = log_ratio.exp()
    figures = {
        "policy_loss": -torch.min(advantages * ratio, advantages * ratio.clamp(1 - clip, 1 + clip)).mean(),
        "value_loss": mse_loss(values, returns),
        "entropy": -(probabilities * log_probabilities).sum(1).mean(),
        "approx_kl": (ratio - 1 - log_ratio).detach().mean(),
        "clip_fraction": ((ratio - 1).abs() > clip).float().mean(),
    }
    loss = figures["policy_loss"] + settings.value_weight * figures["value_loss"]
    loss = loss - entropy_weight * figures["entropy"]
    if settings.kl_weight:
        old_logs = old_probabilities.clamp(min=LEAST_PROBABILITY).log()
        figures["kl"] = (probabilities * (log_probabilities - old_logs)).sum(1).mean()
        loss = loss + settings.kl_weight * figures["kl"]
    return loss, figures


def sarsa_loss(
    ratings: Tensor, own_terms: Figures, returns: Tensor, settings: TrainSettings
) -> tuple[Tensor, Figures]:
    """Fits the ratings of the moves made to their returns, and adds the network's own terms.

    There is no policy term: with every move rated, the best policy is the softmax of the ratings.
    """
    value_loss = mse_loss(ratings, returns)
    return sum(own_terms.values(), settings.value_weight * value_loss), {"value_loss": value_loss} | own_terms
