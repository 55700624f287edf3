"""Make a large OpenStreetMap file by laying shifted copies of a city side by side.

Each copy gets plain building outlines, which are the bulk of a real extract, and its own spelling of some
of the words in names. A description is moved to a copy by shifting its points and respelling it likewise.
"""

import math
import random
import re
import tempfile
import zlib
from dataclasses import replace
from functools import cache, lru_cache
from itertools import chain, count, repeat
from pathlib import Path

import numpy as np
import osmium

from rendezvous.geo import Plane, Point
from rendezvous.text.language import load_language
from rendezvous.text.tokens import tokenize
from rendezvous.text.word_classes import word_classes

OUTLINES = 45_000
OUTLINE_CORNERS_M = np.array([0, 12, 12 + 20j, 20j])
# Of the words in names that are not ordinary English, one in this many is respelt in every copy.
RESPELT_ONE_IN = 3
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
# Each copy's ids begin at a multiple of this, so that they are as sparse as an extract's.
IDS_OF_A_COPY = 10**8
_WORD = re.compile(r"[^\W\d_]{5,}")
_NAME_KEY = re.compile("name|brand|operator|network|addr:street")
_NOT_PLAIN_IN_OPL = re.compile(r"[^\w:;.'&/()-]", re.ASCII)


class City:
    """The objects of an OSM file, and where its copies lie: in rows from the south-west, about square."""

    def __init__(self, path):
        self.nodes, self.ways, self.relations, points = {}, {}, {}, []
        for item in osmium.FileProcessor(path):
            if item.is_node():
                self.nodes[item.id] = dict(item.tags)
                points.append((item.lat, item.lon))
            elif item.is_way():
                self.ways[item.id] = dict(item.tags), [node.ref for node in item.nodes]
            else:
                self.relations[item.id] = dict(item.tags), [(m.type, m.ref, m.role) for m in item.members]
        self.plane = Plane(Point(*np.median(points, axis=0).tolist()))
        at = self.plane.project(*np.transpose(points))
        # A few long lines, such as a coast, run on into the next copy.
        self.width_m, self.height_m = (
            np.ptp(np.quantile(side, [0.001, 0.999])) for side in (at.real, at.imag)
        )
        beside = np.random.default_rng(0).choice(at, OUTLINES) + (5 + 5j)
        self.at = np.concatenate([at, (beside[:, None] + OUTLINE_CORNERS_M).ravel()])
        self.numbers = {
            kind: {osm_id: number for number, osm_id in enumerate(objects, 1)}
            for kind, objects in zip("nwr", (self.nodes, self.ways, self.relations), strict=True)
        }
        every = [*self.nodes.values(), *(tags for tags, _ in (*self.ways.values(), *self.relations.values()))]
        names = {value for tags in every for key, value in tags.items() if _NAME_KEY.search(key)}
        keys = {_uncommon_key(word) for name in names for word in _WORD.findall(name)} - {None}
        self.respelt_keys = {key for key in keys if zlib.crc32(key.encode()) % RESPELT_ONE_IN == 0}

    def _columns(self, copies):
        return math.ceil(math.sqrt(copies * self.height_m / self.width_m))

    def inner_copy(self, copies):
        """The copy in the middle, which has the most neighbours."""
        columns = self._columns(copies)
        return min(copies // columns // 2 * columns + columns // 2, copies - 1)

    def plane_of(self, copy, copies):
        """The plane in which a copy has the city's positions, and so its size in metres."""
        row, column = divmod(copy, self._columns(copies))
        first_in_row = Plane(self.plane.point(1j * row * self.height_m))
        return Plane(first_in_row.point(column * self.width_m))

    def respelt(self, text, copy):
        def respell(match):
            word, key = match[0], _uncommon_key(match[0])
            if key not in self.respelt_keys:
                return word
            new = "".join(random.Random(f"{key} {copy}").choices(SYLLABLES, k=3)) + word.lower()
            return new.upper() if word.isupper() else new.capitalize() if word[0].isupper() else new

        return _WORD.sub(respell, text)

    def moved(self, row, copy, copies):
        """A row of a data set, as it would be written in a copy."""
        plane = self.plane_of(copy, copies)
        start, goal = (point and plane.point(self.plane.position(point)) for point in (row.start, row.goal))
        return replace(row, text=self.respelt(row.text, copy), start=start, goal=goal)

    def write(self, path, copies):
        """Write the copies as a .osm.pbf file, in the order of an extract."""
        header = osmium.io.Header()
        header.set("sorting", "Type_then_ID")
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder) / path.name
            with osmium.SimpleWriter(
                osmium.io.File(str(draft), "pbf,add_metadata=false"), header=header
            ) as writer:
                # Osmium parses its own text format, OPL, many times sooner than it takes Python objects.
                for lines_of in (self._node_lines, self._way_lines, self._relation_lines):
                    for copy in range(copies):
                        text = "".join(lines_of(copy, copies)).encode()
                        with osmium.io.Reader(osmium.io.FileBuffer(text, "opl")) as reader:
                            osmium.apply(reader, writer)
            draft.replace(path)

    def _node_lines(self, copy, copies):
        lats, lons = self.plane_of(copy, copies).unproject(self.at)
        tags = chain((self._tags(own, copy) for own in self.nodes.values()), repeat(""))
        ids = count(copy * IDS_OF_A_COPY + 1)
        for osm_id, lon, lat, own in zip(ids, lons.tolist(), lats.tolist(), tags, strict=False):
            yield f"n{osm_id} x{lon:.7f} y{lat:.7f} T{own}\n"

    def _way_lines(self, copy, _):
        base = copy * IDS_OF_A_COPY
        for osm_id, (tags, nodes) in enumerate(self.ways.values(), base + 1):
            refs = ",".join(self._ref("n", node, copy) for node in nodes)
            yield f"w{osm_id} T{self._tags(tags, copy)} N{refs}\n"
        corners = range(base + len(self.nodes) + 1, base + len(self.at), len(OUTLINE_CORNERS_M))
        for osm_id, first in enumerate(corners, base + len(self.ways) + 1):
            yield f"w{osm_id} Tbuilding=yes Nn{first},n{first + 1},n{first + 2},n{first + 3},n{first}\n"

    def _relation_lines(self, copy, _):
        for osm_id, (tags, members) in enumerate(self.relations.values(), copy * IDS_OF_A_COPY + 1):
            refs = ",".join(f"{self._ref(kind, ref, copy)}@{_escaped(role)}" for kind, ref, role in members)
            yield f"r{osm_id} T{self._tags(tags, copy)} M{refs}\n"

    def _ref(self, kind, osm_id, copy):
        """An object that the city's file lacks is missing from the copy too."""
        return f"{kind}{copy * IDS_OF_A_COPY + self.numbers[kind].get(osm_id, IDS_OF_A_COPY - 1)}"

    def _tags(self, tags, copy):
        return ",".join(
            f"{_escaped(key)}={_escaped(self.respelt(value, copy) if _NAME_KEY.search(key) else value)}"
            for key, value in tags.items()
        )


@cache
def _uncommon_key(word):
    tokens = tokenize(word, load_language())
    return (
        tokens[0].key if len(tokens) == 1 and not word_classes(load_language()).is_common(tokens[0]) else None
    )


@lru_cache(1 << 17)
def _escaped(text):
    return _NOT_PLAIN_IN_OPL.sub(lambda match: f"%{ord(match[0]):x}%", text)
