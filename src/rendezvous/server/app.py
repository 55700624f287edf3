"""The application: its routes, its limits and the form of its errors."""

from __future__ import annotations

import json
import logging
import traceback
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.middleware.gzip import GZipMiddleware
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from rendezvous.errors import InputError, RendezvousError
from rendezvous.locator import Locator
from rendezvous.server import api, photon, web
from rendezvous.server.atlas import Atlas
from rendezvous.server.workers import Workers

# The longest description takes 60,000 bytes when every character is escaped.
LARGEST_REQUEST_BYTES = 65_536
# Locating mostly holds the interpreter's lock; a second thread keeps one slow request from stopping the rest.
LOCATING_THREADS = 2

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


class Problem(BaseModel):
    message: str


def create_app(locators: Mapping[str, Locator], *, allowed_origins: Sequence[str] = ()) -> FastAPI:
    """The application for some locators, each under the name of its map."""
    app = FastAPI(
        title="Rendezvous",
        summary="A geocoder for the way people really say where they are",
        version=version("rendezvous-geo"),
        # The two documentation pages load scripts from other hosts, and traces would hold descriptions.
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "logs": False},
        responses={"4XX": {"model": Problem, "description": "400 for bad input, 429 when the queue is full"}},
        exception_handlers={InputError: _refuse, RequestValidationError: _refuse, HTTPException: _refuse},
    )
    atlas, workers = Atlas(locators), Workers(LOCATING_THREADS)
    app.include_router(api.routes(atlas, workers))
    app.include_router(photon.routes(atlas, workers))
    web.add_to(app, atlas)
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=LARGEST_REQUEST_BYTES)
    app.add_middleware(GZipMiddleware, minimum_size=10_000, compresslevel=3)
    app.add_middleware(_Discreet)
    app.add_middleware(CORSMiddleware, allow_origins=allowed_origins, allow_methods=["GET", "POST"])
    return app


async def _refuse(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        return _problem(error.status_code, error.detail, error.headers)
    if isinstance(error, RequestValidationError):
        return _problem(400, _cause(error.errors(), request.url.path))
    return _problem(400, str(error))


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


def _problem(status: int, message: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    # A message may quote input that holds half a character, which UTF-8 cannot carry.
    return JSONResponse({"message": message.encode(errors="replace").decode()}, status, headers)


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
            await _problem(500, "the server failed: its log says where")(scope, receive, send_with_headers)
