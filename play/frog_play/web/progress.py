"""The slow work that the server is doing, which the page shows while it waits for a reply."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple


class Work(NamedTuple):
    what: str
    done: float | None  # from 0 to 1, or None where the end cannot be foreseen


class Progress:
    """Threads may share it."""

    def __init__(self) -> None:
        self._under_way: dict[object, Work] = {}

    @contextmanager
    def of(self, what: str) -> Iterator[Callable[[float | None], None]]:
        """Gives a function that reports how much is done. Work that never calls it is never listed."""
        key = object()

        def report(done: float | None) -> None:
            self._under_way[key] = Work(what, done)

        try:
            yield report
        finally:
            self._under_way.pop(key, None)

    def to_json(self) -> dict[str, Any]:
        """In the order in which it began."""
        return {"work": [work._asdict() for work in self._under_way.copy().values()]}
