"""The slow work that the server is doing, which the page shows while it waits for a reply."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from frog_envs.engine.progress import compilation


class Work(NamedTuple):
    what: str
    done: float  # from 0 to 1


class Progress:
    """The work that is under way, which any thread may add to."""

    def __init__(self) -> None:
        self._under_way: dict[object, Work] = {}

    @contextmanager
    def of(self, what: str) -> Iterator[Callable[[float], None]]:
        """Gives a function that reports how much is done. Work that never calls it is never listed."""
        key = object()

        def report(done: float) -> None:
            self._under_way[key] = Work(what, done)

        try:
            yield report
        finally:
            self._under_way.pop(key, None)

    def to_json(self) -> dict[str, Any]:
        """In the order in which it began. Compiling comes last, since other work waits for it."""
        under_way = [work for work in self._under_way.copy().values() if work.done < 1]
        if compiling := compilation():
            what = f"Compiling {compiling.function}, which later runs reuse"
            under_way.append(Work(what, compiling.fraction))
        return {"work": [work._asdict() for work in under_way]}
