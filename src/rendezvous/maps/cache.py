"""Open a map from a map file, or from an OSM file that is built once and kept."""

from __future__ import annotations

from os import PathLike
from pathlib import Path

from rendezvous.maps.cache_folder import cached_path
from rendezvous.maps.mapfile import MapFile
from rendezvous.progress import Progress

_OSM_ENDINGS = (".pbf", ".osm", ".gz", ".bz2")


def open_map(path: str | PathLike[str], *, progress: Progress | None = None) -> MapFile:
    """Open a map file or an OSM file. An OSM file is built again when it or the release changes."""
    path = Path(path).expanduser()
    if path.suffix.lower() not in _OSM_ENDINGS or not path.is_file():
        return MapFile(path, progress=progress)
    from importlib.metadata import version

    stat = path.stat()
    built = cached_path(path.resolve(), stat.st_size, stat.st_mtime_ns, version("rendezvous-geo"))
    if not built.exists():
        # Imported here so that opening a built map does not pay for the importer.
        from rendezvous.maps.build import build_map

        build_map(path, built, progress=progress)
    return MapFile(built)
