"""The baselines Center and Landmark."""

import json

import pytest
from benchmark_town import built, data, folder, summary_of, town
from hypothesis import given
from hypothesis import strategies as st

from rendezvous.evaluation.datasets import Row, read_rows
from rendezvous.evaluation.predictions import read_predictions
from rendezvous.geo import Bounds, Plane, Point, distance_m
from rendezvous.maps.mapfile import MapFile
from rendezvous.research.benchmark import baselines
from rendezvous.research.benchmark.regions import Regions

# Fixtures, which pytest finds by name.
__all__ = ["built", "data", "folder", "town"]


def test_landmark_on_a_real_map_is_nearer_the_papers_row_when_measured_to_the_start(shared):
    city = shared / "data" / "maps" / "pittsburgh.osm.pbf"
    arguments = [shared / "data" / "rvs" / "pittsburgh.json", "--map", city, "--system", "landmark"]
    to_goal, to_start = summary_of(*arguments), summary_of(*arguments, "--to-start")
    assert to_start["max_m"] < 1001
    assert abs(to_start["mean_m"] - 677) < 100 < 300 < abs(to_goal["mean_m"] - 677)


def test_landmark_is_the_most_prominent_within_a_kilometre(town, built):
    starts = [town.at("s"), town.at("b"), town.point(50, 0), None]
    answers = baselines.landmark([Row("1", "", start, None) for start in starts], MapFile(built))
    assert answers == [town.at("b"), town.at("w"), None, None]


def test_centers_region_is_the_extent_of_the_places_or_a_box_or_a_polygon(town, data, built, tmp_path):
    def answer(*options):
        summary_of(data, "--system", "center", "--save", tmp_path / "center.csv", *options)
        return read_predictions(tmp_path / "center.csv", read_rows(data))[0]

    assert distance_m(answer("--map", built), town.at("x")) < 1
    lat, lon = town.at("c")
    assert distance_m(answer("--region", f"{lon - 1},{lat - 1},{lon + 1},{lat + 1}"), town.at("c")) < 1
    # The centroid of the second triangle is the cafe, and the middle of its box is not.
    rings = [[[x - 1, lat - 1], [x + 2, lat - 1], [x - 1, lat + 2], [x - 1, lat - 1]] for x in (lon + 9, lon)]
    features = [{"type": "Feature", "geometry": {"type": "Polygon", "coordinates": [ring]}} for ring in rings]
    (tmp_path / "regions.geojson").write_text(json.dumps({"features": features}))
    assert distance_m(answer("--region", tmp_path / "regions.geojson"), town.at("c")) < 1


@given(st.floats(-70, 70), st.sampled_from([-74, 0, 179.99, -179.99]), st.complex_numbers(max_magnitude=9000))
def test_center_goes_straight_towards_the_centre_for_at_most_a_kilometre(lat, lon, offset):
    centre = Point(lat, lon)
    start = Plane(centre).point(offset)
    (answer,) = baselines.center(
        [Row("1", "", start, None)], Regions.from_bounds(Bounds.around(centre, 5000))
    )
    assert distance_m(start, answer) == pytest.approx(min(distance_m(start, centre), 1000), abs=0.1)
    assert distance_m(answer, centre) == pytest.approx(max(distance_m(start, centre) - 1000, 0), abs=0.1)
