"""A backlog to answers, in this process or through any `concurrent.futures` executor."""

from __future__ import annotations

import gc
import json
import multiprocessing
import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import contextmanager
from functools import partial
from multiprocessing.connection import Connection
from typing import NamedTuple

from rendezvous.batch.backlog import Backlog, Chunk, queries_in
from rendezvous.batch.queries import Locate, answer_of
from rendezvous.batch.recipe import LocatorSpec
from rendezvous.errors import RendezvousError
from rendezvous.processes import ProcessPool

# Chunks handed out for each worker, so that none waits for its next one.
_CHUNKS_AHEAD = 3
_RECOUNT_S = 2
# Set in a worker of a local pool when its answers are no longer wanted.
_dismissed = threading.Event()

Answers = list[tuple[int, str]]
"""Row numbers, each with its answer as JSON."""


class WorkerPool(NamedTuple):
    executor: Executor
    size: Callable[[], int]
    """How many chunks it can work on now. A cluster's workers come and go."""


def answer_backlog(
    backlog: Backlog, locate: Locate, recipe: LocatorSpec, pool: WorkerPool | None
) -> Iterator[Answers]:
    """The answers, a chunk at a time and as they are ready. Only a bounded number of chunks is handed out."""
    if pool is None:
        while backlog:
            yield _answer(backlog.take(1), locate, recipe)
        return
    answer = partial(_answer_elsewhere, recipe)
    pending: set[Future[Answers]] = set()
    while backlog or pending:
        workers = max(pool.size(), 1)
        while backlog and len(pending) < _CHUNKS_AHEAD * workers:
            pending.add(pool.executor.submit(answer, backlog.take(workers)))
        done, pending = wait(pending, _RECOUNT_S, FIRST_COMPLETED)
        yield from (future.result() for future in done)


def _answer(chunk: Chunk, locate: Locate, recipe: LocatorSpec) -> Answers:
    answer = partial(answer_of, radius_m=recipe.radius_m, top=recipe.top, languages=recipe.languages)
    return [
        (row, json.dumps(answer(query, locate).to_dict()))
        for row, query in queries_in(chunk)
        if not _dismissed.is_set()
    ]


def _answer_elsewhere(recipe: LocatorSpec, chunk: Chunk) -> Answers:
    return _answer(chunk, recipe.locator().locate, recipe)


@contextmanager
def local_pool(workers: int) -> Iterator[WorkerPool | None]:
    """Processes on this machine. One worker needs none."""
    if workers == 1:
        yield None
        return
    their_end, our_end = multiprocessing.Pipe(duplex=False)
    try:
        with ProcessPool(workers, _follow_parent, their_end, gc.get_threshold()[0]) as executor, our_end:
            yield WorkerPool(executor, lambda: workers)
    except BrokenExecutor as error:
        raise RendezvousError(
            "a worker was killed, perhaps for want of memory: run again, with fewer --workers, to resume"
        ) from error
    finally:
        their_end.close()


def _follow_parent(line: Connection, collect_after: int) -> None:
    """Stop work when the parent closes the line, and end when it does."""
    gc.set_threshold(collect_after)

    def watch() -> None:
        multiprocessing.connection.wait([line])
        _dismissed.set()
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
