"""Run an application under uvicorn."""

from __future__ import annotations

import ctypes
import platform
import socket
from collections.abc import Sequence

import uvicorn
from starlette.types import ASGIApp

from rendezvous.errors import InputError
from rendezvous.server.connections import BoundedConnection
from rendezvous.server.guards import LARGEST_REQUEST_BYTES, KnownHosts, is_loopback

QUEUE_LENGTH = 2048
# Few, so that a flood cannot use up the open files before the limit on connections acts.
ACCEPTED_AT_ONCE = 16
# From glibc's malloc.h.
_M_ARENA_MAX = -8


def bind(host: str, port: int) -> socket.socket:
    """A listening socket. Port 0 takes any free one."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=QUEUE_LENGTH)
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise InputError(f"cannot listen on {host} port {port} ({cause}): change --host or --port") from error
    # Connections inherit this. Without it, a reply on a kept connection waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


class _Server(uvicorn.Server):
    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        # Asyncio has one number for the queue's length and for how many it accepts at a time.
        for listener in sockets or ():
            listener.listen(QUEUE_LENGTH)


def run(
    app: ASGIApp, listener: socket.socket, *, allowed_hosts: Sequence[str] = (), log_requests: bool = False
) -> None:
    """Serve until interrupted. A request's URL says where someone is, so it is logged only when asked."""
    if allowed_hosts or is_loopback(listener.getsockname()[0]):
        app = KnownHosts(app, allowed_hosts)
    if platform.libc_ver()[0] == "glibc":
        # With a heap for each thread, one thread cannot reuse the memory of windows that another opened.
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
    _Server(configured(app, log_requests=log_requests)).run([listener])


def configured(app: ASGIApp, *, log_requests: bool) -> uvicorn.Config:
    return uvicorn.Config(
        app,
        access_log=log_requests,
        log_level="info" if log_requests else "warning",
        http=BoundedConnection,
        backlog=ACCEPTED_AT_ONCE,
        ws="none",
        h11_max_incomplete_event_size=LARGEST_REQUEST_BYTES,
        timeout_graceful_shutdown=5,
    )
