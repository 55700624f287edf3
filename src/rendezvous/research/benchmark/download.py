"""Download the RVS descriptions, and maps of their cities, into a benchmark folder."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path

import httpx

from rendezvous.errors import InputError, MapError
from rendezvous.evaluation.datasets import read_rows
from rendezvous.files import atomic_write
from rendezvous.geo import Point
from rendezvous.maps.mapfile import MapFile
from rendezvous.maps.overpass import fetch_map, web_address
from rendezvous.progress import Progress
from rendezvous.research.benchmark.regions import extent
from rendezvous.research.benchmark.splits import PUBLISHED_URL, Folder, Split

LARGEST_FILE_MB = 500
# Descriptions name landmarks beyond the outermost start and goal.
MARGIN_M = 500
_TIMEOUT_S = 60


def download(
    folder: Folder,
    splits: Sequence[Split],
    *,
    url: str | None,
    with_maps: bool,
    day: date | None,
    endpoint: str | None,
    progress: Progress,
) -> Iterator[tuple[Path, str]]:
    """Get what the folder lacks, and yield each file with what it holds. No `day` means today."""
    base = web_address(url or PUBLISHED_URL)
    if base is None:
        raise InputError(f"--url is not a web address such as {PUBLISHED_URL}")
    points: dict[str, list[Point]] = {}
    for split in splits:
        path = folder.descriptions(split)
        is_kept = path.exists()
        if not is_kept:
            _fetch_descriptions(base.copy_with(path=f"{base.path.rstrip('/')}/{split.file}"), path, progress)
        rows = read_rows(path)
        points.setdefault(split.city, []).extend(at for row in rows for at in (row.start, row.goal) if at)
        yield path, f"{len(rows):,} descriptions{', already here' * is_kept}"
    if not with_maps:
        return
    for city, spots in points.items():
        path = folder.downloaded_map(city)
        if is_kept := path.exists():
            info = MapFile(path).info
        elif not spots:
            raise InputError(f"the descriptions of {city} have no start or goal to put a map around")
        else:
            path.parent.mkdir(exist_ok=True)
            bounds = extent(spots).padded(MARGIN_M)
            try:
                info = fetch_map(bounds, path, day=day, endpoint=endpoint, in_pieces=True, progress=progress)
            except MapError as error:
                lighter = ", or add --date today for today's map, which asks far less of the server"
                raise MapError(f"{error}. Run this again to resume{lighter if day else ''}") from error
        if day and info.date != day.isoformat():
            raise InputError(f"{path} is the map of {info.date}, not {day}: rename it or delete it")
        yield path, f"{info.counts['places']:,} places on {info.date}{', already here' * is_kept}"


def _fetch_descriptions(url: httpx.URL, path: Path, report: Progress) -> None:
    """Messages name only the host, since the rest of an address may hold a key."""
    failure = f"cannot download {path.name} from {url.host}"
    advice = f"give --url, or put the file in {path.parent} yourself"
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic_write(path) as draft:
        try:
            with (
                httpx.stream("GET", url, timeout=_TIMEOUT_S, follow_redirects=True) as response,
                draft.open("wb") as file,
            ):
                if response.status_code != 200:
                    raise InputError(f"{failure} (HTTP {response.status_code}): {advice}")
                for chunk in response.iter_bytes():
                    file.write(chunk)
                    if file.tell() > LARGEST_FILE_MB * 10**6:
                        raise InputError(f"{failure} (it is over {LARGEST_FILE_MB} MB): {advice}")
                    report(f"Downloading {path.name} (kB)", file.tell() // 1000, None)
        except httpx.HTTPError as error:
            raise InputError(f"{failure} ({str(error) or type(error).__name__}): {advice}") from error
        try:
            read_rows(draft)
        except InputError as error:
            cause = str(error).replace(str(draft), "the answer")
            raise InputError(f"{failure} ({cause}): {advice}") from error
