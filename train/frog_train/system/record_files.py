"""Tells a record file from an agent, where a setting may name either."""

import os
from pathlib import Path

from frog_agents.naming.spec import AgentSpec
from frog_envs.errors import trying_to


def is_record_file(name: str) -> bool:
    """By its content where its suffix does not say, since a worker's copy has a name of its own."""
    spec = AgentSpec.parse(name)
    if spec.kind != "path":
        return False
    path = Path(spec.absolute().paths[0])
    if not os.path.isfile(path):  # noqa: PTH113  (it never raises)
        return path.suffix.lower() in (".jsonl", ".json")
    with trying_to(f"read {name}"), path.open("rb") as file:
        is_safetensors = file.read(9)[4:] == b"\0\0\0\0{"  # a header's length in 8 bytes, and then its JSON
    return not (is_safetensors or path.suffix.lower() in (".safetensors", ".zip"))
