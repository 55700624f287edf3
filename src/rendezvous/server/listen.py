"""Run an application under uvicorn."""

from __future__ import annotations

import ctypes
import platform
import socket

import uvicorn
from starlette.types import ASGIApp

from rendezvous.errors import InputError
from rendezvous.server.guards import LARGEST_REQUEST_BYTES

# From glibc's malloc.h.
_M_ARENA_MAX = -8


def bind(host: str, port: int) -> socket.socket:
    """A listening socket. Port 0 takes any free one."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise InputError(f"cannot listen on {host} port {port} ({cause}): change --host or --port") from error
    # Connections inherit this. Without it, a reply on a kept connection waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def run(app: ASGIApp, listener: socket.socket, *, log_requests: bool = False) -> None:
    """Serve until interrupted. A request's URL says where someone is, so it is logged only when asked."""
    if platform.libc_ver()[0] == "glibc":
        # With a heap for each thread, one thread cannot reuse the memory of windows that another opened.
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
    config = uvicorn.Config(
        app,
        access_log=log_requests,
        log_level="info" if log_requests else "warning",
        http="h11",
        ws="none",
        h11_max_incomplete_event_size=LARGEST_REQUEST_BYTES,
        timeout_graceful_shutdown=5,
    )
    uvicorn.Server(config).run([listener])
