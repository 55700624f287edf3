"""Work out a tile's index from the places in it and the ways in and around it."""

from __future__ import annotations

import hashlib
import json
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely

from rendezvous._kernels import Nearest
from rendezvous.geo import Array, Plane, as_positions, as_xy, unit
from rendezvous.maps import address_tags
from rendezvous.maps import tags as osm_tags
from rendezvous.maps.blocks import find_blocks
from rendezvous.maps.roles import Role
from rendezvous.maps.segments import Segments, fill_and_stretch, to_degrees, to_plane
from rendezvous.maps.streets import Streets
from rendezvous.maps.tile_index import (
    EDGE,
    INTERSECTION,
    PLACE,
    SITE,
    SPOT,
    STREET,
    STREET_FIELDS,
    PlaceLabel,
    TileIndex,
)
from rendezvous.maps.tiles import in_tile, tile_bounds
from rendezvous.maps.words import fold

# Ways this far beyond a tile are read with it, so that blocks and streets at its edge are whole.
HALO_M = 600
# Stands for an offset to something that is not within reach.
FAR_M = 500
POINT_LIKE_M = 40
OUTLINE_SEGMENT_M = 40
USUAL_BLOCK_M = 120

_to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class Places(NamedTuple):
    """The places of a tile, by column."""

    ids: Array
    osm_ids: Array
    tags: list[dict[str, str]]
    shapes: Array


def index_tile(tile: int, places: Places, ways: Sequence[Role], lines: Array) -> tuple[TileIndex, Array]:
    """The tile's index, and the blocks centred in it. Shapes, lines and blocks are in (lon, lat)."""
    plane = Plane(tile_bounds(tile).centre)

    def is_here(at: Array) -> Array:
        return in_tile(tile, *plane.unproject(at))

    streets = Streets(ways, lines, plane)
    blocks = find_blocks(streets)
    corners, pairs = streets.intersections()
    spots = streets.spots()
    shapes = to_plane(places.shapes, plane)
    centres = plane.project(*_points_on(places.shapes))

    # Streets come first, so that a street's number is also its row.
    groups = {
        STREET: np.zeros(len(streets.names), dtype=complex),
        PLACE: centres,
        INTERSECTION: corners[is_here(corners)],
        SPOT: spots[is_here(spots)],
    }
    at = np.concatenate(list(groups.values()))
    sites = np.zeros(len(at), dtype=SITE)
    sites["kind"] = np.repeat(list(groups), [len(group) for group in groups.values()])
    sites["lat"], sites["lon"] = np.round(plane.unproject(at), 7)
    sites["is_home"] = is_here(at)
    _relate_to_streets(sites, at, streets, corners, pairs)
    _relate_to_blocks(sites, at, blocks, plane)
    crossing = sites["kind"] == INTERSECTION
    sites["street"][crossing], sites["cross_street"][crossing] = pairs[is_here(corners)].T
    for field in ("block", "to_block_centre", "to_street"):
        sites[field][crossing] = 0

    first_place = len(streets.names)
    sites["id"][:first_place] = [-_hash(name) for name in streets.names]
    _describe_places(sites[first_place : first_place + len(shapes)], places, shapes, streets)

    named = streets.segments.select(streets.of_way[streets.segments.line] >= 0)
    edges = np.concatenate(
        [
            _edges(named.middle, named.half, streets.of_way[named.line], plane),
            *_place_edges(shapes, centres, first_place, plane),
        ]
    )
    edges = edges[in_tile(tile, edges["lat"], edges["lon"])]
    own_blocks = blocks[is_here(as_positions(shapely.get_coordinates(shapely.centroid(blocks))))]
    return _with_text(sites, edges, streets, places, shapes), to_degrees(own_blocks, plane)


def _points_on(shapes: Array) -> tuple[Array, Array]:
    """The latitudes and longitudes that `MapPlace.point` gives, for many shapes at once."""
    points = shapes.copy()
    wide = np.flatnonzero(shapely.get_type_id(shapes) != shapely.GeometryType.POINT)
    points[wide] = shapely.centroid(shapes[wide])
    outside = wide[~shapely.intersects(shapes[wide], points[wide])]
    points[outside] = shapely.point_on_surface(shapes[outside])
    return shapely.get_y(points), shapely.get_x(points)


def _hash(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=7).digest()) + 1


def _relate_to_streets(sites: Array, at: Array, streets: Streets, corners: Array, pairs: Array) -> None:
    for field in STREET_FIELDS:
        sites[field] = -1
    sites["to_street"] = sites["to_corner"] = sites["to_street_end"] = FAR_M
    sites["grid"] = 1e-3
    if not streets.has_roads:
        return
    way, foot, sites["street_direction"] = streets.nearest(at)
    street = np.where(np.abs(foot - at) < FAR_M, streets.of_way[way], -1)
    sites["street"], sites["street_importance"] = street, streets.importance[way]
    sites["to_street"], sites["grid"] = foot - at, streets.grid(at)
    if len(corners):
        corner, is_own = _nearest_on_own_street(at, street, corners, pairs)
        sites["to_corner"] = corners[corner] - at
        other = np.where(pairs[corner, 0] == street, pairs[corner, 1], pairs[corner, 0])
        sites["cross_street"] = np.where(is_own, other, -1)
    ends, end_street = streets.ends()
    if len(ends):
        end, is_own = _nearest_on_own_street(at, street, ends, end_street[:, None])
        sites["to_street_end"] = np.where(is_own, ends[end] - at, FAR_M)


def _nearest_on_own_street(at: Array, street: Array, points: Array, streets: Array) -> tuple[Array, Array]:
    """Each position's nearest point on its street, or else its nearest of all; and which of the two it is."""
    near = Nearest(points).to(at, min(8, len(points)))
    is_own = (streets[near] == street[:, None, None]).any(axis=2) & (
        np.abs(points[near] - at[:, None]) < FAR_M
    )
    return near[np.arange(len(at)), is_own.argmax(axis=1)], is_own.any(axis=1)


def _relate_to_blocks(sites: Array, at: Array, blocks: Array, plane: Plane) -> None:
    sites["block_size"] = USUAL_BLOCK_M * (1 + 1j)
    if not len(blocks):
        return
    centres = as_positions(shapely.get_coordinates(shapely.centroid(blocks)))
    block = Nearest(centres).to(at).ravel()
    owner, inside = shapely.STRtree(shapely.points(as_xy(at))).query(blocks, predicate="contains")
    block[inside] = owner

    xy, ring = shapely.get_coordinates(blocks, return_index=True)
    grid = unit(sites["grid"][Nearest(at).to(centres).ravel()])
    turned = as_xy(as_positions(xy) * grid[ring].conj())
    firsts = np.flatnonzero(np.diff(ring, prepend=-1))
    size = as_positions(np.maximum.reduceat(turned, firsts) - np.minimum.reduceat(turned, firsts))
    sites["block_size"] = size[block]

    keys = np.array(
        [_hash(f"{lat:.5f} {lon:.5f}") for lat, lon in zip(*plane.unproject(centres), strict=True)]
    )
    sites["block"][inside] = keys[owner]
    sites["to_block_centre"][inside] = centres[owner] - at[inside]
    sites["block_fill"][inside] = fill_and_stretch(blocks)[0][owner]


def _describe_places(sites: Array, places: Places, shapes: Array, streets: Streets) -> None:
    sites["id"] = places.ids
    sites["prominence"] = [osm_tags.prominence(tags) for tags in places.tags]
    area = shapely.area(shapes)
    sites["size_m"] = np.sqrt(area / np.pi)
    sites["fill"][area > 0], sites["stretch"][area > 0] = fill_and_stretch(shapes[area > 0])
    number = {fold(name): index for index, name in enumerate(streets.names)}
    sites["address_street"] = [
        number.get(fold(tags["addr:street"]), -1) if "addr:street" in tags else -1 for tags in places.tags
    ]


def _edges(middle: Array, half: Array, site: Array, plane: Plane, *, is_outline: bool = False) -> Array:
    edges = np.zeros(len(site), dtype=EDGE)
    edges["lat"], edges["lon"] = np.round(plane.unproject(middle), 7)
    edges["half"], edges["site"], edges["is_outline"] = half, site, is_outline
    return edges


def _place_edges(shapes: Array, centres: Array, first_row: int, plane: Plane) -> list[Array]:
    box = shapely.bounds(shapes).reshape(-1, 4)
    is_small = np.hypot(box[:, 2] - box[:, 0], box[:, 3] - box[:, 1]) < POINT_LIKE_M
    small = np.flatnonzero(is_small)
    edges = [_edges(centres[small], np.zeros(len(small)), first_row + small, plane)]
    is_area = shapely.get_dimensions(shapes) == 2
    for is_outline in (False, True):
        rows = np.flatnonzero(~is_small & (is_area == is_outline))
        lines = shapely.boundary(shapely.orient_polygons(shapes[rows])) if is_outline else shapes[rows]
        parts, owner = shapely.get_parts(lines, return_index=True)
        cut = Segments.cut(parts, longest_m=OUTLINE_SEGMENT_M, tolerance_m=3)
        edges.append(
            _edges(cut.middle, cut.half, first_row + rows[owner[cut.line]], plane, is_outline=is_outline)
        )
    return edges


def _with_text(sites: Array, edges: Array, streets: Streets, places: Places, shapes: Array) -> TileIndex:
    names: dict[tuple[int, str], int] = {}
    for way, street in zip(streets.ways, streets.of_way.tolist(), strict=True):
        for name, sort in way.names:
            if names.setdefault((street, name), sort) != sort == osm_tags.TEAM_NAME:
                names[street, name] = sort
    kinds: dict[str, list[int]] = defaultdict(list)
    localities: dict[tuple[str, str], list[int]] = defaultdict(list)
    for row, tags in enumerate(places.tags, len(streets.names)):
        for name, sort in osm_tags.names(tags).items():
            names.setdefault((row, fold(name)), sort)
        for kind in osm_tags.kinds(tags):
            kinds[kind].append(row)
        if osm_tags.is_private(tags):
            kinds[osm_tags.PRIVATE].append(row)
        if address_tags.is_interpolated(tags):
            kinds[osm_tags.INTERPOLATED].append(row)
        for locality in address_tags.localities(tags):
            localities[locality].append(row)
    return TileIndex(
        sites,
        edges,
        [(row, name, sort) for (row, name), sort in names.items() if name],
        kinds,
        _addresses(places, shapes, streets),
        list(enumerate(streets.names)),
        "".join(map(_label_line, places.osm_ids, places.tags)).encode(),
        _to_json([(*locality, rows) for locality, rows in localities.items()]).encode(),
    )


def _addresses(places: Places, shapes: Array, streets: Streets) -> list[tuple[int, str, str, int]]:
    tagged = {
        at: address_tags.street_of(tags) for at, tags in enumerate(places.tags) if "addr:housenumber" in tags
    }
    bare = [at for at, street in tagged.items() if not street]
    guessed = dict(zip(bare, streets.fronted_by(shapes[bare]), strict=True))
    return [
        (len(streets.names) + at, number, folded, int(not street))
        for at, street in tagged.items()
        if (folded := fold(street or guessed[at]))
        for number in address_tags.house_numbers(places.tags[at])
    ]


def _label_line(osm_id: str | None, tags: osm_tags.Tags) -> str:
    parts = dict(reversed(address_tags.localities(tags)))
    fields = list(
        PlaceLabel(
            osm_tags.label(tags),
            osm_tags.category(tags) or osm_tags.ANY_PLACE,
            osm_id,
            tags.get("addr:housenumber", ""),
            address_tags.street_of(tags),
            parts.get("postcode", ""),
            parts.get("city", ""),
        )
    )
    while fields[-1] == "":
        fields.pop()
    return _to_json(fields) + "\n"
