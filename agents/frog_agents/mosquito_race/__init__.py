"""Agents' knowledge of Mosquito Race."""

# The race is mostly luck, so it needs many games to a minibatch, and every step has something to teach.
TRAINING_DEFAULTS: dict[str, float] = {
    "width": 96,
    "games": 2048,
    "batch_size": 2048,
    "study_share": 1.0,
    "learning_rate": 0.005,
    "entropy": 0.01,
    "final_entropy": 0.0005,
}
