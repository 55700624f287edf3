import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rendezvous.errors import InputError
from rendezvous.points import find_points, parse_bounds, parse_point

PARK = (40.77, -73.97)
lats, lons = st.floats(-90, 90), st.floats(-180, 180)


@pytest.mark.parametrize(
    "typed",
    [
        "40.77,-73.97",
        " 40.77, -73.97\n",
        "40.77 -73.97",
        "40.77\t-73.97",
        "+40.77;−73.97",
        "(40.77, –73.97)",
        "[40.77, -73.97]",
        '"40.77, -73.97"',
        "@40.77,-73.97",
        "40,77; -73,97",
        "40,77, -73,97",
        "40.77°, -73.97°",
        "40.77° N, 73.97° W",
        "40.77N73.97W",
        "40.77 north, 73.97 west",
        "73.97°W 40.77°N",
        "N 40.77 W 73.97",
        "n40.77, w73.97",
        "40°46'12\"N 73°58'12\"W",
        "40° 46′ 12″ N, 73° 58′ 12″ W",
        "40º46’12”N 73º58’12”W",
        "40°46'12'' -73°58'12''",
        "40°46'12\", -73°58'12\"",
        "40 deg 46' 12.00\" N, 73 deg 58' 12.00\" W",
        "N 40° 46.200 W 073° 58.200",
        "40 46 12 N 73 58 12 W",
        "40:46:12N 73:58:12W",
        "geo:40.77,-73.97",
        "GEO:40.77,-73.97,12;u=35",
        "geo:40.77,-73.97?z=17",
        "geo:0,0?q=40.77,-73.97(Park)",
        "lat: 40.77, lon: -73.97",
        "Longitude -73.97 Latitude 40.77",
        '{"lat": 40.77, "lng": -73.97}',
        PARK,
        ["40.77", "−73.97"],
        np.array(PARK),
    ],
)
def test_a_point_is_read_however_it_is_pasted(typed):
    assert parse_point(typed) == pytest.approx(PARK)


@pytest.mark.parametrize(
    ("typed", "point"),
    [("40,77", (40, 77)), ("-0°30', -0°15'", (-0.5, -0.25)), ("33.87S 151.21E", (-33.87, 151.21))],
)
def test_signs_and_whole_degrees(typed, point):
    assert parse_point(typed) == pytest.approx(point)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("", "not a point"),
        ("40.77", "not a point"),
        ("the park", "not a point"),
        ("60,24,5", "three numbers"),
        ("nan,nan", "not a point"),
        ("40.77,-73.97,40.78,-73.96", "not a point"),
        ("1" * 10_000, "not a point"),
        ("151.21,-33.87", "swapped"),
        ("40,190", "longitude 190"),
        ("40N 73S", "two latitudes"),
        ("-40N 73W", "negative"),
        ("40°61'N 73°W", "below 60"),
        ((float("nan"), 0), "latitude nan"),
        ((0, float("inf")), "longitude inf"),
        ((1, 2, 3), "not a point"),
        ((None, 2), "not a point"),
        ((True, False), "not a point"),
        ({1: 2, 3: 4}, "not a point"),
        (7, "not a point"),
    ],
)
def test_a_bad_point_gets_one_short_line(typed, cause):
    with pytest.raises(InputError, match=cause) as caught:
        parse_point(typed)
    assert len(str(caught.value)) < 160


@given(lats, lons)
def test_a_printed_point_is_read_back(lat, lon):
    assert parse_point(f"{lat}, {lon}") == pytest.approx((lat, lon))
    typed = f"{lat:.5f}, {lon:.5f}"
    ((start, end, point),) = find_points(f"gate 4, {typed}, 2 blocks north")
    assert (start, end) == (8, 8 + len(typed))
    assert point == pytest.approx((lat, lon), abs=1e-5)


@settings(max_examples=300)
@given(st.text("0123456789.,-+°'\" NSEWe:geo", max_size=24))
def test_any_text_is_a_point_on_the_globe_or_is_refused(text):
    points = [point for _, _, point in find_points(text)]
    try:
        points.append(parse_point(text))
    except InputError as error:
        assert "\n" not in str(error)
    assert all(abs(lat) <= 90 and abs(lon) <= 180 for lat, lon in points)


@pytest.mark.parametrize(
    "typed",
    [
        "40.77, -73.97",
        "40.7700 −73.9700",
        "40.77°N 73.97°W",
        "40°46'12\"N 73°58'12\"W",
        "geo:40.77,-73.97;u=9",
        "lat 40.77 lon -73.97",
        "40.7700 N 73.9700 W",
        "N 40 46.20 W 73 58.20",
        "N 40°46'12\" W 73°58'12\"",
        "N 40°46'12'' W 73°58'12''",
        "40 46 12 N 73 58 12 W",
    ],
)
def test_a_point_is_found_inside_a_description(typed):
    text = f"I'm 200 m north of gate 2 {typed}. Bring 2, 3 bags"
    ((start, end, point),) = find_points(text)
    assert text[start:end] == typed
    assert point == pytest.approx(PARK)


@pytest.mark.parametrize(
    "text",
    [
        "3, 4 blocks",
        "1.5, 2.5 km",
        "1.125, 1.375 miles",
        "1,000, 2,000 steps",
        "open 10.30, 11.30 or 9.00-17.00",
        "coffee is 3.50, 4.50 with cake",
        "go 2 N, 3 W",
        "12 N 5 E Street",
        "W 81 N 5",
        "turn 45°, 90° at most",
        "call 212.555.0100, 212.555.0101",
        "at 95.12345, 200.12345",
    ],
)
def test_ordinary_numbers_are_no_point(text):
    assert find_points(text) == []


def test_a_box_is_longitude_first_and_may_span_the_antimeridian():
    assert parse_bounds("[−74.02, 40.7, -73.9, 40.8]") == (-74.02, 40.7, -73.9, 40.8)
    assert parse_bounds((179, -17, -179, -16)).width_deg == 2


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("1,2,3", "not a box"),
        ("a,b,c,d", "not a box"),
        ("nan,0,1,1", "off the globe"),
        ("0,100,1,101", "off the globe"),
        ("0,2,1,1", "empty"),
        ("25,60,24,61", "east before west"),
    ],
)
def test_a_bad_box_names_the_cause(typed, cause):
    with pytest.raises(InputError, match=cause):
        parse_bounds(typed)
