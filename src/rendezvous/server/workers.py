"""A few threads and a queue of bounded length, so that load costs time and never memory."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from fastapi import HTTPException

Result = TypeVar("Result")

MOST_WAITING = 256


class Workers:
    def __init__(self, threads: int) -> None:
        self._pool = ThreadPoolExecutor(threads)
        # Only the event loop's thread touches this.
        self._waiting = 0

    async def run(self, job: Callable[[], Result]) -> Result:
        """Run a job in its turn, or refuse it with HTTP 429 when the queue is full."""
        if self._waiting >= MOST_WAITING:
            raise HTTPException(429, "the server is busy: try again shortly", {"Retry-After": "1"})
        self._waiting += 1
        try:
            return await asyncio.wrap_future(self._pool.submit(job))
        finally:
            self._waiting -= 1
