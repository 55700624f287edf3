"""The graph that joins a map's places to S2 cells, and the cells to each other."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import shapely
from s2geometry import S2CellId
from scipy import sparse

from rendezvous.geo import Point, wrap_lon
from rendezvous.maps.records import MapPlace
from rendezvous.research.paper.t5.grid import cell_at, neighbours_of

COARSE, MIDDLE, FINE = 15, 16, 17


@dataclass(frozen=True)
class CellGraph:
    """The nodes are the `cells`, followed by the places in the order given."""

    cells: list[int]
    adjacency: sparse.csr_array

    @classmethod
    def from_places(cls, places: Sequence[MapPlace]) -> CellGraph:
        """Cover the coarse cells that hold a place, and those beside them."""
        homes = [_smallest_cell(place) for place in places]
        settled = {S2CellId(home).parent(COARSE).id() for home in homes}
        coarse = sorted(settled.union(*map(neighbours_of, settled)))
        children = {cell: _children(cell) for cell in coarse}
        children |= {cell: _children(cell) for parent in coarse for cell in children[parent]}
        cells = coarse + [cell for four in children.values() for cell in four]
        node = {cell: number for number, cell in enumerate(cells)}

        links = [(cell, other) for cell in cells for other in neighbours_of(cell) if other in node]
        links += [(parent, cell) for parent, four in children.items() for cell in four]
        links += [pair for parent in coarse for pair in combinations(children[parent], 2)]
        edges = [(node[one], node[other]) for one, other in links]
        edges += [(number, node[home]) for number, home in enumerate(homes, len(cells))]
        size = len(cells) + len(places)
        one_way = sparse.csr_array((np.ones(len(edges), bool), np.transpose(edges)), shape=(size, size))
        return cls(cells, one_way + one_way.T)

    def middle_cells(self) -> dict[int, int]:
        """The node of each cell of the middle level."""
        return {cell: node for node, cell in enumerate(self.cells) if S2CellId(cell).level() == MIDDLE}


def _children(cell: int) -> list[int]:
    return [S2CellId(cell).child(quarter).id() for quarter in range(4)]


def _smallest_cell(place: MapPlace) -> int:
    """The smallest cell that holds all of a place, or else the coarse cell of its centre."""
    lon, lat = shapely.get_coordinates(place.geometry.convex_hull).T
    corners = list(map(Point, lat.tolist(), wrap_lon(lon).tolist()))
    for level in (FINE, MIDDLE):
        if len(cells := {cell_at(corner, level) for corner in corners}) == 1:
            return cells.pop()
    return cell_at(place.point, COARSE)
