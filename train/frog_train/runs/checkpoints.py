"""The policies that a run keeps on its way, as `checkpoints/STEPS.safetensors`."""

import re
from pathlib import Path

from frog_envs.files import write_atomically

FOLDER = "checkpoints"
_NAME = re.compile(r"[1-9][0-9]*\.safetensors")


def kept_policies(run: Path) -> dict[int, Path]:
    """By the steps at which each was kept, from the earliest. Files of other names are the user's."""
    files = (file for file in (run / FOLDER).glob("*") if _NAME.fullmatch(file.name))
    return dict(sorted((int(file.stem), file) for file in files))


def keep_policy(run: Path, steps: int, policy: bytes) -> None:
    (run / FOLDER).mkdir(exist_ok=True)
    write_atomically(run / FOLDER / f"{steps}.safetensors", policy)


def drop_policies_after(run: Path, steps: int) -> None:
    """Those of training that a kill lost: the run that goes on does not descend from them."""
    for kept_at, file in kept_policies(run).items():
        if kept_at > steps:
            file.unlink()
