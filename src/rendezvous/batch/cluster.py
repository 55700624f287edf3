"""The workers of a Dask scheduler, as a pool. Dask itself hands a lost worker's chunks to the others."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from importlib.metadata import PackageNotFoundError, version

from distributed import Client, KilledWorker
from distributed.comm import CommClosedError

from rendezvous.batch.recipe import DISTRIBUTION, check_release
from rendezvous.batch.workers import WorkerPool
from rendezvous.errors import InputError, RendezvousError

PATIENCE_S = 10


@contextmanager
def cluster_pool(address: str, note: Callable[[str], None]) -> Iterator[WorkerPool]:
    """Connect to a scheduler, which goes on running afterwards."""
    with _without_dask_log(), _connect(address) as client:
        counted: int | None = None

        def size() -> int:
            nonlocal counted
            try:
                threads = client.nthreads()
            except (OSError, RuntimeError) as error:
                raise CommClosedError from error
            if len(threads) != counted:
                counted = len(threads)
                note(f"workers at {address}: {counted or 'none, so waiting for one'}")
            return sum(threads.values())

        try:
            _check_installations(client)
            yield WorkerPool(client.get_executor(pure=False), size)
        except KilledWorker as error:
            raise RendezvousError(
                f"{error.allowed_failures + 1} workers died on the same rows, perhaps for want of memory: "
                "see their logs, and run again to resume"
            ) from error
        except (CancelledError, CommClosedError) as error:
            raise RendezvousError(
                f"the scheduler at {address} was lost or dropped the work: run again to resume"
            ) from error


def _connect(address: str) -> Client:
    malformed = f"{address!r} is not a scheduler's address, such as tcp://HOST:8786"
    # Without an address, Dask would start a cluster of its own.
    if not address.strip():
        raise InputError(malformed)
    try:
        return Client(address, timeout=PATIENCE_S, set_as_default=False)
    except ValueError as error:
        raise InputError(malformed) from error
    except OSError as error:
        raise InputError(
            f"no Dask scheduler answers at {address} after {PATIENCE_S} s: "
            "give the address that `dask scheduler` printed"
        ) from error
    except (TypeError, ImportError) as error:
        # As for a tls:// address with no certificates in Dask's settings.
        raise InputError(f"cannot connect to {address}: {error}") from error


def _check_installations(client: Client) -> None:
    """Ask through the standard library alone: a process without this package cannot even unpack a task."""
    found = {
        f"the worker at {address}": release
        for address, release in client.run(version, DISTRIBUTION, on_error="return").items()
    }
    try:
        found["the scheduler"] = client.run_on_scheduler(version, DISTRIBUTION)
    except PackageNotFoundError as error:
        found["the scheduler"] = error
    for who, release in found.items():
        if isinstance(release, PackageNotFoundError):
            raise InputError(f"{who} does not have {DISTRIBUTION}: install it there, with the cluster extra")
        if isinstance(release, str):
            check_release(who, release, version(DISTRIBUTION))


@contextmanager
def _without_dask_log() -> Iterator[None]:
    """Dask would log a traceback for each fault that is reported here in one line."""
    # Some of its loggers have levels of their own, so raising their parent's is not enough.
    level = logging.root.manager.disable
    logging.disable()
    try:
        yield
    finally:
        logging.disable(level)
