"""Workers on this machine."""

import queue
import threading
import uuid
from concurrent.futures import Future, ThreadPoolExecutor

from frog_train.workers import parent


class Local:
    def __init__(self, workers: int) -> None:
        self._job, self._workers, self._threads = uuid.uuid4().hex, workers, ThreadPoolExecutor(workers)
        self._notes: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._stopping, self._closed = threading.Event(), threading.Event()

    def slots(self) -> int:
        return self._workers

    def submit(self, payload: bytes) -> Future[bytes | int]:
        return self._threads.submit(self._call, payload)

    def _call(self, payload: bytes) -> bytes | int:
        line = parent.Line(self._notes.put, self._stopping.is_set, self._closed.is_set)
        return 0 if self._stopping.is_set() else parent.call(self._job, payload, line)

    def result(self, future: Future[bytes | int]) -> bytes | int:
        return future.result()

    def notes(self) -> list[bytes]:
        return [self._notes.get() for _ in range(self._notes.qsize())]

    def stop(self) -> None:
        self._stopping.set()

    def close(self) -> None:
        self._closed.set()
        self._threads.shutdown(cancel_futures=True)
        parent.close_idle(lambda each: each.job == self._job)
