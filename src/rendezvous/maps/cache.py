"""Open a map from a map file, or from an OSM file that is built once and kept."""

from __future__ import annotations

import hashlib
import os
from pathlib import Path

from rendezvous.errors import MapError
from rendezvous.maps.mapfile import FORMAT_VERSION, MapFile
from rendezvous.progress import Progress

_OSM_ENDINGS = (".pbf", ".osm", ".gz", ".bz2")


def cache_dir() -> Path:
    """The folder for built maps: RENDEZVOUS_CACHE, or the user's cache folder."""
    from platformdirs import user_cache_path

    folder = Path(os.environ.get("RENDEZVOUS_CACHE") or user_cache_path("rendezvous"))
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise MapError(
            f"cannot use the cache folder {folder} ({error.strerror}): set RENDEZVOUS_CACHE"
        ) from error
    return folder


def cached_path(*identity: object) -> Path:
    """Where the cache keeps the map that these values identify."""
    digest = hashlib.sha256(ascii([*map(str, identity), FORMAT_VERSION]).encode()).hexdigest()
    return cache_dir() / f"{digest[:24]}.rvmap"


def open_map(path: str | os.PathLike[str], *, progress: Progress | None = None) -> MapFile:
    """Open a map file or an OSM file. An OSM file is built again when it or the release changes."""
    path = Path(path).expanduser()
    if path.suffix.lower() not in _OSM_ENDINGS or not path.is_file():
        return MapFile(path)
    from importlib.metadata import version

    stat = path.stat()
    built = cached_path(path.resolve(), stat.st_size, stat.st_mtime_ns, version("rendezvous-geo"))
    if not built.exists():
        # Imported here so that opening a built map does not pay for the importer.
        from rendezvous.maps.build import build_map

        build_map(path, built, progress=progress)
    return MapFile(built)
