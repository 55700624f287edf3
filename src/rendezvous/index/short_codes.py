"""The point from which a short plus code is completed. It names a spot in every square degree."""

from __future__ import annotations

import re

from rendezvous.errors import InputError
from rendezvous.geo import Point
from rendezvous.index.world import world
from rendezvous.maps.mapfile import MapFile
from rendezvous.maps.words import fold

_REPEATS_DEG = 1
_POSTCODE = re.compile(r"\S*\d\S*")


def reference_point(map_file: MapFile, locality: str) -> Point | None:
    """The town that the locality names, or else the middle of a map too small to hold the code twice."""
    box = map_file.info.bounds
    span_deg = max(box.width_deg, box.north - box.south)
    for part in locality.split(","):
        name = fold(_POSTCODE.sub("", part))
        if not name:
            continue
        if mapped := map_file.areas_named(name):
            return mapped[0]
        towns = {row: is_sure for row, is_sure in world().named(name).items() if world().kind(row) == "town"}
        rows, lats, lons = world().towns_around(*box.centre, (span_deg + _REPEATS_DEG) / 2)
        if near := [index for index, row in enumerate(rows.tolist()) if row in towns]:
            largest = max(near, key=lambda index: float(world().population(rows[index])))
            return Point(float(lats[largest]), float(lons[largest]))
        if any(towns.values()):
            raise InputError(f"the plus code is in {part.strip()}, which is not on this map")
    return box.centre if span_deg < _REPEATS_DEG else None
