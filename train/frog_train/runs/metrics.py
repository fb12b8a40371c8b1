"""A run's metrics: JSON Lines, which is the record, and the same figures for TensorBoard."""

import io
import json
import math
import re
import time
import warnings
from pathlib import Path
from typing import Any

from frog_envs.files import write_atomically
from frog_train.system.files import append_whole

FILE_NAME = "metrics.jsonl"
_EVENTS = "events.out.tfevents.frog"
_BUILT_IN = re.compile(
    "steps|seconds|steps_per_second|win_rate(/.*)?|mean_return|self_play_return|exploitability|learning_rate|"
    "entropy_weight|(policy|value|guess|imitation)_loss|agreement|entropy|approx_kl|clip_fraction|kl"
)


def is_built_in_metric(name: str) -> bool:
    return bool(_BUILT_IN.fullmatch(name))


def read_metrics(folder: Path) -> list[dict[str, Any]]:
    """A run's lines so far. A broken one is skipped with a warning, and an unfinished last one without."""
    path = folder / FILE_NAME
    *whole, last = (path.read_bytes() if path.exists() else b"").split(b"\n")
    lines = [_parsed(text) for text in whole]
    if broken := [number for number, line in enumerate(lines, 1) if line is None]:
        others = f" and {len(broken) - 1:,} more" if len(broken) > 1 else ""
        warnings.warn(
            f"{path}: skipped line {broken[0]}{others}: not a JSON object of numbers with steps and seconds",
            stacklevel=2,
        )
    return [line for line in (*lines, _parsed(last)) if line is not None]


def _parsed(text: bytes) -> dict[str, Any] | None:
    try:
        line = json.loads(text)
        is_sound = all(isinstance(value, int | float) for value in line.values())
        return line if is_sound and math.isfinite(line["steps"] + line["seconds"]) else None
    except (ValueError, RecursionError, AttributeError, KeyError, OverflowError):
        return None


class MetricsLog:
    """Opens at a checkpoint's step, and drops the later lines, whose training was lost."""

    def __init__(self, folder: Path, steps: int) -> None:
        self.folder, self._first_step = folder, steps + 1
        kept = [line for line in read_metrics(folder) if line["steps"] <= steps]
        self._last_steps = kept[-1]["steps"] if kept else 0
        self._events: Path | None = None
        path, content = folder / FILE_NAME, b"".join(map(_as_line, kept))
        if not path.exists() or path.read_bytes() != content:
            write_atomically(path, content)

    def add(self, line: dict[str, Any]) -> bool:
        """Whether it was added: steps must rise."""
        if line["steps"] <= self._last_steps:
            return False
        append_whole(self.folder / FILE_NAME, _as_line(line))
        self._events = self._events or self._new_event_file()
        values = [{"tag": name, "simple_value": value} for name, value in line.items() if name != "steps"]
        append_whole(self._events, _as_event(step=line["steps"], summary={"value": values}))
        self._last_steps = line["steps"]
        return True

    def _new_event_file(self) -> Path:
        """TensorBoard follows a run only through files that grow, in the order of their names."""
        folder = self.folder / "tensorboard"
        folder.mkdir(exist_ok=True)
        numbers = [int(file.suffix[1:]) for file in folder.glob(f"{_EVENTS}.{'[0-9]' * 6}")]
        file = folder / f"{_EVENTS}.{max(numbers, default=0) + 1:06}"
        # The mark of a start makes it forget what it has from that step on.
        start = _as_event(step=self._first_step, session_log={"status": "START"})
        append_whole(file, _as_event(file_version="brain.Event:2") + start)
        return file


def _as_line(line: dict[str, Any]) -> bytes:
    return json.dumps(line).encode() + b"\n"


def _as_event(**fields: Any) -> bytes:
    # TensorBoard's own writer works from a thread, which would hide a full disk from us.
    from tensorboard.compat.proto import event_pb2
    from tensorboard.summary.writer.record_writer import RecordWriter

    content = io.BytesIO()
    RecordWriter(content).write(event_pb2.Event(wall_time=time.time(), **fields).SerializeToString())
    return content.getvalue()
