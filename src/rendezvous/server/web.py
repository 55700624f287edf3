"""The routes behind the web map. Only `/` is public; the rest may change with the page."""

from __future__ import annotations

import gzip
import json
import mimetypes
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, FastAPI, HTTPException, Request, Response
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles

from rendezvous.locator import Locator
from rendezvous.maps.tags import label
from rendezvous.points import parse_before_map, start_accuracy
from rendezvous.server import results
from rendezvous.server.api import LatLon
from rendezvous.server.coverage import Coverage
from rendezvous.server.drawing import draw_tile
from rendezvous.server.examples import find_examples
from rendezvous.server.map_advice import better_map, map_for_start
from rendezvous.server.map_set import MapSet
from rendezvous.server.page_words import browser_language, page_in, web_words, words_module
from rendezvous.server.workers import Workers
from rendezvous.suggest.entries import DirectoryEntry
from rendezvous.text.kind_labels import label_in

PAGES = Path(__file__).with_name("static")
CACHED_TILES = 256
SUGGESTIONS = 6
# Windows's registry may say otherwise, and browsers then refuse the page's files.
MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".html": "text/html", ".svg": "image/svg+xml"}

# The package is only found, not imported: its Python side is slow to load and of no use here.
_maplibre = find_spec("maplibre")
if _maplibre is None or _maplibre.origin is None:
    raise ModuleNotFoundError("No module named 'maplibre'", name="maplibre")
MAPLIBRE = Path(_maplibre.origin).with_name("srcjs")


def add_to(app: FastAPI, map_set: MapSet) -> None:
    router = APIRouter(include_in_schema=False)
    # Drawing has its own thread, so that panning the map never holds up an answer.
    workers = Workers(1)

    def locator(name: str) -> Locator:
        if name not in map_set.locators:
            raise HTTPException(404, "there is no map of that name")
        return map_set.locators[name]

    @cache
    def coverage(served: Locator) -> Coverage:
        return Coverage(served.map)

    @cache
    def examples(served: Locator, language: str) -> list[dict[str, Any]]:
        return find_examples(served, coverage(served).busiest_point, language)

    @lru_cache(maxsize=CACHED_TILES)
    def drawing(served: Locator, tile: int, detail: str) -> bytes:
        if tile not in coverage(served):
            raise HTTPException(404, "the map has no such tile")
        return pack_tile(draw_tile(served.map, tile, in_full=detail == "full"))

    map_set.on_change += [coverage.cache_clear, examples.cache_clear, drawing.cache_clear]

    @router.api_route("/", methods=["GET", "HEAD"])
    async def page(request: Request) -> HTMLResponse:
        text = page_in(PAGES / "index.html", browser_language(request.headers))
        return HTMLResponse(text, headers={"Vary": "Accept-Language"})

    @router.post("/web/start")
    def read_start(
        start: Annotated[str, Body()], chosen: Annotated[str | None, Body(alias="map")] = None
    ) -> dict[str, Any]:
        point = map_set.complete(parse_before_map(start), chosen)
        accuracy_m = start_accuracy(start, None)
        name, is_mapped = map_for_start(map_set, point, chosen)
        return point._asdict() | {"map": name, "is_mapped": is_mapped, "accuracy_m": accuracy_m}

    @router.post("/web/better-map")
    async def find_better_map(
        text: Annotated[str, Body()], chosen: Annotated[str, Body(alias="map")]
    ) -> str | None:
        return await workers.run(lambda: better_map(map_set, text, chosen))

    @router.post("/web/suggest")
    def suggest(
        request: Request,
        text: Annotated[str, Body()],
        near: Annotated[LatLon | None, Body()] = None,
        map_name: Annotated[str | None, Body(alias="map")] = None,
    ) -> list[dict[str, Any]]:
        point = results.bias(near.lat, near.lon) if near else None
        lookup = results.Lookup(text, SUGGESTIONS, point, map_name=map_name, may_be_unfinished=True)
        language = browser_language(request.headers)
        return [_suggestion(one.entry, language) for one, _ in results.suggestions(map_set, lookup)]

    @router.get("/web/maps")
    async def list_maps() -> list[dict[str, Any]]:
        return await workers.run(
            lambda: [{"name": name} | coverage(locator(name)).summary for name in map_set.locators]
        )

    @router.get("/web/maps/{name}/examples")
    async def list_examples(name: str, request: Request) -> list[dict[str, Any]]:
        return await workers.run(lambda: examples(locator(name), browser_language(request.headers)))

    @router.get("/web/maps/{name}/view")
    async def list_tiles(name: str, west: float, south: float, east: float, north: float) -> list[str]:
        return await workers.run(lambda: coverage(locator(name)).tiles_to_draw(west, south, east, north))

    @router.get("/web/maps/{name}/{detail}/{tile}")
    async def get_tile(
        name: str, detail: Literal["full", "outline"], tile: int, request: Request
    ) -> Response:
        return tile_response(await workers.run(lambda: drawing(locator(name), tile, detail)), request)

    app.include_router(router)
    mount_files(app)


def _suggestion(entry: DirectoryEntry, language: str) -> dict[str, Any]:
    key, value = results.osm_tag(entry)
    kind = "" if key in ("addr", "building") else label_in(language, label({key: value}), entry.category)
    kind = web_words(language)["page"]["street"] if entry.layer == "street" else kind
    where = (entry.address.get(part) for part in ("street", "city"))
    detail = results.joined(kind, *(part for part in where if part and part not in entry.name))
    return {"name": entry.name, "detail": detail, "lat": entry.lat, "lon": entry.lon}


def pack_tile(features: list[dict[str, Any]]) -> bytes:
    return gzip.compress(json.dumps(features, separators=(",", ":")).encode(), compresslevel=5)


def tile_response(packed: bytes, request: Request) -> Response:
    if "gzip" in request.headers.get("accept-encoding", ""):
        return Response(packed, media_type="application/json", headers={"Content-Encoding": "gzip"})
    return Response(gzip.decompress(packed), media_type="application/json")


def mount_files(app: FastAPI) -> None:
    """Serve the scripts and styles, for any page that shows a base map."""
    for ending, media_type in MEDIA_TYPES.items():
        mimetypes.add_type(media_type, ending)

    @app.get("/web/languages.js", include_in_schema=False)
    async def languages() -> Response:
        return Response(words_module(), media_type=MEDIA_TYPES[".js"])

    app.mount("/web/static", StaticFiles(directory=PAGES))
    app.mount("/web/maplibre", StaticFiles(directory=MAPLIBRE, follow_symlink=True))
