"""Find a study's map, wherever the two files have been moved, and make sure that it is the same map."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path

from rendezvous.errors import InputError
from rendezvous.locator import Locator
from rendezvous.maps.mapfile import MapFile
from rendezvous.research.study.records import MapRecord
from rendezvous.research.study.storage.studyfile import StudyFile


def record_of(map_file: MapFile, given: Path, study_path: Path) -> MapRecord:
    """`given` is the file that the organiser named, which may be the OSM file behind `map_file`."""
    try:
        path = Path(os.path.relpath(given.expanduser().resolve(), study_path.resolve().parent))
    except ValueError:
        # On Windows, no relative path leads to another drive.
        path = given.resolve()
    return MapRecord(path.as_posix(), map_file.sha256, map_file.info.source, map_file.info.date)


def locator_for(study: StudyFile, given: Path | None, open_locator: Callable[[Path], Locator]) -> Locator:
    """Open the map at `given` and remember that; or else where it was last, or beside the study."""
    with study.reading() as ledger:
        record = ledger.settings.map
    folder = study.path.resolve().parent
    places = (folder / record.path, folder / Path(record.path).name)
    path = given or next((place for place in places if place.is_file()), None)
    if path is None:
        raise InputError(
            f"the study's map, {places[1].name}, is missing: put it beside {study.path}, or give --map"
        )
    locator = open_locator(path)
    found = record_of(locator.map, path, study.path)
    if found.sha256 != record.sha256:
        raise InputError(
            f"{path} is not the map that this study uses, which was built from {record.source} of "
            f"{record.date}: give that with --map, or change over with `rendezvous study use-map`"
        )
    if found.path != record.path:
        with study.writing() as ledger:
            ledger.settings.move_map(found.path)
    return locator


def use_map(study: StudyFile, map_file: MapFile, given: Path) -> None:
    """Go on with another map, which must hold every start and goal."""
    record = record_of(map_file, given, study.path)
    with study.writing() as ledger:
        ends = ledger.scenarios.ends()
        if off := sum(not all(map(map_file.info.bounds.contains, pair)) for pair in ends):
            raise InputError(f"{off:,} of the study's {len(ends):,} scenarios are off the map {given}")
        ledger.settings.use_map(record)
