"""Places, ways and boundaries read from an OpenStreetMap file."""

from __future__ import annotations

import errno
import os
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import groupby, islice
from pathlib import Path
from typing import Any

import numpy as np
import osmium
import shapely
from osmium.filter import EmptyTagFilter, InvertFilter, KeyFilter, TagFilter

from rendezvous.errors import MapError
from rendezvous.files import scratch_folder
from rendezvous.geo import Point, distance_m
from rendezvous.maps import tags as osm_tags
from rendezvous.maps.address_tags import INTERPOLATION, boundary_kind
from rendezvous.maps.importer.address_schemes import AddressSchemes
from rendezvous.maps.importer.osm_order import in_order, original_id
from rendezvous.maps.importer.osm_xml import plain_xml
from rendezvous.maps.importer.rows import LARGEST_PLACE_DEG, MapRow, span_deg
from rendezvous.maps.lifecycle import standing
from rendezvous.maps.records import Way

SUFFIXES = (".osm.pbf", ".pbf", ".osm", ".osm.gz", ".osm.bz2")
# A shorter bridge or tunnel is a culvert or an underpass, which nobody uses as a landmark.
_LANDMARK_SPAN_M = 40
# A larger reserve that is only a boundary is a region to be in, like a district, and no landmark.
_LANDMARK_RESERVE_DEG = 0.1
# Files stripped of their history give every object a time from before OpenStreetMap began.
_NO_DATE = datetime(2004, 1, 1, tzinfo=UTC)
# From a larger file, the positions of nodes go to disk. They take 16 bytes each.
NODES_IN_MEMORY_BYTES = 100_000_000
_TYPES = {"n": "node", "w": "way", "r": "relation"}
_WKB_LINE_HEADER, _WKB_POINT = 9, 16


class OsmReader:
    """One pass over an OSM file. `skipped` counts what was too broken to use.

    Working copies, which may be many times the file's size, go in `scratch_in`: the system's own temporary
    folder is often small, or held in memory.
    """

    def __init__(self, path: Path, *, scratch_in: Path) -> None:
        if not path.is_file():
            raise MapError(f"{path}: no such file")
        suffix = next((suffix for suffix in SUFFIXES if path.name.lower().endswith(suffix)), None)
        if suffix is None:
            raise MapError(
                f"{path} is not an OpenStreetMap file: expected .osm.pbf, .osm, .osm.gz or .osm.bz2"
            )
        self.path, self._scratch_in = path, scratch_in
        self.skipped: Counter[str] = Counter(broken_areas=0, broken_ways=0, incomplete_ways=0)
        self._header_date = ""
        self._last_edit = _NO_DATE
        self._file = osmium.io.File(str(path.resolve()), suffix[1:])
        self._wkb = osmium.geom.WKBFactory()
        self._unassembled: set[str] = set()

    @property
    def date(self) -> str | None:
        """The day of the data once it is read: the file's own word for it, or else its last edit."""
        return self._header_date or (
            self._last_edit.date().isoformat() if self._last_edit > _NO_DATE else None
        )

    def __iter__(self) -> Iterator[MapRow]:
        try:
            with scratch_folder(self._scratch_in) as folder:
                plain = plain_xml(self.path, folder)
                file = osmium.io.File(str(plain)) if plain else self._file
                self._header_date = osmium.FileProcessor(file).header.get("osmosis_replication_timestamp")[
                    :10
                ]
                file = in_order(file, folder)
                schemes, objects = AddressSchemes(file), osmium.FileProcessor(file)
                if self.path.stat().st_size > NODES_IN_MEMORY_BYTES:
                    objects.with_locations(f"sparse_file_array,{folder / 'nodes'}")
                wanted = _wanted()
                for item in objects.with_areas(wanted).with_filter(EmptyTagFilter()).with_filter(wanted):
                    yield from (row for row in self._read(item, schemes) if standing(row.tags))
        except (RuntimeError, ValueError, osmium.InvalidLocationError) as error:
            cause = " ".join(str(error).split())
            for code in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                if os.strerror(code) in cause:
                    raise OSError(code, os.strerror(code), str(self._scratch_in)) from error
            raise MapError(f"{self.path} is truncated or is not an OpenStreetMap file ({cause})") from error
        self.skipped["broken_areas"] += len(self._unassembled)

    def _read(self, item: Any, schemes: AddressSchemes) -> Iterator[MapRow]:
        if not self._header_date:
            self._last_edit = max(self._last_edit, item.timestamp)
        # Reading on past the last tag raises a C++ exception, which costs more than all the tags.
        tags = dict(islice(item.tags, len(item.tags)))
        is_assembled = item.is_area()
        kind = ("w" if item.from_way() else "r") if is_assembled else item.type_str()
        number = item.orig_id() if is_assembled else item.id
        osm_id = f"{_TYPES[kind]}/{original_id(number)}"
        schemes.complete(kind, number, tags)
        if kind == "r" and _is_highway(tags):
            tags.setdefault("area", "yes")
        if is_assembled:
            yield from self._read_area(item, osm_id, tags)
        elif kind == "n":
            table = "places" if osm_tags.category(tags) else "boundaries" if boundary_kind(tags) else None
            if table and item.location.valid():
                yield MapRow(osm_id, tags, bytes.fromhex(self._wkb.create_point(item.location)), table)
        elif kind == "w":
            if INTERPOLATION in tags:
                yield from (MapRow(osm_id, *house) for house in schemes.interpolated(item, tags))
            yield from self._read_way(item, osm_id, tags)
        elif tags.get("type") in ("multipolygon", "boundary") and _is_area(tags):
            self._note_area(osm_id)

    def _read_area(self, area: Any, osm_id: str, tags: dict[str, str]) -> Iterator[MapRow]:
        is_place, is_boundary = _is_area(tags), boundary_kind(tags) is not None
        if not (is_place or is_boundary) or not area.num_rings()[0]:
            return
        wkb = bytes.fromhex(self._wkb.create_multipolygon(area))
        if is_place:
            self._note_area(osm_id)
        if tags.get("boundary") in osm_tags.RESERVES:
            is_bare = osm_tags.category(tags) == f"boundary={tags['boundary']}"
            is_boundary &= span_deg(shapely.from_wkb([wkb]))[0] > (
                _LANDMARK_RESERVE_DEG if is_bare else LARGEST_PLACE_DEG
            )
            is_place &= not is_boundary
        if is_place:
            yield MapRow(osm_id, tags, wkb)
        if is_boundary:
            yield MapRow(osm_id, tags, wkb, "boundaries")
        if _is_highway(tags) and not area.from_way():
            for ring in area.outer_rings():
                line = shapely.linestrings([(node.lon, node.lat) for node in ring])
                yield MapRow(osm_id, tags, line.wkb, "ways", np.array([n.ref for n in ring], "<i8").tobytes())

    def _note_area(self, osm_id: str) -> None:
        # An area and its source object arrive in either order. One that is seen only once is broken.
        self._unassembled ^= {osm_id}

    def _read_way(self, way: Any, osm_id: str, tags: dict[str, str]) -> Iterator[MapRow]:
        is_highway = _is_highway(tags)
        is_area = _is_area(tags) and _is_ring(way)
        if is_area:
            self._note_area(osm_id)
        if not is_highway and (is_area or not _is_line_place(tags)):
            return
        runs = self._located_runs(way)
        if not runs:
            self.skipped["broken_ways"] += 1
            return
        if sum(len(nodes) for nodes, _ in runs) < len(way.nodes):
            self.skipped["incomplete_ways"] += 1
        lines = [wkb for _, wkb in runs]
        longest = lines[shapely.length(shapely.from_wkb(lines)).argmax() if len(lines) > 1 else 0]
        if not is_highway:
            yield MapRow(osm_id, tags, longest)
            return
        for nodes, wkb in runs:
            yield MapRow(osm_id, tags, wkb, "ways", np.array(nodes, "<i8").tobytes())
        if standing(tags) and (structure := _structure(osm_id, tags, longest)):
            yield MapRow(osm_id, structure, longest)

    def _located_runs(self, way: Any) -> list[tuple[list[int], bytes]]:
        """The node ids and WKB of the stretches whose nodes are in the file. Extracts cut ways short."""
        with suppress(RuntimeError, osmium.InvalidLocationError):
            wkb = bytes.fromhex(self._wkb.create_linestring(way))
            # Osmium drops a point that repeats, and then the line would not match its nodes.
            if len(wkb) == _WKB_LINE_HEADER + _WKB_POINT * len(way.nodes):
                return [([node.ref for node in way.nodes], wkb)]
        nodes = [(node.ref, node.lon, node.lat) if node.location.valid() else None for node in way.nodes]
        runs = ([node for node in run if node] for _, run in groupby(nodes, key=bool))
        return [
            ([node[0] for node in run], shapely.linestrings([node[1:] for node in run]).wkb)
            for run in runs
            if len({node[1:] for node in run}) > 1
        ]


def _wanted() -> osmium.BaseFilter:
    """A filter that spares Python most of an extract: its plain buildings, trees, fences and so on."""
    highways = [*osm_tags.ROADS, *(f"{road}_link" for road in osm_tags.ROADS), *osm_tags.PATHS]
    listed = [(key, value) for key, values in osm_tags.PLACE_VALUES.items() for value in values]
    plain = TagFilter(*(("building", value) for value in osm_tags.PLAIN_BUILDINGS))
    # An InvertFilter passes what fails any of its filters. So this passes what one of the three stops.
    return InvertFilter(
        InvertFilter(KeyFilter(*osm_tags.NAMING_KEYS, *osm_tags.PLACE_KEYS, INTERPOLATION)),
        InvertFilter(KeyFilter("building"), InvertFilter(plain)),
        InvertFilter(
            TagFilter(("boundary", "postal_code"), *listed, *(("highway", value) for value in highways))
        ),
    )


def _is_ring(way: Any) -> bool:
    """Osmium also makes an area of a way whose two ends are different nodes in one spot."""
    if len(way.nodes) <= 3:
        return False
    return bool(way.is_closed() or (way.nodes[0].location.valid() and way.ends_have_same_location()))


def _is_highway(tags: dict[str, str]) -> bool:
    return osm_tags.road_class(tags) in osm_tags.ROADS or tags.get("highway") in osm_tags.PATHS


def _is_area(tags: dict[str, str]) -> bool:
    """Whether a closed way or a multipolygon with these tags is a place with an inside."""
    if tags.get("area") == "no" or (_is_highway(tags) and tags.get("area") != "yes"):
        return False
    category = osm_tags.category(tags)
    return category is not None and category not in osm_tags.LINES


def _is_line_place(tags: dict[str, str]) -> bool:
    """Railways and streams are landmarks only where they can be seen."""
    category = osm_tags.category(tags)
    if category is None or tags.get("tunnel", "no") != "no":
        return False
    return (
        "service" not in tags
        if category == "railway=rail"
        else not category.startswith(("railway=", "boundary="))
    )


def _structure(osm_id: str, tags: dict[str, str], wkb: bytes) -> dict[str, str] | None:
    """The tags of the bridge, tunnel or roundabout that a way is, as a place apart from its street."""
    if tags.keys().isdisjoint(("junction", "bridge", "tunnel")):
        return None
    way = Way(osm_id, tags, (), shapely.from_wkb(wkb))
    if way.tags.get("junction") == "roundabout":
        return {"junction": "roundabout"}
    kind = "bridge" if way.is_bridge else "tunnel" if way.is_tunnel and way.is_road else None
    if kind is None or way.is_sidewalk:
        return None
    west, south, east, north = way.geometry.bounds
    if distance_m(Point(south, west), Point(north, east)) < _LANDMARK_SPAN_M:
        return None
    name = way.tags.get(f"{kind}:name")
    return {"man_made": kind} | ({"name": name} if name else {})
