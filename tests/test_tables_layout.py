"""Headers, merged cells and shifted rows: no row is lost, and no cell is read under another name."""

import subprocess
import sys

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.styles import Font

from rendezvous.tables import read_table, write_table
from rendezvous.tables.workbook_parts import open_book

EXPECT = ["text", "description", "location"]


def as_csv(folder, lines):
    (folder / "a.csv").write_text("\n".join(lines) + "\n")
    return read_table(folder / "a.csv", expect=EXPECT)


def as_workbook(folder, lines, merged=()):
    book = openpyxl.Workbook()
    for line in lines:
        book.active.append([cell or None for cell in line.split(",")])
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(folder / "a.xlsx")
    return read_table(folder / "a.xlsx", expect=EXPECT)


def values(table):
    return [list(row.values.values()) for row in table]


@pytest.mark.parametrize("saved", [as_csv, as_workbook])
@pytest.mark.parametrize(
    ("above", "header", "rows"),
    [
        ([], "Caller,Description,Channel", ["Ann,Pier,phone", "Bob,Gate,Text,call back", "Cy,Hall,phone"]),
        ([], "Caller,Description,Channel", ["Bob,Gate,Text,call back"]),
        ([], "Description,Channel", ["Pier,phone", "Gate,Text,call back", "Hall,phone"]),
        ([], "Caller,Description,Channel,2026", ["Bob,Gate,text,x", "Cy,Hall,phone,x"]),
        ([], "Description,Channel,2026", ["Pier,phone,x", "", "Gate,text,y"]),
        ([], "Caller,Notes,Channel", ["Bob,Gate,text", "Cy,Hall,phone"]),
        ([], "Notes,Channel", ["Pier,phone", "Gate,text", "Hall,phone"]),
        ([], "Call,Channel", ["1,text", "2,phone"]),
        (["Calls"], "Caller,Notes,Channel", ["Ann,Pier,phone", "Bob,Gate,text"]),
        (["Description,calls", "Author,Ann"], "Caller,Description,Notes", ["Ann,Pier", "Bob,Gate"]),
        (["Exported by,Ann"], "Call,Description", ["1,Pier", "2,Gate"]),
        (["Location,Exton", ""], "Call,Description", ["1,Pier", "2,Gate"]),
        (["Exported by,Ann"], "Caller,Description", ["Ann,Pier", "Bob,Gate"]),
        (["Calls, Exton, March"], "Caller,Description,Channel", ["Ann,Pier,phone"]),
        (["Report,Calls,Location,Exton"], "Call,Description,Lat,Lon,Unit,Notes", ["1,Pier,60,24,A,x"]),
    ],
)
def test_the_header_is_told_from_notes_above_and_data_below(tmp_path, saved, above, header, rows):
    table = saved(tmp_path, [*above, header, *rows])
    assert list(table.columns[: header.count(",") + 1]) == header.split(",")
    assert [row[0] for row in values(table)] == [row.split(",")[0] for row in rows if row]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.permutations(["Caller", "Description", "Channel"]),
    st.sampled_from(["", ",2026", ",Notes"]),
    st.lists(
        st.lists(st.sampled_from(["Ann", "text", "Location", "7", ""]), min_size=2, max_size=3), max_size=6
    ),
)
def test_no_data_displaces_a_header_on_the_first_line(tmp_path_factory, names, more, rows):
    table = as_csv(
        tmp_path_factory.getbasetemp(), [",".join(names) + more, *(",".join(["x", *row]) for row in rows)]
    )
    assert (list(table.columns[:3]), table.row_count) == (names, len(rows))


@pytest.mark.parametrize(
    ("lines", "merged"),
    [
        (["Call,Description,Start,", ",,Lat,Lon"], ["A1:A2", "B1:B2", "C1:D1"]),
        (["Call,Description,Start,", ",,Lat,Lon"], ["C1:D1"]),
        (["Call,Description,Start Lat,Start Lon", ",,,"], ["A1:A2", "B1:B2", "C1:C2", "D1:D2"]),
        (["Call,What and where,,", ",Description,Start Lat,Start Lon"], ["A1:A2", "B1:D1"]),
    ],
)
def test_a_header_of_two_rows_is_one(tmp_path, lines, merged):
    table = as_workbook(tmp_path, [*lines, "1,Pier,60.1,24.9"], merged)
    assert table.columns == ("Call", "Description", "Start Lat", "Start Lon")
    assert values(table) == [["1", "Pier", "60.1", "24.9"]]


def test_a_header_of_two_rows_survives_saving_as_csv(tmp_path):
    table = as_csv(tmp_path, ["Description,Start,", ",Lat,Lon", "Pier,60.1,24.9"])
    assert [row.values for row in table] == [
        {"Description": "Pier", "Start Lat": "60.1", "Start Lon": "24.9"}
    ]


def test_a_merged_cell_is_in_every_row_that_it_spans(tmp_path):
    lines = ["Unit,Text,Start", "A,Pier,60 24", ",Gate,", ",Hall,", "B,Yard,", "C,Dock,61 25", ",,"]
    table = as_workbook(tmp_path, lines, ["A2:A4", "C2:C4", "A6:A7", "B6:B7", "C6:C7"])
    spanned = [["A", text, "60 24"] for text in ("Pier", "Gate", "Hall")]
    assert values(table) == [*spanned, ["B", "Yard", None], ["C", "Dock", "61 25"]]


@pytest.mark.parametrize(
    ("rows", "bad"),
    [
        (["1,the cafe, north of it,"], [True]),
        (["1,Pier,", "2,the cafe,north of it,", "3,Gate,"], [False, True, False]),
        (["1,Pier,late,", "2,Gate,,"], [False, False]),
        (["1,Pier,late,", "2,Gate,,", "3,the cafe,north of it,,"], [False, False, True]),
        (["1,Pier,", "2,Gate,,,"], [False, False]),
    ],
)
def test_text_that_spills_into_an_empty_column_is_a_bad_row(tmp_path, rows, bad):
    assert [row.problem is not None for row in as_csv(tmp_path, ["Call,Description,Notes", *rows])] == bad


def test_cells_that_are_only_styled_are_not_read(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["text"])
    book.active.append(["Pier"])
    for row in range(1, 21):
        book.active.cell(row, 16_384).font = Font(bold=True)
    book.save(tmp_path / "a.xlsx")
    with open_book(tmp_path / "a.xlsx") as opened:
        assert [cell for line in opened.lines("Sheet") for cell in line.cells] == ["text", "Pier"]


def test_excels_unicode_text_is_read(tmp_path):
    (tmp_path / "a.txt").write_text("Call\tText\r\n1\tYrjönkatu, 4\r\n", "utf-16", newline="")
    assert values(read_table(tmp_path / "a.txt", expect=EXPECT)) == [["1", "Yrjönkatu, 4"]]


def test_nanoseconds_are_kept_without_pandas(tmp_path):
    counts = [1_700_000_000_123_456_789, 1_700_000_000_000_000_000, None]
    columns = {
        "at": pa.array(counts, pa.timestamp("ns")),
        "zoned": pa.array(counts, pa.timestamp("ns", "UTC")),
        "took": pa.array([1, 2000, None], pa.duration("ns")),
        "clock": pa.array([1, 2000, None], pa.time64("ns")),
    }
    pq.write_table(pa.table(columns), tmp_path / "a.parquet")
    script = """
import pathlib, sys
class NoPandas:
    def find_spec(name, *_):
        if name == "pandas":
            raise ImportError
sys.meta_path.insert(0, NoPandas)
from rendezvous.tables import read_table, write_table
table = read_table(sys.argv[1])
write_table(pathlib.Path(sys.argv[2]), table.types, (row.values for row in table))
"""
    subprocess.run([sys.executable, "-c", script, tmp_path / "a.parquet", tmp_path / "b.parquet"], check=True)
    assert pq.read_table(tmp_path / "b.parquet") == pa.table(columns)
    table = read_table(tmp_path / "a.parquet")
    write_table(tmp_path / "b.csv", table.types, (row.values for row in table))
    times = [row[0] for row in values(read_table(tmp_path / "b.csv"))]
    assert times == ["2023-11-14T22:13:20.123456789", "2023-11-14T22:13:20"]
