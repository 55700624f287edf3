"""`rendezvous review`: its page in Chromium, by keyboard, and what becomes of each decision."""

import csv
import re
import subprocess
import sys
from contextlib import contextmanager

import httpx
import openpyxl
import pytest
from browsers import EXPOSE_MAP, browser, is_fault, pixel  # noqa: F401
from commands import refusal, run
from openpyxl.styles import Font
from playwright.sync_api import expect

from rendezvous import Locator
from rendezvous.answer import Answer
from rendezvous.batch.columns import Columns
from rendezvous.batch.located import LocatedFile
from rendezvous.batch.review import open_review
from rendezvous.errors import InputError
from rendezvous.geo import Point, distance_m
from rendezvous.tables import read_table, write_table

CALLS = (
    "id,text\n1,Quillon Library\n2,Brewmont\n3,Xyzzy Plugh\n4,Brewmont\n5,Brewmont\n6,Brewmont\n7,Brewmont\n"
)


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch, town):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RENDEZVOUS_MAP", str(town.path))
    (tmp_path / "calls.csv").write_text(CALLS)


def located(name, source="calls.csv"):
    status, _, err = run("batch", source, "-o", name)
    assert status == 0, err
    return rows_of(name)


def rows_of(name):
    return {str(row.values["id"]): row.values for row in read_table(name)}


def position(row):
    return float(row["lat"]), float(row["lon"])


@contextmanager
def reviewing(name):
    command = [sys.executable, "-m", "rendezvous", "review", name, "--no-browser"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield (
                process,
                next(found[1] for line in process.stderr if (found := re.search(r"(http\S+) ", line))),
            )
        finally:
            process.kill()


def test_every_decision_can_be_made_by_keyboard_and_the_workbook_keeps_its_look(browser, town):  # noqa: F811
    before = located("a.xlsx")
    book = openpyxl.load_workbook("a.xlsx")
    book.active["C3"].font = Font(bold=True)
    book.create_sheet("Totals")["A1"] = "=1+1"
    book.save("a.xlsx")
    page, faults = browser.new_page(), []
    page.on("console", lambda line: is_fault(line) and faults.append(line.text))
    page.on("pageerror", faults.append)
    page.add_init_script(EXPOSE_MAP)

    locator = Locator.from_file(town.path)
    replied = [
        locator.locate("Brewmont", replies=[one.id]) for one in locator.locate("Brewmont").question.options
    ]
    reply = next(at for at, answer in enumerate(replied) if (answer.lat, answer.lon) != position(before["7"]))

    def at_row(line, *keys):
        expect(page.locator("#place")).to_contain_text(f"row {line}")
        expect(page.locator("#move")).to_be_enabled()
        for key in keys:
            page.keyboard.press(key)

    with reviewing("a.xlsx") as (process, url):
        page.goto(url)
        at_row(4, "Enter", "u")
        at_row(3, "u")
        at_row(5, "p")
        at_row(3, "a")
        at_row(5, "b")
        at_row(6, "ArrowUp", "Escape", "ArrowRight", "ArrowRight", "Enter")
        at_row(7)
        page.wait_for_function("() => !shown.isMoving()")
        x, y = pixel(page, Point(*position(before["6"])))
        page.mouse.move(x, y - 20)
        page.mouse.down()
        page.mouse.move(x, y + 40, steps=3)
        page.mouse.up()
        page.keyboard.press("Enter")
        at_row(8, str(reply + 1))
        expect(page.locator("#replies")).to_contain_text("Take back")
        page.keyboard.press("Enter")
        expect(page.locator("#row")).to_contain_text("Every doubtful row is checked")
        page.keyboard.press("f")
        expect(page.locator("#row")).to_contain_text("Your decisions are in a.xlsx")
        assert process.wait() == 0
    after = rows_of("a.xlsx")
    assert (faults, after["1"]) == ([], before["1"])
    assert [(after[row]["status"], after[row]["reason"]) for row in "234567"] == [
        ("checked", reason)
        for reason in ("accepted", "unlocatable", "alternative", "pinned", "pinned", "answered")
    ]
    lat, lon = position(before["2"])
    assert (position(after["2"]), after["3"]["lat"]) == ((lat, lon), None)
    assert position(after["4"]) == (before["4"]["runner_up_lat"], before["4"]["runner_up_lon"])
    assert position(after["7"]) == (replied[reply].lat, replied[reply].lon)
    assert after["5"]["lon"] > lon and after["5"]["lat"] == pytest.approx(lat, abs=1e-5)
    assert after["6"]["lat"] < lat and distance_m(position(after["6"]), (lat, lon)) > 20
    book = openpyxl.load_workbook("a.xlsx")
    assert (book.active["C3"].font.bold, book["Totals"]["A1"].value) == (True, "=1+1")
    assert all(row.items() <= located("b.xlsx", "a.xlsx")[key].items() for key, row in after.items())


def test_a_decision_survives_a_kill_and_a_sort(tmp_path):
    located("a.csv")
    with reviewing("a.csv") as (_, url), httpx.Client(trust_env=False) as client:
        assert client.get(url.rsplit("/", 2)[0] + "/review/rows/0").status_code == 404
        assert "is being reviewed" in refusal("batch", "a.csv", "-o", "b.csv")
        assert client.post(f"{url}/rows/0", json={"action": "accepted"}).status_code == 400
        assert client.post(f"{url}/rows/0", json={"action": "pinned", "lat": 48, "lon": 11}).is_success
    assert "would lose" in refusal("batch", "calls.csv", "-o", "a.csv")
    write_table(tmp_path / "a.csv", read_table("a.csv").types, [*reversed(rows_of("a.csv").values())])
    checked = {
        key: position(row) for key, row in located("b.csv", "a.csv").items() if row["status"] == "checked"
    }
    assert checked == {"3": (48, 11)}
    with open_review(LocatedFile(tmp_path / "a.csv"), Columns(), below=0) as review:
        assert (review.count, review.write()) == (5, 0)
    assert position(rows_of("a.csv")["3"]) == (48, 11)
    assert not (tmp_path / "a.csv.review").exists()


@pytest.mark.parametrize("ending", [".csv", ".tsv", ".xlsx", ".json", ".parquet", ".geojson", ".gpkg"])
def test_a_decision_changes_only_its_own_row(tmp_path, ending):
    before = located(f"a{ending}")
    with open_review(LocatedFile(tmp_path / f"a{ending}"), Columns(), below=0) as review:
        assert [review.row(number).query.text for number in (0, 1)] == ["Xyzzy Plugh", "Brewmont"]
        review.decide(2, Answer("located", 48.0, 11.0, message="<&>").to_dict())
        assert review.write() == 0
    after = rows_of(f"a{ending}")
    changed = after.pop("4")
    assert (changed["status"], position(changed), changed["message"]) == ("checked", (48, 11), "<&>")
    assert after == {key: row for key, row in before.items() if key != "4"}


@pytest.mark.parametrize(
    ("name", "encoding", "separator", "mark"),
    [("b.csv", "cp1252", ";", ","), ("b.csv", "utf-8-sig", ",", "."), ("b.txt", "utf-16", "\t", ".")],
)
def test_a_text_table_stays_as_its_owner_saved_it(tmp_path, name, encoding, separator, mark):
    rows = [{"caller": "Öhman\nof Töölö"} | row for row in located("a.csv").values()]
    with (tmp_path / name).open("w", encoding=encoding, newline="") as file:
        cells = ([re.sub(r"^(\d+)\.(\d+)$", rf"\1{mark}\2", cell) for cell in row.values()] for row in rows)
        csv.writer(file, delimiter=separator).writerows([["Calls in März"], [], rows[0], *cells])
    before = (tmp_path / name).read_bytes()
    file = LocatedFile(tmp_path / name, encoding=encoding if encoding == "cp1252" else None)
    with open_review(file, Columns(), below=0) as review:
        for number in (0, 1):
            review.decide(number, Answer("located", 48.5, 11.5).to_dict())
            assert review.write() == 0
    after = (tmp_path / name).read_bytes()
    lines = zip(*(data.decode(encoding).split("\r\n") for data in (before, after)), strict=True)
    changed = [next(csv.reader([new], delimiter=separator))[:6] for old, new in lines if old != new]
    assert after[:8] == before[:8]
    assert changed == [
        ["Öhman\nof Töölö", *own, "checked", f"48{mark}5", f"11{mark}5"]
        for own in (("2", "Brewmont"), ("3", "Xyzzy Plugh"))
    ]


@pytest.mark.parametrize("mark", ["~$a.xlsx", ".~lock.a.xlsx#"])
def test_decisions_wait_while_a_spreadsheet_has_the_table_open(tmp_path, mark):
    located("a.xlsx")
    (tmp_path / mark).touch()
    opened = (tmp_path / "a.xlsx").read_bytes()
    with open_review(LocatedFile(tmp_path / "a.xlsx"), Columns(), below=0) as review:
        review.decide(0, Answer("located", 48.0, 11.0).to_dict())
        with pytest.raises(InputError, match="another program has"):
            review.write()
    (tmp_path / "a.xlsx").write_bytes(opened)
    assert position(located("b.xlsx", "a.xlsx")["3"]) == (48, 11)


def test_a_table_without_answers_is_refused(tmp_path):
    assert "has no answers in it" in refusal("review", "calls.csv")
    assert [path.name for path in tmp_path.iterdir()] == ["calls.csv"]
