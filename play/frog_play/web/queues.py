"""Lines up the requests that wait for the same slow work."""

import asyncio
from collections.abc import Callable
from typing import TypeVar
from weakref import WeakValueDictionary

from fastapi import Request
from fastapi.concurrency import run_in_threadpool

from frog_play.web.shelf import Refused

Answer = TypeVar("Answer")


class Queues:
    """A waiting request holds none of the server's few threads, and one that is aborted does no work."""

    def __init__(self) -> None:
        self._by_path: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def run(self, request: Request, work: Callable[[], Answer]) -> Answer:
        async with self._by_path.setdefault(request.url.path, asyncio.Lock()):
            if await request.is_disconnected():
                raise Refused(409, "the page stopped waiting")
            return await run_in_threadpool(work)
