"""Download an area from an Overpass server and build a map of it. Only the area and the date are sent."""

from __future__ import annotations

import html
import math
import mmap
import os
import re
import time
from collections.abc import Iterable
from datetime import UTC, date, datetime
from importlib.metadata import version
from pathlib import Path

import httpx
from filelock import FileLock

from rendezvous.errors import InputError, MapError
from rendezvous.files import scratch_folder
from rendezvous.geo import METRES_PER_DEGREE, Bounds, Point
from rendezvous.maps.build import build_map
from rendezvous.maps.cache_folder import cache_dir, cached_path
from rendezvous.maps.database import check_map_target
from rendezvous.maps.records import MapInfo, MapPlace
from rendezvous.progress import Progress

DEFAULT_ENDPOINT = "https://overpass-api.de/api/interpreter"
SURROUNDINGS_M = 2200
# Starts in one square of this size share a download, and the server does not learn where in it they are.
CELL_DEG = 0.01
LARGEST_AREA_KM2 = 400
LARGEST_DOWNLOAD_MB = 2000
QUERY_TIMEOUT_S = 180
WAITS_S = (15, 30, 60)
LONGEST_WAIT_S = 120
# Overpass keeps no history from before OpenStreetMap changed its licence.
FIRST_DAY = date(2012, 9, 13)

_RELATIONS = (
    'relation["type"~"^(multipolygon|associatedStreet|street)$"]',
    'relation["type"="boundary"]["leisure"]',
)
_BOUNDARIES = (
    'relation["boundary"="administrative"]["admin_level"~"^([5-9]|1[0-2])$"]',
    'relation["boundary"~"^(postal_code|national_park|protected_area)$"]',
)
# A server that was set up without areas says that it cannot open one of these files.
_NO_AREAS = re.compile(r"_areas|area_blocks|areas\.bin")
_BUSY = (429, 504)
_USE_A_FILE = (
    "download an extract (.osm.pbf) from download.geofabrik.de or extract.bbbike.org and give it to --map "
    "or to `rendezvous map build`"
)


def fetch_surroundings(start: Point, *, progress: Progress | None = None) -> Path:
    """The map file of the area around a start, which is downloaded only if it is not in the cache."""
    south, west = (math.floor(degrees / CELL_DEG) * CELL_DEG for degrees in start)
    bounds = Bounds(west, south, west + CELL_DEG, south + CELL_DEG).padded(SURROUNDINGS_M)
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
    progress: Progress | None = None,
) -> MapInfo:
    """Write the map file `target` for a box, as it is now or as it was at the start of `day` (UTC)."""
    url = _endpoint(endpoint)
    _check_request(bounds, day)
    if target.is_dir() or not os.access(target.parent, os.W_OK):
        raise MapError(f"cannot write {target}: name a file in a folder that exists and may be written to")
    check_map_target(target)
    with scratch_folder(target.parent) as folder:
        source = folder / "download.osm"

        def ask(with_areas: bool) -> str | None:
            # The public server has two slots for an address, which may be a whole office's.
            with FileLock(cache_dir() / "overpass.lock"):
                _download(
                    url, _query(bounds, day, with_areas=with_areas), source, progress or (lambda *_: None)
                )
            return _check_answer(url, source)

        try:
            # Overpass keeps no history of its areas.
            as_of = ask(day is None)
        except MapError as error:
            if not _NO_AREAS.search(str(error)):
                raise
            as_of = ask(False)
        return build_map(
            source,
            target,
            bounds=bounds,
            local_places=local_places,
            source_name=f"Overpass at {url.host}",
            date=day.isoformat() if day else as_of,
            progress=progress,
        )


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
            f"the area is {area_km2:,.0f} km², over the limit of {LARGEST_AREA_KM2}: {_USE_A_FILE}"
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


def _download(url: httpx.URL, query: str, path: Path, report: Progress) -> None:
    agent = f"Rendezvous/{version('rendezvous-geo')} (rendezvous-geo, an offline geocoder)"
    timeout = httpx.Timeout(QUERY_TIMEOUT_S + 60, connect=15)
    try:
        for wait_s in (*WAITS_S, None):
            report(f"Asking {url.host}", 0, None)
            with httpx.stream(
                "POST", url, data={"data": query}, headers={"User-Agent": agent}, timeout=timeout
            ) as response:
                if response.status_code not in _BUSY:
                    _save(response, path, report)
                    return
            asked = response.headers.get("Retry-After", "")
            if wait_s is None or (asked.isdecimal() and float(asked) > LONGEST_WAIT_S):
                break
            report(f"Waiting, as {url.host} is busy", 0, None)
            time.sleep(int(asked) if asked.isdecimal() else wait_s)
    except httpx.HTTPError as error:
        cause = str(error) or type(error).__name__
        raise MapError(
            f"cannot download from {url.host} ({cause}): on another network, {_USE_A_FILE}"
        ) from error
    raise MapError(f"{url.host} is busy (HTTP {response.status_code}): try again later, or {_USE_A_FILE}")


def _save(response: httpx.Response, path: Path, report: Progress) -> None:
    host = response.url.host
    if response.status_code != 200:
        said = _plain(next(response.iter_bytes(10_000), b"")) or response.reason_phrase
        raise MapError(f"{host} answered HTTP {response.status_code} ({said}): check the Overpass endpoint")
    with path.open("wb") as file:
        for chunk in response.iter_bytes():
            file.write(chunk)
            if file.tell() > LARGEST_DOWNLOAD_MB * 10**6:
                raise MapError(f"the download is over {LARGEST_DOWNLOAD_MB:,} MB: {_USE_A_FILE}")
            report("Downloading (kB)", file.tell() // 1000, None)


def _check_answer(url: httpx.URL, path: Path) -> str | None:
    """Refuse an answer that is not a whole map, and return the day of its data."""
    if not path.stat().st_size:
        raise MapError(f"{url.host} sent nothing: try again later")
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        head = content[:10_000]
        if not re.search(rb"<osm\b", head):
            raise MapError(
                f"{url.host} sent no OpenStreetMap data ({_plain(head)}): check the Overpass endpoint"
            )
        # A query that runs out of time or memory still gets HTTP 200, with part of the data and a remark.
        if (at := content.find(b"<remark")) >= 0:
            remark = _plain(content[at : at + 1000].partition(b"</remark>")[0])
            raise MapError(f"{url.host} gave up ({remark}): ask for a smaller area, or {_USE_A_FILE}")
        if b"</osm>" not in content[-1000:]:
            raise MapError(f"the download from {url.host} was cut short: try again")
    as_of = re.search(rb'osm_base="(\d{4}-\d\d-\d\d)', head)
    return as_of[1].decode() if as_of else None


def _plain(markup: bytes) -> str:
    """The gist of a server's page, as a short line of text."""
    text = html.unescape(re.sub("<[^<>]*>", " ", markup.decode(errors="replace")))
    text = " ".join("".join(char if char.isprintable() else " " for char in text).split())
    return text[max(text.find("Error:"), 0) :][:200]
