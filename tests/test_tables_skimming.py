"""The quick reading of a workbook, which `review` uses, gives what the full one does."""

import random
import re
from datetime import date, datetime, time
from zipfile import ZipFile

import openpyxl
import pytest
from openpyxl.styles import Font

from rendezvous.tables import is_blank, read_table
from rendezvous.tables.files import skim_table

CELLS = [
    *(None, " ", "Pier 4", "Töölö", "a < b & c", " padded ", "two\nlines", "_x005F_x000D_", "=1+1"),
    *(True, 7, -73.9901234, 1e-07, date(2026, 3, 4), datetime.fromisoformat("2026-03-04T08:30"), time(8, 30)),
]


def with_shared_texts(parts):
    """As Excel stores text. The sounds of Japanese characters are not part of it."""
    texts = []

    def shared(match):
        texts.append(b"<si><r>%b</r><rPh><t>sound</t></rPh></si>" % match[1])
        return b't="s"><v>%d</v>' % (len(texts) - 1)

    sheet = "xl/worksheets/sheet1.xml"
    parts[sheet] = re.sub(rb't="inlineStr"><is>(.*?)</is>', shared, parts[sheet], flags=re.DOTALL)
    opening = b'<sst xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">'
    parts["xl/sharedStrings.xml"] = opening + b"".join(texts) + b"</sst>"
    kind = b"application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
    entry = b'<Override PartName="/xl/sharedStrings.xml" ContentType="%b"/></Types>' % kind
    parts["[Content_Types].xml"] = parts["[Content_Types].xml"].replace(b"</Types>", entry)


def with_other_spelling(parts):
    sheet = "xl/worksheets/sheet1.xml"
    parts[sheet] = re.sub(rb'<c (r="\w+") (t="\w+")', rb"<c \2 \1", parts[sheet])


def filled(rows):
    return [
        (row.where, {name: cell for name, cell in row.values.items() if not is_blank(cell)}) for row in rows
    ]


@pytest.mark.parametrize("saved", [None, with_shared_texts, with_other_spelling])
@pytest.mark.parametrize("merged", [None, "A1:C1", "B5:B9"])
def test_skimming_agrees_with_reading(tmp_path, saved, merged):
    path, draw, book = tmp_path / "a.xlsx", random.Random(1), openpyxl.Workbook()
    sheet = book.active
    for row in (["Calls"], [], ["text", "unit", None, "note"], ["Pier", "a"], ["Dock", "b"]):
        sheet.append(row)
    for _ in range(200):
        sheet.append(draw.choices(CELLS, k=draw.randrange(7)))
    for row in range(6, 210, 3):
        sheet.cell(row, draw.randrange(1, 30)).font = Font(bold=True)
        sheet.row_dimensions[row + 1].height = 20
    sheet["D5"], sheet["D5"].number_format = 7, "000"
    if merged:
        sheet.merge_cells(merged)
    book.save(path)
    expected = filled(read_table(path, expect=["text"]))
    assert expected[1] == ("row 5", {"text": "Dock", "unit": "b", "note": "007"})
    if saved:
        with ZipFile(path) as archive:
            parts = {name: archive.read(name) for name in archive.namelist()}
        saved(parts)
        with ZipFile(path, "w") as archive:
            for name, data in parts.items():
                archive.writestr(name, data)
    source = skim_table(path, sheet=None, encoding=None, expect=["text"])
    assert filled(read_table(path, expect=["text"])) == filled(source.rows()) == expected
    assert filled(source.unpack(source.pack(row)) for row in source.rows()) == expected
