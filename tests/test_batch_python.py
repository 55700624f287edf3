"""`Locator.locate_many` on lists and DataFrames."""

import sys

import geopandas
import numpy as np
import pandas as pd
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from rendezvous.answer import Answer
from rendezvous.batch.rows import locate_many
from rendezvous.errors import InputError, MapError

TEXT, START = "Espresso House", (60.1712, 24.9414)


@pytest.fixture(scope="module")
def expected(demo_locator):
    answer = demo_locator.locate(TEXT, start=START)
    assert answer != demo_locator.locate(TEXT)
    return answer


def test_each_shape_of_row_gives_the_same_answer(demo_locator, expected):
    rows = [
        (TEXT, START),
        [TEXT, "60.1712, 24.9414"],
        (TEXT, np.array(START)),
        (TEXT, shapely.Point(START[::-1])),
        {"text": TEXT, "start": START},
        {"text": TEXT, "start": {"lon": START[1], "lat": START[0]}},
        {"text": TEXT, "geometry": {"type": "Point", "coordinates": START[::-1]}},
        {"text": TEXT, "geometry": shapely.Point(START[::-1]).wkb},
        {"Description": TEXT, "Start Lat": np.float64(START[0]), "Start Lon": "24,9414", 7: "other"},
        {"content": TEXT, "rvs_start_point": list(START)},
    ]
    assert demo_locator.locate_many(iter(rows)) == [expected] * len(rows)


def test_each_way_of_giving_no_start(demo_locator):
    rows = [TEXT, (TEXT, None), (TEXT, ""), (TEXT, [None, None]), {"text": TEXT, "lat": np.nan, "lon": None}]
    assert demo_locator.locate_many(rows) == [demo_locator.locate(TEXT)] * len(rows)


def test_a_bad_row_is_an_error_and_the_rest_go_on(demo_locator, expected):
    bad = [
        "",
        None,
        42,
        (TEXT, (0, 0)),
        (TEXT, (1, 2, 3)),
        (TEXT, shapely.box(0, 0, 1, 1)),
        (TEXT,),
        {"id": 1},
    ]
    *errors, last = demo_locator.locate_many([*bad, (TEXT, START)])
    assert [(answer.status, answer.lat, bool(answer.message)) for answer in errors] == [
        ("error", None, True)
    ] * len(bad)
    assert last == expected


cells = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.binary(max_size=4)
    | st.sampled_from(["", "6,1", "POINT (1", "1 2"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["text", "lat", "lon", "start", "coordinates", "x", "y"]), inner)
    ),
    max_leaves=6,
)


@given(
    rows=st.lists(cells | st.tuples(st.just(TEXT), cells), max_size=6),
    crs=st.sampled_from([None, 3067, 4258]),
)
def test_any_rows_give_as_many_answers(demo_locator, rows, crs):
    answers = demo_locator.locate_many(rows, start_crs=crs)
    assert len(answers) == len(rows)
    assert not any("fault" in (answer.message or "") for answer in answers)


def test_a_fault_in_one_row_spares_the_rest_but_a_fault_of_the_map_stops_all():
    def locate(text, **_):
        if text == "map":
            raise MapError("damaged")
        return Answer("not_found", confidence=0 / int(text))

    assert [answer.status for answer in locate_many(locate, ["0", "1"])] == ["error", "not_found"]
    with pytest.raises(MapError):
        locate_many(locate, ["map"])


@pytest.mark.parametrize(
    ("rows", "options", "cause"),
    [
        (TEXT, {}, "not one str"),
        ({"text": TEXT}, {}, "not one dict"),
        ([TEXT], {"radius_m": -1}, "radius"),
        (pd.DataFrame({"said": [TEXT]}), {}, "no column of descriptions"),
    ],
)
def test_what_spoils_every_row_is_raised(demo_locator, rows, options, cause):
    with pytest.raises(InputError, match=cause):
        demo_locator.locate_many(rows, **options)


def test_progress_is_reported(demo_locator):
    calls = []
    demo_locator.locate_many(["", TEXT], progress=lambda *call: calls.append(call))
    assert calls == [("Locating", 1, 2), ("Locating", 2, 2)]


@pytest.fixture
def frame():
    columns = {
        "id": ["007", "008", "009"],
        0: pd.array([1, None, 3], "Int64"),
        "Description": pd.array([TEXT, None, TEXT], "string"),
        "lat": pd.array([START[0], START[0], None], "Float64"),
        "lon": [START[1], START[1], np.nan],
    }
    return pd.DataFrame(columns, index=pd.Index(["b", "a", "b"], name="call"))


def test_a_dataframe_gives_a_geodataframe(demo_locator, expected, frame):
    before = frame.copy()
    result = demo_locator.locate_many(frame)
    pd.testing.assert_frame_equal(frame, before)
    kept = before.rename(columns={"lat": "input_lat", "lon": "input_lon"})
    pd.testing.assert_frame_equal(pd.DataFrame(result.iloc[:, :5]), kept)
    assert result.crs.to_epsg() == 4326
    assert list(result.geometry[:2]) == [shapely.Point(expected.lon, expected.lat), None]
    assert list(result["confidence"]) == [expected.confidence, 0, demo_locator.locate(TEXT).confidence]
    assert list(demo_locator.locate_many(frame[:0]).columns) == list(result.columns)


def test_without_geopandas_it_gives_a_dataframe(demo_locator, expected, frame, monkeypatch):
    monkeypatch.setitem(sys.modules, "geopandas", None)
    result = demo_locator.locate_many(frame)
    assert (type(result), result["lat"].iloc[0]) == (pd.DataFrame, expected.lat)


@pytest.mark.parametrize("name", ["geometry", "spot"])
def test_the_points_of_a_geodataframe_are_starts_in_its_own_system(demo_locator, expected, name):
    points = geopandas.GeoSeries([shapely.Point(START[::-1]), None], crs=4326).to_crs(3067)
    result = demo_locator.locate_many(geopandas.GeoDataFrame({"text": TEXT, name: points}, geometry=name))
    assert list(result["confidence"]) == [expected.confidence, demo_locator.locate(TEXT).confidence]
    assert result.geometry[0] == shapely.Point(expected.lon, expected.lat)
    assert result.iloc[:, 1].crs.to_epsg() == 3067
