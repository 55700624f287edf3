"""What is written comes back the same, here and in other programs, and never runs as a formula."""

import csv
import json
from datetime import UTC, date, datetime
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pyogrio
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rendezvous.errors import InputError
from rendezvous.tables import check_writable, read_table, write_table

FORMULAS = [
    "=1+1",
    "+1-555-0100",
    "-2+3",
    "@SUM(A1)",
    "\t=1",
    "\r=1",
    " =1",
    "＝1",
    '=HYPERLINK("x")',
    "-1 -2",
]
NOT_FORMULAS = ["007", "-73.97", "-73,97", "+3580100", "-33.87, 151.21", "-1e-5", "-", "a=b", "1/2"]

texts = st.text(st.sampled_from(" ,;|\"'\t\r\n\x00\x1f_<&\u2028") | st.characters(codec="utf-8"), max_size=12)
numbers = st.integers(-(10**14), 10**14) | st.floats(-1e9, 1e9, allow_nan=False).map(lambda n: round(n, 5))
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=5,
)


def round_trip(path, types, records):
    write_table(path, types, iter(records))
    return [row.values for row in read_table(path, expect=["id"])]


def convert(source, target):
    table = read_table(source)
    write_table(target, table.types, (row.values for row in table))
    return target


@pytest.mark.parametrize("ending", [".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".parquet"])
@given(cells=st.lists(st.tuples(texts, texts), max_size=4))
def test_any_text_comes_back(tmp_path_factory, ending, cells):
    records = [{"id": f"{n:03}", "a": f"x{a}", "b": f"y{b}"} for n, (a, b) in enumerate(cells)]
    path = tmp_path_factory.getbasetemp() / f"text{ending}"
    assert round_trip(path, {"id": str, "a": str, "b": str}, records) == records


@pytest.mark.parametrize("ending", [".xlsx", ".json", ".parquet"])
@given(cells=st.lists(st.tuples(numbers | st.none(), st.booleans()), max_size=4))
def test_numbers_and_nulls_come_back(tmp_path_factory, ending, cells):
    records = [{"id": n, "number": number, "flag": flag} for n, (number, flag) in enumerate(cells)]
    path = tmp_path_factory.getbasetemp() / f"numbers{ending}"
    assert round_trip(path, {"id": int, "number": float, "flag": bool}, records) == records


@pytest.mark.parametrize("ending", [".json", ".jsonl"])
@given(records=st.lists(st.dictionaries(texts, json_values, max_size=3), max_size=4))
def test_any_json_comes_back(tmp_path_factory, ending, records):
    assert round_trip(tmp_path_factory.getbasetemp() / f"any{ending}", {}, records) == records


@pytest.mark.parametrize("ending", [".csv", ".xlsx", ".parquet"])
@given(cells=st.lists(json_values, min_size=1, max_size=4))
def test_any_mixture_of_json_fits_a_column(tmp_path_factory, ending, cells):
    source = tmp_path_factory.getbasetemp() / "mixed.jsonl"
    source.write_text("\n".join(json.dumps({"id": n, "cell": cell}) for n, cell in enumerate(cells)))
    rows = read_table(convert(source, source.with_suffix(ending)), expect=["id"])
    assert [int(row.values["id"]) for row in rows] == list(range(len(cells)))


@pytest.mark.parametrize(("ending", "separator"), [(".csv", ","), (".tsv", "\t")])
def test_text_files_hold_no_formula_and_change_nothing_else(tmp_path, ending, separator):
    path = tmp_path / f"a{ending}"
    write_table(path, {"=name": str}, [{"=name": text} for text in FORMULAS + NOT_FORMULAS])
    with path.open(newline="", encoding="utf-8") as file:
        cells = [cell for (cell,) in csv.reader(file, delimiter=separator)]
    assert cells == [f"'{text}" for text in ["=name", *FORMULAS]] + NOT_FORMULAS


def test_a_workbook_stores_text_as_text(tmp_path):
    given = [*FORMULAS, *NOT_FORMULAS, "#N/A", "_x000D_"]
    records = [{"id": text, "=name": text} for text in given]
    assert round_trip(tmp_path / "a.xlsx", {"id": str, "=name": str}, records) == records
    sheet = openpyxl.load_workbook(tmp_path / "a.xlsx").active
    assert {cell.data_type for row in sheet for cell in row} == {"s"}


def test_what_excel_would_round_or_refuse_is_written_as_text(tmp_path):
    record = {
        "id": 2**60,
        "zoned": datetime(2024, 2, 1, tzinfo=UTC),
        "old": date(1850, 1, 1),
        "long": "x" * 40_000,
    }
    assert round_trip(tmp_path / "a.xlsx", dict.fromkeys(record, str), [record]) == [
        {
            "id": str(2**60),
            "zoned": "2024-02-01T00:00:00+00:00",
            "old": "1850-01-01",
            "long": "x" * 32_766 + "…",
        }
    ]


def test_a_workbook_is_refused_more_rows_than_it_holds(tmp_path):
    check_writable(tmp_path / "a.csv", 1_048_576)
    with pytest.raises(InputError, match="can hold 1,048,575 rows"):
        check_writable(tmp_path / "a.xlsx", 1_048_576)


def test_parquet_keeps_its_types(tmp_path):
    original = pa.table(
        {
            "small": pa.array([1, None], pa.int8()),
            "price": [Decimal("1.10"), None],
            "when": pa.array([1_700_000_000_000, None], pa.timestamp("ms", "Europe/Helsinki")),
            "kind": pa.array(["a", "b"]).dictionary_encode(),
            "nested": [{"at": [1.5, 2.5]}, None],
            "blob": [b"\x00\xff", None],
            "nothing": pa.nulls(2),
        }
    )
    pq.write_table(original, tmp_path / "a.parquet")
    assert pq.read_table(convert(tmp_path / "a.parquet", tmp_path / "b.parquet")).equals(original)
    first = json.loads(convert(tmp_path / "a.parquet", tmp_path / "b.json").read_text())[0]
    assert (first["price"], first["when"], first["blob"]) == ("1.10", "2023-11-15T00:13:20+02:00", "00ff")


def test_a_parquet_column_takes_the_type_that_fits_every_row(tmp_path):
    rows = [{"n": 1, "late": 1, "big": 1, "wide": 2**60}] * 6000 + [
        {"n": 1.5, "late": "007", "big": 2**70, "new": True}
    ]
    (tmp_path / "a.json").write_text(json.dumps(rows))
    table = pq.read_table(convert(tmp_path / "a.json", tmp_path / "a.parquet"))
    assert table.slice(5999).to_pylist() == [
        {"n": 1.0, "late": "1", "big": "1", "wide": 2**60, "new": None},
        {"n": 1.5, "late": "007", "big": str(2**70), "wide": None, "new": True},
    ]


@pytest.mark.parametrize("ending", [".csv", ".xlsx", ".jsonl", ".parquet"])
def test_nan_and_half_an_emoji_do_not_stop_a_writer(tmp_path, ending):
    (tmp_path / "in.json").write_text('{"text": "cut \\ud83d", "\\ud83d": 1, "n": NaN}')
    target = convert(tmp_path / "in.json", tmp_path / f"out{ending}")
    assert next(iter(read_table(target))).values["text"] in ("cut \ud83d", "cut \\ud83d")
    assert b"NaN" not in target.read_bytes()


@pytest.mark.filterwarnings("error")
def test_gdal_reads_the_geojson(tmp_path):
    records = [
        {"id": 5, "code": "007", "lat": 60.17, "lon": 24.94},
        {"id": 5, "code": "Töölö", "lat": None, "lon": None},
    ]
    write_table(tmp_path / "a.geojson", {"id": int, "code": str, "lat": float, "lon": float}, records)
    layer = pyogrio.read_dataframe(tmp_path / "a.geojson")
    assert layer.crs.to_epsg() == 4326
    assert (list(layer["id"]), list(layer["code"])) == ([5, 5], ["007", "Töölö"])
    assert [point and (point.x, point.y) for point in layer.geometry] == [(24.94, 60.17), None]
