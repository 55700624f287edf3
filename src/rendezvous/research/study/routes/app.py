"""The application that serves one study, with the limits, headers and errors of the main server."""

from __future__ import annotations

from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from rendezvous.errors import InputError
from rendezvous.locator import Locator
from rendezvous.research.study.errors import NotAllowedError, TooLateError
from rendezvous.research.study.routes import basemap, participant, reviewer
from rendezvous.research.study.storage.studyfile import StudyFile
from rendezvous.server.coverage import Coverage
from rendezvous.server.guards import guard, problem, refuse
from rendezvous.server.web import mount_files

PAGES = Path(__file__).parents[1] / "static"


def create_app(study: StudyFile, locator: Locator) -> FastAPI:
    """A token comes in the body of a request, never in its URL, so that no log of URLs holds one."""
    app = FastAPI(
        openapi_url=None,
        telemetry={"tracing": False, "logs": False},
        exception_handlers={
            InputError: refuse,
            HTTPException: refuse,
            RequestValidationError: _malformed,
            NotAllowedError: _not_allowed,
            TooLateError: _too_late,
        },
    )
    coverage = Coverage(locator.map)
    app.include_router(participant.routes(study, locator, coverage))
    app.include_router(reviewer.routes(study, coverage))
    app.include_router(basemap.routes(study, locator.map, coverage))

    @app.api_route("/", methods=["GET", "HEAD"])
    async def task_page() -> FileResponse:
        return FileResponse(PAGES / "task.html")

    @app.api_route("/review", methods=["GET", "HEAD"])
    async def review_page() -> FileResponse:
        return FileResponse(PAGES / "review.html")

    mount_files(app)
    app.mount("/study/static", StaticFiles(directory=PAGES))
    guard(app)
    return app


async def _malformed(_: Request, error: RequestValidationError) -> JSONResponse:
    fault = error.errors()[0]
    return problem(400, f"{fault['loc'][-1]}: {fault['msg']}")


async def _not_allowed(_: Request, error: NotAllowedError) -> JSONResponse:
    return problem(403, str(error))


async def _too_late(_: Request, error: TooLateError) -> JSONResponse:
    return problem(409, str(error))
