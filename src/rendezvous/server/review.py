"""The review page, and the routes behind it. They may change with the page."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, FastAPI
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, Field

from rendezvous.answer import Alternative, Answer, Place
from rendezvous.batch.queries import Languages, answer_of
from rendezvous.batch.review import DoubtfulRow, Review
from rendezvous.errors import InputError
from rendezvous.geo import distance_m
from rendezvous.locator import Locator
from rendezvous.server.app import create_app
from rendezvous.server.workers import Workers
from rendezvous.tables import as_text, is_blank

PAGE = Path(__file__).with_name("review_page")
ALTERNATIVES = 4
# The table's answer and the map's are the same one if they are this close.
SAME_M = 2
# A table of up to so many rows is rewritten at every pause in the work. A larger one, only at the end.
QUICK_ROWS, PAUSE_S = 5000, 1.5


class Replies(BaseModel):
    replies: list[str] = []


class RowChoice(Replies):
    action: Literal["accepted", "alternative", "pinned", "unlocatable"]
    alternative: Annotated[int, Field(ge=0)] = 0
    lat: Annotated[float, Field(ge=-90, le=90)] | None = None
    lon: Annotated[float, Field(ge=-180, le=180)] | None = None


def review_app(review: Review, locator: Locator, secret: str, finish: Callable[[], None]) -> FastAPI:
    """The page is at /SECRET/review, so that no other user or site on this machine reads or changes rows."""
    router, workers = APIRouter(prefix="/review", include_in_schema=False), Workers(1)
    pauses: list[asyncio.Task[None]] = []

    def progress(after: int = -1) -> dict[str, Any]:
        counts = {"count": review.count, "rows": review.row_count, "open": review.open_count}
        return counts | {"name": review.path.name, "next": review.next_open(after)}

    async def write_soon() -> None:
        await asyncio.sleep(PAUSE_S)
        # The decisions are safe beside the table, and the last try says what is wrong.
        with suppress(InputError):
            await workers.run(review.write)

    @router.get("")
    async def page() -> FileResponse:
        return FileResponse(PAGE / "review.html")

    @router.get("/progress")
    async def get_progress() -> dict[str, Any]:
        return await workers.run(progress)

    @router.get("/rows/{number}")
    async def get_row(number: int) -> dict[str, Any]:
        return await workers.run(lambda: _shown(review.row(number), locator))

    @router.post("/rows/{number}/answer")
    async def answer_again(number: int, given: Replies) -> dict[str, Any]:
        return await workers.run(lambda: _answer(review.row(number), locator, given.replies).to_dict())

    @router.post("/rows/{number}")
    async def decide(number: int, choice: RowChoice) -> dict[str, Any]:
        def save() -> dict[str, Any]:
            answer = _answer(review.row(number), locator, choice.replies)
            review.decide(number, _chosen(answer, choice).to_dict())
            return progress(number)

        result = await workers.run(save)
        while pauses:
            pauses.pop().cancel()
        if review.row_count <= QUICK_ROWS:
            pauses.append(asyncio.create_task(write_soon()))
        return result

    @router.post("/finish")
    async def write_and_stop() -> dict[str, Any]:
        result = await workers.run(lambda: {"lost": review.write()} | progress())
        finish()
        return result

    inner = create_app({"map": locator})
    inner.include_router(router)
    inner.mount("/review/static", StaticFiles(directory=PAGE))
    app = FastAPI(openapi_url=None, telemetry={"tracing": False, "logs": False})
    app.mount(f"/{secret}", inner)
    return app


def _shown(row: DoubtfulRow, locator: Locator) -> dict[str, Any]:
    start = None
    with suppress(InputError):
        start = None if row.query.start is None else locator.read_point(row.query.start)._asdict()
    return {
        "where": row.where,
        "text": row.query.in_words,
        "start": start,
        "cells": [[name, as_text(cell)] for name, cell in row.cells.items() if not is_blank(cell)],
        "answer": _answer(row, locator).to_dict(),
        "decision": row.decision,
    }


def _answer(row: DoubtfulRow, locator: Locator, replies: Sequence[str] = ()) -> Answer:
    """The table's answer. The table has no room for all its evidence and rivals, so they are found again."""
    query = row.query._replace(replies=[*row.query.replies, *replies])
    fresh, stored = (
        answer_of(query, locator.locate, radius_m=None, top=ALTERNATIVES, languages=Languages()),
        row.stored,
    )
    if replies or stored["lat"] is None or stored["lon"] is None:
        return fresh
    spot = stored["lat"], stored["lon"]
    if fresh.lat is not None and fresh.lon is not None and distance_m(spot, (fresh.lat, fresh.lon)) <= SAME_M:
        return replace(fresh, lat=spot[0], lon=spot[1])
    rivals = list(fresh.alternatives)
    if fresh.lat is not None and fresh.lon is not None:
        rivals.insert(
            0,
            Alternative(
                fresh.lat, fresh.lon, fresh.confidence, fresh.place, fresh.street, fresh.cross_street
            ),
        )
    place = stored["place"]
    return Answer(
        "ambiguous",
        *spot,
        stored["confidence"] or 0,
        stored["radius_m"] or 0,
        place and Place(place["label"], place["category"] or "=", place["osm_id"]),
        stored["street"],
        stored["cross_street"],
        alternatives=tuple(one for one in rivals if distance_m(spot, (one.lat, one.lon)) > SAME_M)[
            :ALTERNATIVES
        ],
        message="this is the table's answer, which this map and these options no longer give",
        question=fresh.question,
    )


def _chosen(answer: Answer, choice: RowChoice) -> Answer:
    """The answer that a choice leaves. `Review.decide` gives it its status."""
    match choice.action:
        case "accepted" if answer.lat is not None:
            if choice.replies:
                return replace(
                    answer, question=None, reason="answered", message="settled by a reply in review"
                )
            chosen = replace(answer, question=None, message="accepted in review")
        case "alternative" if choice.alternative < len(answer.alternatives):
            chosen = Answer(
                "located", **vars(answer.alternatives[choice.alternative]), message="picked in review"
            )
        case "pinned" if choice.lat is not None and choice.lon is not None:
            chosen = Answer(
                "located",
                round(choice.lat, 6),
                round(choice.lon, 6),
                1.0,
                precision="point",
                message="pinned in review",
            )
        case "unlocatable":
            chosen = Answer("not_found", message="marked as unlocatable in review")
        case _:
            raise InputError("this row has no such point to choose")
    return replace(chosen, reason=choice.action)
