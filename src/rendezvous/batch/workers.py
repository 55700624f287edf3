"""Queries to answers, in order, in this process or through any `concurrent.futures` executor."""

from __future__ import annotations

import json
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple, Protocol

from rendezvous.batch.queries import Locate, Query, answer_of
from rendezvous.errors import InputError, RendezvousError
from rendezvous.maps.mapfile import MapFile

# About half a second of work: the most that each worker has to do again after a kill.
CHUNK_ROWS = 25
# Chunks handed out for each worker, so that one slow chunk leaves nobody idle.
_CHUNKS_AHEAD = 4


class Locating(Protocol):
    """What a worker uses of a `Locator`, which lies above this package."""

    @property
    def locate(self) -> Locate: ...
    @property
    def _map(self) -> MapFile: ...
    @property
    def _model_sha256(self) -> str: ...


@dataclass(frozen=True)
class Recipe:
    """All that decides the answer to a query, in a form that can be sent to another process."""

    open_locator: Callable[..., Locating]
    """`Locator.from_file`."""
    map_path: Path
    map_sha256: str
    model_path: Path | None
    model_sha256: str
    radius_m: float | None
    top: int


class Pool(NamedTuple):
    executor: Executor
    size: int


def answer_chunks(
    queries: Iterable[Query], locate: Locate, recipe: Recipe, pool: Pool | None
) -> Iterator[list[str]]:
    """The answers as JSON, a chunk at a time. Only a bounded number of queries is read ahead."""
    remaining = iter(queries)
    chunks = iter(lambda: list(islice(remaining, CHUNK_ROWS)), [])
    if pool is None:
        yield from (_answer(chunk, locate, recipe) for chunk in chunks)
        return
    pending: deque[Future[list[str]]] = deque()
    try:
        for chunk in chunks:
            pending.append(pool.executor.submit(_answer_elsewhere, chunk, recipe))
            if len(pending) >= _CHUNKS_AHEAD * pool.size:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except BrokenExecutor as error:
        raise RendezvousError(
            "a worker was killed, perhaps for want of memory: run again, with fewer --workers, to resume"
        ) from error


def _answer(chunk: Sequence[Query], locate: Locate, recipe: Recipe) -> list[str]:
    answers = (answer_of(query, locate, radius_m=recipe.radius_m, top=recipe.top) for query in chunk)
    return [json.dumps(answer.to_dict()) for answer in answers]


def _answer_elsewhere(chunk: Sequence[Query], recipe: Recipe) -> list[str]:
    return _answer(chunk, _locator_for(recipe).locate, recipe)


@lru_cache(maxsize=1)
def _locator_for(recipe: Recipe) -> Locating:
    locator = recipe.open_locator(recipe.map_path, model=recipe.model_path)
    if (locator._map.sha256, locator._model_sha256) != (recipe.map_sha256, recipe.model_sha256):
        raise InputError("the map or the model changed during the run: run again")
    return locator


@contextmanager
def local_pool(workers: int) -> Iterator[Pool | None]:
    """Processes on this machine. One worker needs none."""
    if workers == 1:
        yield None
        return
    # A fork would copy the threads' locks and the open databases of this process.
    executor = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _follow_parent)
    try:
        yield Pool(executor, workers)
    finally:
        executor.shutdown(cancel_futures=True)


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end when it does. Otherwise a killed run leaves its workers waiting."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
