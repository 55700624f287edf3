"""A pool of processes that leave Ctrl-C to their parent."""

from __future__ import annotations

import multiprocessing
import signal
import sys
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
R = TypeVar("R")


class ProcessPool(ProcessPoolExecutor):
    """Each worker begins with `set_up(*settings)`."""

    def __init__(self, workers: int, set_up: Callable[..., None], *settings: Any) -> None:
        # A fork would copy the threads' locks and the open databases of this process.
        super().__init__(workers, multiprocessing.get_context("spawn"), _begin, (set_up, settings))

    def submit(self, job: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs) -> Future[R]:
        if sys.platform == "win32":
            return super().submit(job, *args, **kwargs)
        # A worker may start here. It inherits the mask, which shields it while it imports.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            return super().submit(job, *args, **kwargs)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _begin(set_up: Callable[..., None], settings: tuple[Any, ...]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    set_up(*settings)
