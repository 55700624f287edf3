"""Files as people save them give the rows of a clean file, or one line that names the cause."""

import json
import re
import zipfile
from datetime import date, datetime

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rendezvous.errors import InputError
from rendezvous.tables import find_column, parse_number, read_table

ROWS = [
    {"id": "007", "text": "the café, by the park", "lat": "60.1"},
    {"id": "8", "text": "Gate 4", "lat": ""},
]
CLEAN = 'id,text,lat\n007,"the café, by the park",60.1\n8,Gate 4,\n'


@pytest.fixture
def read(tmp_path):
    def read(name, content, **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, **{"expect": ["text"]} | options)

    return read


def values(table):
    return [row.values for row in table]


def save_workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def edit_sheet_xml(path, pattern, replacement):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    parts["xl/worksheets/sheet1.xml"], count = re.subn(
        pattern, replacement, parts["xl/worksheets/sheet1.xml"]
    )
    assert count == 1
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in parts.items():
            archive.writestr(name, text)


@pytest.mark.parametrize("expect", [["text"], []])
@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n ,,\n"),
        "Calls of March\n\n" + CLEAN,
        'The "March calls,,\nText,every call\n' + CLEAN,
        "sep=;\nid;text;lat\n007;the café, by the park;60.1\n8;Gate 4;\n",
        "id\ttext\tlat\n007\tthe café, by the park\t60.1\n8\tGate 4\n",
        'id, text, lat\n007, "the café, by the park", 60.1\n8, Gate 4, \n',
        ',id ,text ,lat ,\n,007,"the café, by the park",60.1,\n,8,Gate 4,,',
    ],
)
def test_ways_of_saving_csv_give_the_same_rows(read, content, expect):
    table = read("calls.CSV", content, expect=expect)
    assert (table.columns, table.row_count, values(table)) == (("id", "text", "lat"), 2, ROWS)


def test_what_is_left_out_above_the_header_is_reported(read):
    assert read("a.csv", CLEAN).notes == ()
    assert "line 3" in read("a.csv", "Calls\n\n" + CLEAN).notes[0]


def test_a_row_that_holds_a_column_name_is_not_the_header(read):
    table = read("a.csv", "channel,text\ncall,Gate 4\ntext,the pier\n")
    assert [row["channel"] for row in values(table)] == ["call", "text"]


def test_in_one_column_separators_are_text(read):
    table = read("a.csv", 'text\nthe cafe, north; of it\n"quoted, too"\nleft, then right\n')
    assert [row["text"] for row in values(table)] == [
        "the cafe, north; of it",
        "quoted, too",
        "left, then right",
    ]


def test_a_stray_separator_spoils_only_its_row_and_loses_no_cell(read):
    bad, good = read("a.csv", "text,lat\nthe cafe, north of it,60.1\nGate 4,60.2\n")
    assert "line 2 has 3 cells" in bad.problem
    assert list(bad.values.values()) == ["the cafe", " north of it", "60.1"]
    assert good == ("line 3", {"text": "Gate 4", "lat": "60.2"}, None)


def test_a_stray_quote_swallows_no_other_row(read):
    table = read("a.csv", 'id,text\n1,"Gate 4\n2,the pier\n"3,5","Moomin" shop\n4,"two\nlines"\n5,"end')
    assert [tuple(row.values()) for row in values(table)] == [
        ("1", '"Gate 4'),
        ("2", "the pier"),
        ("3,5", '"Moomin" shop'),
        ("4", "two\nlines"),
        ("5", '"end'),
    ]


def test_repeated_and_missing_names_lose_no_column(read):
    table = read("a.csv", ",text,note,note,note_2\n0,a,b,c,d\n")
    assert values(table) == [{"column_1": "0", "text": "a", "note": "b", "note_3": "c", "note_2": "d"}]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
@pytest.mark.parametrize(
    ("name", "content"), [("a.csv", CLEAN), ("a.json", json.dumps(ROWS, ensure_ascii=False))]
)
def test_another_encoding_must_be_named(read, name, content, encoding):
    with pytest.raises(InputError, match="--encoding"):
        read(name, content.encode(encoding))
    assert values(read(name, content.encode(encoding), encoding=encoding)) == ROWS


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
@pytest.mark.parametrize(
    "content",
    [
        json.dumps(ROWS),
        "\ufeff" + json.dumps(ROWS, indent=2),
        "\ufeff" + "\r\n\r\n".join(map(json.dumps, ROWS)),
        ",\n".join(map(json.dumps, ROWS)),
        "\n".join(json.dumps(row, indent=2) for row in ROWS),
    ],
)
def test_ways_of_saving_json_give_the_same_rows(read, name, content):
    assert values(read(name, content)) == ROWS


def test_a_long_array_is_read_across_blocks(read):
    rows = [{"n": n, "text": "é" * (n % 97) * (2000 if n == 500 else 1)} for n in range(4000)]
    assert values(read("a.json", json.dumps(rows))) == rows


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"text": "cut', "is not JSON"),
        ("[{}]", "is not a JSON object"),
        ('{"a":' * 200 + "1" + "}" * 200, "is nested more than 100"),
        ("[" * 100_000, "is not JSON (nested too deeply)"),
    ],
    ids=["cut", "array", "deep", "very deep"],
)
@pytest.mark.parametrize("position", [0, 1])
def test_a_bad_line_is_one_bad_row(read, line, cause, position):
    lines = [json.dumps(row) for row in ROWS]
    lines.insert(position, line)
    rows = list(read("a.jsonl", "\n".join(lines)))
    assert rows.pop(position).problem.startswith(f"line {position + 1} {cause}")
    assert [row.values for row in rows] == ROWS


@pytest.mark.parametrize(
    ("name", "content", "options", "cause"),
    [
        ("a.csv", "\n ,\n", {}, "is empty"),
        ("a.csv", CLEAN, {"encoding": "klingon"}, "not an encoding"),
        ("a.csv", CLEAN, {"sheet": "March"}, "has no sheets"),
        ("a.csv", "text\n" + "x" * 10_000_001, {}, "line 2 is over 10,000,000 characters"),
        ("a.csv", "text" + ",a" * 10_001, {}, "over 10,000 columns"),
        ("a.xls", CLEAN, {}, r"ends in \.csv"),
        ("a.xlsx", CLEAN, {}, "not an xlsx workbook"),
        ("a.parquet", CLEAN, {}, "cannot be read as Parquet"),
        ("a.json", CLEAN, {}, "line 1 is not JSON"),
        ("a.json", json.dumps(ROWS)[:-1], {}, "truncated"),
        ("a.json", json.dumps(ROWS)[:-9], {}, "item 2 is not JSON"),
        ("a.json", json.dumps(ROWS) * 2, {}, "goes on after"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_unusable_file_is_refused(read, name, content, options, cause):
    with pytest.raises(InputError, match=cause):
        read(name, content, **options)


@given(text=st.text('ab ,;\t"\r\n\x00[]{}:1\\', max_size=40), ending=st.sampled_from([".csv", ".json"]))
def test_any_text_is_read_or_refused(tmp_path_factory, text, ending):
    path = tmp_path_factory.getbasetemp() / f"any{ending}"
    path.write_bytes(text.encode())
    try:
        table = read_table(path)
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert sum(set(row.values) <= set(table.columns) for row in table) == table.row_count


@pytest.mark.parametrize("ending", [".xlsx", ".parquet"])
@given(where=st.floats(0, 1), cut=st.booleans())
def test_a_damaged_file_is_read_whole_or_refused(tmp_path_factory, ending, where, cut):
    path = tmp_path_factory.getbasetemp() / f"damaged{ending}"
    if ending == ".xlsx":
        save_workbook(path, calls=[list(ROWS[0]), *(list(row.values()) for row in ROWS)])
    else:
        pq.write_table(pa.Table.from_pylist(ROWS), path)
    whole = path.read_bytes()
    at = int(where * (len(whole) - 8))
    path.write_bytes(whole[:at] + (b"" if cut else b"\xff" * 8 + whole[at + 8 :]))
    try:
        assert read_table(path).row_count == 2
    except InputError as error:
        assert "\n" not in str(error)


def test_the_sheet_with_the_expected_column_is_read_unless_another_is_named(tmp_path):
    path = save_workbook(
        tmp_path / "a.xlsx",
        Notes=[["Exported by", "the night shift"]],
        March=[["Calls"], [], [None, "Id", "Text"], [None, 1, "Gate 4"], [], [None, 2]],
        April=[["text"], ["the pier"]],
    )
    table = read_table(path, expect=["text"])
    assert values(table) == [{"Id": 1, "Text": "Gate 4"}, {"Id": 2, "Text": None}]
    assert "'March', not 'Notes', 'April'" in table.notes[0]
    assert (
        values(read_table(path, sheet="april"))
        == values(read_table(path, sheet="3"))
        == [{"text": "the pier"}]
    )
    with pytest.raises(InputError, match="no sheet 'May', only 'Notes', 'March', 'April'"):
        read_table(path, sheet="May")


def test_cells_are_read_as_they_are_shown(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["code", "day", "when", "text"])
    book.active.append([7, date(2024, 2, 1), datetime.fromisoformat("2024-02-01 00:00"), "a_x000D_\nb"])
    book.active["A2"].number_format = "000"
    book.save(tmp_path / "a.xlsx")
    assert values(read_table(tmp_path / "a.xlsx")) == [
        {
            "code": "007",
            "day": date(2024, 2, 1),
            "when": datetime.fromisoformat("2024-02-01"),
            "text": "a\r\nb",
        }
    ]


def test_a_formula_gives_its_saved_result_or_else_its_text(tmp_path):
    path = save_workbook(tmp_path / "a.xlsx", calls=[["text", "n"], ["a", "=1+1"], ["b", 3], ["c", "=2+2"]])
    edit_sheet_xml(path, r"<f>2\+2</f><v\s*(/>|></v>)", "<f>2+2</f><v>4</v>")
    assert [row["n"] for row in values(read_table(path))] == ["=1+1", 3, 4]


def test_a_sheet_that_understates_its_size_is_read_whole(tmp_path):
    path = save_workbook(tmp_path / "a.xlsx", calls=[["text", "n"], ["a", 1], ["b", 2]])
    edit_sheet_xml(path, 'ref="A1:B3"', 'ref="A1:A1"')
    assert values(read_table(path)) == [{"text": "a", "n": 1}, {"text": "b", "n": 2}]


@pytest.mark.parametrize(
    "column", ["start_lat", "Start Lat", "START-LAT", "startLat", "Start lat (deg)", "Ｓtart\xa0lat"]
)
def test_a_column_is_found_in_any_spelling(column):
    assert find_column(["lat", column, "start_lateness"], ["start lat", "lat"]) == column


def test_two_spellings_of_a_name_are_ambiguous_unless_one_is_exact():
    assert find_column(["Text", "text"], ["text"]) == "text"
    with pytest.raises(InputError, match="'Text', 'TEXT'"):
        find_column(["Text", "TEXT"], ["text"])


@pytest.mark.parametrize(
    ("cell", "number"),
    [
        (" 60,17 ", 60.17),
        ("60,170", 60.17),
        ("−73.97", -73.97),
        ("6.017E+01", 60.17),
        ("6 672 000,5", 6672000.5),
        ("6.672.000,5", 6672000.5),
        ("385,000.5", 385000.5),
        ("6,672,000", 6672000),
        (60, 60),
        *((cell, None) for cell in ["n/a", "nan", "inf", "60 10", "60,17,1", "1_0", True, None, [1]]),
    ],
)
def test_numbers_are_read_as_people_write_them(cell, number):
    assert parse_number(cell) == number
