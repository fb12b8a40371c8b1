"""What `torchrun` tells the processes that it starts."""

import os


def torchrun_size() -> int:
    """How many it started, on all machines; 1 without it."""
    return int(os.environ.get("WORLD_SIZE", "1")) if "TORCHELASTIC_RUN_ID" in os.environ else 1


def is_torchrun_follower() -> bool:
    """Whether this is one of them, and not the first."""
    return torchrun_size() > 1 and os.environ["RANK"] != "0"
