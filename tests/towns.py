"""Draw a town as text and get a real OSM file of it.

`-` and `|` are streets and `+` is where they meet or end. A letter or digit is a place, with the tags that
`places` gives it; a rectangle of one letter is an area. North is up.
"""

import re
from itertools import pairwise

import numpy as np
import osmium
from scipy import ndimage

from rendezvous.geo import Plane, Point

COLUMN_M, ROW_M = 15, 30
EAST_WEST = ["Elm", "Oak", "Pine", "Maple", "Cedar", "Birch", "Ash", "Willow", "Poplar", "Alder"]
NORTH_SOUTH = ["Adams", "Baker", "Clark", "Dover", "Essex", "Fulton", "Grant", "Hayes", "Irving", "Jasper"]


class Town:
    def __init__(self, path, grid, origin):
        self.path, self.grid, self.plane = path, grid, Plane(Point(*origin))

    def point(self, row, column):
        return self.plane.point(complex(column * COLUMN_M, -row * ROW_M))

    def at(self, letter):
        """Where a letter is drawn. It needs no tags, so a letter can mark a start or a bare goal."""
        return self.point(*np.argwhere(self.grid == letter).mean(axis=0))


def draw_town(path, drawing, places=None, *, rows=None, columns=None, origin=(48.0, 11.0)):
    """Write `drawing` to `path` (.osm, .osm.pbf, ...) and return the Town.

    `rows` and `columns` give each street's name or tags, from the top and from the left. They default to
    Elm Street, Oak Street, Pine Street... and Adams Avenue, Baker Avenue, Clark Avenue...
    """
    lines = [line for line in drawing.splitlines() if line.strip()]
    grid = np.array([list(line.ljust(max(map(len, lines)))) for line in lines])
    town, nodes, ways = Town(path, grid, origin), {}, []

    def node(row, column, tags=None):
        return nodes.setdefault((row, column), (len(nodes) + 1, tags or {}))[0]

    for cells, stroke, names, flip in (
        (grid, "-", rows or [f"{name} Street" for name in EAST_WEST], 1),
        (grid.T, "|", columns or [f"{name} Avenue" for name in NORTH_SOUTH], -1),
    ):
        drawn = [(index, "".join(line)) for index, line in enumerate(cells) if stroke in line]
        for (index, line), name in zip(drawn, names, strict=False):
            tags = {"highway": "residential"} | ({"name": name} if isinstance(name, str) else name)
            for start, stop in pairwise(i for i, char in enumerate(line) if char == "+"):
                if re.fullmatch(f"[{stroke}]+", line[start + 1 : stop]):
                    ways.append(([node(*(index, end)[::flip]) for end in (start, stop)], tags))

    for letter, tags in (places or {}).items():
        for down, across in ndimage.find_objects(ndimage.label(grid == letter)[0]):
            top, bottom, left, right = (
                down.start - 0.4,
                down.stop - 0.6,
                across.start - 0.4,
                across.stop - 0.6,
            )
            if grid[down, across].size == 1:
                node(down.start, across.start, tags)
            else:
                ring = [(top, left), (top, right), (bottom, right), (bottom, left), (top, left)]
                ways.append(([node(*corner) for corner in ring], tags))

    with osmium.SimpleWriter(str(path), overwrite=True) as writer:
        for cell, (node_id, tags) in nodes.items():
            writer.add_node(osmium.osm.mutable.Node(id=node_id, location=town.point(*cell)[::-1], tags=tags))
        for way_id, (refs, tags) in enumerate(ways, 1):
            writer.add_way(osmium.osm.mutable.Way(id=way_id, nodes=refs, tags=tags))
    return town
