"""A city's S2 cells of one level, numbered along two axes."""

from __future__ import annotations

from collections import deque

from s2geometry import S2CellId, S2LatLng

from rendezvous.errors import InputError
from rendezvous.geo import Bounds, Plane, Point

# Each axis has this many positions, with the map's centre in the middle: about 60 km at level 16.
AXIS_CELLS = 512
MARGIN_M = 500
# Counter-clockwise, which is the order in which S2 lists a cell's neighbours.
_STEPS = ((1, 0), (0, 1), (-1, 0), (0, -1))

Position = tuple[int, int]


def cell_at(point: Point, level: int) -> int:
    """The id of the S2 cell that holds a point."""
    return int(S2CellId(S2LatLng.FromDegrees(point.lat, point.lon)).parent(level).id())


def centre_of(cell: int) -> Point:
    centre = S2CellId(cell).ToLatLng()
    return Point(round(centre.lat().degrees(), 7), round(centre.lng().degrees(), 7))


def neighbours_of(cell: int) -> list[int]:
    """The four cells of the same level that share an edge with it, counter-clockwise."""
    return [neighbour.id() for neighbour in S2CellId(cell).GetEdgeNeighbors()]


class Grid:
    """The cells in and around `bounds`. X is the S2 axis nearest to east, and Y the one to its left."""

    def __init__(self, bounds: Bounds, level: int) -> None:
        self.bounds, self.level = bounds, level
        self._positions = _unfold(bounds.padded(MARGIN_M), level)
        self._cells = {position: cell for cell, position in self._positions.items()}

    def position(self, point: Point) -> Position | None:
        """The (X, Y) of the cell that holds a point, or None off the grid."""
        return self._positions.get(cell_at(point, self.level))

    def point(self, position: Position) -> Point | None:
        """The centre of the cell at (X, Y), or None off the grid."""
        return centre_of(self._cells[position]) if position in self._cells else None


def _unfold(bounds: Bounds, level: int) -> dict[int, Position]:
    """Step from neighbour to neighbour, since S2's own (i, j) break where a city spans two cube faces."""
    plane, first = Plane(bounds.centre), cell_at(bounds.centre, level)
    around = neighbours_of(first)
    east = max(range(4), key=lambda side: plane.position(centre_of(around[side])).real)
    positions = {first: (AXIS_CELLS // 2, AXIS_CELLS // 2)}
    # A cell, one of its neighbours, and the step that leads to that neighbour.
    queue = deque([(first, around[east], 0)])
    while queue:
        cell, known, known_step = queue.popleft()
        (x, y), around = positions[cell], neighbours_of(cell)
        for side, neighbour in enumerate(around):
            if neighbour in positions or not bounds.contains(centre_of(neighbour)):
                continue
            step = (known_step + side - around.index(known)) % 4
            positions[neighbour] = (x + _STEPS[step][0], y + _STEPS[step][1])
            if not all(0 <= along < AXIS_CELLS for along in positions[neighbour]):
                raise InputError(
                    f"the map is more than {AXIS_CELLS} S2 cells of level {level} across: "
                    "cut one city out of it with `rendezvous map build --bbox`"
                )
            queue.append((neighbour, cell, step + 2))
    return positions
