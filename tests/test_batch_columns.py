"""Which cells of a row become its description and its start."""

import json
from datetime import time

import geopandas
import pandas
import pyproj
import pytest
import shapely
from commands import refusal, run

from rendezvous.answer import Answer
from rendezvous.batch.rows import locate_many
from rendezvous.locator import DEMO_MAP
from rendezvous.tables import read_table
from rendezvous.text.fields import ROLES, FieldText

START = (60.1712, 24.9414)
POINT = shapely.Point(START[::-1])
PROJECTED = shapely.Point(pyproj.Transformer.from_crs(4326, 3067).transform(*START))


def asked(row, **options):
    """The text and start that a row is located with, the same as a mapping and in a frame."""
    calls = []

    def locate(text, start, **options):
        fields = {role: options[role] for role in ROLES if role in options}
        calls.append((FieldText.from_fields(text, fields).text, start))
        return Answer("not_found")

    (answer,) = locate_many(locate, [row], **options)
    locate_many(locate, pandas.DataFrame([row]), **options)
    if not calls:
        return answer.message
    assert calls[0] == calls[1]
    return calls[0]


def batch(source, *options):
    target = source.with_name("out.jsonl")
    status, _, err = run("batch", source, "-o", target, "--map", DEMO_MAP, *options)
    assert status == 0, err
    return [row.values for row in read_table(target)], err


@pytest.mark.parametrize(
    ("row", "text"),
    [
        ({"Zip": 12345.0, "City": "Town", "Street": "Elm St", "No": 12}, "12 Elm St, Town, 12345"),
        ({"Address": "Elm St", "House Number": "12B", "Town": "Exton"}, "12B Elm St, Exton"),
        ({"Address": "12", "Street": "Elm St"}, "12 Elm St"),
        ({"Address": "12 Elm St", "House No": 12, "Street Name": "Elm St"}, "12 Elm St"),
        ({"Address": "5 Avenue", "Cross Street": "Oak St", "Borough": "Bronx"}, "5 Avenue & Oak St, Bronx"),
        ({"Address": "12 Elm St", "Cross Street": "Oak St"}, "12 Elm St & Oak St"),
        ({"Street": "Elm", "From Street": "Oak", "To Street": "Ash"}, "Elm, Oak & Ash"),
        ({"Street": "Elm St", "Cross Street": "NULL", "Street No": 0, "District": 9}, "Elm St"),
        ({"Site": "City Hall", "Address": "12 Elm St", "Notes": "works at Chase"}, "City Hall, 12 Elm St"),
        ({"Location": "Elm St", "Cross Street": "Oak St"}, "Elm St & Oak St"),
        ({"Location": "Gate 4", "Address": "12 Elm St"}, "Gate 4, 12 Elm St"),
        ({"Address": "1 Exton Rd, Exton 12345", "City": "EXTON", "Zip": 12345}, "1 Exton Rd, Exton 12345"),
        ({"Address": "1 Exton Rd", "City": "Exton"}, "1 Exton Rd, Exton"),
        ({"Number": 7, "Name": "Ann Smith", "Address": "Elm St"}, "Elm St"),
        ({"Number": 7, "Caller": "Ann", "Street": "Elm St"}, "Elm St"),
        ({"Description": "Pothole", "Address": "Elm St", "Cross Street": "Oak St"}, "Elm St & Oak St"),
        ({"Description": "the cafe", "Street": "Elm St", "Cross Street": ""}, "the cafe"),
        ({"Description": "", "Street": "Elm St", "Cross Street": ""}, "Elm St"),
        ({"Directions": "the cafe", "Street": "Elm St", "Cross Street": "Oak St"}, "the cafe"),
        ({"Description": "the cafe", "Street": "Elm St", "City": "Town"}, "the cafe, Town"),
    ],
)
def test_the_parts_of_an_address_are_joined(row, text):
    assert asked(row) == (text, None)


def test_an_area_alone_is_no_description():
    assert asked({"Address": "", "City": "Town"}) == "the description is empty"


@pytest.mark.parametrize(
    ("names", "text"),
    [
        ("Street", "Elm St"),
        (["b", "a"], "by the pier, the cafe"),
        (["Street", "Number"], "7 Elm St"),
        (["a", "Street", "Cross St"], "the cafe, Elm St & Oak St"),
    ],
)
def test_the_columns_that_are_named_are_joined(names, text):
    row = {"Number": 7, "a": "the cafe", "b": "by the pier", "Street": "Elm St", "Cross St": "Oak St"}
    assert asked(row, text_column=names) == (text, None)


def test_the_command_joins_columns_and_says_which(tmp_path, demo_locator):
    corner = demo_locator.locate("Bulevardi & Yrjönkatu")
    source = tmp_path / "in.csv"
    source.write_text(
        "Street,Cross Street,a,b\nBulevardi,Yrjönkatu,the pharmacy,north of Stockmann\n", "utf-8"
    )
    (row,), err = batch(source)
    assert (row["lat"], row["lon"]) == (corner.lat, corner.lon)
    assert "from 'Street' + 'Cross Street'" in err
    (again,), err = batch((tmp_path / "out.jsonl").rename(tmp_path / "first.jsonl"))
    assert (again["lat"], "'input_Street' + 'Cross Street'" in err) == (corner.lat, True)
    (row,), _ = batch(source, "--text-column=a", "--text-column=b")
    assert row["confidence"] == demo_locator.locate("the pharmacy, north of Stockmann").confidence


@pytest.mark.parametrize("cell", ["NA", "NULL", " n/a", "#N/A", "\\N", "None"])
def test_a_null_by_another_name_is_no_start(cell):
    assert asked({"text": "a", "lat": cell, "lon": cell}) == ("a", None)


def test_half_a_null_start_is_a_bad_row():
    assert asked({"text": "a", "lat": 60.17, "lon": "NULL"}) == "the start has no longitude"


@pytest.mark.parametrize("cell", ["08:30", "2026-03-04 08:30", "3/4/2026", "8 am", "0830", time(8, 30)])
def test_a_start_that_is_a_time_gives_way_to_the_position(cell):
    assert asked({"text": "a", "Start": cell}) == ("a", None)
    assert asked({"text": "a", "Start": cell, "lat": START[0], "lon": START[1]}) == ("a", START)
    assert "not a point" in asked({"text": "a", "Start": cell}, start_column="Start")


def test_a_column_of_times_is_passed_over_in_every_row(tmp_path, demo_locator):
    rows = [f"Espresso House,{cell},{START[0]},{START[1]}\n" for cell in ("08:30", "09:00", "", "noon")]
    (tmp_path / "in.csv").write_text("text,Start,lat,lon\n" + "".join(rows))
    found, err = batch(tmp_path / "in.csv")
    assert {row["confidence"] for row in found} == {demo_locator.locate("Espresso House", START).confidence}
    assert "starts from 'lat' and 'lon'" in err


@pytest.mark.parametrize(
    "cell",
    [
        "60:10:16.32N 24:56:29.04E",
        POINT.wkb_hex,
        "\\x" + POINT.wkb_hex.lower(),
        shapely.to_wkb(shapely.set_srid(PROJECTED, 3067), hex=True, include_srid=True),
        f"SRID=4326;{POINT.wkt}",
        f"SRID=3067;{PROJECTED.wkt}",
        shapely.MultiPoint([POINT]).wkt,
        shapely.to_geojson(POINT),
        json.dumps({"type": "Feature", "geometry": POINT.__geo_interface__}),
        json.dumps(PROJECTED.__geo_interface__ | {"crs": {"properties": {"name": "EPSG:3067"}}}),
    ],
)
def test_a_geometry_in_a_cell_of_text_is_a_start(cell):
    assert asked({"text": "a", "start": cell})[1] == pytest.approx(START)


@pytest.mark.parametrize("encoding", ["WKB", "geoarrow"])
@pytest.mark.parametrize("crs", [4326, 3067, 3857, 4123])
def test_geoparquet_brings_its_coordinate_system(tmp_path, crs, encoding):
    frame = geopandas.GeoDataFrame({"text": ["100 m north of you"]}, geometry=[POINT], crs=4326)
    frame.to_crs(crs).to_parquet(tmp_path / "in.parquet", geometry_encoding=encoding)
    (row,), _ = batch(tmp_path / "in.parquet")
    assert (row["lat"], row["lon"]) == pytest.approx((START[0] + 0.0009, START[1]), abs=3e-4)


@pytest.mark.parametrize("ending", [".parquet", ".csv"])
def test_projected_geoparquet_can_be_run_again(tmp_path, ending):
    frame = geopandas.GeoDataFrame({"text": ["100 m north of you"]}, geometry=[POINT], crs=4326)
    frame.to_crs(3067).to_parquet(tmp_path / "in.parquet")
    run("batch", tmp_path / "in.parquet", "-o", tmp_path / f"a{ending}", "--map", DEMO_MAP)
    (row,), _ = batch(tmp_path / f"a{ending}")
    assert (row["moved_m"], row["change"]) == (0, None)


def test_an_address_that_is_passed_over_is_named(tmp_path):
    (tmp_path / "in.csv").write_text("Description,Address\nKiasma,Bulevardi 5\n")
    assert "'Address' is not used" in batch(tmp_path / "in.csv")[1]
    assert "not used" not in batch(tmp_path / "in.csv", "--street-column", "Address")[1]


def test_a_table_whose_only_text_is_a_cell_of_data_is_refused(tmp_path):
    (tmp_path / "in.csv").write_text("Caller,Notes,Channel\nAnn,Ateneum,phone\nBob,Kiasma,text\n")
    error = refusal("batch", tmp_path / "in.csv", "-o", tmp_path / "out.csv", "--map", DEMO_MAP)
    assert "among 'Caller', 'Notes', 'Channel'" in error
