"""Places and ways read from an OpenStreetMap file."""

from __future__ import annotations

import tempfile
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path
from typing import Any

import osmium
import shapely

from rendezvous.errors import MapError
from rendezvous.geo import Point, distance_m
from rendezvous.maps import tags as osm_tags
from rendezvous.maps.osm_order import in_order, original_id
from rendezvous.maps.records import MapPlace, Way

SUFFIXES = (".osm.pbf", ".pbf", ".osm", ".osm.gz", ".osm.bz2")
# A shorter bridge or tunnel is a culvert or an underpass, which nobody uses as a landmark.
_LANDMARK_SPAN_M = 40
# Files stripped of their history give every object a time from before OpenStreetMap began.
_NO_DATE = datetime(2004, 1, 1, tzinfo=UTC)


class OsmReader:
    """One pass over an OSM file. `skipped` counts what was too broken to use."""

    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise MapError(f"{path}: no such file")
        suffix = next((suffix for suffix in SUFFIXES if path.name.lower().endswith(suffix)), None)
        if suffix is None:
            raise MapError(
                f"{path} is not an OpenStreetMap file: expected .osm.pbf, .osm, .osm.gz or .osm.bz2"
            )
        self.path = path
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

    def __iter__(self) -> Iterator[MapPlace | Way]:
        try:
            header = osmium.FileProcessor(self._file).header
            self._header_date = header.get("osmosis_replication_timestamp")[:10]
            with tempfile.TemporaryDirectory() as folder:
                objects = osmium.FileProcessor(in_order(self._file, Path(folder))).with_areas()
                for item in objects.with_filter(osmium.filter.EmptyTagFilter()):
                    yield from self._read(item)
        except (RuntimeError, ValueError, osmium.InvalidLocationError) as error:
            cause = " ".join(str(error).split())
            raise MapError(f"{self.path} is truncated or is not an OpenStreetMap file ({cause})") from error
        self.skipped["broken_areas"] += len(self._unassembled)

    def _read(self, item: Any) -> Iterator[MapPlace | Way]:
        if not self._header_date:
            self._last_edit = max(self._last_edit, item.timestamp)
        tags = dict(item.tags)
        if item.is_node():
            if osm_tags.category(tags) and item.location.valid():
                yield MapPlace(f"node/{original_id(item.id)}", tags, shapely.Point(item.lon, item.lat))
        elif item.is_way():
            yield from self._read_way(item, tags)
        elif item.is_relation():
            if tags.get("type") in ("multipolygon", "boundary") and _is_area(tags):
                self._note_area(f"relation/{original_id(item.id)}")
        elif _is_area(tags):
            yield from self._read_area(item, tags)

    def _note_area(self, osm_id: str) -> None:
        # An area and its source object arrive in either order. One that is seen only once is broken.
        self._unassembled ^= {osm_id}

    def _read_area(self, area: Any, tags: dict[str, str]) -> Iterator[MapPlace]:
        if area.num_rings()[0]:
            osm_id = f"{'way' if area.from_way() else 'relation'}/{original_id(area.orig_id())}"
            self._note_area(osm_id)
            yield MapPlace(osm_id, tags, shapely.from_wkb(self._wkb.create_multipolygon(area)))

    def _read_way(self, way: Any, tags: dict[str, str]) -> Iterator[MapPlace | Way]:
        osm_id = f"way/{original_id(way.id)}"
        is_highway = _is_highway(tags)
        is_area = _is_ring(way) and _is_area(tags)
        if is_area:
            self._note_area(osm_id)
        if not is_highway and (is_area or not _is_line_place(tags)):
            return
        runs = _located_runs(way)
        if not runs:
            self.skipped["broken_ways"] += 1
            return
        if sum(len(nodes) for nodes, _ in runs) < len(way.nodes):
            self.skipped["incomplete_ways"] += 1
        longest = max((line for _, line in runs), key=lambda line: line.length)
        if not is_highway:
            yield MapPlace(osm_id, tags, longest)
            return
        ways = [Way(osm_id, tags, nodes, line) for nodes, line in runs]
        yield from ways
        if structure := _structure(ways[0], longest):
            yield MapPlace(osm_id, structure, longest)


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
    return "service" not in tags if category == "railway=rail" else not category.startswith("railway=")


def _located_runs(way: Any) -> list[tuple[tuple[int, ...], shapely.LineString]]:
    """The stretches of a way whose nodes are in the file. Extracts cut ways at their edge."""
    nodes = [(node.ref, node.lon, node.lat) if node.location.valid() else None for node in way.nodes]
    runs = ([node for node in run if node] for _, run in groupby(nodes, key=bool))
    return [
        (tuple(node[0] for node in run), shapely.linestrings([node[1:] for node in run]))
        for run in runs
        if len({node[1:] for node in run}) > 1
    ]


def _structure(way: Way, line: shapely.LineString) -> dict[str, str] | None:
    """The tags of the bridge, tunnel or roundabout that a way is, as a place apart from its street."""
    if way.tags.get("junction") == "roundabout":
        return {"junction": "roundabout"}
    kind = "bridge" if way.is_bridge else "tunnel" if way.is_tunnel and way.is_road else None
    if kind is None or way.is_sidewalk:
        return None
    west, south, east, north = line.bounds
    if distance_m(Point(south, west), Point(north, east)) < _LANDMARK_SPAN_M:
        return None
    name = way.tags.get(f"{kind}:name")
    return {"man_made": kind} | ({"name": name} if name else {})
