"""The routes that the web map's basemap.js asks for tiles.

A map's name is the key of an open task, or the reviewer's. Someone has one task open at a time, so a writer
has no map but their own.
"""

from __future__ import annotations

from functools import lru_cache, partial
from typing import Literal

from fastapi import APIRouter, HTTPException, Request, Response

from rendezvous.geo import Point
from rendezvous.maps.mapfile import MapFile
from rendezvous.research.study.people import reviewers_map_key
from rendezvous.research.study.places import names_of, places_near
from rendezvous.research.study.records import TaskKind, TaskState
from rendezvous.research.study.storage.studyfile import StudyFile
from rendezvous.research.study.tiles import draw_study_tile, without_names
from rendezvous.server.coverage import Coverage
from rendezvous.server.web import CACHED_TILES, pack_tile, tile_response
from rendezvous.server.workers import Workers

# Unpacked, a dense tile takes several megabytes.
CACHED_DRAWINGS = 32
CACHED_GOALS = 64


def routes(study: StudyFile, map_file: MapFile, coverage: Coverage) -> APIRouter:
    router, workers = APIRouter(prefix="/web/maps/{key}"), Workers(1)
    drawing = lru_cache(CACHED_DRAWINGS)(partial(draw_study_tile, map_file))
    withheld = lru_cache(CACHED_GOALS)(lambda goal: names_of(places_near(map_file, goal)))

    def writers_goal(key: str) -> Point | None:
        with study.reading() as ledger:
            if key == reviewers_map_key(ledger):
                return None
            task = ledger.tasks.with_key(key)
            if task is None or task.state is not TaskState.OPEN:
                raise HTTPException(404, "this map is closed: reload the page")
            return ledger.scenarios[task.scenario].goal if task.kind is TaskKind.WRITE else None

    @lru_cache(CACHED_TILES)
    def packed(tile: int, detail: str, goal: Point | None) -> bytes:
        if tile not in coverage:
            raise HTTPException(404, "the map has no such tile")
        features = drawing(tile, in_full=detail == "full")
        return pack_tile(without_names(features, withheld(goal)) if goal else features)

    @router.get("/view")
    def list_tiles(key: str, west: float, south: float, east: float, north: float) -> list[str]:
        writers_goal(key)
        return coverage.tiles_to_draw(west, south, east, north)

    @router.get("/{detail}/{tile}")
    async def get_tile(key: str, detail: Literal["full", "outline"], tile: int, request: Request) -> Response:
        return tile_response(await workers.run(lambda: packed(tile, detail, writers_goal(key))), request)

    return router
