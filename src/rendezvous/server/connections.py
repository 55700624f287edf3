"""Connections that cannot hold the server up: one that stalls is closed, and there are only so many."""

from __future__ import annotations

import asyncio
import sys
from typing import cast

from uvicorn.protocols.http.h11_impl import H11Protocol

# A client has this long to send a whole request, or to take any of a reply.
PATIENCE_S = 10.0
MOST_CONNECTIONS = 512


def connection_limit() -> int:
    """Half of the files that the process may open, at most, since maps and pages need some too."""
    if sys.platform == "win32":
        return MOST_CONNECTIONS
    import resource

    files = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return MOST_CONNECTIONS if files == resource.RLIM_INFINITY else min(MOST_CONNECTIONS, files // 2)


class BoundedConnection(H11Protocol):
    """Uvicorn times only the silence after a reply, and its own limit would refuse everyone else."""

    _timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._restart_timer()
        if len(self.connections) > connection_limit():
            # This one is among them, so there is always one to close.
            waiting = (one for one in cast(set[BoundedConnection], self.connections) if not one._is_served)
            min(waiting, key=lambda one: one._since_s)._abort()

    def connection_lost(self, exc: Exception | None) -> None:
        if self._timer:
            self._timer.cancel()
        super().connection_lost(exc)

    def on_response_complete(self) -> None:
        self._restart_timer()
        super().on_response_complete()  # type: ignore[no-untyped-call, unused-ignore]

    @property
    def _is_served(self) -> bool:
        """Whether the client is waiting for the server, and not the server for the client."""
        cycle = self.cycle
        return bool(cycle and not (cycle.more_body or cycle.response_complete or self.flow.write_paused))

    def _restart_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._since_s, self._unsent = self.loop.time(), self.transport.get_write_buffer_size()
        self._timer = self.loop.call_later(PATIENCE_S, self._check)

    def _check(self) -> None:
        if self._is_served or self.transport.get_write_buffer_size() != self._unsent:
            self._restart_timer()
        else:
            self._abort()

    def _abort(self) -> None:
        self.connections.discard(self)
        self.transport.abort()
