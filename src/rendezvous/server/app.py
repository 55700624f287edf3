"""The application, put together from its routes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from importlib.metadata import version

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from rendezvous.errors import InputError
from rendezvous.locator import Locator
from rendezvous.progress import Progress
from rendezvous.server import api, nominatim, photon, web
from rendezvous.server.guards import guard, refuse
from rendezvous.server.watching import FilePath, open_maps
from rendezvous.server.workers import Workers

# Locating mostly holds the interpreter's lock; a second thread keeps one slow request from stopping the rest.
LOCATING_THREADS = 2


class Problem(BaseModel):
    message: str


def create_app(
    maps: Mapping[str, Locator | FilePath],
    *,
    model: FilePath | None = None,
    allowed_origins: Sequence[str] = (),
    progress: Progress | None = None,
) -> FastAPI:
    """The ASGI application for some maps, by their names.

    A map that is given as a path is opened with `model`, and opened again whenever its file is replaced.
    """
    app = FastAPI(
        title="Rendezvous",
        summary="A geocoder for the way people really say where they are",
        version=version("rendezvous-geo"),
        # The two documentation pages load scripts from other hosts, and traces would hold descriptions.
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "logs": False},
        responses={"4XX": {"model": Problem, "description": "400 for bad input, 429 when the queue is full"}},
        exception_handlers={InputError: refuse, RequestValidationError: refuse, HTTPException: refuse},
    )
    map_set, workers = open_maps(maps, model, progress), Workers(LOCATING_THREADS)
    app.include_router(api.routes(map_set, workers))
    app.include_router(photon.routes(map_set, workers))
    app.include_router(nominatim.routes(map_set, workers))
    app.add_middleware(nominatim.SharedReverse)
    web.add_to(app, map_set)
    guard(app)
    app.add_middleware(CORSMiddleware, allow_origins=allowed_origins, allow_methods=["GET", "POST"])
    return app
