"""Agents' knowledge of Mosquito Race."""

TRAINING_DEFAULTS = {
    "width": 96,
    "depth": 3,
    "games": 1024,
    "batch_size": 2048,
    "entropy": 0.02,
    "final_entropy": 0.001,
}
