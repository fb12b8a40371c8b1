"""Workers of a Dask scheduler. The scheduler and its workers import this too, so it stays light."""

import contextlib
import logging
import sys
import time
import uuid
import warnings
from collections.abc import Iterator
from concurrent.futures import CancelledError
from typing import Any

import distributed

from frog_train.workers import parent

CONNECT_SECONDS = 10
SECONDS_BETWEEN_COUNTS = 2.0
_log = logging.getLogger("distributed")


class Cluster:
    def __init__(self, address: str) -> None:
        self._address, self._job = address, f"frog-{uuid.uuid4().hex}"
        try:
            self._client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except Exception as error:
            raise ConnectionError(f"no Dask scheduler answers at {address}: {error}") from None
        self._log_level = _log.level
        _log.setLevel(logging.CRITICAL)  # what goes wrong is raised, and need not be logged at length too
        self._notes = distributed.Queue(self._job, self._client)
        self._stopping = distributed.Event(self._job, self._client)
        self._slots, self._counted_at = -1, -SECONDS_BETWEEN_COUNTS

    def slots(self) -> int:
        """Counted again now and then, because workers come and go."""
        if time.monotonic() >= self._counted_at + SECONDS_BETWEEN_COUNTS:
            before = self._slots
            with self._connected():
                self._slots, self._counted_at = sum(self._client.nthreads().values()), time.monotonic()
            if before and not self._slots:
                print(f"waiting for a worker to join {self._address}", file=sys.stderr, flush=True)
        return self._slots

    def submit(self, payload: bytes) -> Any:
        with self._connected(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")  # scattered data would die with a worker
            return self._client.submit(frog_task, self._job, payload, pure=False)

    def result(self, future: Any) -> bytes | int:
        with self._connected():
            error = future.exception()
            if error is None:
                return future.result()
        if isinstance(error, distributed.KilledWorker):
            return 1
        advice = "its scheduler and workers all need frog-envs, with the 'cluster' extra"
        raise ConnectionError(f"{self._address} cannot run a task ({error!r}); {advice}")

    def notes(self) -> list[bytes]:
        with self._connected():
            return [bytes(note) for note in self._notes.get(batch=True)]

    def stop(self) -> None:
        with self._connected():
            self._stopping.set()

    def close(self) -> None:
        with contextlib.suppress(Exception):  # the scheduler may be gone
            if self._client.status == "running":
                self._stopping.clear()
                self._notes.close()
        with contextlib.suppress(Exception):
            self._client.close(timeout=CONNECT_SECONDS)
        _log.setLevel(self._log_level)

    @contextlib.contextmanager
    def _connected(self) -> Iterator[None]:
        lost = ConnectionError(f"lost the Dask scheduler at {self._address}")
        if self._client.status != "running":
            raise lost
        try:
            yield
        except (OSError, CancelledError):
            raise lost from None


def frog_task(job: str, payload: bytes) -> bytes | int:
    """Runs in a Dask worker's thread."""
    worker = distributed.get_worker()
    task, stopping = worker.state.tasks[worker.get_current_task()], distributed.Event(job)
    if stopping.is_set():
        return 0

    def forward(note: bytes) -> None:
        with contextlib.closing(distributed.Queue(job)) as notes:
            notes.put(note)

    # Dask cannot interrupt a thread: it only marks the task, once the client has left or died.
    return parent.call(job, payload, parent.Line(forward, stopping.is_set, lambda: task.state == "cancelled"))
