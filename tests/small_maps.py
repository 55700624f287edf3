"""Build the map of a town small enough to read, and see what it holds."""

import numpy as np
import pytest
import shapely
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from towns import COLUMN_M, ROW_M, draw_town

from rendezvous.maps.area import MapArea
from rendezvous.maps.build import build_map
from rendezvous.maps.mapfile import MapFile
from rendezvous.maps.segments import to_plane
from rendezvous.maps.tile_index import INTERSECTION, PLACE

FOUR_BLOCKS = """
    +-------+-------+
    |  a    |       |
    |       | b   c |
    +-------+-------+
    | PPP   |  WW   |
    | PPP d |  WW   |
    +-------+-------+
"""
BLOCK_M2 = 8 * COLUMN_M * 3 * ROW_M
CAFE = {"amenity": "cafe"}


def built(town, **options):
    target = town.path.with_name("town.rvmap")
    build_map(town.path, target, **options)
    return MapFile(target)


@pytest.fixture
def draw(tmp_path):
    def draw(drawing, places=None, **options):
        town = draw_town(tmp_path / "town.osm", drawing, places, **options)
        return town, built(town)

    return draw


def site_at(area, point):
    places = np.flatnonzero(area.sites["kind"] == PLACE)
    away_m = np.abs(area.at[places] - area.plane.position(point))
    assert away_m.min() < 1
    return places[away_m.argmin()]


def block_areas(town, map_file):
    return sorted(shapely.area(to_plane(np.array(map_file.blocks(), dtype=object), town.plane)))


def intersections(map_file):
    area = MapArea.from_map(map_file)
    return sorted(
        tuple(sorted(area.street_labels[site[field]] for field in ("street", "cross_street")))
        for site in area.sites[area.sites["kind"] == INTERSECTION]
    )


def walking_parts(map_file):
    """The names in each connected part of the walking network."""
    ways = [way for way in map_file.ways() if way.is_walkable]
    pairs = np.array([(way.nodes[0], node) for way in ways for node in way.nodes])
    links = coo_array((np.ones(len(pairs)), pairs.T), shape=(pairs.max() + 1,) * 2)
    part = connected_components(links, directed=False)[1]
    return {
        frozenset(way.name for way in ways if part[way.nodes[0]] == part[first.nodes[0]]) for first in ways
    }
