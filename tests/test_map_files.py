"""Reading OpenStreetMap files, and writing and opening map files."""

import os
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from towns import draw_town

from rendezvous.errors import MapError
from rendezvous.geo import Bounds, Point
from rendezvous.maps.area import MapArea
from rendezvous.maps.build import build_map
from rendezvous.maps.cache import open_map
from rendezvous.maps.mapfile import MapFile
from rendezvous.maps.schema import FORMAT_VERSION

DRAWING = """
    +-------+-------+
    |  a    | PPP   |
    |       | PPP   |
    +-------+-------+
"""
PLACES = {
    "a": {"amenity": "cafe", "name": "Café Ørsted", "addr:street": "Elm Street", "addr:housenumber": "3"},
    "P": {"leisure": "park", "name": "Mill Park"},
}
ENDINGS = [".osm.pbf", ".osm", ".osm.gz", ".osm.bz2"]
STORED_V1 = Path(__file__).parent / "data" / "town-v1.rvmap"


def draw(path):
    return draw_town(path, DRAWING, PLACES).path


def contents(path):
    map_file = MapFile(path)
    return (
        sorted((place.name, place.point) for place in map_file.places()),
        sorted((way.name, way.geometry.wkt) for way in map_file.ways()),
        map_file.info.counts,
    )


@pytest.fixture(scope="module")
def town_map(tmp_path_factory):
    folder = tmp_path_factory.mktemp("town")
    build_map(draw(folder / "town.osm"), folder / "town.rvmap")
    return folder / "town.rvmap"


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("name", [str, str.upper])
def test_every_format_gives_the_same_map(tmp_path, town_map, ending, name):
    source = draw(tmp_path / f"my töwn #1{ending}").rename(tmp_path / name(f"my töwn #1{ending}"))
    info = build_map(source, tmp_path / "my töwn #1?.rvmap")
    assert contents(tmp_path / "my töwn #1?.rvmap") == contents(town_map)
    assert (info.source, info.counts["places"], info.counts["blocks"]) == (source.name, 2, 2)
    assert "OpenStreetMap contributors" in info.attribution


def nodes_last(xml):
    ways, end = xml.index("<way "), xml.index("</osm>")
    return xml[: xml.index("<node ")] + xml[ways:end] + xml[xml.index("<node ") : ways] + xml[end:]


def ways_reversed(xml):
    ways = re.findall("<way .*?</way>", xml, flags=re.DOTALL)
    return xml[: xml.index("<way ")] + "".join(reversed(ways)) + "</osm>"


def skeleton_repeats_nodes(xml):
    bare = "".join(f"<node {fields}/>" for fields in re.findall("<node (.*?)/?>", xml))
    return xml.replace("</osm>", f"{bare}</osm>")


def drawn_in_an_editor(xml):
    return re.sub(r'\b(id|ref)="', r'\1="-', xml)


@pytest.mark.parametrize("resave", [nodes_last, ways_reversed, skeleton_repeats_nodes, drawn_in_an_editor])
def test_files_as_overpass_and_editors_save_them(tmp_path, town_map, resave):
    source = draw(tmp_path / "town.osm")
    source.write_text(resave(source.read_text("utf-8")), "utf-8")
    build_map(source, tmp_path / "town.rvmap")
    assert contents(tmp_path / "town.rvmap") == contents(town_map)


def test_deleted_objects_are_left_out(tmp_path):
    source = draw(tmp_path / "town.osm")
    xml = re.sub(r"<node ([^>]*[^/])>", r'<node \1 visible="false">', source.read_text("utf-8"))
    source.write_text(xml, "utf-8")
    build_map(source, tmp_path / "town.rvmap")
    assert [place.name for place in MapFile(tmp_path / "town.rvmap").places()] == ["Mill Park"]


def test_a_way_with_missing_nodes_keeps_the_stretches_that_are_there(tmp_path):
    source = tmp_path / "cut.osm"
    nodes = "".join(f'<node id="{n}" lat="48" lon="11.00{n}"/>' for n in (1, 2, 4, 5))
    ways = "".join(
        f'<way id="{n}" timestamp="202{n}-03-04T05:06:07Z">'
        + "".join(f'<nd ref="{ref}"/>' for ref in refs)
        + f'<tag k="{key}" v="{value}"/></way>'
        for n, (refs, key, value) in enumerate(
            [("12345", "highway", "primary"), ("78", "highway", "primary"), ("1281", "leisure", "park")], 1
        )
    )
    source.write_text(f'<osm version="0.6">{nodes}{ways}</osm>')
    info = build_map(source, tmp_path / "cut.rvmap")
    assert [way.nodes for way in MapFile(tmp_path / "cut.rvmap").ways()] == [(1, 2), (4, 5)]
    assert [info.counts[key] for key in ("incomplete_ways", "broken_ways", "broken_areas")] == [1, 1, 1]
    assert info.date == "2023-03-04"


def test_a_way_keeps_a_point_for_each_node_when_two_are_in_one_spot(tmp_path):
    source = tmp_path / "stutter.osm"
    nodes = "".join(f'<node id="{n}" lat="48" lon="11.00{x}"/>' for n, x in enumerate("1223", 1))
    refs = "".join(f'<nd ref="{n}"/>' for n in "1234")
    source.write_text(f'<osm version="0.6">{nodes}<way id="1">{refs}<tag k="highway" v="path"/></way></osm>')
    build_map(source, tmp_path / "stutter.rvmap")
    (way,) = MapFile(tmp_path / "stutter.rvmap").ways()
    assert (way.nodes, list(way.geometry.xy[0])) == ((1, 2, 3, 4), [11.001, 11.002, 11.002, 11.003])


def test_a_file_too_large_for_memory_gives_the_same_map(tmp_path, town_map, monkeypatch):
    monkeypatch.setattr("rendezvous.maps.importer.osm.NODES_IN_MEMORY_BYTES", 0)
    monkeypatch.setattr("rendezvous.maps.importer.rows.BATCH", 2)
    build_map(draw(tmp_path / "town.osm.pbf"), tmp_path / "town.rvmap")
    assert contents(tmp_path / "town.rvmap") == contents(town_map)


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("share", [0, 0.3, 0.6, 0.95])
def test_a_truncated_file_is_refused_and_the_old_map_stays(tmp_path, town_map, ending, share):
    source, target = draw(tmp_path / f"town{ending}"), Path(shutil.copy(town_map, tmp_path))
    os.truncate(source, int(source.stat().st_size * share))
    with pytest.raises(MapError, match="truncated or is not an OpenStreetMap file") as caught:
        build_map(source, target)
    assert "\n" not in str(caught.value)
    assert target.read_bytes() == town_map.read_bytes()
    assert set(tmp_path.iterdir()) == {source, target}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("page.osm", b"<html><body>Not found</body></html>", "not an OpenStreetMap file"),
        ("page.osm.pbf", b"<html><body>Not found</body></html>", "not an OpenStreetMap file"),
        ("photo.osm.gz", bytes(range(256)), "not an OpenStreetMap file"),
        ("roads.shp", b"", "expected .osm.pbf"),
        ("empty.osm", b'<osm version="0.6"/>', "no streets or places"),
        ("comma.osm", b'<osm version="0.6"><node id="1" lat="4,8" lon="1"/></osm>', "4,8|,8"),
    ],
)
def test_other_files_are_refused_by_name(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(MapError, match=f"{name}.*({cause})"):
        build_map(tmp_path / name, tmp_path / "out.rvmap")
    assert not (tmp_path / "out.rvmap").exists()


def test_paths_that_cannot_be_used_are_named(tmp_path):
    source = draw(tmp_path / "town.osm")
    for arguments, cause in [
        ((tmp_path / "absent.osm", tmp_path / "out.rvmap"), "absent.osm: no such file"),
        ((source, tmp_path / "absent" / "out.rvmap"), "cannot write .*out.rvmap"),
        ((source, tmp_path), "cannot write"),
        ((source, source), "is the source file"),
    ]:
        with pytest.raises(MapError, match=cause):
            build_map(*arguments)
    with pytest.raises(MapError, match="no streets or places inside the bounding box"):
        build_map(source, tmp_path / "out.rvmap", bounds=Bounds(1, 1, 2, 2))
    assert list(tmp_path.iterdir()) == [source]


@pytest.mark.parametrize("stop", ["raise KeyboardInterrupt", "os._exit(9)"])
def test_an_interrupted_build_leaves_the_old_map_whole(tmp_path, town_map, stop):
    source = draw_town(tmp_path / "other.osm", DRAWING).path
    target = Path(shutil.copy(town_map, tmp_path))
    script = (
        "import os, sys\nfrom rendezvous.maps.build import build_map\n"
        f"def progress(stage, done, total):\n    if done == total: print('stopping', flush=True); {stop}\n"
        "build_map(*sys.argv[1:], progress=progress)"
    )
    result = subprocess.run([sys.executable, "-c", script, source, target], capture_output=True, text=True)
    assert result.stdout == "stopping\n"
    assert target.read_bytes() == town_map.read_bytes()


def test_progress_reaches_its_total(tmp_path):
    reports = []
    build_map(
        draw(tmp_path / "town.osm"), tmp_path / "town.rvmap", progress=lambda *step: reports.append(step)
    )
    tiles = len(MapFile(tmp_path / "town.rvmap").tiles())
    assert (reports[0], reports[-1]) == (("Reading", 0, None), ("Indexing", tiles, tiles))


def test_a_map_of_format_1_still_opens():
    """The stored file was written by release 0.1.0. Never write it again."""
    map_file = open_map(STORED_V1)
    assert map_file.info.format_version == 1
    assert [place.name for place in map_file.places()] == ["Café Ørsted", "Mill Park"]
    assert (len(map_file.ways()), len(map_file.blocks())) == (7, 2)
    assert map_file.covers(Point(48, 11))
    area = MapArea.from_map(map_file, sorted(map_file.tiles_with(["cafe orsted"], most=1)))
    (cafe,) = area.kinds["amenity=cafe"]
    assert area.street_labels[area.sites["street"][cafe]] == "Elm Street"
    assert (cafe, "3", "elm street", False) in area.addresses


def edited(town_map, folder, sql):
    path = shutil.copy(town_map, folder)
    with closing(sqlite3.connect(path)) as db:
        db.executescript(sql)
    return path


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        (f"PRAGMA user_version = {FORMAT_VERSION + 1}; DROP TABLE info", "newer release.*upgrade"),
        ("PRAGMA application_id = 0", "not a Rendezvous map file"),
        ("DELETE FROM info", "damaged"),
        ("UPDATE info SET json = '{'", "damaged"),
        ("UPDATE tiles SET data = substr(data, 1, 500)", "damaged"),
        ("UPDATE tiles SET blocks = x'0102'", "damaged"),
        ("UPDATE places SET tags = '{'", "damaged"),
        ("UPDATE ways SET wkb = x'0102'", "damaged"),
    ],
)
def test_a_map_that_cannot_be_read_says_why(town_map, tmp_path, sql, cause):
    with pytest.raises(MapError, match=cause):
        map_file = open_map(edited(town_map, tmp_path, sql))
        MapArea.from_map(map_file), map_file.places(), map_file.ways(), map_file.blocks()


def test_a_later_release_may_add_to_the_format(town_map, tmp_path):
    sql = "CREATE TABLE later (x); UPDATE info SET json = json_set(json, '$.later', 1)"
    assert open_map(edited(town_map, tmp_path, sql)).info == open_map(town_map).info


@given(st.floats(0, 0.999))
def test_a_truncated_map_is_refused_when_it_is_opened(town_map, share):
    whole, cut = town_map.read_bytes(), town_map.with_name("cut.rvmap")
    cut.write_bytes(whole[: int(len(whole) * share)])
    with pytest.raises(MapError, match="not a Rendezvous map file"):
        open_map(cut)


def test_an_osm_file_is_built_once_and_again_when_it_changes(tmp_path):
    source, stages = draw(tmp_path / "town.osm.pbf"), []
    first = open_map(source)
    assert open_map(source, progress=lambda *step: stages.append(step)).path == first.path
    assert (stages, len(first.places())) == ([], 2)
    draw_town(source, DRAWING)
    assert open_map(source).places() == []
