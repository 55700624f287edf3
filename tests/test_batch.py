"""`rendezvous batch`: a file of rows to a file of answers."""

import csv
import json

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pyogrio
import pyproj
import pytest
from commands import refusal, run

from rendezvous.locator import DEMO_MAP
from rendezvous.tables import read_table, write_table

START = (60.1712, 24.9414)
CALLS = [
    {"id": "007", "text": "Ateneum", "start_lat": START[0], "start_lon": START[1]},
    {"id": "008", "text": "Savoy Theatre", "start_lat": None, "start_lon": None},
    {"id": "009", "text": " ", "start_lat": START[0], "start_lon": START[1]},
    {"id": "010", "text": "Ateneum", "start_lat": START[1], "start_lon": START[0]},
    {"id": "011", "text": "Espresso House", "start_lat": START[0], "start_lon": START[1]},
]
TYPES = {"id": str, "text": str, "start_lat": float, "start_lon": float}
READABLE = [".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".parquet"]


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RENDEZVOUS_MAP", str(DEMO_MAP))


@pytest.fixture
def batch(tmp_path):
    """Run on the given text, and return the rows written and standard error."""

    def batch(content, *options, source="in.csv", target="out.jsonl"):
        if content is not None:
            (tmp_path / source).write_bytes(content.encode())
        status, out, err = run("batch", source, "-o", target, *options)
        assert (status, out) == (0, ""), err
        return [row.values for row in read_table(target)], err

    return batch


def as_json(answer):
    return json.loads(json.dumps(answer.to_dict()))


@pytest.mark.parametrize("ending", READABLE)
def test_every_format_is_read_and_gives_the_librarys_answers(tmp_path, batch, demo_locator, ending):
    write_table(tmp_path / f"in{ending}", TYPES, CALLS)
    rows, err = batch(None, source=f"in{ending}")
    assert [row["id"] for row in rows] == [call["id"] for call in CALLS]
    for index, start in [(0, START), (1, None), (4, START)]:
        assert as_json(demo_locator.locate(CALLS[index]["text"], start=start)).items() <= rows[index].items()
    assert [(row["status"], row["lat"]) for row in rows[2:4]] == [("error", None)] * 2
    assert "empty" in rows[2]["message"]
    assert "swapped" in rows[3]["message"]
    assert "wrote 5 rows" in err
    assert "0 not_found, 2 error" in err
    assert sorted(path.name for path in tmp_path.iterdir()) == [f"in{ending}", "out.jsonl"]


@pytest.mark.parametrize("ending", [".csv", ".tsv", ".xlsx", ".parquet", ".geojson"])
def test_tables_get_plain_columns(tmp_path, demo_locator, ending):
    write_table(tmp_path / "in.csv", TYPES, CALLS)
    assert run("batch", "in.csv", "-o", f"out{ending}").status == 0
    answer = demo_locator.locate("Espresso House", start=START)
    if ending == ".geojson":
        rows = pyogrio.read_dataframe("out.geojson").to_dict("records")
        assert (rows[4]["geometry"].y, rows[4]["geometry"].x, rows[2]["geometry"]) == (
            answer.lat,
            answer.lon,
            None,
        )
    else:
        rows = [row.values for row in read_table(f"out{ending}")]
    row, runner_up = rows[4], answer.alternatives[0]
    assert list(row)[:5] == [*TYPES, "status"]
    assert (row["id"], row["place_label"], row["osm_id"]) == ("011", "Espresso House", answer.place.osm_id)
    assert row["evidence"].startswith("Espresso House: ")
    numbers = [float(row[name]) for name in ("lat", "lon", "confidence", "runner_up_lat", "runner_up_lon")]
    assert numbers == [answer.lat, answer.lon, answer.confidence, runner_up.lat, runner_up.lon]


X, Y = (round(n, 3) for n in pyproj.Transformer.from_crs(4326, 3067).transform(*START))


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("\ufeffCalls;;\n\nDescription;Start Lat;Start Lon\n;;\n@;60,1712;24,9414\n", []),
        ("LONGITUDE,Latitude (deg),Text\n24.9414,60.1712,@\n", []),
        ('text,"lat, lon"\n@,"60.1712, 24.9414"\n', []),
        ('content,rvs_start_point,lat,lon\n@,"[60.1712, 24.9414]",1,2\n', []),
        ("text,lat,lon\n@,60.1712° N,24.9414° E\n", []),
        ("text,WKT\n@,POINT (24.9414 60.1712)\n", []),
        ("text,X,Y\n@,24.9414,60.1712\n", []),
        (
            "Calls\ntext,said,a,b\nno,@,60.1712,24.9414\n",
            ["--text-column=Said", "--lat-column=A", "--lon-column=b"],
        ),
        ("text,lat,lon,at\n@,1,2,60.1712 24.9414\n", ["--start-column=at"]),
        (f"text,lat,lon,Easting,Northing\n@,1,2,{X},{Y}\n", ["--start-crs=EPSG:3067"]),
        (f"text;e;n\n@;{X};{Y}\n".replace(".", ","), ["--start-crs=3067", "--x-column=e", "--y-column=n"]),
        (f'text,start\n@,"{X}, {Y}"\n', ["--start-crs=EPSG:3067"]),
        ('text,start\n@,"60.1712, 24.9414"\n', ["--start-crs=EPSG:4326"]),
    ],
)
def test_the_start_is_found(batch, demo_locator, content, options):
    (row,), _ = batch(content.replace("@", "Espresso House"), *options)
    expected = as_json(demo_locator.locate("Espresso House", start=START))
    assert expected != as_json(demo_locator.locate("Espresso House"))
    assert {name: row[name] for name in expected} == expected


@pytest.mark.parametrize(
    ("content", "options"), [("text,x\nAteneum,3\n", []), ("text,lat\nAteneum,3\n", ["--no-start"])]
)
def test_no_start_is_said_plainly(batch, demo_locator, content, options):
    (row,), err = batch(content, *options)
    assert row["lat"] == demo_locator.locate("Ateneum").lat
    assert "no starts" in err


def test_options_reach_each_row(batch, demo_locator):
    (row, free), _ = batch(
        "text,start\nEspresso House,60.1712 24.9414\nAteneum,\n", "--radius=400", "--top=1"
    )
    assert free["lat"] == demo_locator.locate("Ateneum").lat
    assert as_json(demo_locator.locate("Espresso House", START, radius_m=400, top=1)).items() <= row.items()


def test_bad_lines_are_rows_and_other_values_come_out_as_they_went_in(batch):
    kept = {"content": "Ateneum", "rvs_start_point": list(START), "landmarks": {"a": [1, None]}, "key": 2**70}
    bad = {
        '{"text": "cut': "line 2 is not JSON",
        '{"id": 1}': "no 'text'",
        '{"text": 42}': "not text",
        '{"text": "Ateneum", "start_lat": 60.17}': "no longitude",
        '{"text": "Ateneum", "start": "the pier"}': "not a point",
        '{"text": "Ateneum", "start_lat": true, "start_lon": 24.94}': "not a point",
        f'{{"text": "Ateneum", "x": {X}, "y": {Y}}}': "--start-crs",
        json.dumps({"text": "a" * 5001}): "5,000",
    }
    rows, err = batch(
        "\n".join([json.dumps(kept), *bad, '{"text": "Ateneum", "start_lon": null}']), source="in.json"
    )
    assert kept.items() <= rows[0].items()
    assert [row["status"] == "error" for row in rows] == [False, *[True] * len(bad), False]
    assert [
        cause for cause, row in zip(bad.values(), rows[1:], strict=False) if cause not in row["message"]
    ] == []
    assert "first bad row: line 2 is not JSON" in err


def test_clashing_columns_get_a_prefix(batch):
    (row,), _ = batch(
        "text,Status,lat,lon,place,input_place\nAteneum,open,60.1712,24.9414,a,b\n", target="out.csv"
    )
    assert list(row.items())[1:6] == [
        ("input_Status", "open"),
        ("input_lat", "60.1712"),
        ("input_lon", "24.9414"),
        ("input_input_place", "a"),
        ("input_place", "b"),
    ]


@pytest.mark.parametrize(
    "content", ["text\nEspresso House\n", "text,lat,lon\nEspresso House,60.1712,24.9414\n"]
)
def test_an_earlier_answer_is_not_taken_for_a_start(batch, content):
    (first,), _ = batch(content, target="first.csv")
    (second,), _ = batch(None, source="first.csv", target="second.csv")
    assert (second["lat"], second["confidence"]) == (first["lat"], first["confidence"])


def test_no_formula_is_written_from_the_input_or_the_answer(tmp_path):
    (tmp_path / "in.csv").write_text("text,=note,balance\n=Ateneum,@SUM(A1),-007\n")
    assert (
        run("batch", "in.csv", "-o", "out.csv").status == run("batch", "in.csv", "-o", "out.xlsx").status == 0
    )
    header, row = csv.reader((tmp_path / "out.csv").read_text("utf-8").splitlines())
    assert (header[1], row[:3]) == ("'=note", ["'=Ateneum", "'@SUM(A1)", "-007"])
    cells = openpyxl.load_workbook("out.xlsx").active[2][:3]
    assert [(cell.value, cell.data_type) for cell in cells] == [
        ("=Ateneum", "s"),
        ("@SUM(A1)", "s"),
        ("-007", "s"),
    ]


def test_parquet_keeps_its_types_beside_the_answers():
    pq.write_table(
        pa.table({"n": pa.array([7], pa.int8()), "text": [None], "start": [list(START)]}), "in.parquet"
    )
    assert run("batch", "in.parquet", "-o", "out.parquet").status == 0
    schema = pq.read_schema("out.parquet")
    assert [schema.field(name).type for name in ("n", "lat", "street")] == [
        pa.int8(),
        pa.float64(),
        pa.string(),
    ]


@pytest.mark.parametrize(
    ("source", "content"), [("in.csv", "text,id\n"), ("in.jsonl", ""), ("in.json", "[]")]
)
def test_no_rows_give_no_rows(batch, source, content):
    rows, err = batch(content, source=source, target="out.parquet")
    assert (rows, "wrote 0 rows" in err) == ([], True)


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("id,said\n1,Ateneum\n", [], "among 'id', 'said': name it with --text-column"),
        ("Text,TEXT\na,b\n", [], "'Text', 'TEXT'"),
        ("text,start_lat\na,1\n", [], "'start_lat' has no longitude"),
        ("text\na\n", ["--start-column=at"], "no column 'at'"),
        ("text\na\n", ["--lat-column=a"], "together"),
        ("text\na\n", ["--start-column=a", "--no-start"], "only one of"),
        ("text\na\n", ["--start-crs=EPSG:0"], "not a coordinate system"),
        ("text\na\n", ["--start-crs=EPSG:3067"], "--x-column"),
        ("text\na\n", ["--radius=nan"], "radius"),
        ("text\na\n", ["--workers=0"], "--workers"),
        ("text\na\n", ["--map=absent.rvmap"], "absent.rvmap"),
        ("text\na\n", ["-o", "out.shp"], ".geojson"),
        ("text\na\n", ["-o", "absent/out.csv"], "no folder"),
        ("text\na\n", ["-o", "./in.csv"], "it is the input"),
        ("text\ncafé\n", [], "--encoding"),
    ],
)
def test_a_refusal_names_the_cause_and_touches_nothing(tmp_path, content, options, cause):
    before = {"in.csv": content.encode("cp1252"), "out.csv": b"earlier"}
    for name, data in before.items():
        (tmp_path / name).write_bytes(data)
    assert cause in refusal("batch", "in.csv", "-o", "out.csv", *options)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == before
