"""Download an area from an Overpass server and build a map of it. Only the area and the date are sent."""

from __future__ import annotations

import hashlib
import math
import os
import re
import shutil
import warnings
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, date, datetime
from itertools import pairwise, product
from pathlib import Path

import httpx
import numpy as np
import osmium
from filelock import FileLock

from rendezvous.errors import InputError, MapError
from rendezvous.files import atomic_write, scratch_folder
from rendezvous.geo import METRES_PER_DEGREE, Bounds, Point, wrap_lon
from rendezvous.maps.build import build_map
from rendezvous.maps.cache_folder import cached_path
from rendezvous.maps.database import check_map_target
from rendezvous.maps.overpass_client import (
    QUERY_TIMEOUT_S,
    USE_A_FILE,
    GaveUpError,
    day_of_data,
    download_answer,
)
from rendezvous.maps.records import MapInfo, MapPlace
from rendezvous.maps.tags import RULES
from rendezvous.progress import Progress

DEFAULT_ENDPOINT = "https://overpass-api.de/api/interpreter"
SURROUNDINGS_M = 2200
# Starts in one square of this size share a download, and the server does not learn where in it they are.
CELL_DEG = 0.01
LARGEST_AREA_KM2 = 400
# A city is asked for in pieces of at most this size. One that is too much for the server is quartered.
PIECE_DEG, SMALLEST_PIECE_DEG = 0.04, 0.005
# Overpass keeps no history from before OpenStreetMap changed its licence.
FIRST_DAY = date(2012, 9, 13)

_RELATIONS = (
    'relation["type"~"^(multipolygon|associatedStreet|street)$"]',
    'relation["type"="boundary"]["leisure"]',
)
_PLACES = [value for kind in ("town", "district", "postcode") for value in RULES["boundaries"]["place"][kind]]
_BOUNDARIES = (
    f'relation["type"="boundary"]["place"~"^({"|".join(_PLACES)})$"]',
    'relation["boundary"="administrative"]["admin_level"~"^([5-9]|1[0-2])$"]',
    'relation["boundary"~"^(postal_code|national_park|protected_area)$"]',
)
# A server that was set up without areas says that it cannot open one of these files.
_NO_AREAS = re.compile(r"_areas|area_blocks|areas\.bin")
_EXHAUSTED = re.compile(r"timed out|out of memory")


def surroundings(point: Point, radius_m: float) -> Bounds:
    """A box that holds all within a distance of a point, and is the same for every point of its cell."""
    south, west = (math.floor(degrees / CELL_DEG) * CELL_DEG for degrees in point)
    return Bounds(west, south, west + CELL_DEG, south + CELL_DEG).padded(radius_m)


def fetch_surroundings(start: Point, *, progress: Progress | None = None) -> Path:
    """The map file of the area around a start, which is downloaded only if it is not in the cache."""
    bounds = surroundings(start, SURROUNDINGS_M)
    path = cached_path(_endpoint(None), _query(bounds, None))
    # A second caller waits here, and then finds the map.
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            fetch_map(bounds, path, progress=progress)
    return path


def fetch_map(
    bounds: Bounds,
    target: Path,
    *,
    day: date | None = None,
    endpoint: str | None = None,
    local_places: Iterable[MapPlace] = (),
    in_pieces: bool = False,
    progress: Progress | None = None,
    note: Callable[[str], None] = warnings.warn,
) -> MapInfo:
    """Write the map file `target` for a box, as it is now or as it was at the start of `day` (UTC).

    A server that lags behind `day` gives a map of its own last day. With `in_pieces`, what has come is kept
    beside `target` until the map is built, and a second call resumes.
    """
    url = _endpoint(endpoint)
    _check_request(bounds, day)
    if target.is_dir() or not os.access(target.parent, os.W_OK):
        raise MapError(f"cannot write {target}: name a file in a folder that exists and may be written to")
    check_map_target(target)
    report = progress or (lambda *_: None)
    kept = target.with_name(f"{target.name}.pieces")
    with scratch_folder(target.parent) as folder:
        if in_pieces:
            kept.mkdir(exist_ok=True)
            boxes, answers = _pieces(bounds, PIECE_DEG), list[Path]()
            for number, box in enumerate(boxes, 1):
                answers += _fetch_piece(url, box, day, kept, _numbered(report, number, len(boxes)))
            source = _merged(answers, folder / "download.osm.pbf")
        else:
            answers = [source := folder / "download.osm"]
            _fetch_box(url, bounds, day, source, report)
        days = [*map(day_of_data, answers), day.isoformat() if day else None]
        built = build_map(
            source,
            target,
            bounds=bounds,
            local_places=local_places,
            note=note,
            source_name=f"Overpass at {url.host}",
            date=min(filter(None, days), default=None),
            progress=progress,
        )
    if in_pieces:
        shutil.rmtree(kept)
    return built


def _fetch_box(url: httpx.URL, bounds: Bounds, day: date | None, path: Path, report: Progress) -> None:
    try:
        # Overpass keeps no history of its areas.
        download_answer(url, _query(bounds, day, with_areas=day is None), path, report)
    except MapError as error:
        if not _NO_AREAS.search(str(error)):
            raise
        download_answer(url, _query(bounds, day, with_areas=False), path, report)


def _pieces(bounds: Bounds, size_deg: float) -> list[Bounds]:
    def edges(low: float, span: float) -> Iterable[tuple[float, float]]:
        return pairwise(np.linspace(low, low + span, max(math.ceil(span / size_deg), 1) + 1).tolist())

    rows, columns = edges(bounds.south, bounds.north - bounds.south), edges(bounds.west, bounds.width_deg)
    return [
        Bounds(float(wrap_lon(west)), south, float(wrap_lon(east)), north)
        for (south, north), (west, east) in product(rows, columns)
    ]


def _numbered(report: Progress, number: int, count: int) -> Progress:
    return lambda stage, done, total: report(f"Piece {number} of {count}: {stage}", done, total)


def _fetch_piece(
    url: httpx.URL, box: Bounds, day: date | None, kept: Path, report: Progress
) -> Iterator[Path]:
    """The files that hold a box. Only those that `kept` lacks are downloaded."""
    path = kept / f"{hashlib.sha256(f'{url.host} {_query(box, day)}'.encode()).hexdigest()[:16]}.osm"
    too_large = path.with_suffix(".split")
    span_deg = max(box.width_deg, box.north - box.south)
    if not path.exists() and not too_large.exists():
        try:
            with atomic_write(path) as draft:
                _fetch_box(url, box, day, draft, report)
        except GaveUpError as error:
            if span_deg <= SMALLEST_PIECE_DEG or not _EXHAUSTED.search(str(error)):
                raise
            too_large.touch()
    if path.exists():
        yield path
    else:
        # A little over half, so that rounding makes no third piece.
        for part in _pieces(box, span_deg * 0.51):
            yield from _fetch_piece(url, part, day, kept, report)


def _merged(answers: list[Path], path: Path) -> Path:
    """One file, with each object once: a street that crosses an edge comes with both pieces."""
    objects = osmium.MergeInputReader()
    try:
        for answer in answers:
            objects.add_file(str(answer))
        with osmium.SimpleWriter(path) as writer:
            objects.apply(writer, simplify=True)
    except RuntimeError as error:
        raise MapError(
            f"cannot join the pieces in {answers[0].parent} ({error}): delete that folder"
        ) from error
    return path


def web_address(text: str) -> httpx.URL | None:
    """The text as an HTTP or HTTPS address, or None if it is not one."""
    try:
        url = httpx.URL(text)
    except httpx.InvalidURL:
        return None
    return url if url.scheme in ("http", "https") and url.host else None


def _endpoint(given: str | None) -> httpx.URL:
    """The server's address. Messages and maps name only its host, since the rest may hold a key."""
    url = web_address(given or os.environ.get("RENDEZVOUS_OVERPASS_URL") or DEFAULT_ENDPOINT)
    if url is None:
        raise InputError(f"the Overpass endpoint is not a web address such as {DEFAULT_ENDPOINT}")
    return url


def _check_request(bounds: Bounds, day: date | None) -> None:
    area_deg2 = bounds.width_deg * (bounds.north - bounds.south) * math.cos(math.radians(bounds.centre.lat))
    area_km2 = area_deg2 * (METRES_PER_DEGREE / 1000) ** 2
    if area_km2 > LARGEST_AREA_KM2:
        raise InputError(
            f"the area is {area_km2:,.0f} km², over the limit of {LARGEST_AREA_KM2}: {USE_A_FILE}"
        )
    if day is not None and not FIRST_DAY <= day <= datetime.now(UTC).date():
        raise InputError(f"there is no map of {day}: give a date from {FIRST_DAY} to today")


def _query(bounds: Bounds, day: date | None, *, with_areas: bool = True) -> str:
    # Overpass reads a west beyond the east as a box across the antimeridian.
    box = f"({bounds.south:.5f},{bounds.west:.5f},{bounds.north:.5f},{bounds.east:.5f})"
    when = f'[date:"{day.isoformat()}T00:00:00Z"]' if day else ""
    # Routes and the borders of states are left out, or their members would come too, from far away.
    objects = "".join(f"{kind}{box};" for kind in ("node", "way", *_RELATIONS, *_BOUNDARIES))
    around = ""
    if with_areas:
        # A box finds a boundary only by its edge, and so misses the town that it lies within.
        around = "is_in({:.5f},{:.5f})->.around;".format(*bounds.centre)
        objects += "".join(f"{kind}(pivot.around);" for kind in _BOUNDARIES)
    return f"[out:xml][timeout:{QUERY_TIMEOUT_S}]{when};{around}({objects});(._;>;);out body;"
