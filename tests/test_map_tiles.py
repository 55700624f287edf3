"""A map's tiles and bounds, anywhere on Earth."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from small_maps import (
    BLOCK_M2,
    CAFE,
    FOUR_BLOCKS,
    block_areas,
    built,
    draw,
    intersections,
    site_at,
    walking_parts,
)
from towns import ROW_M, draw_town

from rendezvous.geo import Bounds, Plane, Point, distance_m, heading
from rendezvous.maps.area import MapArea
from rendezvous.maps.build import build_map
from rendezvous.maps.mapfile import MapFile
from rendezvous.maps.tile_index import PLACE
from rendezvous.maps.tiles import neighbours, tile_at, tile_bounds, tiles_at, tiles_in

# Fixtures, which pytest finds by name.
__all__ = ["draw"]


@pytest.mark.parametrize(
    "origin",
    [(-33.87, 151.2), (70.0, 25.0), (-54.8, -68.3), (0.0005, -0.001), (-16.8, 179.9987), (66.0, 179.9963)],
    ids=["south", "70 north", "far south", "four hemispheres", "antimeridian", "arctic antimeridian"],
)
def test_a_town_is_the_same_anywhere_on_earth(draw, origin):
    town, map_file = draw(FOUR_BLOCKS, dict.fromkeys("abcdPW", CAFE), origin=origin)
    assert block_areas(town, map_file) == pytest.approx([BLOCK_M2] * 4, rel=0.01)
    assert max(block.bounds[2] - block.bounds[0] for block in map_file.blocks()) < 0.01
    assert len(intersections(map_file)) == 9
    assert len(walking_parts(map_file)) == 1
    assert map_file.info.bounds.width_deg < 0.01
    area = MapArea.from_map(map_file)
    assert area.sites[site_at(area, town.at("a"))]["to_street"] == pytest.approx(ROW_M * 1j, abs=0.5)
    for letter in "abcdPW":
        assert map_file.covers(town.at(letter))
        near = map_file.places(Bounds.around(town.at(letter), 5))
        assert any(place.point == pytest.approx(town.at(letter), abs=1e-6) for place in near)
    assert not map_file.covers(Point(origin[0], origin[1] - 1))


def test_a_town_on_four_tiles_has_each_thing_once(tmp_path):
    corner = tile_bounds(tile_at(Point(48, 11)))
    origin = corner.north + 0.0005, corner.east - 0.002
    town = draw_town(tmp_path / "town.osm", FOUR_BLOCKS, dict.fromkeys("abcdPW", CAFE), origin=origin)
    map_file = built(town)
    assert len(map_file.tiles()) >= 3
    counts = map_file.info.counts
    assert [counts[key] for key in ("places", "streets", "intersections", "blocks")] == [6, 6, 9, 4]
    assert np.sum(MapArea.from_map(map_file).sites["kind"] == PLACE) == 6


def test_places_on_the_very_edge_of_a_tile_are_kept(tmp_path):
    points = [(lat / 50, lon) for lat in range(-4000, 4000, 373) for lon in (-180, 0, 180)]
    source = tmp_path / "edges.osm"
    nodes = (
        f'<node id="{n}" lat="{lat}" lon="{lon}"><tag k="shop" v="toys"/><tag k="name" v="{n}"/></node>'
        for n, (lat, lon) in enumerate(points, 1)
    )
    source.write_text(f'<osm version="0.6">{"".join(nodes)}</osm>')
    build_map(source, tmp_path / "edges.rvmap")
    area = MapArea.from_map(MapFile(tmp_path / "edges.rvmap"))
    assert len(area.names) == len(area.standing) == len(points)


def test_a_bounding_box_leaves_out_the_rest(tmp_path):
    town = draw_town(tmp_path / "town.osm", FOUR_BLOCKS, {key: CAFE | {"name": key} for key in "abcd"})
    map_file = built(town, bounds=Bounds.around(town.at("a"), 40))
    assert [place.name for place in map_file.places()] == ["a"]
    assert {way.name for way in map_file.ways()} == {"Elm Street"}


@given(st.floats(-89, 89), st.floats(-180, 180), st.floats(1, 5000))
def test_the_tiles_around_a_point_include_its_own(lat, lon, radius_m):
    tiles = tiles_in(Bounds.around(Point(lat, lon), radius_m))
    assert tile_at(Point(lat, lon)) in tiles
    assert tiles_at(np.array([lat]), np.array([lon])).tolist() == [tile_at(Point(lat, lon))]
    assert len(tiles) == len(set(tiles)) <= 49


@given(st.floats(-85, 85), st.floats(-180, 180) | st.floats(179.99, 180), st.floats(0, 360))
def test_a_tile_neighbours_those_within_a_kilometre(lat, lon, bearing_deg):
    (around,) = neighbours(np.array([tile_at(Point(lat, lon))]))
    assert tile_at(Plane(Point(lat, lon)).point(1000 * heading(bearing_deg))) in around
    assert max(distance_m(tile_bounds(tile).centre, (lat, lon)) for tile in around.tolist()) < 6000
