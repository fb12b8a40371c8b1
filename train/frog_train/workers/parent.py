"""Starts child processes and hands them tasks. Dask's own processes import this, so it stays light."""

import contextlib
import os
import pickle
import queue
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from frog_train.workers import child

POLL_SECONDS = 0.25
IDLE_SECONDS = 10.0  # then a child ends, since nobody tells a cluster's workers that a job is over
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_SERVE = f"import sys; from {child.__name__} import serve; serve(sys.argv[1])"


@dataclass(frozen=True)
class Line:
    """A running task's link to the client."""

    forward: Callable[[bytes], None]  # a note
    is_stopping: Callable[[], bool]  # the client wants what can be saved
    is_abandoned: Callable[[], bool]  # the client wants nothing more


class Child:
    def __init__(self, job: str) -> None:
        self.job, self.scratch = job, tempfile.mkdtemp(prefix="frog-worker-")
        paths = os.pathsep.join(map(os.path.abspath, sys.path))
        self.process: Any = subprocess.Popen(
            [sys.executable, "-P", "-c", _SERVE, self.scratch],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD | {"PYTHONPATH": paths, "TMPDIR": self.scratch},
            start_new_session=True,  # out of Ctrl-C's reach, even while it starts
        )
        self._inbox: queue.SimpleQueue[tuple[str, bytes] | None] = queue.SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    def call(self, payload: bytes, line: Line) -> bytes | None:
        """The task's result, or None if the process ended first or the task was abandoned."""
        self._send(child.TASK, payload)
        told_to_stop = False
        while not line.is_abandoned():
            with contextlib.suppress(queue.Empty):
                message = self._inbox.get(timeout=POLL_SECONDS)
                if message is None:
                    break
                if message[0] == child.RESULT:
                    return message[1]
                line.forward(message[1])
            if not told_to_stop and line.is_stopping():
                told_to_stop = True
                self._send(child.STOP)
        return None

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        with contextlib.suppress(OSError):
            self.process.stdin.close()
        shutil.rmtree(self.scratch, ignore_errors=True)

    def _send(self, kind: str, payload: bytes = b"") -> None:
        with contextlib.suppress(OSError):  # it has died, which `_listen` reports
            child.send(self.process.stdin, kind, payload)

    def _listen(self) -> None:
        with self.process.stdout as pipe, contextlib.suppress(EOFError, pickle.UnpicklingError):
            while True:
                self._inbox.put(pickle.load(pipe))
        self._inbox.put(None)


_idle: dict[Child, threading.Timer] = {}
_idle_lock = threading.Lock()


def call(job: str, payload: bytes, line: Line) -> bytes | int:
    """A task's result, or the exit status of a process that gave none.

    A child serves one job only, so that an edited `python:` agent is always imported afresh.
    """
    worker = _take_idle(lambda each: each.job == job and each.process.poll() is None) or Child(job)
    result = None
    try:
        result = worker.call(payload, line)
    finally:
        if result is None:
            worker.close()
    if result is None:
        return worker.process.returncode
    timer = threading.Timer(IDLE_SECONDS, close_idle, [lambda each: each is worker])
    timer.daemon = True
    with _idle_lock:
        _idle[worker] = timer
        timer.start()
    return result


def close_idle(is_meant: Callable[[Child], bool]) -> None:
    while worker := _take_idle(is_meant):
        worker.close()


def _take_idle(is_meant: Callable[[Child], bool]) -> Child | None:
    with _idle_lock:
        worker = next(filter(is_meant, _idle), None)
        if worker is not None:
            _idle.pop(worker).cancel()
        return worker
