"""`rendezvous batch` on its own output: corrections stay, and changes are marked."""

import json

import geopandas
import openpyxl
import pandas
import pytest
import shapely
from commands import refusal, run
from servers import DRAWING, PLACES
from towns import draw_town

from rendezvous import Locator
from rendezvous.geo import distance_m
from rendezvous.tables import read_table, write_table

CALLS = (
    "id,text,status,city\n1,Quillon Library,open,\n2,Brewmont,open,\n3,Zentro Bank,shut,\n4,Xyzzy Plugh,,\n"
)
FORMATS = [".csv", ".xlsx", ".jsonl", ".parquet", ".geojson", ".gpkg"]
SPOT = (47.9991, 11.0033)


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch, town):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RENDEZVOUS_MAP", str(town.path))
    (tmp_path / "calls.csv").write_text(CALLS)


def batch(source, target, *options):
    status, _, err = run("batch", source, "-o", target, *options)
    assert status == 0, err
    return [row.values for row in read_table(target)], err


def edit(name, changes):
    table = read_table(name)
    rows = [row.values | changes.get(number, {}) for number, row in enumerate(table)]
    write_table(table.path, table.types, rows)


def position(row):
    return float(row["lat"]), float(row["lon"])


@pytest.mark.parametrize("ending", FORMATS)
def test_a_run_on_its_own_output_changes_nothing_and_adds_its_columns_once(ending):
    first, _ = batch("calls.csv", f"a{ending}")
    second, err = batch(f"a{ending}", f"b{ending}")
    assert all(before.items() <= after.items() for before, after in zip(first, second, strict=True))
    assert "0 moved over 100 m and 0 changed status" in err
    assert batch(f"b{ending}", f"c{ending}")[0] == second
    assert [name for name in second[0] if name.startswith("input_")] == ["input_status"] + ["input_city"] * (
        ending == ".jsonl"
    )


@pytest.mark.parametrize("ending", FORMATS)
def test_corrections_pass_through_every_format(ending):
    batch("calls.csv", "a.csv")
    edit("a.csv", {0: {"lat": SPOT[0], "lon": SPOT[1]}, 1: {"status": "Checked"}, 2: {"lat": "", "lon": ""}})
    kept = next(row.values for row in read_table("a.csv") if row.values["id"] == "2")
    assert "edited by hand, and are now checked: 2" in batch("a.csv", f"b{ending}")[1]
    rows, _ = batch(f"b{ending}", "c.csv")
    assert [row["status"] for row in rows] == ["checked"] * 3 + ["not_found"]
    assert (position(rows[0]), position(rows[1]), rows[2]["lat"]) == (SPOT, position(kept), "")
    assert (rows[1]["confidence"], rows[1]["place_label"]) == (kept["confidence"], "Brewmont")
    assert "Brewmont" in kept["runner_up_label"]


@pytest.mark.parametrize(("name", "crs"), [("a.gpkg", 4326), ("a.gpkg", 3857), ("a.geojson", 3857)])
def test_a_point_that_is_dragged_in_a_gis_is_a_correction(name, crs):
    batch("calls.csv", name)
    layer = geopandas.read_file(name)
    layer.loc[[1, 3], "geometry"] = shapely.Point(SPOT[::-1])
    layer.to_crs(crs).to_file(name)
    rows, _ = batch(name, "b.csv")
    assert [row["status"] for row in rows] == ["located", "checked", "located", "checked"]
    assert distance_m(position(rows[1]), SPOT) < 0.1


def test_typing_in_a_workbook_is_a_correction_but_rounding_is_not():
    batch("calls.csv", "a.xlsx")
    book = openpyxl.load_workbook("a.xlsx")
    sheet = book.active
    assert (sheet["F1"].value, sheet["G1"].value) == ("lat", "lon")
    sheet["F2"], sheet["G2"] = round(sheet["F2"].value, 4), round(sheet["G2"].value, 4)
    sheet["F5"] = f"{SPOT[0]}, {SPOT[1]}"
    book.save("a.xlsx")
    rows, _ = batch("a.xlsx", "b.xlsx")
    assert (rows[0]["status"], rows[3]["status"], position(rows[3])) == ("located", "checked", SPOT)
    sheet["F3"] = "by the gate"
    book.save("a.xlsx")
    status, _, err = run("batch", "a.xlsx", "-o", "c.xlsx")
    assert status == 2 and "row 3: its position ('by the gate'" in err


def test_what_a_newer_map_changes_is_counted_and_marked(tmp_path):
    before, _ = batch("calls.csv", "a.csv")
    places = {name: tags for name, tags in PLACES.items() if name not in "lde"} | {"e": PLACES["l"]}
    newer = draw_town(tmp_path / "newer.osm", DRAWING, places)
    rows, err = batch("a.csv", "b.csv", "--map", newer.path)
    assert rows[0]["change"] == "moved" and "status" in rows[1]["change"] and not rows[2]["change"]
    assert float(rows[0]["moved_m"]) == pytest.approx(distance_m(position(before[0]), newer.at("e")), abs=1)
    assert (rows[0]["previous_lat"], rows[1]["previous_status"]) == (before[0]["lat"], "ambiguous")
    assert f"{sum('moved' in row['change'] for row in rows)} moved over 100 m and 1 changed status" in err


def test_an_output_with_corrections_is_replaced_only_by_one_that_has_them():
    batch("calls.csv", "a.csv")
    batch("calls.csv", "a.csv")
    edit("a.csv", {1: {"lat": SPOT[0], "lon": SPOT[1]}})
    assert "1 checked or edited row that this would lose" in refusal("batch", "calls.csv", "-o", "a.csv")
    assert batch("a.csv", "b.csv")[0] == batch("a.csv", "b.csv")[0]


def test_corrections_outlast_a_deleted_column_and_renamed_ones_are_refused():
    batch("calls.csv", "a.csv")
    edit("a.csv", {1: {"lat": SPOT[0], "lon": SPOT[1]}})
    frame = pandas.read_csv("a.csv", dtype=str)
    frame.drop(columns=["confidence", "radius_m", "evidence"]).to_csv("fewer.csv", index=False)
    assert position(batch("fewer.csv", "b.csv")[0][1]) == SPOT
    frame.rename(columns=str.upper).to_csv("upper.csv", index=False)
    assert "corrections would be lost" in refusal("batch", "upper.csv", "-o", "c.csv")


def test_a_row_that_could_not_be_read_is_not_located_on_half_its_text(tmp_path):
    (tmp_path / "calls.csv").write_text("text,id\nZentro Bank, or rather the library,1\nZentro Bank,2\n")
    batch("calls.csv", "a.csv")
    rows, _ = batch("a.csv", "b.csv")
    assert (rows[0]["status"], rows[0]["reason"]) == ("error", "unreadable_row")
    assert rows[1]["precision"] == "place"


def test_a_column_of_the_users_in_a_table_of_release_0_1_is_kept(tmp_path):
    (tmp_path / "old.csv").write_text(
        "text,reason,status,lat,lon,confidence,radius_m\nZentro Bank,noise,located,48,11,0.9,20\n"
    )
    (row,), _ = batch("old.csv", "new.csv")
    assert (row["input_reason"], row["place_label"], row["change"]) == ("noise", "Zentro Bank", "moved")


@pytest.mark.parametrize("ending", [".geojson", ".gpkg"])
def test_a_layers_points_are_starts_in_every_run(town, ending):
    starts = [shapely.Point(town.at(letter)[::-1]) for letter in "ce"]
    layer = geopandas.GeoDataFrame({"text": ["Brewmont"] * 2}, geometry=starts, crs=4326)
    layer.to_crs(3857 if ending == ".gpkg" else 4326).to_file(f"in{ending}")
    rows, _ = batch(f"in{ending}", "a.jsonl", "--radius", "50")
    assert [distance_m(position(row), town.at(at)) < 5 for row, at in zip(rows, "ce", strict=True)] == [
        True
    ] * 2
    batch(f"in{ending}", f"a{ending}", "--radius", "50")
    again, _ = batch(f"a{ending}", "b.jsonl", "--radius", "50")
    assert [*map(position, again)] == [*map(position, rows)]


@pytest.mark.parametrize("dump", [{}, {"indent": 2}, {"sort_keys": True}])
def test_geojson_is_read_however_it_is_laid_out(tmp_path, dump):
    features = [{"type": "Feature", "geometry": None, "properties": {"text": "é" * 40_000}}] * 3
    (tmp_path / "a.geojson").write_text(
        json.dumps({"type": "FeatureCollection", "features": features}, **dump)
    )
    assert [row.values for row in read_table("a.geojson")] == [{"text": "é" * 40_000, "geometry": None}] * 3


def test_a_data_frame_keeps_its_corrections(town):
    locator = Locator.from_file(town.path)
    frame = locator.locate_many(pandas.read_csv("calls.csv"))
    frame.loc[1, ["lat", "lon"]] = SPOT
    again = locator.locate_many(frame)
    assert list(again["status"]) == ["located", "checked", "located", "not_found"]
    assert (again.geometry[1].y, [name for name in again if "input_" in name]) == (SPOT[0], ["input_status"])


def test_a_correction_off_the_map_is_kept_and_pointed_out():
    batch("calls.csv", "a.csv")
    edit("a.csv", {0: {"lat": SPOT[0], "lon": SPOT[1]}, 1: {"lat": SPOT[1], "lon": SPOT[0]}})
    rows, err = batch("a.csv", "b.csv")
    assert position(rows[1]) == SPOT[::-1]
    assert "off the map in 1 of the checked rows, such as line 3" in err
