"""No command loses a user's file, makes it public or leaves a mess."""

import json
import os
import signal
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing

import openpyxl
import pytest
from commands import refusal, run

from rendezvous import Locator
from rendezvous.batch.journal import open_journal
from rendezvous.files import atomic_write
from rendezvous.locator import DEMO_MAP

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX modes, limits and signals")
GOALS = "text,goal_lat,goal_lon\nAteneum,60.1701,24.9441\n"


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def python(script, *arguments, **options):
    command = [sys.executable, "-c", script, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, **options)


@pytest.mark.parametrize("name", ["places.csv", "other.osm.pbf", "city.study", "notes"])
def test_no_map_or_model_replaces_a_file_of_another_kind(tmp_path, town, name):
    content = "name,lat,lon\nGate 4,{},{}\n".format(*town.at("s"))
    for each in {name, "places.csv"}:
        (tmp_path / each).write_text(content)
    (tmp_path / "goals.csv").write_text(GOALS)
    assert "not a map" in refusal("map", "build", town.path, "-o", name, "--places", "places.csv")
    assert "not a map" in refusal("map", "upgrade", DEMO_MAP, "-o", name)
    assert "not a model" in refusal("train", "goals.csv", "--map", DEMO_MAP, "-o", name)
    assert (tmp_path / name).read_text() == content


def test_a_map_replaces_a_map_of_any_name_and_a_damaged_one(tmp_path, town):
    (tmp_path / "city.db").write_bytes(DEMO_MAP.read_bytes())
    (tmp_path / "city.rvmap").write_text("damaged")
    for name in ("city.db", "city.rvmap"):
        assert run("map", "build", town.path, "-o", name).status == 0
        assert Locator.from_file(name).map.info.source == town.path.name


@posix
def test_a_table_is_not_written_through_a_link_to_another_kind_of_file(tmp_path):
    (tmp_path / "in.csv").write_text(GOALS)
    (tmp_path / "city.study").write_text("answers")
    (tmp_path / "out.csv").symlink_to("city.study")
    assert "another kind" in refusal("batch", "in.csv", "-o", "out.csv", "--map", DEMO_MAP)


@posix
def test_private_files_stay_private(tmp_path, town):
    (tmp_path / "in.csv").write_text(GOALS)
    for name in ("in.csv", "city.rvmap", "old.csv"):
        (tmp_path / name).touch()
        (tmp_path / name).chmod(0o600)
    (tmp_path / "old.csv").chmod(0o640)
    assert run("map", "build", town.path, "-o", "city.rvmap").status == 0
    for name in ("old.csv", "new.csv"):
        assert run("evaluate", "in.csv", "--map", DEMO_MAP, "--save", name).status == 0
    assert run("batch", "in.csv", "--map", DEMO_MAP, "-o", "out.csv").status == 0
    modes = [mode(tmp_path / name) for name in ("city.rvmap", "old.csv", "new.csv", "out.csv")]
    assert modes == [0o600, 0o640, 0o600, 0o600]
    with open_journal(tmp_path / "out.csv", {}) as journal:
        assert mode(journal.folder) == 0o700


def test_the_next_write_clears_a_killed_ones_leftovers_but_not_a_live_ones(tmp_path):
    script = """
import os, pathlib
from rendezvous.files import atomic_write
with atomic_write(pathlib.Path("killed")) as draft:
    draft.write_text("half")
    os._exit(1)
"""
    with atomic_write(tmp_path / "live") as live:
        live.write_text("whole")
        python(script)
        assert len(list(tmp_path.iterdir())) == 2
        with atomic_write(tmp_path / "next") as draft:
            draft.write_text("whole")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"live": "whole", "next": "whole"}


def test_a_build_needs_no_temporary_folder(tmp_path, town, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "absent"))
    assert run("map", "build", town.path, "-o", "city.rvmap").status == 0
    assert [path.name for path in tmp_path.iterdir()] == ["city.rvmap"]


@posix
@pytest.mark.parametrize("step", [1, -1])
def test_a_build_with_no_room_blames_the_disk(tmp_path, step):
    nodes = "".join(f'<node id="{n * step}" lat="48.{n**3}" lon="11.{n**2}"/>' for n in range(1, 30_000))
    (tmp_path / "big.osm").write_text(f'<osm version="0.6">{nodes}</osm>')
    script = """
import resource
from rendezvous.cli import main
resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
main(["map", "build", "big.osm", "-o", "city.rvmap"])
"""
    done = python(script)
    assert (done.returncode, done.stderr) == (2, "error: cannot write city.rvmap: File too large\n")
    assert [path.name for path in tmp_path.iterdir()] == ["big.osm"]


@posix
@pytest.mark.parametrize("module", ["typer", "numpy", "rendezvous.batch.job", "rendezvous.tables.delimited"])
def test_ctrl_c_is_quiet_however_early_and_often(tmp_path, module):
    (tmp_path / "in.csv").write_text(GOALS)
    script = """
import atexit, runpy, signal, sys
wanted = sys.argv.pop(1)
class Impatient:
    def find_spec(name, *_):
        if name == wanted:
            atexit.register(signal.raise_signal, signal.SIGINT)
            try:
                signal.raise_signal(signal.SIGINT)
            finally:
                signal.raise_signal(signal.SIGINT)
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.meta_path.insert(0, Impatient)
runpy.run_module("rendezvous", run_name="__main__")
"""
    done = python(script, module, "batch", "in.csv", "-o", "out.csv", "--map", DEMO_MAP)
    assert done.returncode == 128 + signal.SIGINT
    assert done.stderr.strip() in ("", "stopped: run the same command to resume")


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE tiles SET data = substr(data, 1, 500) || zeroblob(50) || substr(data, 551)",
        "UPDATE tiles SET blocks = x'00'",
        "UPDATE places SET tags = '{' WHERE id = 2",
        "UPDATE ways SET wkb = x'0102'",
        None,
    ],
)
def test_map_info_refuses_a_damaged_map(tmp_path, town, damage):
    run("map", "build", town.path, "-o", "city.rvmap")
    assert run("map", "info", "city.rvmap").status == 0
    with closing(sqlite3.connect("city.rvmap")) as db, db:
        page, size = db.execute(
            "SELECT rootpage, page_size FROM sqlite_master, pragma_page_size WHERE name = 'words'"
        ).fetchone()
        db.execute(damage or "SELECT 1")
    if damage is None:
        with (tmp_path / "city.rvmap").open("r+b") as file:
            file.seek((page - 1) * size)
            file.write(bytes(size))
    assert "city.rvmap is " in refusal("map", "info", "city.rvmap")


def test_places_come_from_every_sheet_that_has_them(town):
    book = openpyxl.Workbook()
    book.active.title = "Staff"
    book.active.append(["name", "phone"])
    places = {"Gate Quux": town.point(2, 10), "Big Blorp": town.point(4, 30)}
    for name, point in places.items():
        sheet = book.create_sheet(name)
        sheet.append(["name", "lat", "lon"])
        sheet.append([name, *point])
    book.save("places.xlsx")
    status, _, err = run("map", "build", town.path, "-o", "city.rvmap", "--places", "places.xlsx")
    assert (status, "left out" in err, "'Staff'" in err) == (0, True, True)
    locator = Locator.from_file("city.rvmap")
    assert [locator.locate(name).place.label for name in places] == list(places)


def test_evaluate_warns_of_swapped_goals(tmp_path):
    (tmp_path / "in.csv").write_text(GOALS + "Kiasma,NULL,NULL\n")
    assert run("evaluate", "in.csv", "--map", DEMO_MAP).err == ""
    (tmp_path / "in.csv").write_text(GOALS + "Ateneum,24.9441,60.1701\n")
    _, out, err = run("evaluate", "in.csv", "--map", DEMO_MAP, "--format", "json")
    assert "swapped in 1 of the rows, such as row 2" in err
    assert json.loads(out)["count"] == 2
