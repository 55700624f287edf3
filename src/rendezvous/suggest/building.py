"""Fill a directory's tables from a map, one tile at a time. A change here needs a new `DIRECTORY_VERSION`."""

from __future__ import annotations

import json
import math
import sqlite3
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any

import numpy as np

from rendezvous.geo import Array, Bounds, Plane, Point
from rendezvous.maps import tags as osm_tags
from rendezvous.maps.boundaries import Boundary
from rendezvous.maps.mapfile import MapFile
from rendezvous.maps.records import Way
from rendezvous.maps.schema import DRAFTING
from rendezvous.maps.tile_index import PLACE, PlaceLabel, TileIndex
from rendezvous.maps.tiles import neighbours, tile_bounds
from rendezvous.maps.words import fold
from rendezvous.progress import Progress
from rendezvous.suggest import tables
from rendezvous.suggest.entries import DirectoryEntry, EntryKind, Layer, translations_of
from rendezvous.suggest.keys import keys_of, whole_keys
from rendezvous.suggest.localities import PARTS, localities
from rendezvous.suggest.tables import STEPS_PER_DEGREE
from rendezvous.text.language import Language

WEIGHTS = tomllib.loads((files(__package__) / "data" / "weights.toml").read_text(encoding="utf-8"))
# Added for a key that begins its name, and taken off for each of its letters.
WHOLE_BONUS, LETTER_PENALTY = 0.7, 0.008
# An address ranks below names, by this share of the weight of what stands there.
ADDRESS_SHARE = 0.3
# By the sort of name: its own, another, or a brand's.
NAME_PENALTIES = (0, 0.2, 0.4)
# Added each time that an area's radius grows by a factor of e, from a house's, and for a main road.
SIZE_BONUS, HOUSE_M, ROAD_BONUS = 0.15, 20, 0.7
_LAYERS: dict[str, Layer] = {
    "district": "district",
    "postcode": "other",
    "town": "city",
    "county": "county",
    "state": "state",
    "country": "country",
}
_to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False, ensure_ascii=False).encode


@dataclass
class _Street:
    """The pieces of one name in tiles that touch. It is stored when all tiles are read."""

    entry: DirectoryEntry
    tiles: set[int] = field(default_factory=set)
    corners: list[Point] = field(default_factory=list)


class DirectoryBuilder:
    def __init__(self, map_file: MapFile, language: Language, db: sqlite3.Connection) -> None:
        self._map, self._language, self._db = map_file, language, db
        self._area_tags = map_file.boundary_tags()
        self._kinds: dict[EntryKind, int] = {}
        self._streets: dict[str, list[_Street]] = defaultdict(list)
        self._areas: set[object] = set()
        self._count = 0
        self._rows: dict[str, list[tuple[Any, ...]]] = defaultdict(list)

    def build(self, report: Progress) -> None:
        self._db.executescript(DRAFTING + tables.TABLES)
        self._db.execute("CREATE TEMP TABLE drafts (small, large, key, id, kind, weight, is_whole, lat, lon)")
        tiles = self._map.tiles()
        for done, tile in enumerate(tiles):
            report("Listing names", done, len(tiles))
            self._add_tile(tile)
            self._flush()
        for street in (street for streets in self._streets.values() for street in streets):
            self._store(street.entry._replace(extent=_extent(street.corners)))
        self._rows["kinds"] = [(number, _to_json(kind)) for kind, number in self._kinds.items()]
        self._flush()
        tier = f"max(0, min({tables.TIERS - 1}, weight / {tables.TIER_WEIGHT}))"
        for shelf in ("small", tier, f"large + {tier}"):
            self._db.execute(
                f"INSERT OR IGNORE INTO keys SELECT {shelf}, key, id, kind, weight, is_whole, lat, lon "
                "FROM drafts ORDER BY 1, 2, 3, weight DESC"
            )
        self._db.executescript("CREATE INDEX by_osm_id ON entries (osm_id); DROP TABLE drafts;")

    def _flush(self) -> None:
        for table, rows in self._rows.items():
            if rows:
                slots = ",".join("?" * len(rows[0]))
                self._db.executemany(f"INSERT OR IGNORE INTO {table} VALUES ({slots})", rows)
        self._rows.clear()

    def _add_tile(self, tile: int) -> None:
        index, plane = self._map.tile_index(tile), Plane(tile_bounds(tile).centre)
        boundaries = self._map.boundaries([tile], plane)
        names: dict[int, list[tuple[str, int]]] = defaultdict(list)
        for row, name, sort in index.names:
            names[row].append((name, sort))
        rows = np.flatnonzero(index.sites["kind"] == PLACE).tolist()
        lines = json.loads(b"[%s]" % b",".join(index.place_labels.splitlines()))
        labels = {row: PlaceLabel(*line) for row, line in zip(rows, lines, strict=True)}
        cities = _cities_of_streets(labels.values())
        self._add_areas(boundaries, plane, index, labels)
        self._add_places(index, labels, names, cities, boundaries, plane)
        self._add_streets(tile, index, names, cities, boundaries, plane)

    def _add_places(
        self,
        index: TileIndex,
        labels: Mapping[int, PlaceLabel],
        names: Mapping[int, list[tuple[str, int]]],
        cities: Mapping[str, str],
        boundaries: list[Boundary],
        plane: Plane,
    ) -> None:
        addresses = defaultdict(list)
        for row, number, street, _ in index.addresses:
            addresses[row].append(f"{fold(number)} {street}")
        streets, is_home = dict(index.street_labels), index.sites["is_home"]
        areas = {boundary.osm_id for boundary in boundaries} - {None}
        rows = [row for row, label in labels.items() if is_home[row] and label.osm_id not in areas]
        sites = index.sites[rows]
        around = localities(plane.project(sites["lat"], sites["lon"]), boundaries, plane)
        columns = sites[["lat", "lon", "id", "street", "prominence", "size_m"]].tolist()
        for row, parts, (lat, lon, place, street, prominence, size_m) in zip(
            rows, around, columns, strict=True
        ):
            own = labels[row]
            layer: Layer = "locality" if own.category.startswith("place=") else "house"
            tagged = {"house_number": own.house_number, "postcode": own.postcode, "city": own.city}
            tagged["street"] = own.street or streets.get(street, "")
            parts |= {part: value for part, value in tagged.items() if value}
            if tagged["street"] in cities:
                parts.setdefault("city", cities[tagged["street"]])
            entry = DirectoryEntry(
                lat, lon, own.label, layer, own.category, own.osm_id, parts, id=self._next_id()
            )
            weight = prominence + SIZE_BONUS * math.log1p(size_m / HOUSE_M)
            kind = self._kind(entry, is_named=row in names or row in addresses)
            self._store(entry, place)
            self._add_spots(entry.id, kind, [entry.point])
            self._add_keys(entry, kind, weight, names.get(row, ()), addresses.get(row, ()))

    def _add_streets(
        self,
        tile: int,
        index: TileIndex,
        names: Mapping[int, list[tuple[str, int]]],
        cities: Mapping[str, str],
        boundaries: list[Boundary],
        plane: Plane,
    ) -> None:
        ways = {way.name: way for way in sorted(self._map.named_ways(tile), key=_importance)}
        pieces: list[tuple[int, str, Array, Array]] = []
        for row, name in index.street_labels:
            if len(edges := index.edges[index.edges["site"] == row]):
                pieces.append((row, name, edges, plane.project(edges["lat"], edges["lon"])))
        middles = np.array([at[np.abs(at - at.mean()).argmin()] for *_, at in pieces], dtype=complex)
        touching = set(neighbours(np.array([tile]))[0].tolist())
        for (row, name, edges, at), middle, parts in zip(
            pieces, middles, localities(middles, boundaries, plane), strict=True
        ):
            if name in cities:
                parts.setdefault("city", cities[name])
            way = ways.get(name)
            tags, weight = (way.tags, ROAD_BONUS * _importance(way)) if way else ({"highway": "road"}, 0)
            here = DirectoryEntry(
                *plane.point(middle),
                name,
                "street",
                f"highway={tags['highway']}",
                way.osm_id if way else None,
                parts,
            )
            here = here._replace(translations=translations_of(tags))
            street = self._street_of(here, touching)
            street.tiles.add(tile)
            ends = np.concatenate([at - edges["half"], at + edges["half"]])
            street.corners += [plane.point(complex(f(ends.real), f(ends.imag))) for f in (np.min, np.max)]
            kind = self._kind(street.entry)
            self._add_spots(street.entry.id, kind, edges[["lat", "lon"]].tolist())
            self._add_keys(here._replace(id=street.entry.id), kind, weight, names.get(row, ()))

    def _street_of(self, piece: DirectoryEntry, touching: set[int]) -> _Street:
        """The street that a piece continues, or else a new one. Each town has its own of a name."""
        streets = self._streets[piece.name]
        for street in streets:
            cities = {entry.address.get("city") for entry in (street.entry, piece)} - {None}
            if street.tiles & touching and len(cities) < 2:
                return street
        streets.append(_Street(piece._replace(id=self._next_id())))
        return streets[-1]

    def _add_areas(
        self, boundaries: list[Boundary], plane: Plane, index: TileIndex, labels: Mapping[int, PlaceLabel]
    ) -> None:
        places = {label.osm_id: index.sites["id"].item(row) for row, label in labels.items()}
        # An outline comes before the node at its centre, and stands for it.
        for area in sorted(boundaries, key=lambda area: -area.radius_m):
            centre = plane.point(area.centre)
            identity = area.names[0], round(centre.lat, 4), round(centre.lon, 4)
            if identity in self._areas or not self._map.covers(centre):
                continue
            self._areas.add(identity)
            tags = self._area_tags.get(area.osm_id, {})
            if not tags and area.osm_id in places:
                tags = self._map.place(places[area.osm_id]).tags
            key = "place" if "place" in tags else "boundary"
            # A country that is mapped as a point has no size, yet lies in no district.
            kinds = list(PARTS)[list(PARTS).index(area.kind) :]
            larger = [other for other in boundaries if other.radius_m > area.radius_m and other.kind in kinds]
            (parts,) = localities(np.array([area.centre]), larger, plane)
            parts[PARTS[area.kind]] = area.names[0]
            corners = [
                plane.point(complex(f(ring.real), f(ring.imag)))
                for ring in area.rings
                for f in (np.min, np.max)
            ]
            entry = DirectoryEntry(
                *centre,
                area.names[0],
                _LAYERS[area.kind],
                f"{key}={tags.get(key, 'administrative')}",
                area.osm_id,
                parts,
                _extent(corners) if corners else None,
                translations_of(tags),
                self._next_id(),
            )
            self._store(entry)
            self._add_spots(entry.id, self._kind(entry), [centre])
            names = [(fold(name), min(rank, osm_tags.OTHER_NAME)) for rank, name in enumerate(area.names)]
            self._add_keys(entry, self._kind(entry), 0, names)

    def _next_id(self) -> int:
        self._count += 1
        return self._count

    def _kind(self, entry: DirectoryEntry, *, is_named: bool = True) -> int:
        kind = EntryKind(entry.layer, entry.category, entry.address.get("country_code", ""), is_named)
        return self._kinds.setdefault(kind, len(self._kinds) + 1)

    def _store(self, entry: DirectoryEntry, place: int | None = None) -> None:
        self._rows["entries"].append((entry.id, entry.osm_id, place, _to_json(entry)))

    def _add_spots(self, entry_id: int, kind: int, points: Iterable[tuple[float, float]]) -> None:
        for lat, lon in points:
            y, x = round(lat * STEPS_PER_DEGREE), round(lon * STEPS_PER_DEGREE)
            self._rows["spots"].append((y // tables.BAND_STEPS, x, entry_id, y, kind))

    def _add_keys(
        self,
        entry: DirectoryEntry,
        kind: int,
        weight: float,
        names: Iterable[tuple[str, int]],
        addresses: Iterable[str] = (),
    ) -> None:
        weight += WEIGHTS["layers"][entry.layer] + WEIGHTS["categories"].get(entry.category, 0)
        keys = [
            (key, weight - NAME_PENALTIES[sort] + WHOLE_BONUS * is_whole, is_whole and sort != osm_tags.BRAND)
            for name, sort in names
            for key, is_whole in keys_of(name, self._language)
            if is_whole or sort == osm_tags.OWN_NAME
        ]
        keys += [
            (key, ADDRESS_SHARE * weight, True)
            for address in addresses
            for key in whole_keys(address, self._language)
        ]
        if not keys:
            return
        shelves = tables.small_shelf(*entry.point), tables.large_shelf(*entry.point)
        at = round(entry.lat * STEPS_PER_DEGREE), round(entry.lon * STEPS_PER_DEGREE)
        for key, own, is_whole in keys:
            steps = round((own - LETTER_PENALTY * len(key)) * tables.WEIGHT_STEPS)
            self._rows["drafts"].append((*shelves, key, entry.id, kind, steps, is_whole, *at))


def _cities_of_streets(labels: Iterable[PlaceLabel]) -> dict[str, str]:
    """The town that most addresses on each street give, for where no outline says."""
    votes = Counter((label.street, label.city) for label in labels if label.street and label.city)
    return dict(pair for pair, _ in reversed(votes.most_common()))


def _importance(way: Way) -> float:
    return osm_tags.ROADS.get(osm_tags.road_class(way.tags), 0)


def _extent(corners: list[Point]) -> Bounds:
    lats, first = [lat for lat, _ in corners], corners[0].lon
    lons = sorted((lon for _, lon in corners), key=lambda lon: (lon - first + 180) % 360)
    return Bounds(lons[0], min(lats), lons[-1], max(lats))
