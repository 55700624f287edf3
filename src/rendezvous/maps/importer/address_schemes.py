"""Addresses that OpenStreetMap spreads over several objects: street relations and interpolation lines."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import osmium
import shapely
from osmium.filter import IdFilter, KeyFilter, TagFilter

from rendezvous.geo import Array, Plane, Point
from rendezvous.maps.address_tags import INTERPOLATION, numbers_between, street_of

# Numbers that would be closer than this are thinned out. The rest follow from their neighbours.
CLOSEST_NUMBERS_M = 8
_HOUSE_ROLES = ("house", "address", "")
_NOT_SHARED = ("addr:housenumber", "addr:housename", "addr:unit", "addr:flats", "addr:full", INTERPOLATION)


def _shared(tags: Any) -> dict[str, str]:
    """The parts of an address that its neighbours have too."""
    return {
        key: value for key, value in dict(tags).items() if key.startswith("addr:") and key not in _NOT_SHARED
    }


class AddressSchemes:
    """Reads a file's ways and relations ahead, since the houses that they speak of come before them."""

    def __init__(self, file: osmium.io.File) -> None:
        self._inherited: dict[tuple[str, int], dict[str, str]] = {}
        self._on_lines: dict[int, dict[str, str]] = {}
        unnamed: dict[int, dict[str, str]] = {}
        objects = osmium.FileProcessor(file, osmium.osm.WAY | osmium.osm.RELATION)
        lines, streets = KeyFilter(INTERPOLATION), TagFilter(("type", "associatedStreet"), ("type", "street"))
        lines.enable_for(osmium.osm.WAY)
        streets.enable_for(osmium.osm.RELATION)
        item: Any
        for item in objects.with_filter(lines).with_filter(streets):
            shared = _shared(item.tags)
            if item.is_way():
                # On a building, the key is about the building's own range of numbers.
                if "addr:housenumber" not in item.tags:
                    self._on_lines |= {node.ref: {} for node in item.nodes}
                    self._inherited |= {("n", node.ref): shared for node in item.nodes if shared}
                continue
            if name := item.tags.get("name"):
                shared.setdefault("addr:street", name)
            for member in item.members:
                if member.role in _HOUSE_ROLES:
                    self._inherited[member.type, member.ref] = shared
                elif member.role == "street" and member.type == "w" and "addr:street" not in shared:
                    unnamed[member.ref] = shared
        if unnamed:
            for item in osmium.FileProcessor(file, osmium.osm.WAY).with_filter(IdFilter(unnamed)):
                if name := item.tags.get("name"):
                    unnamed[item.id].setdefault("addr:street", name)

    def complete(self, kind: str, number: int, tags: dict[str, str]) -> None:
        """Add to a house's tags what its relation or line says. `kind` is "n", "w" or "r"."""
        if "addr:housenumber" in tags or INTERPOLATION in tags:
            for key, value in self._inherited.get((kind, number), {}).items():
                tags.setdefault(key, value)
            if kind == "n" and number in self._on_lines:
                self._on_lines[number] = tags

    def interpolated(self, way: Any, tags: dict[str, str]) -> Iterator[tuple[dict[str, str], bytes]]:
        """The tags and the WKB point of the houses between the numbered nodes of a line."""
        nodes = [(node.ref, node.lat, node.lon) for node in way.nodes if node.location.valid()]
        numbered = [(at, house) for at, node in enumerate(nodes) if (house := self._on_lines.get(node[0]))]
        for (first, one), (last, other) in pairwise(numbered):
            if street_of(one) and street_of(other) and street_of(one) != street_of(other):
                continue
            line = np.array([node[1:] for node in nodes[first : last + 1]])
            ends = one.get("addr:housenumber", ""), other.get("addr:housenumber", "")
            theirs = _shared(one), _shared(other)
            agreed = {
                key: value for key, value in (theirs[0] | theirs[1]).items() if one.get(key, value) == value
            }
            shared = _shared(tags) | agreed | {"source": INTERPOLATION}
            for number, point in _along(line, numbers_between(*ends, tags[INTERPOLATION])):
                yield {"addr:housenumber": number, **shared}, shapely.Point(point.lon, point.lat).wkb


def _along(line: Array, numbers: list[tuple[str, float]]) -> Iterator[tuple[str, Point]]:
    plane = Plane(Point(*line[0]))
    at = plane.project(*line.T)
    along_m = np.append(0, np.cumsum(np.abs(np.diff(at))))
    stride = max(1, math.ceil(len(numbers) * CLOSEST_NUMBERS_M / max(along_m[-1], 1)))
    for number, share in numbers[stride - 1 :: stride]:
        yield number, plane.point(complex(np.interp(share * along_m[-1], along_m, at)))
