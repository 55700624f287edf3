"""What stands around every route: the limit on a request, the headers, and the form of errors."""

from __future__ import annotations

import json
import logging
import traceback
from collections.abc import Iterable, Mapping, Sequence
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.gzip import GZipMiddleware
from fastapi.responses import JSONResponse
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from rendezvous.errors import RendezvousError
from rendezvous.server import api

# The longest description takes 60,000 bytes when every character is escaped.
LARGEST_REQUEST_BYTES = 65_536

HEADERS = {
    # MapLibre starts its workers from a blob and keeps its icons in data URLs.
    "Content-Security-Policy": (
        "default-src 'self'; worker-src blob:; img-src 'self' data: blob:; "
        "base-uri 'none'; form-action 'none'"
    ),
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}

log = logging.getLogger("uvicorn.error")


def guard(app: FastAPI) -> None:
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=LARGEST_REQUEST_BYTES)
    app.add_middleware(GZipMiddleware, minimum_size=10_000, compresslevel=3)
    app.add_middleware(_Discreet)


async def refuse(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        return problem(error.status_code, error.detail, error.headers)
    if isinstance(error, RequestValidationError):
        return problem(400, _cause(error.errors(), request.url.path))
    return problem(400, str(error))


def _cause(faults: Sequence[Mapping[str, Any]], path: str) -> str:
    """One line for the faults that pydantic found. A misspelt field explains a missing one."""
    fault = min(faults, key=lambda fault: fault["type"] != "extra_forbidden")
    fields = next(
        (list(body.model_fields) for route, body in api.REQUESTS.items() if path.endswith(route)), ["text"]
    )
    if fault["type"] == "json_invalid":
        return f"the body is not JSON: {fault['ctx']['error']}"
    if len(fault["loc"]) == 1:
        example = json.dumps({fields[0]: "..."})
        return f"the body must be a JSON object such as {example}, sent as Content-Type: application/json"
    field = str(fault["loc"][1])[:80]
    if fault["type"] == "extra_forbidden":
        return f"{field}: no such field; the fields are {', '.join(fields)}"
    cause = fault["msg"].removeprefix("Value error, ")
    return f"{field}: {cause[0].lower()}{cause[1:]}"


def problem(status: int, message: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    # A message may quote input that holds half a character, which UTF-8 cannot carry.
    return JSONResponse({"message": message.encode(errors="replace").decode()}, status, headers)


class KnownHosts:
    """Refuses a request for another host. A web page could point its own name at 127.0.0.1, and read on."""

    def __init__(self, app: ASGIApp, names: Iterable[str]) -> None:
        self.app, self._names = app, {"localhost", *filter(None, map(_host_name, names))}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # Every browser sends the header.
        if scope["type"] != "http" or self._is_known(Headers(scope=scope).get("host", "localhost")):
            await self.app(scope, receive, send)
        else:
            refusal = "the request is for another host: behind a proxy, give its name to --allow-host"
            await problem(400, refusal)(scope, receive, send)

    def _is_known(self, host: str) -> bool:
        name = _host_name(host)
        return name in self._names or name.endswith(".localhost") or is_loopback(name)


def _host_name(host: str) -> str:
    """The name in a Host header or in an address, without its port."""
    try:
        return (urlsplit(host if "://" in host else f"//{host}").hostname or "").removesuffix(".")
    except ValueError:
        return ""


def is_loopback(address: str) -> bool:
    try:
        return ip_address(address).is_loopback
    except ValueError:
        return False


class _Discreet:
    """Keeps where people are out of caches, other hosts and the log."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        has_started = False

        async def send_with_headers(message: Message) -> None:
            nonlocal has_started
            if message["type"] == "http.response.start":
                has_started = True
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS)
                headers.setdefault("Cache-Control", "no-cache" if "etag" in headers else "no-store")
            await send(message)

        try:
            await self.app(scope, receive, send_with_headers)
        except RendezvousError as error:
            log.error("%s", error)
        except Exception as error:
            # The exception's own message could quote the description.
            log.error("%s\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
        else:
            return
        if not has_started:
            await problem(500, "the server failed: its log says where")(scope, receive, send_with_headers)
