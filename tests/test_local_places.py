"""A team's own landmarks and nicknames."""

import json
import re

import openpyxl
import pytest
import shapely
from commands import refusal, run
from hypothesis import given
from hypothesis import strategies as st
from towns import draw_town

from rendezvous.errors import InputError
from rendezvous.geo import Bounds, distance_m
from rendezvous.maps.geojson import read_features
from rendezvous.maps.local_places import read_local_places
from rendezvous.maps.mapfile import MapFile

DRAWING = """
    +-----------+-----------+-----------+
    |  t        |           |        4  |
    |    c      |     s     |           |
    +-----------+-----------+-----------+
    |  3        |           |      d    |
    |           |     m     |  k        |
    +-----------+-----------+-----------+
"""
PLACES = {"c": {"amenity": "cafe"}, "d": {"amenity": "cafe"}, "m": {"tourism": "museum", "name": "Art Hall"}}
TOWER = {"name": "Blue Water Tower", "alt_name": "Big Blue;Château d'eau", "man_made": "water_tower"}
ROW = {"name": "Blue Water Tower", "nicknames": ["Big Blue", "Château d'eau"], "kind": "water tower"}


def feature(geometry, **properties):
    return {"type": "Feature", "geometry": geometry, "properties": properties}


def collection(*features, **members):
    return json.dumps({"type": "FeatureCollection", "features": features, **members})


def point(*coordinates):
    return {"type": "Point", "coordinates": coordinates}


def read(folder, name, content):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_local_places(folder / name)


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    return draw_town(tmp_path_factory.mktemp("town") / "town.osm.pbf", DRAWING, PLACES)


@pytest.fixture(scope="module")
def our_map(town):
    plain, ours, table = (town.path.with_name(name) for name in ("plain.rvmap", "ours.rvmap", "ours.csv"))
    run("map", "build", town.path, "-o", plain)
    (museum,) = (place for place in MapFile(plain).places() if place.name)
    table.write_text(
        "name,nicknames,kind,lat,lon,osm_id\n"
        "the blue water tower,Big Blue,water tower,{},{},\n"
        "Gate 4,,gate,{},{},\n"
        "Gate 3,,gate,{},{},\n"
        "Post Kilo,,drugstore,{},{},\n".format(*(half for mark in "t43k" for half in town.at(mark)))
        + f",the Shoebox,,,,{museum.osm_id}\n"
    )
    assert run("map", "build", town.path, "-o", ours, "--places", table).status == 0
    return ours


@pytest.mark.parametrize(
    ("text", "goal"),
    [
        ("the blue water tower", "t"),
        ("meet me at Big Blue", "t"),
        ("the water tower", "t"),
        ("Gate 4", "4"),
        ("I am at gate 3", "3"),
        ("the pharmacy", "k"),
        ("the Shoebox", "m"),
        ("Art Hall", "m"),
        ("the cafe next to the blue water tower", "c"),
    ],
)
def test_local_names_locate_like_any_other(town, our_map, text, goal):
    answer = run(
        "locate", text, "--map", our_map, "--start", "{},{}".format(*town.at("s")), "--format", "json"
    )
    assert distance_m((answer.json["lat"], answer.json["lon"]), town.at(goal)) < 1
    assert (answer.json["place"]["osm_id"] is None) == (goal not in PLACES)


def test_the_map_counts_its_local_places(our_map):
    counts = MapFile(our_map).info.counts
    assert (counts["places"], counts["local_places"]) == (7, 4)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.csv",
            "name,nicknames,kind,lat,lon\nBlue Water Tower,Big Blue; Château d'eau,water tower,48.5,-11.25",
        ),
        (
            "a.CSV",
            "\ufeffOur places\r\n\r\nLandmark;Longitude;Latitude (deg);Also known as;Type\r\n;;;;\r\n"
            " Blue  Water Tower\x00 ;-11,25;48,5;Big Blue, Château d'eau;Water_Tower\r\n",
        ),
        (
            "a.tsv",
            "Name\tGPS\taliases\tcategory\n"
            "Blue Water Tower\t48°30'N 11°15'W\tBig Blue|Château d'eau\tman_made=water_tower",
        ),
        ("a.jsonl", json.dumps(ROW | {"lat": "48.5° N", "lon": "11.25° W"})),
        ("a.json", json.dumps([ROW | {"lat": 48.5, "lon": -11.25}])),
        ("a.json", collection(feature(point(-11.25, 48.5), **ROW))),
        ("a.geojson", "\ufeff" + json.dumps(feature(point(-11.25, 48.5, 320), **ROW))),
        (
            "a.geojson",
            collection(
                feature({"type": "MultiPoint", "coordinates": [[-11.25, 48.5]]}, **ROW, osm_id="node/1"),
                crs={"type": "name", "properties": {"name": "urn:ogc:def:crs:OGC:1.3:CRS84"}},
            ),
        ),
    ],
)
def test_every_way_of_writing_a_place_reads_the_same(tmp_path, name, content):
    (place,) = read(tmp_path, name, content)
    assert (place.osm_id, place.tags, place.geometry) == (None, TOWER, shapely.Point(-11.25, 48.5))


def test_a_workbook_with_a_number_for_a_name(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Name", "Lat", "Lon", "Phone"], [17, 48.5, 11, "555 0100"]):
        book.active.append(row)
    book.save(tmp_path / "ours.xlsx")
    (place,) = read_local_places(tmp_path / "ours.xlsx")
    assert (place.tags, place.point) == ({"name": "17"}, (48.5, 11))


def test_lines_and_areas_come_in_even_when_drawn_carelessly(town, tmp_path):
    a, b, c, d = (town.at(mark)[::-1] for mark in "t43k")
    (tmp_path / "ours.geojson").write_text(
        collection(
            feature({"type": "Polygon", "coordinates": [[a, b, c, d, a]]}, name="Camp"),
            feature({"type": "LineString", "coordinates": [a, b]}, name="Fence"),
        )
    )
    run("map", "build", town.path, "-o", tmp_path / "a.rvmap", "--places", tmp_path / "ours.geojson")
    camp, fence = (place for place in MapFile(tmp_path / "a.rvmap").places() if place.osm_id is None)
    assert camp.geometry.is_valid and camp.geometry.area > 0
    assert (fence.name, fence.geometry.geom_type) == ("Fence", "LineString")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "name,lat,lon\n", "has no places"),
        ("a.csv", "what,lat,lon\nGate,48,11", "line 2: no name among 'what'"),
        ("a.csv", "name,lat,lon\nA,48,11\nGate,48,", "line 3: 'Gate' has no position"),
        ("a.csv", "name,lat,lon\nGate,148,11", "line 2: latitude 148 .*swapped"),
        ("a.csv", "name,lat,lon\nGate,north,11", "line 2: .* is not a point"),
        ("a.csv", "name,osm_id\nGate,42", "'42' is not an OSM id such as node/42"),
        ("a.csv", f"name,lat,lon\n{'x' * 300},48,11", "over 255 characters"),
        ("a.csv", "name,lat,lon\nCafé,48,11".encode("cp1252"), "save it as CSV UTF-8"),
        ("a.kml", "<kml/>", "ends in .csv"),
        ("a.geojson", collection(feature(point(11, 48), name="A"))[:-9], "not GeoJSON"),
        ("a.geojson", "[" * 100_000, "not GeoJSON"),
        ("a.geojson", json.dumps(point(11, 48)), "expected a FeatureCollection"),
        ("a.geojson", collection(feature(point(11, 48))), "feature 1: no name"),
        ("a.geojson", collection(feature(None, name="A")), "feature 1: 'A' has no position"),
        ("a.geojson", collection(feature(point(11), name="A")), "feature 1: its geometry is not GeoJSON"),
        ("a.geojson", collection(feature(point(691e3, 5334e3), name="A")), "off the globe"),
        ("a.geojson", collection(crs={"properties": {"name": "EPSG:3067"}}), "is in EPSG:3067: export"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, name, content, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read(tmp_path, name, content)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("Gate,11,48,", "'Gate' .*swapped"),
        ("Gate,48,-11,", "'Gate' .*far off the map"),
    ],
)
def test_a_place_that_is_not_on_the_map_stops_the_build(town, tmp_path, row, cause):
    (tmp_path / "a.csv").write_text(f"name,lat,lon,osm_id\n{row}")
    assert re.search(
        cause, refusal("map", "build", town.path, "-o", tmp_path / "a", "--places", tmp_path / "a.csv")
    )
    assert not (tmp_path / "a").exists()


def test_a_bounding_box_leaves_out_the_places_of_other_towns(town, tmp_path):
    (tmp_path / "a.csv").write_text("name,lat,lon\nHere,48,11\nThere,52,13")
    box = ",".join(map(str, Bounds.around(town.at("s"), 2000)))
    run("map", "build", town.path, "-o", tmp_path / "a.rvmap", "--places", tmp_path / "a.csv", "--bbox", box)
    assert [place.name for place in MapFile(tmp_path / "a.rvmap").places() if not place.osm_id] == ["Here"]


VALUES = st.recursive(st.none() | st.floats() | st.integers() | st.text(max_size=4), st.lists, max_leaves=10)
SHAPES = ["Point", "MultiPoint", "LineString", "Polygon", "MultiPolygon", "GeometryCollection", "Feature"]


@given(st.sampled_from(SHAPES), VALUES, VALUES)
def test_any_feature_gives_valid_places_or_one_line(tmp_path_factory, shape, coordinates, nicknames):
    content = collection(feature({"type": shape, "coordinates": coordinates}, name="A", nicknames=nicknames))
    try:
        places = read(tmp_path_factory.getbasetemp(), "any.geojson", content)
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert all(place.geometry.is_valid and place.name == "A" for place in places)


@pytest.mark.parametrize(
    "name", ["urn:ogc:def:crs:OGC:1.3:CRS84", "EPSG:4326", "http://www.opengis.net/def/crs/EPSG/0/4326"]
)
def test_geojson_may_name_wgs_84_in_any_form(tmp_path, name):
    path = tmp_path / "a.geojson"
    path.write_text(json.dumps({"crs": {"properties": {"name": name}}, "features": []}))
    assert read_features(path) == []
