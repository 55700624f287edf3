"""A map's index has its own version, and is rebuilt when it is not this release's."""

import hashlib
import json
import os
import random
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from small_maps import CAFE, FOUR_BLOCKS, built
from towns import draw_town

from rendezvous import Locator
from rendezvous.errors import MapError
from rendezvous.locator import DEMO_MAP
from rendezvous.maps import cache_folder
from rendezvous.maps.area import MapArea
from rendezvous.maps.cache import open_map
from rendezvous.maps.mapfile import MapFile
from rendezvous.maps.reindexing import upgrade_map
from rendezvous.maps.schema import FORMAT_VERSION, INDEX_VERSION

# When the index changes, raise INDEX_VERSION and add a line. Never change a line.
INDEX_DIGESTS = {
    3: "0867627ce6aa805e",
}
PLACES = {
    "a": CAFE
    | {"name": "Café d\u02bcØr\u00adsted", "addr:street": "Elm Street", "addr:housenumber": "3;5 B"},
    "b": {
        "shop": "books",
        "brand": "Leaf",
        "addr:housenumber": "2",
        "addr:city": "Ash",
        "addr:postcode": "1 A",
    },
    "c": {"place": "village", "name": "Ash", "name:de": "Esch"},
    "d": {"amenity": "bank", "disused": "yes", "name": "Old Bank"},
    "P": {"leisure": "park", "place": "quarter", "name": "Mill Park", "wikidata": "Q1"},
    "W": {"leisure": "swimming_pool", "access": "private"},
}


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("RENDEZVOUS_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def released(tmp_path, cache):
    assert not cache.exists()
    (tmp_path / "maps").mkdir()
    return Path(
        shutil.copyfile(Path(__file__).parent / "data" / "town-v1.rvmap", tmp_path / "maps" / "a.rvmap")
    )


def digest(map_file):
    """Of the whole index. Numbers are cut between round values, so that their last bits do not count."""

    def coarse(values, step=0.01):
        values = np.asarray(values)
        if values.dtype.kind in "fc":
            values = np.floor(np.array([values.real, values.imag]) / step + 0.371)
        return values.astype(np.int64).tolist()

    parts = []
    for tile in map_file.tiles():
        for field in vars(map_file.tile_index(tile)).values():
            if isinstance(field, np.ndarray):
                field = {
                    name: coarse(field[name], 1e-6 if name in ("lat", "lon") else 0.1)
                    for name in field.dtype.names
                }
            parts.append(field)
    parts += [coarse(block.bounds, 1e-6) for block in map_file.blocks()]
    for area in MapArea.from_map(map_file).boundaries:
        parts += [area[:3], coarse([area.centre, area.radius_m, *np.concatenate([[], *area.rings])], 1)]
    with closing(sqlite3.connect(map_file.path)) as db:
        parts += db.execute("SELECT * FROM words").fetchall()
        parts += db.execute("SELECT name, rank FROM area_names").fetchall()
    return hashlib.sha256(json.dumps(parts, default=bytes.decode).encode()).hexdigest()[:16]


def test_a_changed_index_has_a_new_version(tmp_path):
    town = draw_town(tmp_path / "town.osm", FOUR_BLOCKS, PLACES, origin=(48.011, 11.003))
    # A regular grid has ties for the nearest corner, which rounding would break one way or the other.
    tree, rng = ElementTree.parse(town.path), random.Random(0)
    for node in tree.iter("node"):
        for axis in ("lat", "lon"):
            node.set(axis, f"{float(node.get(axis)) + 3e-5 * rng.random():.7f}")
    tree.write(town.path, "utf-8")
    assert digest(built(town)) == INDEX_DIGESTS.get(INDEX_VERSION), "raise INDEX_VERSION, and add its digest"


def test_the_demo_map_needs_no_rebuilding():
    assert MapFile(DEMO_MAP).info.index_version == INDEX_VERSION, "run scripts/build_demo_map.py"


def answers(path, **options):
    answer = Locator.from_file(path, **options).locate("3 Elm Street")
    return answer.status == "located" and answer.place.label == "Café Ørsted"


def test_a_released_map_is_indexed_once_and_left_as_it_is(released):
    before, first, second = released.read_bytes(), [], []
    released.chmod(0o444), released.parent.chmod(0o555)
    assert answers(released, progress=lambda *step: first.append(step))
    assert answers(released, progress=lambda *step: second.append(step))
    assert (first[-1][0], second) == ("Indexing", [])
    assert (released.read_bytes(), list(released.parent.iterdir())) == (before, [released])
    map_file = MapFile(released)
    assert (map_file.path, map_file.sha256) == (released, hashlib.sha256(before).hexdigest())


def test_a_released_map_answers_with_no_cache(released, cache):
    cache.write_text("a file, where the folder should be")
    assert answers(released)


def test_a_released_map_answers_when_the_cache_refuses_its_index(released, cache):
    MapFile(released)
    (index,) = cache.glob("*.rvindex")
    index.unlink(), index.mkdir()
    assert answers(released)


def test_a_cached_index_that_was_cut_short_is_made_again(released, cache):
    MapFile(released)
    (index,) = cache.glob("*.rvindex")
    size = index.stat().st_size
    os.truncate(index, size // 2)
    assert answers(released)
    assert index.stat().st_size == size


def test_processes_that_open_a_map_together_index_it_once(released):
    script = "import sys; from rendezvous.maps.mapfile import MapFile as M; M(sys.argv[1], progress=print)"
    runs = [
        subprocess.Popen([sys.executable, "-c", script, released], stdout=subprocess.PIPE) for _ in range(3)
    ]
    assert sorted(bool(run.communicate()[0]) for run in runs) == [False, False, True]
    assert [run.returncode for run in runs] == [0, 0, 0]


def test_an_index_from_a_later_release_is_rebuilt_too(tmp_path):
    map_file = built(draw_town(tmp_path / "town.osm", FOUR_BLOCKS, PLACES))
    later = shutil.copy(map_file.path, tmp_path / "later.rvmap")
    with closing(sqlite3.connect(later)) as db:
        db.executescript("DROP TABLE tiles; UPDATE info SET json = json_set(json, '$.index_version', 999)")
    assert MapArea.from_map(MapFile(later)).names == MapArea.from_map(map_file).names


def test_an_upgraded_map_needs_no_cache(released, cache, tmp_path):
    before = released.read_bytes()
    assert upgrade_map(released, tmp_path / "copy.rvmap")
    assert released.read_bytes() == before
    assert [upgrade_map(released, released), upgrade_map(released, released)] == [True, False]
    for path in (released, tmp_path / "copy.rvmap"):
        info = MapFile(path).info
        assert (info.format_version, info.index_version, info.importer_version) == (
            FORMAT_VERSION,
            INDEX_VERSION,
            1,
        )
        assert answers(path)
    assert not cache.exists()


@pytest.mark.parametrize("damage", ["UPDATE places SET tags = '{'", "UPDATE ways SET wkb = x'0102'"])
def test_a_damaged_released_map_says_so_and_is_not_replaced(released, damage):
    with closing(sqlite3.connect(released)) as db:
        db.executescript(damage)
    before = released.read_bytes()
    for attempt in (MapFile, lambda path: upgrade_map(path, path)):
        with pytest.raises(MapError, match=r"a\.rvmap is damaged"):
            attempt(released)
    assert released.read_bytes() == before


@pytest.mark.parametrize("version", ["INDEX_VERSION", "IMPORTER_VERSION"])
def test_an_osm_file_is_built_again_for_a_new_version(tmp_path, monkeypatch, version):
    source = draw_town(tmp_path / "town.osm", FOUR_BLOCKS).path
    first = open_map(source).path
    monkeypatch.setattr(cache_folder, version, 999)
    assert open_map(source).path != first
