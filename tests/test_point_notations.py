"""Links, geometries and grid codes, as a start and inside a description."""

import json
from urllib.parse import quote

import pytest
import shapely
import utm
from commands import run
from hypothesis import given, settings
from hypothesis import strategies as st
from openlocationcode import openlocationcode

from rendezvous.errors import InputError
from rendezvous.geo import Point, distance_m
from rendezvous.locator import DEMO_MAP
from rendezvous.points import find_points, parse_point

FLATIRON = Point(40.7411, -73.9897)
MIDTOWN = Point(40.76, -73.98)
SYDNEY = Point(-33.8568, 151.2153)
GOOGLE = "https://www.google.com/maps"
OSM = "https://www.openstreetmap.org"
points = st.builds(Point, st.floats(-79, 83), st.floats(-179.9, 179.9))
seeded = settings(derandomize=True, max_examples=60, deadline=None)


def assert_reads(typed, point, *, near=None, within_m=10):
    assert distance_m(parse_point(typed, near=near), point) < within_m
    for text in (typed, f"50 m north of {typed}, by gate 2.", f"here ({typed})."):
        ((start, end, found),) = find_points(text, near=near)
        assert text[start:end] == typed
        assert distance_m(found, point) < within_m


@pytest.mark.parametrize(
    "typed",
    [
        "40d 44m 28s N 73d 59m 23s W",
        "40d44m28sN, 73d59m23sW",
        "N 40d 44.466m W 73d 59.382m",
        "40d 44m 28s, -73d 59m 23s",
        "40 degrees 44 minutes 28 seconds north, 73 degrees 59 minutes 23 seconds west",
        "geo:0,0?q=40.7411,-73.9897(Here)",
        "geo:0,0?q=40.7411,-73.9897(Gate 2, north side)",
        "geo:0,0?q=40.7411%2C-73.9897%28Here%29",
        "geo:0.0,0.0?z=17&q=40.7411,-73.9897",
        "geo:40.75,-73.95?q=40.7411,-73.9897",
        "geo:40.7411,-73.9897?q=cafe",
        "google.navigation:q=40.7411,-73.9897",
        "POINT(-73.9897 40.7411)",
        "point(-73.9897 40.7411)",
        "Point (-73.9897 40.7411)",
        "POINT Z (-73.9897 40.7411 12)",
        "MULTIPOINT ((-73.9897 40.7411))",
        "SRID=4326;POINT(-73.9897 40.7411)",
        '{"type":"Point","coordinates":[-73.9897,40.7411]}',
        "{'coordinates': (-73.9897, 40.7411, 3.0), 'type': 'Point'}",
        '{"type": "Feature", "bbox": [-73.9911, 40.7401, -73.9881, 40.7421], "properties": {"name": "A"},\n'
        ' "geometry": {"type": "Point", "coordinates": [\n  -73.9897,\n  40.7411\n ]}}',
        "87G8P2R6+C4",
        "87g8p2r6+c4",
        "18T 585300 4510508",
        "UTM zone 18N 585300mE 4510508mN",
        "18 T 0585300, 4510508",
        "585300.2 E, 4510508.4 N, 18T",
        "18T WL 85300 10508",
        "18TWL8530010508",
        "18twl 8530 1050",
        f"{OSM}/#map=18/40.7411/-73.9897",
        f"{OSM}/?mlat=40.7411&mlon=-73.9897#map=16/40.7380/-73.9850",
        f"{OSM}/?mlon=-73.9897&amp;mlat=40.7411&amp;zoom=12",
        f"{OSM}/?lat=40.7411&lon=-73.9897&zoom=17",
        f"{OSM}/directions?engine=foot&route=40.7223%2C-73.9873%3B40.7411%2C-73.9897#map=14/40.73/-73.99",
        f"{OSM}/export/embed.html?bbox=-74.0012,40.7301,-73.9701,40.7502&marker=40.7411,-73.9897",
        f"{GOOGLE}/@40.7411,-73.9897,17z",
        f"{GOOGLE}/place/Pin/@40.7452,-73.9981,15z/data=!4m6!3m5!8m2!3d40.7411!4d-73.9897",
        f"{GOOGLE}/place/B/@40.7452,-73.9981,15z/data=!8m2!3d40.7001!4d-73.9001!8m2!3d40.7411!4d-73.9897!16s",
        f"{GOOGLE}/place/40%C2%B044'28.0%22N+73%C2%B059'23.0%22W/@40.7452,-73.9981,15z",
        f"{GOOGLE}/search/40.7411,+-73.9897?entry=tts",
        f"{GOOGLE}/search/?api=1&query=40.7411%2C-73.9897",
        f"{GOOGLE}/search/?api=1&query=87G8P2R6%2BC4",
        f"{GOOGLE}/dir/40.7223,-73.9873/40.7411,-73.9897/@40.7317,-73.9950,14z",
        f"{GOOGLE}/dir/A/B/@40.7317,-73.9950,14z/data=!2m2!1d-73.9873!2d40.7223!1m5!2m2!1d-73.9897!2d40.7411",
        f"{GOOGLE}/dir/?api=1&origin=40.7223,-73.9873&destination=40.7411,-73.9897",
        f"{GOOGLE}/embed?pb=!1m18!1m12!1m3!1d3022.6!2d-73.9897!3d40.7411!2m3",
        "maps.google.co.uk/?ll=40.7452,-73.9981&q=loc:40.7411+-73.9897",
        "https://maps.google.com/?q=40.7411, -73.9897",
        "https://maps.google.com/maps?saddr=A&daddr=40.7223,-73.9873+to:40.7411,-73.9897",
        "https://plus.codes/87G8P2R6+C4",
        "https://maps.apple.com/?address=175%205th%20Ave,%2010010&ll=40.7411,-73.9897&q=Dropped%20Pin",
        "https://maps.apple.com/place?coordinate=40.7411%2C-73.9897&center=40.7452,-73.9981",
        "https://maps.apple.com/?saddr=40.7223,-73.9873&daddr=40.7411,-73.9897",
        "https://www.bing.com/maps?cp=40.7411%7E-73.9897&lvl=16.0",
        "https://www.bing.com/maps?cp=40.7452~-73.9981&sp=point.40.7411_-73.9897_Pin",
        "https://www.bing.com/maps?rtp=pos.40.7223_-73.9873_A~pos.40.7411_-73.9897_B&cp=40.7317~-73.9950",
        quote(f"{OSM}/?mlat=40.7411&mlon=-73.9897#map=16/40.7380/-73.9850", safe=""),
        "https://mail.example/?url=" + quote(f"{GOOGLE}?ll=40.7452,-73.9981&q=40.7411,-73.9897", safe=""),
        "https://tracker.example/van?at=40.7411%2C-73.9897",
    ],
)
def test_a_point_is_read_whole(typed):
    assert_reads(typed, FLATIRON)
    assert_reads(typed, FLATIRON, near=MIDTOWN)


@pytest.mark.parametrize(
    ("typed", "point"),
    [
        ("https://osm.org/go/0EEQjE--?m=", (51.5110, 0.0550)),
        ("56H LH 34900 52288", SYDNEY),
        ("56S 334900 6252288", SYDNEY),
        ("18S 485000 4422000", (39.9480, -75.1756)),
        ("4QFJ12346789", (21.4098, -157.9161)),
    ],
)
def test_codes_of_other_places(typed, point):
    assert_reads(typed, point, within_m=100)


def test_zone_18s_is_in_the_south_for_a_map_there():
    assert parse_point("18S 485000 4422000", near=Point(-50.3, -75.0)).lat == pytest.approx(-50.35, abs=0.01)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("https://maps.app.goo.gl/Ab3dEf9hJk", "never opened"),
        ("goo.gl/maps/Ab3dEf9hJk", "never opened"),
        (f"{OSM}/way/264768896", "never opened"),
        ("geo:0,0?q=some+words", "does not hold"),
        ("geo:0,0?q=12+34+Street", "does not hold"),
        (f"{GOOGLE}/dir/40.7223,-73.9873/Flatiron+Building/@40.7317,-73.9950,14z", "does not hold"),
        ("https://maps.apple.com/?saddr=40.7223,-73.9873&daddr=Flatiron", "does not hold"),
        ("geo:140.7411,-73.9897", "latitude 140"),
        ("P2R6+C4 New York", "full code"),
        ("XXG8P2R6+C4", "off the globe"),
        ("18C 585300 4510508", "zone 18C"),
        ("18T AL 85300 10508", "zone 18T"),
        ("SRID=3857;POINT(12.3456 45.6789)", "EPSG:3857"),
        ("POINT(585300.123 4510508.123)", "off the globe"),
        ('{"type":"LineString","coordinates":[[-73.9897,40.7411],[-73.9801,40.7501]]}', "single point"),
    ],
)
def test_what_holds_no_point_is_not_found_and_is_refused_as_a_start(typed, cause):
    assert find_points(f"at {typed} now") == []
    with pytest.raises(InputError, match=cause):
        parse_point(typed)


@pytest.mark.parametrize(
    "text",
    [
        *("18 W 23", "PH177", "5 AV", "B/H", "C+C", "W4+W5", "W23+W24", "station 2345+67", "1d 20m, 2d 10m"),
        *("4 E FT 100 200", "16 SEP 2024", "16SEP2024 1030", "18 W 212555 0100", "call +1 212 555 0100"),
        *("N/S W 23RD ST 100 FT W/O 7TH AVE", "MEETING POINT (1 2)", "St.Mark/2nd Ave", "geo: the shop"),
    ],
)
def test_addresses_and_agency_codes_are_no_point(text):
    assert find_points(text) == find_points(text, near=MIDTOWN) == []


@pytest.mark.parametrize("typed", ["P2R6+C4", "P2R6+C4 New York", "P2R6+C4, New York, NY 10010, USA"])
def test_a_short_plus_code_is_completed_from_the_map(typed):
    assert distance_m(parse_point(typed, near=MIDTOWN), FLATIRON) < 10
    assert find_points(typed, near=MIDTOWN) == [(0, 7, parse_point("87G8P2R6+C4"))]


@pytest.mark.parametrize("typed", ["P2R6+C4 200 m north", "north of P2R6+C4", "P2R6+C4 to P2R7+C4"])
def test_a_start_is_a_plus_code_and_no_more_than_its_locality(typed):
    with pytest.raises(InputError, match="not a point"):
        parse_point(typed, near=MIDTOWN)


@pytest.mark.parametrize(
    ("text", "near", "point"),
    [
        ("-73.9897, 40.7411", MIDTOWN, FLATIRON),
        ("[151.2153, -33.8568]", SYDNEY, SYDNEY),
        ("-73.9897, 40.7411", SYDNEY, (-73.9897, 40.7411)),
        ("lat -73.9897 lon 40.7411", MIDTOWN, (-73.9897, 40.7411)),
        ("45.1234, 45.4321", Point(45.43, 45.12), (45.1234, 45.4321)),
        ("the meeting point (40.7411 -73.9897)", None, FLATIRON),
        ("MEETING POINT (40.7411 -73.9897)", MIDTOWN, FLATIRON),
    ],
)
def test_a_bare_pair_is_longitude_first_if_only_that_is_near(text, near, point):
    assert [found for _, _, found in find_points(text, near=near)] == [point]


def test_every_way_in_completes_a_short_plus_code(demo_locator, tmp_path):
    code = openlocationcode.encode(60.1712, 24.9414)
    short = f"{code[4:]} Helsinki"
    expected = demo_locator.locate("the nearest cafe", parse_point(code))
    assert expected != demo_locator.locate("the nearest cafe")
    assert demo_locator.locate("the nearest cafe", short) == expected
    assert demo_locator.locate_many([("the nearest cafe", short)]) == [expected]
    options = ("--map", DEMO_MAP, "--format", "json")
    assert run("locate", "the nearest cafe", "--start", short, *options).json["lat"] == expected.lat
    assert run("describe", "--at", short, *options).json["text"] == demo_locator.describe(code).text
    (tmp_path / "in.csv").write_text(f"text,start\nthe nearest cafe,{short}\n")
    run("batch", tmp_path / "in.csv", "-o", tmp_path / "out.jsonl", "--map", DEMO_MAP)
    assert json.loads((tmp_path / "out.jsonl").read_text())["confidence"] == expected.confidence


def test_a_short_plus_code_of_another_town_is_not_put_on_this_map(demo_locator):
    code = openlocationcode.encode(60.1712, 24.9414)
    assert demo_locator.read_point(f"{code[4:]} 00100 Helsinki, Finland") == parse_point(code)
    with pytest.raises(InputError, match="in Chicago, which is not on this map"):
        demo_locator.read_point(f"{code[4:]} Chicago, IL")


def test_a_start_is_never_swapped():
    assert parse_point("-73.9897, 40.7411", near=MIDTOWN) == (-73.9897, 40.7411)


@seeded
@given(points)
def test_geometries_and_links_are_read_back(point):
    lat, lon = (f"{half:.6f}" for half in point)
    geometry = shapely.Point(float(lon), float(lat))
    for typed in (
        shapely.to_wkt(geometry, trim=False),
        json.dumps({"type": "Feature", "geometry": geometry.__geo_interface__}),
        f"geo:0,0?q={lat},{lon}(Here)",
        f"{OSM}/?mlat={lat}&mlon={lon}#map=5/1.234/5.678",
        f"{GOOGLE}/search/?api=1&query={quote(f'{lat},{lon}')}",
        f"https://www.bing.com/maps?cp={lat}~{lon}",
    ):
        assert_reads(typed, point, within_m=1)


@seeded
@given(points, st.floats(-0.4, 0.4))
def test_plus_codes_are_read_back(point, away_deg):
    code = openlocationcode.encode(*point, 11)
    near = Point(point.lat + away_deg, point.lon - away_deg)
    assert distance_m(parse_point(code), point) < 4
    assert distance_m(parse_point(code[4:], near=near), point) < 4


@seeded
@given(points)
def test_grid_references_are_read_back(point):
    east, north, zone, band = utm.from_latlon(*point)
    east, north = int(east), min(int(north), 9_999_999)
    assert_reads(f"{zone}{band} {east} {north:07}", point, near=point)
    column = "ABCDEFGHJKLMNPQRSTUVWXYZ"[(zone - 1) % 3 * 8 + east // 100_000 - 1]
    row = "ABCDEFGHJKLMNPQRSTUV"[(north // 100_000 + (zone + 1) % 2 * 5) % 20]
    assert_reads(f"{zone}{band} {column}{row} {east % 100_000:05} {north % 100_000:05}", point)


PIECES = (
    f"{GOOGLE} {OSM} geo: osm.org/go/ /dir/ /@ ?q= &daddr= #map= !3d !4d POINT( {{ }} ( ) [ , . + - % %2C ; "
    "/ type:Point coordinates:[ 0 40.7411 -73.9897 999 1e999 18T WL 585300 4510508 P2R6 C4 ſ İ ٣"
)


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from([*PIECES.split(), " "]), max_size=12).map("".join))
def test_any_jumble_gives_points_on_the_globe_or_one_line(text):
    found = [point for _, _, point in find_points(text, near=MIDTOWN)]
    try:
        found.append(parse_point(text, near=MIDTOWN))
    except InputError as error:
        assert "\n" not in str(error)
    assert all(abs(lat) <= 90 and abs(lon) <= 180 for lat, lon in found)
